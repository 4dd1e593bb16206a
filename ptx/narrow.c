/* Blocks of 32 channels. Their weights stay in shared memory while warpgroups stride over the windows. */
#include "ptx/block.h"
#include "ptx/half_dot.h"

enum { NARROW_GROUPS = 6 };
enum { BLOCK_BYTES = 12288, UP_BYTES = 2048, FEATURE_INPUTS = 16, FEATURE_BYTES = 32, HEAD_BYTES = 8 };

#ifdef GENERATION_HOPPER
#define IS_BLACKWELL(phase) false
#else
#define IS_BLACKWELL(phase) ((phase)->blackwell_half_dots)
#endif

/* Of the first of this lane's two pixels, in a tensor that is plain [y][x]. */
INLINE Address pixel_address(const Phase *phase, Address tensor, Tile tile, uint32_t pixel_bytes)
{
    const uint32_t y = tile.y * TILE_SIDE + lane_row();
    const uint32_t x = tile.x * TILE_SIDE + 2 * lane_column();
    return tensor + (Address)(y * phase->tiles_x * TILE_SIDE + x) * pixel_bytes + (Address)(lane() % 4) * 4;
}

INLINE void enter_from_features(Block *block, Pair *raw)
{
    const Phase *phase = block->phase;
    const Address from =
        block->tile.is_inside ? pixel_address(phase, phase->in, block->tile, FEATURE_BYTES) : phase->zeros;
    Pair features[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        features[i] = load_word(from + (Address)(i % 2 * FEATURE_BYTES + i / 2 * 16));
    if (!half_dot(raw, 4, features, FEATURE_INPUTS, phase->half_matrix, IS_BLACKWELL(phase)))
        block->may_meet_nan = true;
}

INLINE void enter_post(const Block *block, Pair *raw)
{
    const Phase *phase = block->phase;
    const Tile tile = block->tile;
    Quad grown;
    Quad skip;
    load_grown_groups(&grown, grown_address(phase, tile, 1), 1);
    load_groups(&skip, source_address(phase, phase->addend, tile, 1), 1);
    seed_group(raw, grown, load_scales(phase->up_scale, 0));
    merge_skip(block, raw, &skip);
    if (__builtin_expect(phase->entry_raw != 0, 0))
        store_raw(phase->entry_raw, tile, raw);
}

INLINE void store_head(const Block *block, const Pair *out)
{
    const Phase *phase = block->phase;
    if (__builtin_expect(phase->out_raw != 0, 0))
        store_raw(phase->out_raw, block->tile, out);
    Pair head[2];
    half_dot(head, 1, out, GROUP_CHANNELS, phase->half_matrix, IS_BLACKWELL(phase));
    if (block->tile.is_inside && lane() % 4 < 2) {
        const Address to = pixel_address(phase, phase->out, block->tile, HEAD_BYTES);
        store_word(to, head[0]);
        store_word(to + HEAD_BYTES, head[1]);
    }
}

INLINE void run_window(Block *block, PhaseKind kind)
{
    Quad x;
    Pair sums[GROUP_PAIRS];
    if (kind == PHASE_BLOCK) {
        load_groups(&x, source_address(block->phase, block->phase->in, block->tile, 1), 1);
        from_codes(sums, x);
    } else {
        if (kind == PHASE_PRE_BLOCK)
            enter_from_features(block, sums);
        else if (kind == PHASE_MERGE_BLOCK)
            enter_from_below(block, sums);
        else
            enter_post(block, sums);
        finish_entry(block, &x, sums);
    }
    run_block(block, &x, sums);
    if (kind == PHASE_POST_BLOCK)
        store_head(block, sums);
    else
        store_block(block, sums);
}

INLINE void run_windows(const Workspace *space, const Phase *phase, PhaseKind kind)
{
    workspace_init(space);
    load_resident_weights(space, phase->stream, NARROW_GROUPS * WARPGROUP);
    operands_written();
    sync_block();

    const uint32_t warp = warp_index();
    const uint32_t first = warp / WARPGROUP_TILES * block_count() + block_index();
    uint32_t x = first % phase->windows_x;
    uint32_t y = first / phase->windows_x;
    ROLLED
    while (y < phase->windows_y) {
        Stream stream = resident_stream(space);
        Block block = {phase, &stream, 1, warp, tile_in_window(phase, x, y, warp), phase->may_meet_nan};
        run_window(&block, kind);
        x += phase->stride_x;
        y += phase->stride_y;
        if (x >= phase->windows_x) {
            x -= phase->windows_x;
            y++;
        }
    }
}

#define NARROW_KERNEL(name, kind, weight_bytes)                      \
    KERNEL(name, (Phase phase))                                      \
    {                                                                \
        LAUNCH_BOUNDS(NARROW_GROUPS *WARPGROUP, 1);                  \
        DECLARE_WORKSPACE(space, weight_bytes, NARROW_GROUPS, char); \
        run_windows(&space, &phase, kind);                           \
    }

NARROW_KERNEL(narrow_pre, PHASE_PRE_BLOCK, BLOCK_BYTES)
NARROW_KERNEL(narrow_plain, PHASE_BLOCK, BLOCK_BYTES)
NARROW_KERNEL(narrow_merge, PHASE_MERGE_BLOCK, BLOCK_BYTES + UP_BYTES)
NARROW_KERNEL(narrow_post, PHASE_POST_BLOCK, BLOCK_BYTES)
