/* Records or checks the cases of a suite. */
#ifndef NR_CHECK_REGRESS_REGRESS_H
#define NR_CHECK_REGRESS_REGRESS_H

#include "check/regress/suite.h"

enum { MAX_CASE_GLOBS = 256 };

typedef struct {
    const Suite *suite; /* with each set's settings filled in */
    bool recording;
    ComputeOptions compute;    /* its model, if any, takes the place of those that the suite names */
    const char *default_model; /* for a set that names none */
    const char *only[MAX_CASE_GLOBS + 1]; /* globs for SET/VIDEO, up to a NULL. None: every case */
    int shard, shards; /* of those cases, it takes the ones whose place modulo `shards` is `shard` */
    const char *report, *capture; /* directories, or NULL */
    const char *capture_frames;
    bool overwrite;
    FILE *file; /* gets a line for each case */
    const Log *log;
} RegressRequest;

/* Goes on after a case that fails, and then fails itself. */
bool regress_run(const RegressRequest *request, Error *error);

#endif
