/* A stored tensor as a picture, one pixel for each token. */
#ifndef NR_CHECK_SHOW_H
#define NR_CHECK_SHOW_H

#include "base/log.h"
#include "check/fixture.h"

enum { ALL_CHANNELS = -1 };

typedef struct {
    const Fixture *fixture;
    const Fixture *against; /* to show the difference from; may be NULL */
    const char *tensor;
    int channel; /* or ALL_CHANNELS */
    const char *path;
    bool overwrite;
} ShowRequest;

/* Writes a PNG file, and says what its scale is. */
bool show_run(const ShowRequest *request, const Log *log, Error *error);

#endif
