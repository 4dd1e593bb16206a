/* Records or checks every case of a suite. */
#ifndef NR_CHECK_REGRESS_REGRESS_H
#define NR_CHECK_REGRESS_REGRESS_H

#include "check/regress/suite.h"

typedef struct {
    const Suite *suite; /* with each set's settings filled in */
    bool recording;
    ComputeOptions compute;    /* its model, if any, takes the place of those that the suite names */
    const char *default_model; /* for a set that names none */
    int shard, shards;         /* takes the cases whose place modulo `shards` is `shard` */
    const char *report;        /* a directory, or NULL */
    FILE *file;                /* gets a line for each case */
    const Log *log;
} RegressRequest;

/* Goes on after a case that fails, and then fails itself. */
bool regress_run(const RegressRequest *request, Error *error);

#endif
