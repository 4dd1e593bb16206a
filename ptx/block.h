/* A whole window block of up to 256 channels. A warpgroup keeps its window in registers from start to end. */
#ifndef NR_PTX_BLOCK_H
#define NR_PTX_BLOCK_H

#include "ptx/attention.h"
#include "ptx/tile.h"

enum { MAX_GROUPS = 8, HIDDEN_GROUPS = 4 };

typedef struct {
    const Phase *phase;
    Stream *stream;
    int groups;
    uint32_t warp;
    Tile tile;
    bool may_meet_nan;
} Block;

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
        merge_group(&sums[group * GROUP_PAIRS], skip[group], load_scales(block->phase->addend_scale, group));
}

/* sums = fma(skip, skip_scale, grow(x) * up). Growing first repeats the product, but saves a pass. */
INLINE void enter_from_below(const Block *block, Pair *sums)
{
    const Phase *phase = block->phase;
    const Tile tile = block->tile;
    const int slabs = 2 * block->groups;
    Quad grown[2 * MAX_GROUPS];
    Quad skip[MAX_GROUPS];
    load_grown_groups(grown, grown_address(phase, tile, slabs), slabs);
    load_groups(skip, source_address(phase, phase->addend, tile, block->groups), block->groups);
    multiply(block->stream, sums, block->groups * GROUP_CHANNELS, grown, slabs, true);
    stream_align(block->stream);
    merge_skip(block, sums, skip);
}

/* x = Q(sums), for a block that has made its own input. */
INLINE void finish_entry(const Block *block, Quad *x, const Pair *sums)
{
    quantize_groups(x, sums, block->groups, block->may_meet_nan);
    if (__builtin_expect(block->phase->entry_out != 0, 0))
        store_groups(fragment_address(block->phase->entry_out, block->tile, block->groups), x, block->groups,
                     block->tile.is_inside);
}

INLINE void feed_expert(const Block *block, const Quad *x, Pair *y)
{
    Pair hidden[HIDDEN_GROUPS * GROUP_PAIRS];
    Quad active[HIDDEN_GROUPS];
    multiply(block->stream, hidden, HIDDEN_GROUPS * GROUP_CHANNELS, x, block->groups, true);
    multiply_finish(block->stream);
    activate_groups(active, hidden, HIDDEN_GROUPS, block->may_meet_nan);
    if (block->groups == 1) {
        multiply(block->stream, y, GROUP_CHANNELS, active, HIDDEN_GROUPS, false);
    } else {
        Pair sums[GROUP_PAIRS];
        multiply(block->stream, sums, GROUP_CHANNELS, active, HIDDEN_GROUPS, true);
        multiply_finish(block->stream);
        const Quad z = to_codes(sums);
        multiply(block->stream, y, block->groups * GROUP_CHANNELS, &z, 1, false);
    }
    stream_align(block->stream);
}

INLINE void attend_head(const Block *block, uint32_t index, const Quad *y, Pair *out)
{
    WindowHead head;
    Pair qk[QK_PAIRS];
    Pair v[GROUP_PAIRS];
    /* The narrow kernels find their one head in L1, and have no registers to spare. */
    if (block->groups > 1)
        load_window_head(&head, block->phase, index);
    multiply_qkv(block->stream, qk, v, y, block->groups, true);
    multiply_finish(block->stream);
    if (block->groups == 1)
        load_window_head(&head, block->phase, index);
    const Quad result =
        attend_in_window(block->stream->space, block->warp, &head, qk, v, block->may_meet_nan);
    multiply(block->stream, out, block->groups * GROUP_CHANNELS, &result, 1, false);
    stream_align(block->stream);
}

/* Scales the residual of the next product: `sums` as they are at 32 channels, and else `codes`. */
INLINE void seed_residual(const Block *block, Pair *sums, const Quad *codes, Address scales)
{
    UNROLL
    for (int group = 0; group < block->groups; group++) {
        if (block->groups > 1)
            from_codes(&sums[group * GROUP_PAIRS], codes[group]);
        scale_group(&sums[group * GROUP_PAIRS], load_scales(scales, group));
    }
}

/* Takes x, and at 32 channels `raw` in `sums`. Leaves `out` in `sums`. */
INLINE void run_block(const Block *block, Quad *x, Pair *sums)
{
    seed_residual(block, sums, x, block->phase->ffn_scale);
    ROLLED
    for (int expert = 0; expert < block->groups; expert++) {
        stream_assume_aligned(block->stream);
        feed_expert(block, x, sums);
    }
    quantize_groups(x, sums, block->groups, block->may_meet_nan);
    seed_residual(block, sums, x, block->phase->attn_scale);
    ROLLED
    for (int head = 0; head < block->groups; head++) {
        stream_assume_aligned(block->stream);
        attend_head(block, head, x, sums);
    }
}

INLINE void store_block(const Block *block, const Pair *sums)
{
    const Phase *phase = block->phase;
    Quad out[MAX_GROUPS];
    quantize_groups(out, sums, block->groups, block->may_meet_nan);
    store_groups(fragment_address(phase->out, block->tile, block->groups), out, block->groups,
                 block->tile.is_inside);
    if (phase->pooled)
        store_pooled(phase, block->tile, sums, 0, block->groups, block->groups);
}

#endif
