/* Attention within windows of 8x8 tokens, and over all the tokens of the ViT, one query at a time. */
#include "base/memory.h"
#include "route/reference/work.h"

enum { RUN_KEYS = WINDOW_TOKENS, OUTSIDE = -1 };

/* One head's keys and values for 64 tokens: a window, or a run of global attention. */
struct KeyRun {
    Factors keys[RUN_KEYS];
    Factors values[HEAD_CHANNELS][RUN_KEYS / FACTOR_RUN];
};

static int head_count(const StepWork *work)
{
    return work->weights->channels / HEAD_CHANNELS;
}

static E4m3 *result_of(const StepWork *work, size_t token, int head)
{
    return work->attended + (token * (size_t)head_count(work) + (size_t)head) * HEAD_CHANNELS;
}

/* A token that is OUTSIDE has a zero key and value, and is not masked. */
static void gather(const StepWork *work, const int tokens[RUN_KEYS], int head, KeyRun *run)
{
    static const E4m3 zeros[HEAD_SIZE];
    E4m3 values[HEAD_CHANNELS][RUN_KEYS];
    for (int j = 0; j < RUN_KEYS; j++) {
        const E4m3 *source = tokens[j] == OUTSIDE ? zeros : work_head(work, (size_t)tokens[j], head);
        factors_from_e4m3(source + KEY, HEAD_CHANNELS, &run->keys[j]);
        for (int c = 0; c < HEAD_CHANNELS; c++)
            values[c][j] = source[VALUE + c];
    }
    for (int c = 0; c < HEAD_CHANNELS; c++)
        factors_from_e4m3(values[c], RUN_KEYS, run->values[c]);
}

/* sums = dot(shares, values, sums) */
static void weigh_values(const StepWork *work, const E4m3 shares[RUN_KEYS], const KeyRun *run,
                         Half sums[HEAD_CHANNELS])
{
    Factors row[RUN_KEYS / FACTOR_RUN];
    factors_from_e4m3(shares, RUN_KEYS, row);
    for (int c = 0; c < HEAD_CHANNELS; c++)
        sums[c] = dot_factors(work->arithmetic, row, run->values[c], RUN_KEYS, sums[c]);
}

static void attend_in_window(const StepWork *work, size_t token, int head, const KeyRun *run,
                             const Half *prior)
{
    Factors query;
    factors_from_e4m3(work_head(work, token, head) + QUERY, HEAD_CHANNELS, &query);
    Half e[RUN_KEYS];
    for (int j = 0; j < RUN_KEYS; j++)
        e[j] = exp_window(dot_factors(work->arithmetic, &query, &run->keys[j], HEAD_CHANNELS, prior[j]));
    const Half scale = half_rcp(sum64(e));
    E4m3 shares[RUN_KEYS];
    for (int j = 0; j < RUN_KEYS; j++)
        shares[j] = quantize(half_mul(e[j], scale));
    Half sums[HEAD_CHANNELS] = {0};
    weigh_values(work, shares, run, sums);
    for (int c = 0; c < HEAD_CHANNELS; c++)
        result_of(work, token, head)[c] = quantize(sums[c]);
}

static Size window_grid(const StepWork *work)
{
    const Size size = work->tensors->size;
    return (Size){(size.width - work->step->origin_x + WINDOW_SIDE - 1) / WINDOW_SIDE,
                  (size.height - work->step->origin_y + WINDOW_SIDE - 1) / WINDOW_SIDE};
}

static void attend_window(void *context, size_t window, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const Size size = work->tensors->size;
    const int left = (int)window % window_grid(work).width * WINDOW_SIDE + work->step->origin_x;
    const int top = (int)window / window_grid(work).width * WINDOW_SIDE + work->step->origin_y;
    int tokens[RUN_KEYS];
    for (int j = 0; j < RUN_KEYS; j++) { /* numbered in four tiles of 4x4 */
        const int x = left + j / 16 % 2 * 4 + j % 4;
        const int y = top + j / 32 * 4 + j / 4 % 4;
        tokens[j] = x >= 0 && x < size.width && y >= 0 && y < size.height ? y * size.width + x : OUTSIDE;
    }
    for (int head = 0; head < head_count(work); head++) {
        KeyRun run;
        gather(work, tokens, head, &run);
        for (int i = 0; i < RUN_KEYS; i++)
            if (tokens[i] != OUTSIDE)
                attend_in_window(work, (size_t)tokens[i], head, &run,
                                 work->weights->prior + (size_t)(head * RUN_KEYS + i) * RUN_KEYS);
    }
}

void work_attend_windows(StepWork *work, Pool *pool)
{
    pool_run(pool, size_area(window_grid(work)), attend_window, work);
}

static int token_count(const StepWork *work)
{
    return (int)size_area(work->tensors->size);
}

static int run_count(const StepWork *work)
{
    return (token_count(work) + RUN_KEYS - 1) / RUN_KEYS;
}

static void attend_to_all(const StepWork *work, size_t token, int head, const KeyRun *runs)
{
    Factors query;
    factors_from_e4m3(work_head(work, token, head) + QUERY, HEAD_CHANNELS, &query);
    Half total = 0;
    Half sums[HEAD_CHANNELS] = {0};
    for (int r = 0; r < run_count(work); r++) {
        Half e[RUN_KEYS];
        E4m3 shares[RUN_KEYS];
        for (int j = 0; j < RUN_KEYS; j++) {
            e[j] = exp_global(dot_factors(work->arithmetic, &query, &runs[r].keys[j], HEAD_CHANNELS, 0));
            shares[j] = quantize(e[j]);
        }
        total = half_add(total, sum64(e));
        weigh_values(work, shares, &runs[r], sums);
    }
    /* The tokens that fill up the last run have zero keys, so each has added exp_global(0) to the total. */
    const Half padding =
        half_mul(exp_global(0), half_from_double(run_count(work) * RUN_KEYS - token_count(work)));
    const Half scale = half_rcp(half_add(total, padding ^ HALF_SIGN));
    for (int c = 0; c < HEAD_CHANNELS; c++)
        result_of(work, token, head)[c] = quantize(half_mul(sums[c], scale));
}

static void attend_head(void *context, size_t head, int worker)
{
    const StepWork *work = context;
    KeyRun *runs = work->runs + (size_t)worker * (size_t)run_count(work);
    for (int r = 0; r < run_count(work); r++) {
        int tokens[RUN_KEYS];
        for (int j = 0; j < RUN_KEYS; j++)
            tokens[j] = r * RUN_KEYS + j < token_count(work) ? r * RUN_KEYS + j : OUTSIDE;
        gather(work, tokens, (int)head, &runs[r]);
    }
    for (int token = 0; token < token_count(work); token++)
        attend_to_all(work, (size_t)token, (int)head, runs);
}

bool work_attend_globally(StepWork *work, Pool *pool, Error *error)
{
    work->runs = memory_new((size_t)pool_size(pool) * (size_t)run_count(work), sizeof *work->runs, error);
    if (work->runs)
        pool_run(pool, (size_t)head_count(work), attend_head, work);
    return work->runs != NULL;
}
