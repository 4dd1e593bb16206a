/* What the items of the blocks of 512 and 1024 channels share: the long product, and the plain phases. */
#ifndef NR_PTX_WIDE_ITEM_H
#define NR_PTX_WIDE_ITEM_H

#include "ptx/attention.h"
#include "ptx/chain.h"

enum { LINEAR_GROUPS = 2, QKV_GROUPS = 3, EXPAND_GROUPS = 4, MAX_SUMS = 32 };

/* The shape of an item's product. Constant to the compiler. */
typedef struct {
    int groups; /* of columns; QKV_GROUPS means one head's q, k and v */
    int batch;  /* K is a multiple of two batches */
    bool has_parts, is_grown;
} Product;

INLINE void multiply_batch(Stream *stream, Product product, Pair *sums, const Quad *x)
{
    stream_assume_aligned(stream);
    if (product.groups == QKV_GROUPS)
        multiply_qkv(stream, sums, sums + QK_PAIRS, x, product.batch, false);
    else
        multiply(stream, sums, product.groups * GROUP_CHANNELS, x, product.batch, false);
    stream_align(stream);
}

/* sums += in * weights, by parts if the product has them. One batch loads while the other is multiplied. */
INLINE void accumulate(WorkingWarp *worker, Tile tile, Product product, Pair *sums)
{
    const Phase *phase = worker->phase;
    const int pairs = product.groups * GROUP_PAIRS;
    const int round = 2 * product.batch;
    uint32_t slabs_left = phase->slabs;
    Address from = product.is_grown ? grown_address(phase, tile, slabs_left)
                                    : source_address(phase, phase->in, tile, slabs_left);
    Quad x[2 * WIDE_BATCH];
    Pair total[MAX_SUMS];
    fill_pairs(total, pairs, PAIR_NEGATIVE_ZERO);
    if (!product.is_grown)
        load_groups(x, from, round);
    ROLLED
    do {
        if (product.is_grown)
            load_grown_groups(x, from, round);
        slabs_left -= round;
        from += (Address)round * FRAGMENT_BYTES;
        UNROLL
        for (int first = 0; first < round; first += product.batch) {
            multiply_batch(&worker->stream, product, sums, &x[first]);
            UNROLL
            for (int i = 0; i < (product.is_grown ? 0 : product.batch); i++)
                reload_fresh_quad(&x[first + i], from + (Address)(first + i) * FRAGMENT_BYTES, slabs_left);
            if (product.has_parts &&
                ((slabs_left + round - first - product.batch) & (phase->part_slabs - 1)) == 0) {
                UNROLL
                for (int i = 0; i < pairs; i++)
                    total[i] = pair_add(total[i], sums[i]);
                fill_pairs(sums, pairs, 0);
            }
        }
    } while (slabs_left);
    UNROLL
    for (int i = 0; i < (product.has_parts ? pairs : 0); i++)
        sums[i] = total[i];
}

INLINE void accumulate_from_zero(WorkingWarp *worker, Tile tile, Product product, Pair *sums)
{
    fill_pairs(sums, product.groups * GROUP_PAIRS, 0);
    accumulate(worker, tile, product, sums);
}

/* Loads the item's `groups` groups of a tensor that is as wide as the phase's output. */
INLINE void load_item(const WorkingWarp *worker, Address tensor, Tile tile, Quad *codes, int groups)
{
    const Address first = source_address(worker->phase, tensor, tile, worker->phase->columns * groups);
    load_groups(codes, first + (Address)worker->item->column * groups * FRAGMENT_BYTES, groups);
}

INLINE void store_item(const WorkingWarp *worker, Tile tile, const Quad *codes, int groups)
{
    const Address first = fragment_address(worker->phase->out, tile, worker->phase->columns * groups);
    store_groups(first + (Address)worker->item->column * groups * FRAGMENT_BYTES, codes, groups,
                 tile.is_inside);
}

INLINE void quantize_and_store(const WorkingWarp *worker, Tile tile, const Pair *sums)
{
    Quad codes[LINEAR_GROUPS];
    quantize_groups(codes, sums, LINEAR_GROUPS, has_non_finite(sums, LINEAR_GROUPS * GROUP_PAIRS));
    store_item(worker, tile, codes, LINEAR_GROUPS);
}

INLINE Quad load_addend_scales(const WorkingWarp *worker, int group)
{
    return load_scales(worker->phase->addend_scale, worker->item->column * LINEAR_GROUPS + group);
}

/* sums = dot(in, weights, skip * skip_scale), and `out` is its Q. */
INLINE void run_linear(WorkingWarp *worker, Tile tile, Pair *sums, bool has_parts)
{
    Quad residual[LINEAR_GROUPS];
    load_item(worker, worker->phase->addend, tile, residual, LINEAR_GROUPS);
    UNROLL
    for (int i = 0; i < LINEAR_GROUPS; i++)
        seed_group(&sums[i * GROUP_PAIRS], residual[i], load_addend_scales(worker, i));
    accumulate(worker, tile, (Product){LINEAR_GROUPS, WIDE_BATCH, .has_parts = has_parts}, sums);
    quantize_and_store(worker, tile, sums);
}

/* out = Q(dot(in, weights)) */
INLINE void run_down(WorkingWarp *worker, Tile tile)
{
    Pair sums[MAX_SUMS];
    accumulate_from_zero(worker, tile, (Product){LINEAR_GROUPS, .batch = SHORT_BATCH}, sums);
    quantize_and_store(worker, tile, sums);
}

#endif
