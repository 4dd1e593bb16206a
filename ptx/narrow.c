/* Blocks of 32 channels. Their weights stay in shared memory while warpgroups stride over the windows. */
#include "ptx/block.h"
#include "ptx/half_dot.h"

enum { NARROW_GROUPS = 6 };
enum { BLOCK_BYTES = 12288, UP_BYTES = 2048 };
enum { PLAIN_SCALES = 2, MERGE_SCALES = 3, POST_SCALES = 4 }; /* how many tables of them */
enum { FEATURE_INPUTS = 16, FEATURE_BYTES = 32, HEAD_OUTPUTS = 4, HEAD_BYTES = 8 };

#define WEIGHT_BYTES(kind) (BLOCK_BYTES + ((kind) == PHASE_MERGE_BLOCK ? UP_BYTES : 0))

#ifdef GENERATION_HOPPER
#define HALF_DOT_RULES(phase) false, false
#else
#define HALF_DOT_RULES(phase) (phase)->blackwell_half_dots, (phase)->native_half_dots
#endif

/* From a tile's first pixel to the first of this lane's two, in a tensor that is plain [y][x]. */
INLINE uint32_t pixel_offset(const Phase *phase, uint32_t pixel_bytes)
{
    return (lane_row() * phase->tiles_x * TILE_SIDE + 2 * lane_column()) * pixel_bytes + lane() % 4 * 4;
}

INLINE Address pixel_address(const Phase *phase, Address tensor, Tile tile, uint32_t pixel_bytes)
{
    const uint32_t tiles_before = tile.y * phase->tiles_x * TILE_SIDE + tile.x;
    return with_offset(tensor + (Address)tiles_before * TILE_SIDE * pixel_bytes,
                       pixel_offset(phase, pixel_bytes));
}

/* What a window reads. It is loaded while the window before is at work. */
typedef struct {
    Quad own;   /* x, the features or the skip */
    Quad grown; /* post's, from the level below; a merge has no registers for its two */
} Input;

INLINE void load_input(Input *input, const Phase *phase, Tile tile, PhaseKind kind)
{
    if (kind == PHASE_BLOCK) {
        load_groups(&input->own, source_address(phase, phase->in, tile, 1), 1);
    } else if (kind == PHASE_PRE_BLOCK) {
        /* The first block's windows are not shifted, so a tile outside is one that comes after the last. */
        const Address from =
            pixel_address(phase, phase->in, tile.is_inside ? tile : (Tile){0}, FEATURE_BYTES);
        UNROLL
        for (int i = 0; i < 4; i++)
            input->own.word[i] = load_word(from + (Address)(i % 2 * FEATURE_BYTES + i / 2 * 16));
    } else {
        if (kind == PHASE_POST_BLOCK)
            load_grown_groups(&input->grown, grown_address(phase, tile, 1), 1);
        load_groups(&input->own, source_address(phase, phase->addend, tile, 1), 1);
    }
    start_loads();
}

/* Their tables follow the block's scales. */
INLINE HalfWeights half_weights(const Block *block, int scale_tables)
{
    return (HalfWeights){block->tables + scale_tables * FRAGMENT_BYTES, block->phase->half_columns};
}

INLINE void enter_from_features(Block *block, const Input *input, Pair *raw)
{
    if (!half_dot(raw, GROUP_CHANNELS, input->own.word, FEATURE_INPUTS, half_weights(block, PLAIN_SCALES),
                  HALF_DOT_RULES(block->phase)))
        block->may_meet_nan = true;
}

INLINE void enter_post(const Block *block, const Input *input, Pair *raw)
{
    const Phase *phase = block->phase;
    seed_group(raw, input->grown, load_table(block->tables, TABLE_UP_SCALE));
    merge_skip(block, raw, &input->own);
    RARELY (block->may_be_observed && phase->entry_raw)
        store_raw(phase->entry_raw, block->tile, raw);
}

INLINE void store_head(const Block *block, const Pair *out)
{
    const Phase *phase = block->phase;
    RARELY (block->may_be_observed && phase->out_raw)
        store_raw(phase->out_raw, block->tile, out);
    Pair head[2];
    half_dot(head, HEAD_OUTPUTS, out, GROUP_CHANNELS, half_weights(block, POST_SCALES),
             HALF_DOT_RULES(phase));
    if (block->tile.is_inside && lane() % 4 < 2) {
        const Address to = pixel_address(phase, phase->out, block->tile, HEAD_BYTES);
        store_word(to, head[0]);
        store_word(to + HEAD_BYTES, head[1]);
    }
}

/* Leaves the input of the tile `next` in `input`. */
INLINE void run_window(Block *block, PhaseKind kind, Input *input, Tile next)
{
    Quad x = input->own;
    Pair sums[GROUP_PAIRS];
    if (kind == PHASE_BLOCK) {
        from_codes(sums, x);
    } else {
        if (kind == PHASE_PRE_BLOCK)
            enter_from_features(block, input, sums);
        else if (kind == PHASE_MERGE_BLOCK)
            enter_from_below(block, &input->own, sums);
        else
            enter_post(block, input, sums);
        finish_entry(block, &x, sums);
    }
    feed_forward(block, &x, sums);
    Head head;
    begin_attention(block, &head, &x, sums);
    /* Any sooner, and the wait for the prior would be one for these loads too. */
    start_loads();
    load_input(input, block->phase, next, kind);
    end_attention(block, &head, &x, sums);
    if (kind == PHASE_POST_BLOCK)
        store_head(block, sums);
    else
        store_block(block, sums);
}

INLINE void clear_counters(const Phase *phase)
{
    const uint32_t threads = NARROW_GROUPS * WARPGROUP;
    ROLLED
    for (uint32_t i = block_index() * threads + thread_index(); i < phase->counter_count;
         i += block_count() * threads)
        store_word(phase->counters + (Address)i * COUNTER_BYTES, 0);
}

/* From a warp's tile to its next. A tile outside the level may be at -1, and so the comparisons are signed.
 */
INLINE Tile next_tile(const Phase *phase, Tile tile)
{
    uint32_t x = tile.x + 2 * phase->stride_x;
    uint32_t y = tile.y + 2 * phase->stride_y;
    if ((int32_t)x >= (int32_t)(2 * phase->windows_x - phase->shift_x)) {
        x -= 2 * phase->windows_x;
        y += 2;
    }
    return tile_at(phase, x, y);
}

INLINE void run_windows(const Workspace *space, Block block, PhaseKind kind, Input *input)
{
    const Phase *phase = block.phase;
    const bool may_meet_nan = block.may_meet_nan;
    Stream weights = resident_stream(space);
    ROLLED
    while ((int32_t)block.tile.y < (int32_t)(2 * phase->windows_y - phase->shift_y)) {
        const Tile next = next_tile(phase, block.tile);
        weights.chunk = operand_renewed(weights.chunk);
        Stream stream = weights;
        block.stream = &stream;
        block.may_meet_nan = may_meet_nan;
        run_window(&block, kind, input, next);
        block.tile = next;
    }
}

INLINE void run_level(const Workspace *space, const Phase *phase, PhaseKind kind)
{
    const uint32_t warp = warp_index();
    const uint32_t first = warp / WARPGROUP_TILES * block_count() + block_index();
    const uint32_t y = same_in_warp(first / phase->windows_x);
    Block block = {.phase = phase,
                   .groups = 1,
                   .warp = warp,
                   .tile = tile_in_window(phase, first - y * phase->windows_x, y, warp),
                   .may_meet_nan = phase->may_meet_nan,
                   .is_pooled = kind == PHASE_PRE_BLOCK || (kind != PHASE_POST_BLOCK && phase->pooled),
                   .may_be_observed =
                       kind != PHASE_BLOCK && (phase->entry_out || phase->entry_raw || phase->out_raw),
                   .tables = space->weights + WEIGHT_BYTES(kind) + lane() * sizeof(Quad)};
    Input input;
    load_input(&input, phase, block.tile, kind);

    workspace_init(space);
    load_resident_weights(space, phase->stream, NARROW_GROUPS * WARPGROUP);
    operands_written();
    sync_block();
    if (kind == PHASE_PRE_BLOCK)
        clear_counters(phase);

    /* The usual case has a loop of its own, without the tests for these. */
    if (!block.may_meet_nan && !block.may_be_observed && block.is_pooled == (kind == PHASE_PRE_BLOCK)) {
        block.may_meet_nan = block.may_be_observed = false;
        block.is_pooled = kind == PHASE_PRE_BLOCK;
        run_windows(space, block, kind, &input);
    } else {
        run_windows(space, block, kind, &input);
    }
}

#define NARROW_KERNEL(name, kind, tables)                                                              \
    KERNEL(name, (Phase phase))                                                                        \
    {                                                                                                  \
        LAUNCH_BOUNDS(NARROW_GROUPS *WARPGROUP, 1);                                                    \
        DECLARE_WORKSPACE(space, WEIGHT_BYTES(kind) + (tables) * FRAGMENT_BYTES, NARROW_GROUPS, char); \
        run_level(&space, &phase, kind);                                                               \
    }

NARROW_KERNEL(narrow_pre, PHASE_PRE_BLOCK, PLAIN_SCALES + ADAPTER_TABLES)
NARROW_KERNEL(narrow_plain, PHASE_BLOCK, PLAIN_SCALES)
NARROW_KERNEL(narrow_merge, PHASE_MERGE_BLOCK, MERGE_SCALES)
NARROW_KERNEL(narrow_post, PHASE_POST_BLOCK, POST_SCALES + HEAD_TABLES)
