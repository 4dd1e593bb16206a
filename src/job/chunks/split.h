/* Cuts a job into chunks that can be filtered apart. */
#ifndef NR_JOB_CHUNKS_SPLIT_H
#define NR_JOB_CHUNKS_SPLIT_H

#include "job/chunks/chunk_plan.h"

typedef struct {
    int chunks;       /* how many are wanted */
    bool split_shots; /* where no cut is near */
    int overlap;      /* of a chunk that starts inside a shot */
} SplitRule;

/*
 * Fills the plan's chunks, from its cuts, for the frames `first` up to `end`. There may be fewer than
 * wanted.
 */
bool split_choose_chunks(ChunkPlan *plan, int64_t first, int64_t end, const SplitRule *rule, Error *error);

typedef struct {
    const char *input, *plan;
    const JobSettings *settings; /* as feed_init reads them, and `overwrite` */
    SplitRule rule;
    const Log *log;
    const StopFlag *stop;
} SplitRequest;

/* Decodes the input and writes the plan. */
bool split_run(const SplitRequest *request, int *chunk_count, Error *error);

#endif
