/* Finds where two runs part: two fixtures, two folders of captures, or two videos. Needs no model. */
#ifndef NR_CHECK_COMPARE_DIFF_H
#define NR_CHECK_COMPARE_DIFF_H

#include "job/settings.h"

typedef struct {
    const char *paths[2];
    const JobSettings *settings; /* how to read videos */
    bool as_json;
    FILE *file;
    const Log *log;
} DiffRequest;

/* Fails, naming the first difference, unless there is none. */
bool diff_run(const DiffRequest *request, Error *error);

#endif
