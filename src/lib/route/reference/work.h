/* One step in progress, shared by the reference route's files. Each PoolTask takes a StepWork. */
#ifndef NR_ROUTE_REFERENCE_WORK_H
#define NR_ROUTE_REFERENCE_WORK_H

#include "route/reference/steps.h"

enum { MAX_BLOCK_CHANNELS = 1024, MAX_HIDDEN = 4096 };

/* Where a head keeps its three vectors. */
enum { QUERY = 0, KEY = HEAD_CHANNELS, VALUE = 2 * HEAD_CHANNELS, HEAD_SIZE = 3 * HEAD_CHANNELS };

typedef struct KeyRun KeyRun;

/* A Matrix, taken apart into [count][columns][rows] factors. */
typedef struct {
    const Matrix *source;
    Factors *factors;
} Columns;

typedef struct {
    Arithmetic arithmetic;
    const Step *step;
    const BlockWeights *weights;
    const StepTensors *tensors;
    Columns w0, w1, w2, w3, qkv, proj, projection; /* the last is `up` or `down` */

    Half *y;        /* [token][channel], after a block's feed-forward; or what a merge grows */
    E4m3 *heads;    /* [token][head][HEAD_SIZE], ready for attention */
    E4m3 *attended; /* [token][channel] */
    KeyRun *runs;   /* global attention's, [worker][run] */
} StepWork;

static inline E4m3 *work_head(const StepWork *work, size_t token, int head)
{
    return work->heads + token * 3 * (size_t)work->weights->channels + (size_t)head * HEAD_SIZE;
}

/* result = dot(a, matrices[index], seed) by part. A NULL seed is zero; a part of 0 is all of K. */
void work_dot(const StepWork *work, const E4m3 *a, const Columns *matrices, int index, const Half *seed,
              int part, Half *result);

/* Writes one token of `out` and `out_raw`. */
void work_store(const StepWork *work, size_t token, int channels, const Half *result);

/* A window or global block, once its matrices are taken apart. */
bool work_run_block(StepWork *work, Pool *pool, Error *error);

/* From `heads` to `attended`. */
void work_attend_windows(StepWork *work, Pool *pool);
bool work_attend_globally(StepWork *work, Pool *pool, Error *error);

#endif
