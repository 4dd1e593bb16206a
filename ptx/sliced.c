/* Blocks of 512 channels. Their level is small, so each block is cut into four phases of many items. */
#include "ptx/wide_item.h"
#include "ptx/window_head.h"

enum { GROUPS = 16, EARLY_CHUNKS = 2 };

/* out = Q(fma(skip, skip_scale, dot(grow(in), weights))) */
INLINE void run_merge(WorkingWarp *worker, Tile tile)
{
    Quad skip[LINEAR_GROUPS];
    Quad scales[LINEAR_GROUPS];
    Pair sums[MAX_SUMS];
    const Address to = output_address(worker, tile, LINEAR_GROUPS);
    accumulate_from_zero(worker, tile, (Product){LINEAR_GROUPS, 1, .has_parts = true, .is_grown = true},
                         sums);
    load_groups(skip, input_address(worker, worker->phase->addend, tile, LINEAR_GROUPS), LINEAR_GROUPS);
    load_addend_scales(worker, scales, LINEAR_GROUPS);
    UNROLL
    for (int i = 0; i < LINEAR_GROUPS; i++)
        merge_group(&sums[i * GROUP_PAIRS], skip[i], scales[i]);
    quantize_and_store(to, tile, sums, LINEAR_GROUPS);
}

/*
 * Returns where the tile's input is, all of which fits into registers. The first weights are awaited before
 * it is loaded: with no branch in between, their products wait only for their own slabs of it.
 */
INLINE Address await_input(WorkingWarp *worker, Tile tile)
{
    const Address from = source_address(worker->phase, worker->phase->in, tile, GROUPS);
    stream_await(&worker->stream, EARLY_CHUNKS);
    await_tiles(worker);
    return from;
}

INLINE void load_input(Quad *x, Address from)
{
    load_groups(x, from, GROUPS);
    start_loads();
}

/* One slice of z, through w0, w1 and w2. Each half of the hidden layer has a product to hide behind. */
INLINE void run_feed(WorkingWarp *worker, Tile tile)
{
    Stream *stream = &worker->stream;
    Quad x[GROUPS];
    Quad u[LINEAR_GROUPS];
    Pair sums[LINEAR_GROUPS * GROUP_PAIRS];
    const Address to = output_address(worker, tile, LINEAR_GROUPS);
    load_input(x, await_input(worker, tile));
    multiply(stream, sums, LINEAR_GROUPS * GROUP_CHANNELS, x, GROUPS, true);
    multiply_finish(stream);
    quantize_groups(u, sums, LINEAR_GROUPS, false, SPENT);

    Pair hidden[2][MAX_SUMS];
    Quad active[2][EXPAND_GROUPS];
    Mark has_hidden[2];
    UNROLL
    for (int half = 0; half < 2; half++)
        has_hidden[half] =
            multiply(stream, hidden[half], EXPAND_GROUPS * GROUP_CHANNELS, u, LINEAR_GROUPS, true);
    UNROLL
    for (int half = 0; half < 2; half++) {
        multiply_wait(stream, has_hidden[half]);
        activate_groups(active[half], hidden[half], EXPAND_GROUPS, true);
        multiply(stream, sums, LINEAR_GROUPS * GROUP_CHANNELS, active[half], EXPAND_GROUPS, half == 0);
    }
    multiply_finish(stream);
    quantize_and_store(to, tile, sums, LINEAR_GROUPS);
}

INLINE void run_heads(WorkingWarp *worker, Tile tile)
{
    Quad y[GROUPS];
    const Window window = {worker->phase, &worker->stream, worker->warp, y, GROUPS, true};
    const uint32_t count = worker->phase->span;
    const uint32_t first = worker->item->column * count;
    Address to = output_address(worker, tile, count);
    Head head;
    head_load_prior(&window, &head, first);
    load_input(y, await_input(worker, tile));
    head_start(&window, &head);
    head_measure(&window, &head);
    head_share(&window, &head);
    ROLLED
    for (uint32_t next = 1; next < count; next++, to += FRAGMENT_BYTES) {
        stream_assume(window.stream, CHUNK_BYTES);
        head_score(&window, &head);
        const Quad result = head_attend(&window, &head, true, first + next);
        store_groups(to, &result, 1, tile.is_inside);
        head_share(&window, &head);
    }
    head_score(&window, &head);
    const Quad result = head_attend(&window, &head, false, 0);
    store_groups(to, &result, 1, tile.is_inside);
}

/* out = Q(dot(in, weights, addend * addend_scale)), which is also pooled if the stage ends here */
INLINE void run_linear(WorkingWarp *worker, Tile tile, int span)
{
    const Product product = {LINEAR_GROUPS, .span = span};
    const Phase *phase = worker->phase;
    const int groups = span * LINEAR_GROUPS;
    const bool is_pooled = phase->pooled;
    Quad x[GROUPS];
    Quad scales[MAX_GROUPS];
    Quad residual[MAX_GROUPS];
    Pair sums[MAX_SUMS];
    const Address to = output_address(worker, tile, groups);
    const Address addend = input_address(worker, phase->addend, tile, groups);
    load_addend_scales(worker, scales, groups);
    const Address from = await_input(worker, tile);
    load_groups(residual, addend, groups);
    start_loads(); /* the first product needs these, and loads arrive in order */
    load_input(x, from);
    seed_groups(sums, residual, scales, groups);
    UNROLL
    for (int turn = 0; turn < GROUPS / chunk_slabs(product) * span; turn++)
        multiply_chunk(&worker->stream, product, x, turn, sums);
    multiply_finish(&worker->stream);
    if (is_pooled)
        store_pooled(phase, tile, sums, worker->item->column * groups, groups, GROUPS);
    quantize_and_store(to, tile, sums, groups);
}

INLINE void run_item(WorkingWarp *worker)
{
    const Tile tile = worker->item->tiles[worker->warp];
    const uint32_t kind = worker->phase->kind;
    const uint32_t span = worker->phase->span;
    if (kind == PHASE_LINEAR && span == 1)
        run_linear(worker, tile, 1);
    else if (kind == PHASE_LINEAR)
        run_linear(worker, tile, 2);
    else if (kind == PHASE_WINDOW_HEAD)
        run_heads(worker, tile);
    else if (kind == PHASE_SLICED_FEED)
        run_feed(worker, tile);
    else if (kind == PHASE_WIDE_DOWN)
        run_down(worker, tile);
    else
        run_merge(worker, tile);
}

CHAIN_KERNEL(sliced_blocks, 3, 3, run_item(&worker))
