/*
 * A head of window attention, in steps. Its scalar work is long chains of shuffles, so each step starts some
 * product that can run meanwhile. The stream has a head's q and k, and then its v.
 */
#ifndef NR_PTX_WINDOW_HEAD_H
#define NR_PTX_WINDOW_HEAD_H

#include "ptx/attention.h"

enum { PRIOR_BYTES = 8192 };

/* What stays the same from head to head. */
typedef struct {
    const Phase *phase;
    Stream *stream;
    uint32_t warp;
    const Quad *x;
    int groups; /* of x */
    bool may_meet_nan;
} Window;

typedef struct {
    Pair qk[QK_PAIRS], v[GROUP_PAIRS];
    Pair scores[SCORE_PAIRS]; /* at first the prior */
    Pair temperature, inverse_lengths;
    Mark has_values;
    Quad queries;
} Head;

INLINE uint32_t keys_offset(const Workspace *space, uint32_t warp)
{
    return space->keys - space->weights + warp / WARPGROUP_TILES * KEY_VALUE_BYTES;
}

/* The prior is kept as [head][4 pairs][thread] quads. */
INLINE void head_load_prior(const Window *window, Head *head, uint32_t index)
{
    const Address prior = window->phase->prior + (index * PRIOR_BYTES + thread_index() % WARPGROUP * 16);
    UNROLL
    for (int i = 0; i < SCORE_PAIRS / 4; i++) {
        const Quad quad = load_quad(prior + (Address)i * WARPGROUP * 16);
        UNROLL
        for (int j = 0; j < 4; j++)
            head->scores[4 * i + j] = quad.word[j];
    }
    head->temperature = load_word(window->phase->temperature + (Address)index * sizeof(Pair));
    start_loads();
}

/* Only the first head needs these two: head_attend() does as much for the others. */
INLINE void head_start(const Window *window, Head *head)
{
    multiply(window->stream, head->qk, 2 * GROUP_CHANNELS, window->x, window->groups, true);
}

/* Starts v, and finds the lengths of q and k. */
INLINE void head_measure(const Window *window, Head *head)
{
    const Mark has_qk = window->stream->started;
    head->has_values = multiply(window->stream, head->v, GROUP_CHANNELS, window->x, window->groups, true);
    multiply_wait(window->stream, has_qk);
    head->inverse_lengths = inverse_lengths(head->qk);
}

/* Lays the warpgroup's keys and values out in shared memory as B operands, and finishes all products. */
INLINE void head_share(const Window *window, Head *head)
{
    Quad codes[2];
    const bool may_be_nan = any_lane(normalize(head->qk, head->inverse_lengths) || window->may_meet_nan);
    quantize_queries_and_keys(codes, head->qk, head->temperature);

    const Workspace *space = window->stream->space;
    const uint32_t warp = window->warp;
    const uint32_t base = space->weights + keys_offset(space, warp);
    const uint32_t first_row = base + warp % WARPGROUP_TILES * TILE_TOKENS * 16;
    keys_about_to_change(warp / WARPGROUP_TILES);
    store_key_rows(first_row, codes[1]);
    RARELY (may_be_nan) { /* mending before the first store would cost a copy of the codes */
        mend_codes(codes, 2);
        store_key_rows(first_row, codes[1]);
    }
    head->queries = codes[0];
    multiply_wait(window->stream, head->has_values);
    store_transposed(base + KEY_BYTES + warp % WARPGROUP_TILES * FRAGMENT_BYTES, quantize_values(head->v));
    operands_written();
    sync_warpgroup(warp / WARPGROUP_TILES);
    multiply_finish(window->stream);
}

INLINE Operand keys_of(const Window *window)
{
    const Workspace *space = window->stream->space;
    return operand_plus(operand_at(space, window->warp / WARPGROUP_TILES, KEY_VALUE_BYTES),
                        space->keys - space->weights);
}

INLINE void head_score(const Window *window, Head *head)
{
    score_keys(window->stream, head->scores, head->queries, keys_of(window), false);
}

/*
 * Follows head_score(), and returns the head's result. If `has_next`, also takes head `next` as far as
 * head_share(). Its products go by halves, since a warp stalls once about eight instructions are waiting for
 * the tensor cores.
 */
INLINE Quad head_attend(const Window *window, Head *head, bool has_next, uint32_t next)
{
    Stream *stream = window->stream;
    const int half = window->groups / 2;
    const Mark has_scores = stream->started;
    if (has_next)
        multiply(stream, head->qk, 2 * GROUP_CHANNELS, window->x, half, true);
    multiply_wait(stream, has_scores);
    Pair weights[SCORE_PAIRS];
    UNROLL
    for (int i = 0; i < SCORE_PAIRS; i++)
        weights[i] = exp_window_pair(head->scores[i]);
    if (has_next)
        head_load_prior(window, head, next);
    const Pair totals = sum_rows(weights);
    if (has_next)
        multiply(stream, head->qk, 2 * GROUP_CHANNELS, window->x + half, half, false);
    const Mark has_qk = stream->started;
    divide_rows(weights, SCORE_PAIRS, totals);

    Pair result[GROUP_PAIRS];
    const Mark has_result = weigh_values(stream, result, weights, keys_of(window), true);
    if (!has_next) {
        multiply_finish(stream);
        return to_codes(result, SPENT);
    }
    multiply(stream, head->v, GROUP_CHANNELS, window->x, half, true);
    multiply_wait(stream, has_qk);
    head->inverse_lengths = inverse_lengths(head->qk);
    multiply_wait(stream, has_result);
    const Quad codes = to_codes(result, SPENT);
    head->has_values = multiply(stream, head->v, GROUP_CHANNELS, window->x + half, half, false);
    return codes;
}

#endif
