/* Puts the chunks of a plan together, without encoding them again, with the source's other streams. */
#ifndef NR_JOB_CHUNKS_JOIN_H
#define NR_JOB_CHUNKS_JOIN_H

#include "job/settings.h"
#include "job/stop.h"

typedef struct {
    const char *plan, *output;
    const char *input;   /* NULL for the one that the plan names */
    char *const *chunks; /* in any order */
    int chunk_count;
    const JobSettings *settings; /* `format`, `overwrite`, `strict` and `threads` count */
    const Log *log;
    const StopFlag *stop;
} JoinRequest;

bool join_run(const JoinRequest *request, Error *error);

#endif
