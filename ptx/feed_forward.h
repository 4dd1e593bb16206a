/* The first half of a whole block: one expert for each 32 channels. */
#ifndef NR_PTX_FEED_FORWARD_H
#define NR_PTX_FEED_FORWARD_H

#include "ptx/block_state.h"

enum { HIDDEN_GROUPS = 4 };

/*
 * A branch after this work keeps ptxas from putting it off, or a wait before it. With four warpgroups or
 * more, they hide each other's waits, and the guard before it takes fewer copies.
 */
INLINE void activate_in_block(const Block *block, Quad *codes, Pair *hidden, int groups)
{
    const bool is_guarded = block->groups <= 2;
    activate_groups(codes, hidden, groups, is_guarded && block->may_meet_nan);
    zero_nans(codes, groups, !is_guarded && block->may_meet_nan);
}

/*
 * Takes an expert's activations through w2 and w3, and leaves the next expert's in their place. Some product
 * runs during all the scalar work: w1 while z is rounded, and w3 during the activation.
 */
INLINE void run_expert(const Block *block, const Quad *x, Quad *active, Pair *sums)
{
    Stream *stream = block->stream;
    Pair z[GROUP_PAIRS];
    Pair hidden[HIDDEN_GROUPS * GROUP_PAIRS];
    const Mark has_z = multiply(stream, z, GROUP_CHANNELS, active, HIDDEN_GROUPS, true);
    const Mark has_hidden = multiply(stream, hidden, HIDDEN_GROUPS * GROUP_CHANNELS, x, block->groups, true);
    multiply_wait(stream, has_z);
    add_group(block, sums, to_codes(z, SPENT));
    multiply_wait(stream, has_hidden);
    activate_in_block(block, active, hidden, HIDDEN_GROUPS);
    multiply_finish(stream);
}

/* From the first expert's activations on. */
INLINE void run_experts(const Block *block, const Quad *x, Quad *active, Pair *sums)
{
    Stream *stream = block->stream;
    const int used = stream->used;
    /* Two experts fill whole chunks. */
    ROLLED
    for (int left = block->groups - 2; left; left -= 2) {
        stream_assume(stream, used);
        run_expert(block, x, active, sums);
        run_expert(block, x, active, sums);
    }
    stream_assume(stream, used);
    run_expert(block, x, active, sums);
    Pair z[GROUP_PAIRS];
    multiply(stream, z, GROUP_CHANNELS, active, HIDDEN_GROUPS, true);
    multiply_finish(stream);
    add_group(block, sums, to_codes(z, SPENT));
}

/*
 * One step of a pipeline, whose stream is the next expert's w1, this one's w2, and w3 of the one before.
 * A warp can get only a few products ahead, so w1 goes in parts, and a group is activated behind each.
 */
INLINE void step_experts(const Block *block, const Quad *x, Pair *hidden, Pair *next, Pair *z, Pair *sums,
                         bool is_first)
{
    Stream *stream = block->stream;
    const int slabs = block->groups / HIDDEN_GROUPS;
    Quad active[HIDDEN_GROUPS];
    Quad earlier;
    UNROLL
    for (int part = 0; part < HIDDEN_GROUPS; part++) {
        const Mark before = stream->started;
        multiply(stream, next, HIDDEN_GROUPS * GROUP_CHANNELS, &x[part * slabs], slabs, part == 0);
        multiply_wait(stream, before);
        if (part == 0 && !is_first)
            earlier = to_codes(z, SPENT);
        activate_in_block(block, &active[part], &hidden[part * GROUP_PAIRS], 1);
    }
    multiply(stream, z, GROUP_CHANNELS, active, HIDDEN_GROUPS, true);
    if (!is_first)
        add_group(block, sums, earlier);
}

/* From the first expert's w1 on, which has been started into `hidden`. It takes a second hidden layer's
 * registers. */
INLINE void pipe_experts(const Block *block, const Quad *x, Pair *hidden, Pair *sums)
{
    Stream *stream = block->stream;
    Pair other[HIDDEN_GROUPS * GROUP_PAIRS];
    Pair z[GROUP_PAIRS];
    step_experts(block, x, hidden, other, z, sums, true);
    multiply_finish(stream);
    const int used = stream->used;
    ROLLED
    for (int left = block->groups - 2; left; left -= 2) {
        stream_assume(stream, used);
        step_experts(block, x, other, hidden, z, sums, false);
        step_experts(block, x, hidden, other, z, sums, false);
        multiply_finish(stream);
    }
    stream_assume(stream, used);
    Quad active[HIDDEN_GROUPS];
    add_group(block, sums, to_codes(z, SPENT));
    activate_in_block(block, active, other, HIDDEN_GROUPS);
    multiply(stream, z, GROUP_CHANNELS, active, HIDDEN_GROUPS, true);
    multiply_finish(stream);
    add_group(block, sums, to_codes(z, SPENT));
}

/* Takes x, and at 32 channels `raw` in `sums`. Leaves y in `sums`. */
INLINE void feed_forward(const Block *block, const Quad *x, Pair *sums)
{
    Stream *stream = block->stream;
    Pair hidden[HIDDEN_GROUPS * GROUP_PAIRS];
    Quad active[HIDDEN_GROUPS];
    Quad scales[MAX_GROUPS];
    load_block_scales(block, scales, TABLE_FFN_SCALE, block->phase->ffn_scale);
    multiply(stream, hidden, HIDDEN_GROUPS * GROUP_CHANNELS, x, block->groups, true);
    seed_residual(block, sums, x, scales);
    if (block->groups == PIPED_GROUPS) {
        pipe_experts(block, x, hidden, sums);
        multiply_finish(stream);
        return;
    }
    multiply_finish(stream);
    activate_in_block(block, active, hidden, HIDDEN_GROUPS);
    if (block->groups == 1)
        multiply(stream, sums, GROUP_CHANNELS, active, HIDDEN_GROUPS, false);
    else
        run_experts(block, x, active, sums);
    multiply_finish(stream);
}

#endif
