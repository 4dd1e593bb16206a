/* What a warp knows of the whole block that it works on, and what the block's two halves have in common. */
#ifndef NR_PTX_BLOCK_STATE_H
#define NR_PTX_BLOCK_STATE_H

#include "ptx/stream.h"
#include "ptx/tile.h"

enum { MAX_GROUPS = 8 };

typedef struct {
    const Phase *phase;
    Stream *stream;
    int groups;
    uint32_t warp;
    Tile tile;
    bool may_meet_nan, is_pooled, may_be_observed;
    uint32_t tables; /* at 32 channels, as for load_table() */
} Block;

INLINE Quad block_scales(const Block *block, int table, Address vector, int group)
{
    return block->groups == 1 ? load_table(block->tables, table) : load_scales(vector, group);
}

/* Above 32 channels they come from L2, so they are asked for before the product behind which they are used.
 */
INLINE void load_block_scales(const Block *block, Quad *scales, int table, Address vector)
{
    UNROLL
    for (int group = 0; group < block->groups; group++)
        scales[group] = block_scales(block, table, vector, group);
    if (block->groups > 1)
        start_loads();
}

/* Scales the residual of the next product: `sums` as they are at 32 channels, and else `codes`. */
INLINE void seed_residual(const Block *block, Pair *sums, const Quad *codes, const Quad *scales)
{
    UNROLL
    for (int group = 0; group < block->groups; group++) {
        if (block->groups > 1)
            from_codes(&sums[group * GROUP_PAIRS], codes[group]);
        scale_group(&sums[group * GROUP_PAIRS], scales[group]);
    }
}

/* Starts sums += codes * (the next 32 rows of w3 or proj). */
INLINE void add_group(const Block *block, Pair *sums, Quad codes)
{
    multiply(block->stream, sums, block->groups * GROUP_CHANNELS, &codes, 1, false);
}

#endif
