/* A whole window block of up to 256 channels. A warpgroup keeps its window in registers from start to end. */
#ifndef NR_PTX_BLOCK_H
#define NR_PTX_BLOCK_H

#include "ptx/feed_forward.h"
#include "ptx/window_head.h"

/* sums = x * down, where x is the pooled tensor. */
INLINE void enter_from_above(const Block *block, Pair *sums)
{
    Quad pooled[MAX_GROUPS / 2];
    const int slabs = block->groups / 2;
    load_groups(pooled, source_address(block->phase, block->phase->in, block->tile, slabs), slabs);
    multiply(block->stream, sums, block->groups * GROUP_CHANNELS, pooled, slabs, true);
    stream_align(block->stream);
}

INLINE void merge_skip(const Block *block, Pair *sums, const Quad *skip)
{
    UNROLL
    for (int group = 0; group < block->groups; group++)
        merge_group(&sums[group * GROUP_PAIRS], skip[group],
                    block_scales(block, TABLE_SKIP_SCALE, block->phase->addend_scale, group));
}

/* sums = fma(skip, skip_scale, grow(x) * up). Growing first repeats the product, but saves a pass. */
INLINE void enter_from_below(const Block *block, const Quad *skip, Pair *sums)
{
    const int slabs = 2 * block->groups;
    Quad grown[2 * MAX_GROUPS];
    load_grown_groups(grown, grown_address(block->phase, block->tile, slabs), slabs);
    multiply(block->stream, sums, block->groups * GROUP_CHANNELS, grown, slabs, true);
    stream_align(block->stream);
    merge_skip(block, sums, skip);
}

/* x = Q(sums), for a block that has made its own input. */
INLINE void finish_entry(const Block *block, Quad *x, const Pair *sums)
{
    quantize_groups(x, sums, block->groups, block->may_meet_nan, PLAIN);
    RARELY (block->may_be_observed && block->phase->entry_out)
        store_groups(fragment_address(block->phase->entry_out, block->tile, block->groups), x, block->groups,
                     block->tile.is_inside);
}

INLINE Window window_of(const Block *block, const Quad *y)
{
    return (Window){block->phase, block->stream, block->warp, y, block->groups, block->may_meet_nan};
}

/*
 * Takes y in `sums` and sets its codes. Goes as far as starting the last head's scores. Each other head's
 * result goes through proj while the next head's keys are made.
 */
INLINE void begin_attention(const Block *block, Head *head, Quad *y, Pair *sums)
{
    const Window window = window_of(block, y);
    Quad scales[MAX_GROUPS];
    load_block_scales(block, scales, TABLE_ATTN_SCALE, block->phase->attn_scale);
    head_load_prior(&window, head, 0);
    quantize_groups(y, sums, block->groups, block->may_meet_nan, block->groups > 1 ? SPENT : PLAIN);
    head_start(&window, head);
    seed_residual(block, sums, y, scales);
    head_measure(&window, head);
    head_share(&window, head);
    const int used = block->stream->used;
    ROLLED
    for (int next = 1; next < block->groups; next++) {
        stream_assume(block->stream, used);
        head_score(&window, head);
        add_group(block, sums, head_attend(&window, head, true, next));
        head_share(&window, head);
    }
    head_score(&window, head);
}

/* Leaves `out` in `sums`. */
INLINE void end_attention(const Block *block, Head *head, const Quad *y, Pair *sums)
{
    const Window window = window_of(block, y);
    add_group(block, sums, head_attend(&window, head, false, 0));
    stream_align(block->stream);
}

INLINE void store_block(const Block *block, const Pair *sums)
{
    const Phase *phase = block->phase;
    Quad out[MAX_GROUPS];
    if (block->is_pooled)
        store_pooled(phase, block->tile, sums, 0, block->groups, block->groups);
    quantize_groups(out, sums, block->groups, block->may_meet_nan, SPENT);
    store_groups(fragment_address(phase->out, block->tile, block->groups), out, block->groups,
                 block->tile.is_inside);
}

#endif
