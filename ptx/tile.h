/* The 16 tokens that a warp works on: where they are, and moving them within and between levels. */
#ifndef NR_PTX_TILE_H
#define NR_PTX_TILE_H

#include "ptx/fragment.h"

/* The same in all lanes. A tile outside the tensor reads as zeros and is not written. */
typedef struct {
    uint32_t x, y, index;
    bool is_inside;
} Tile;

INLINE Tile tile_at(const Phase *phase, uint32_t x, uint32_t y)
{
    return (Tile){x, y, y * phase->tiles_x + x, x < phase->tiles_x && y < phase->tiles_y};
}

INLINE Tile tile_in_window(const Phase *phase, uint32_t window_x, uint32_t window_y, uint32_t warp)
{
    return tile_at(phase, 2 * window_x + warp % 2 - phase->shift_x,
                   2 * window_y + warp / 2 % 2 - phase->shift_y);
}

INLINE Tile tile_in_window_number(const Phase *phase, uint32_t window, uint32_t warp)
{
    return tile_in_window(phase, window % phase->windows_x, window / phase->windows_x, warp);
}

INLINE Tile tile_number(const Phase *phase, uint32_t index)
{
    return (Tile){index % phase->tiles_x, index / phase->tiles_x, index, index < phase->tile_count};
}

INLINE Address tile_address(Address tensor, Tile tile, uint32_t groups)
{
    return tensor + (Address)tile.index * (groups * FRAGMENT_BYTES);
}

/* Where this lane's share of the tile's first group is, in a tensor of `groups` groups. */
INLINE Address fragment_address(Address tensor, Tile tile, uint32_t groups)
{
    return with_offset(tile_address(tensor, tile, groups), lane() * sizeof(Quad));
}

/* As fragment_address(), for reading. */
INLINE Address source_address(const Phase *phase, Address tensor, Tile tile, uint32_t groups)
{
    return (tile.is_inside ? tile_address(tensor, tile, groups) : phase->zeros) + lane() * sizeof(Quad);
}

INLINE void load_groups(Quad *codes, Address first, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        codes[i] = load_fresh_quad(first + (Address)i * FRAGMENT_BYTES);
}

INLINE void store_groups(Address first, const Quad *codes, int count, bool is_inside)
{
    UNROLL
    for (int i = 0; i < count; i++)
        if (is_inside)
            store_quad(first + (Address)i * FRAGMENT_BYTES, codes[i]);
}

/* One group of halves, as [tile][lane][pair]. */
INLINE void store_raw(Address tensor, Tile tile, const Pair *sums)
{
    const Address to = tensor + (Address)(tile.index * WARP + lane()) * 2 * sizeof(Quad);
    if (tile.is_inside) {
        store_quad(to, (Quad){{sums[0], sums[1], sums[2], sums[3]}});
        store_quad(to + sizeof(Quad), (Quad){{sums[4], sums[5], sums[6], sums[7]}});
    }
}

/* A lane's two tokens are at (2 * lane_column(), lane_row()) in the tile and to the right of that. */
INLINE uint32_t lane_column(void)
{
    return lane() >> 3 & 1;
}

INLINE uint32_t lane_row(void)
{
    return lane() >> 4 | (lane() >> 1 & 2);
}

/* Of a token's first word in a fragment. */
INLINE uint32_t token_offset(uint32_t token)
{
    const uint32_t row = token_row(token);
    return row % 8 * 64 + row / 8 * 4;
}

/*
 * On the level below, one token stands for this lane's two. This is the lane's part of where its word of that
 * token's first 16 channels is. That of the next 16 is 8 bytes on.
 */
INLINE uint32_t lower_offset(void)
{
    return token_offset(lane_row() / 2 * TILE_SIDE + lane_column()) + lane() % 4 * 16;
}

/* The rest of that address. The two parts of the token's number share no bit, so their offsets add up. */
INLINE Address lower_address(const Phase *phase, Address tensor, uint32_t groups, uint32_t tile_x,
                             uint32_t tile_y)
{
    /* Only 512 channels or more can border on the ViT, so the narrower kernels compile without this. */
    if (groups >= 16 && phase->lower_is_row_major) {
        const uint32_t token =
            (2 * tile_y + lane_row() / 2) * phase->lower_width + 2 * tile_x + lane_column();
        const uint32_t whole = token / TILE_TOKENS * groups * FRAGMENT_BYTES +
                               token_offset(token % TILE_TOKENS) + lane() % 4 * 16;
        return tensor + whole - lower_offset();
    }
    const uint32_t tile = tile_y / 2 * (phase->lower_width / TILE_SIDE) + tile_x / 2;
    const uint32_t corner = token_offset(tile_y % 2 * 8 + tile_x % 2 * 2);
    return tensor + (Address)(tile * groups * (FRAGMENT_BYTES / 4) + corner / 4) * 4;
}

/* Of the lane's word in `in`. A merge whose `up` matrix is zero has no `in`, and reads zeros. */
INLINE Address grown_address(const Phase *phase, Tile tile, uint32_t groups)
{
    const Address lower = lower_address(phase, phase->in, groups, tile.x, tile.y);
    return (tile.is_inside && phase->in ? lower : phase->zeros) + lower_offset();
}

INLINE void load_grown_groups(Quad *codes, Address first, int count)
{
    UNROLL
    for (int i = 0; i < count; i++) {
        const uint32_t low = load_word(first + (Address)i * FRAGMENT_BYTES);
        const uint32_t high = load_word(first + (Address)i * FRAGMENT_BYTES + 8);
        codes[i] = (Quad){{low, low, high, high}};
    }
}

/* The lanes of an upper row end up with the first 16 channels, and those of a lower row with the rest. */
INLINE uint32_t pool_group(const Pair *sums)
{
    const bool is_lower_row = lane_row() % 2;
    Pair pooled[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const Pair first = pair_add(sums[2 * i], sums[2 * i + 1]);
        const Pair second = pair_add(sums[2 * i + 4], sums[2 * i + 5]);
        const Pair other_row = shuffle_xor(is_lower_row ? first : second, 16);
        pooled[i] = pair_mul(pair_add(is_lower_row ? second : first, other_row), BOTH(0x3400)); /* 0.25 */
    }
    return zero_nan_codes(pairs_to_codes(pooled[0], pooled[1]));
}

/* Pools `count` groups, from `first` on, of a tensor of `groups`. */
INLINE void store_pooled(const Phase *phase, Tile tile, const Pair *sums, uint32_t first, int count,
                         uint32_t groups)
{
    if (groups > 1 && !tile.is_inside)
        return;
    const Address tensor = phase->pooled + (Address)first * FRAGMENT_BYTES;
    const uint32_t own = lower_offset() + lane_row() % 2 * 8;
    const Address to = with_offset(lower_address(phase, tensor, groups, tile.x, tile.y), own);
    UNROLL
    for (int i = 0; i < count; i++) {
        const uint32_t word = pool_group(&sums[i * GROUP_PAIRS]);
        if (tile.is_inside)
            store_word(to + (Address)i * FRAGMENT_BYTES, word);
    }

    /* An odd count of tiles leaves half a tile of zeros on the level below, and the edge's tiles write it. */
    if (groups == 1)
        return; /* the levels of 32 channels are whole windows */
    const uint32_t last_x = tile.x + 1 == phase->tiles_x ? tile.x | 1 : tile.x;
    const uint32_t last_y = tile.y + 1 == phase->tiles_y ? tile.y | 1 : tile.y;
    if (__builtin_expect(last_x == tile.x && last_y == tile.y, 1))
        return;
    ROLLED
    for (uint32_t i = 1; i < 4; i++) {
        if (tile.x + i % 2 > last_x || tile.y + i / 2 > last_y)
            continue;
        const Address padding = lower_address(phase, tensor, groups, tile.x + i % 2, tile.y + i / 2) + own;
        UNROLL
        for (int group = 0; group < count; group++)
            store_word(padding + (Address)group * FRAGMENT_BYTES, 0);
    }
}

#endif
