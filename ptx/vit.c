/* The ViT's blocks, each cut into five phases of many items. */
#include "ptx/wide_item.h"

enum { HEADS = 32, RUNS_IN_CHUNK = CHUNK_BYTES / KEY_VALUE_BYTES };

/* out = act(dot(in, weights)) */
INLINE void run_expand(WorkingWarp *worker, Tile tile)
{
    Pair hidden[MAX_SUMS];
    Quad active[EXPAND_GROUPS];
    accumulate_from_zero(worker, tile, (Product){EXPAND_GROUPS, .batch = SHORT_BATCH}, hidden);
    activate_groups(active, hidden, EXPAND_GROUPS, true);
    store_item(worker, tile, active, EXPAND_GROUPS);
}

/* Keys and values are kept as [head][run of 64 tokens] operands. */
INLINE Address run_address(const Phase *phase, uint32_t head, Tile tile)
{
    return phase->keys +
           (Address)((head * phase->counted_tiles + tile.index) / WARPGROUP_TILES) * KEY_VALUE_BYTES;
}

INLINE void store_queries_and_keys(const Phase *phase, uint32_t head, Tile tile, Pair *qk)
{
    Quad codes[2];
    const Pair temperature = load_word(phase->temperature + (Address)head * sizeof(Pair));
    normalize(qk);
    UNROLL
    for (int i = 0; i < GROUP_PAIRS; i++)
        qk[i] = pair_mul(qk[i], BOTH(0x45a8)); /* 5.65625, the half nearest to sqrt(32) */
    quantize_queries_and_keys(codes, qk, temperature, true);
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

/* The first columns are one head's q and k each, and the rest two heads' v. */
INLINE void run_qkv(WorkingWarp *worker, Tile tile)
{
    Pair t[MAX_SUMS];
    const uint32_t column = worker->item->column;
    accumulate_from_zero(worker, tile, (Product){LINEAR_GROUPS, WIDE_BATCH, .has_parts = true}, t);
    if (tile.index >= worker->phase->counted_tiles)
        return;
    if (column < HEADS) {
        store_queries_and_keys(worker->phase, column, tile, t);
    } else {
        store_values(worker->phase, 2 * (column - HEADS), tile, t);
        store_values(worker->phase, 2 * (column - HEADS) + 1, tile, t + GROUP_PAIRS);
    }
    supply_written();
}

INLINE void attend_to_run(Pair *result, Pair *totals, Quad queries, Operand keys)
{
    Pair e[SCORE_PAIRS];
    score_keys(e, queries, keys, true);
    UNROLL
    for (int i = 0; i < SCORE_PAIRS; i++)
        e[i] = exp_global_pair(e[i]);
    *totals = pair_add(*totals, sum_rows(e));
    weigh_values(result, e, keys, false);
}

/* The keys and values come through the ring, in place of weights. */
INLINE void run_head(WorkingWarp *worker, Tile tile)
{
    const Phase *phase = worker->phase;
    Stream *stream = &worker->stream;
    const uint32_t runs = (phase->tile_count + WARPGROUP_TILES - 1) / WARPGROUP_TILES;
    Quad queries;
    Pair result[GROUP_PAIRS] = {0};
    Pair totals = 0;
    load_item(worker, phase->in, tile, &queries, 1);
    ROLLED
    for (uint32_t run = 0; run < runs; run += RUNS_IN_CHUNK) {
        stream_assume_aligned(stream);
        stream_acquire(stream);
        attend_to_run(result, &totals, queries, stream->chunk);
        if (run + 1 < runs)
            attend_to_run(result, &totals, queries, operand_plus(stream->chunk, KEY_VALUE_BYTES));
        stream_release_oldest(stream);
    }
    /* The tiles that fill up the last run have zero keys, so each token has added exp_global(0). */
    const float padding = (float)((runs * WARPGROUP_TILES - phase->tile_count) * TILE_TOKENS);
    totals = pair_add(totals, pair_mul(exp_global_pair(0), floats_to_pair(-padding, -padding)));
    divide_rows(result, GROUP_PAIRS, totals);
    Quad codes;
    quantize_groups(&codes, result, 1, true);
    store_item(worker, tile, &codes, 1);
}

INLINE void run_item(WorkingWarp *worker)
{
    const Tile tile = worker->item->tiles[worker->warp];
    const uint32_t kind = worker->phase->kind;
    Pair sums[MAX_SUMS];
    if (kind == PHASE_LINEAR)
        run_linear(worker, tile, sums, true);
    else if (kind == PHASE_EXPAND)
        run_expand(worker, tile);
    else if (kind == PHASE_GLOBAL_QKV)
        run_qkv(worker, tile);
    else if (kind == PHASE_GLOBAL_HEAD)
        run_head(worker, tile);
    else
        run_down(worker, tile);
}

CHAIN_KERNEL(vit_blocks, 3, 0, run_item(&worker))
