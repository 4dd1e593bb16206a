/* The ViT's blocks, each cut into five phases of many items. */
#include "ptx/attention.h"
#include "ptx/wide_item.h"

enum { HEADS = 32, RUNS_IN_CHUNK = CHUNK_BYTES / KEY_VALUE_BYTES };

/* out = act(dot(in, weights)) */
INLINE void run_expand(WorkingWarp *worker, Tile tile)
{
    Pair hidden[MAX_SUMS];
    Quad active[EXPAND_GROUPS];
    const Address to = output_address(worker, tile, EXPAND_GROUPS);
    accumulate_from_zero(worker, tile, (Product){EXPAND_GROUPS, .span = 1}, hidden);
    activate_groups(active, hidden, EXPAND_GROUPS, true);
    store_groups(to, active, EXPAND_GROUPS, tile.is_inside);
}

/* out = Q(dot(in, weights, addend * addend_scale)) */
INLINE void run_linear(WorkingWarp *worker, Tile tile, int span)
{
    const Product product = {LINEAR_GROUPS, span, .has_parts = true};
    const int groups = span * LINEAR_GROUPS;
    Quad scales[MAX_GROUPS];
    Quad residual[MAX_GROUPS];
    Pair sums[MAX_SUMS];
    Input input;
    const Address to = output_address(worker, tile, groups);
    const Address addend = input_address(worker, worker->phase->addend, tile, groups);
    load_addend_scales(worker, scales, groups);
    input_begin(worker, tile, product, &input);
    load_groups(residual, addend, groups);
    start_loads();
    seed_groups(sums, residual, scales, groups);
    accumulate(&worker->stream, product, &input, sums);
    quantize_and_store(to, tile, sums, groups);
}

/* Keys and values are kept as [head][run of 64 tokens] operands. */
INLINE Address run_address(const Phase *phase, uint32_t head, Tile tile)
{
    return phase->keys +
           (Address)((head * phase->counted_tiles + tile.index) / WARPGROUP_TILES) * KEY_VALUE_BYTES;
}

INLINE void store_queries_and_keys(const Phase *phase, uint32_t head, Tile tile, Pair *qk, Pair temperature)
{
    Quad codes[2];
    normalize(qk, inverse_lengths(qk));
    UNROLL
    for (int i = 0; i < GROUP_PAIRS; i++)
        qk[i] = pair_mul(qk[i], BOTH(0x45a8)); /* 5.65625, the half nearest to sqrt(32) */
    quantize_queries_and_keys(codes, qk, temperature);
    mend_codes(codes, 2);
    store_groups(fragment_address(phase->out, tile, HEADS) + (Address)head * FRAGMENT_BYTES, codes, 1,
                 tile.is_inside);
    const Address first_row =
        run_address(phase, head, tile) + (Address)(tile.index % WARPGROUP_TILES) * TILE_TOKENS * 16;
    UNROLL
    for (int i = 0; i < 4; i++)
        store_word(first_row + key_word_offset(i), codes[1].word[i]);
}

INLINE void store_values(const Phase *phase, uint32_t head, Tile tile, const Pair *v)
{
    const Quad values = quantize_values(v);
    const Address to =
        run_address(phase, head, tile) + KEY_BYTES + (Address)(tile.index % WARPGROUP_TILES) * FRAGMENT_BYTES;
    UNROLL
    for (int i = 0; i < 4; i++)
        store_word(to + (i * WARP + lane()) * sizeof(uint32_t),
                   transpose_matrix(zero_nan_codes(values.word[i])));
}

/* The first packed columns are one head's q and k each, and the rest two heads' v. */
INLINE void run_qkv(WorkingWarp *worker, Tile tile, int span)
{
    Pair t[MAX_SUMS];
    const uint32_t first = worker->item->column * span;
    Pair temperatures[2];
    UNROLL
    for (int i = 0; i < span; i++)
        temperatures[i] =
            load_word(worker->phase->temperature + (Address)((first + i) % HEADS) * sizeof(Pair));
    accumulate_from_zero(worker, tile, (Product){LINEAR_GROUPS, span, .has_parts = true}, t);
    if (first < HEADS) {
        UNROLL
        for (int i = 0; i < span; i++)
            store_queries_and_keys(worker->phase, first + i, tile, &t[i * QK_PAIRS], temperatures[i]);
    } else {
        UNROLL
        for (int i = 0; i < 2 * span; i++)
            store_values(worker->phase, 2 * (first - HEADS) + i, tile, &t[i * GROUP_PAIRS]);
    }
    supply_written();
}

/* The first `runs` runs of the next chunk. The rows are summed last, while the products run. */
INLINE void attend_to_chunk(Stream *stream, Pair *result, Pair *totals, Quad queries, int runs)
{
    Pair e[RUNS_IN_CHUNK][SCORE_PAIRS];
    Mark has_scores[RUNS_IN_CHUNK];
    stream_assume(stream, CHUNK_BYTES);
    stream_acquire(stream);
    UNROLL
    for (int run = 0; run < runs; run++)
        has_scores[run] =
            score_keys(stream, e[run], queries, operand_plus(stream->chunk, run * KEY_VALUE_BYTES), true);
    UNROLL
    for (int run = 0; run < runs; run++) {
        multiply_wait(stream, has_scores[run]);
        UNROLL
        for (int i = 0; i < SCORE_PAIRS; i++)
            e[run][i] = exp_global_pair(e[run][i]);
        weigh_values(stream, result, e[run], operand_plus(stream->chunk, run * KEY_VALUE_BYTES), false);
    }
    UNROLL
    for (int run = 0; run < runs; run++)
        *totals = pair_add(*totals, sum_rows(e[run]));
    stream_align(stream);
}

/* The keys and values come through the ring, in place of weights. */
INLINE void run_head(WorkingWarp *worker, Tile tile)
{
    const Phase *phase = worker->phase;
    const uint32_t runs = (phase->tile_count + WARPGROUP_TILES - 1) / WARPGROUP_TILES;
    Quad queries;
    Pair result[GROUP_PAIRS] = {0};
    Pair totals = 0;
    const Address from = input_address(worker, phase->in, tile, 1);
    const Address to = output_address(worker, tile, 1);
    await_tiles(worker);
    load_groups(&queries, from, 1);
    ROLLED
    for (uint32_t left = runs / RUNS_IN_CHUNK; left; left--)
        attend_to_chunk(&worker->stream, result, &totals, queries, RUNS_IN_CHUNK);
    if (runs % RUNS_IN_CHUNK)
        attend_to_chunk(&worker->stream, result, &totals, queries, 1);
    /* The tiles that fill up the last run have zero keys, so each token has added exp_global(0). */
    const float padding = (float)((runs * WARPGROUP_TILES - phase->tile_count) * TILE_TOKENS);
    totals = pair_add(totals, pair_mul(exp_global_pair(0), floats_to_pair(-padding, -padding)));
    divide_rows(result, GROUP_PAIRS, totals);
    quantize_and_store(to, tile, result, 1);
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
    else if (kind == PHASE_EXPAND)
        run_expand(worker, tile);
    else if (kind == PHASE_GLOBAL_QKV && span == 1)
        run_qkv(worker, tile, 1);
    else if (kind == PHASE_GLOBAL_QKV)
        run_qkv(worker, tile, 2);
    else if (kind == PHASE_GLOBAL_HEAD)
        run_head(worker, tile);
    else
        run_down(worker, tile);
}

CHAIN_KERNEL(vit_blocks, 3, 0, run_item(&worker))
