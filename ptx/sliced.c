/* Blocks of 512 channels. Their level is small, so each block is cut into four phases of many items. */
#include "ptx/wide_item.h"

enum { SLICE_HIDDEN_GROUPS = 8 };

/* out = Q(fma(skip, skip_scale, dot(grow(in), weights))) */
INLINE void run_merge(WorkingWarp *worker, Tile tile)
{
    Quad skip[LINEAR_GROUPS];
    Pair sums[MAX_SUMS];
    accumulate_from_zero(worker, tile, (Product){LINEAR_GROUPS, SHORT_BATCH, true, true}, sums);
    load_item(worker, worker->phase->addend, tile, skip, LINEAR_GROUPS);
    UNROLL
    for (int i = 0; i < LINEAR_GROUPS; i++)
        merge_group(&sums[i * GROUP_PAIRS], skip[i], load_addend_scales(worker, i));
    quantize_and_store(worker, tile, sums);
}

/* One slice of z, through w0, w1 and w2. */
INLINE void run_feed(WorkingWarp *worker, Tile tile)
{
    Stream *stream = &worker->stream;
    Pair sums[MAX_SUMS];
    Quad u[LINEAR_GROUPS];
    accumulate_from_zero(worker, tile, (Product){LINEAR_GROUPS, .batch = WIDE_BATCH}, sums);
    quantize_groups(u, sums, LINEAR_GROUPS, false);
    stream_assume_aligned(stream);
    UNROLL
    for (int first = 0; first < SLICE_HIDDEN_GROUPS; first += EXPAND_GROUPS) {
        Pair hidden[MAX_SUMS];
        Quad active[EXPAND_GROUPS];
        multiply(stream, hidden, EXPAND_GROUPS * GROUP_CHANNELS, u, LINEAR_GROUPS, true);
        multiply_finish(stream);
        activate_groups(active, hidden, EXPAND_GROUPS, true);
        multiply(stream, sums, LINEAR_GROUPS * GROUP_CHANNELS, active, EXPAND_GROUPS, first == 0);
    }
    stream_align(stream);
    quantize_and_store(worker, tile, sums);
}

INLINE void run_head(WorkingWarp *worker, Tile tile)
{
    WindowHead head;
    Pair t[MAX_SUMS];
    accumulate_from_zero(worker, tile, (Product){QKV_GROUPS, .batch = WIDE_BATCH}, t);
    load_window_head(&head, worker->phase, worker->item->column);
    const Quad result = attend_in_window(worker->stream.space, worker->warp, &head, t, t + QK_PAIRS, true);
    store_item(worker, tile, &result, 1);
}

INLINE void run_linear_and_pool(WorkingWarp *worker, Tile tile)
{
    const Phase *phase = worker->phase;
    Pair sums[MAX_SUMS];
    run_linear(worker, tile, sums, false);
    if (phase->pooled)
        store_pooled(phase, tile, sums, worker->item->column * LINEAR_GROUPS, LINEAR_GROUPS,
                     phase->columns * LINEAR_GROUPS);
}

INLINE void run_item(WorkingWarp *worker)
{
    const Tile tile = worker->item->tiles[worker->warp];
    const uint32_t kind = worker->phase->kind;
    if (kind == PHASE_LINEAR)
        run_linear_and_pool(worker, tile);
    else if (kind == PHASE_WINDOW_HEAD)
        run_head(worker, tile);
    else if (kind == PHASE_SLICED_FEED)
        run_feed(worker, tile);
    else if (kind == PHASE_WIDE_DOWN)
        run_down(worker, tile);
    else
        run_merge(worker, tile);
}

CHAIN_KERNEL(sliced_blocks, 3, 3, run_item(&worker))
