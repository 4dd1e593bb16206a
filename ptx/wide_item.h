/* What the items of the blocks of 512 and 1024 channels share: the long product, and the plain phases. */
#ifndef NR_PTX_WIDE_ITEM_H
#define NR_PTX_WIDE_ITEM_H

#include "ptx/chain.h"

enum { LINEAR_GROUPS = 2, EXPAND_GROUPS = 4, MAX_GROUPS = 4, MAX_SUMS = MAX_GROUPS * GROUP_PAIRS };

/* Slabs of A that a thread loads at a time. K and its parts are multiples of this. */
enum { ROUND_SLABS = 8 };

/* The shape of an item's product. Constant to the compiler. */
typedef struct {
    int groups; /* of a packed column */
    int span;   /* as in Phase */
    bool has_parts, is_grown;
} Product;

/*
 * An item's A, on its way through registers. Across a branch, ptxas can only wait for all of a warp's loads
 * at once. So a round's loads start together, just after the wait for the round before, in registers of their
 * own.
 */
typedef struct {
    Quad x[2][ROUND_SLABS];
    Address next_round, zeros;
    uint32_t slabs_left, part_mask;
} Input;

/* Where B passes through registers, two packed columns leave room for only half a round. */
INLINE int round_slabs(Product product)
{
    return FEWER_WARPGROUPS ? ROUND_SLABS / product.span : ROUND_SLABS;
}

INLINE void input_begin(const WorkingWarp *worker, Tile tile, Product product, Input *input)
{
    const Phase *phase = worker->phase;
    input->zeros = phase->zeros;
    input->slabs_left = phase->slabs;
    input->part_mask = product.has_parts ? phase->part_slabs - 1 : 0;
    input->next_round = product.is_grown ? grown_address(phase, tile, input->slabs_left)
                                         : source_address(phase, phase->in, tile, input->slabs_left);
    await_tiles(worker);
    if (!product.is_grown)
        load_groups(input->x[0], input->next_round, round_slabs(product));
}

INLINE int chunk_slabs(Product product)
{
    return CHUNK_BYTES / GROUP_CHANNELS / (product.groups * GROUP_CHANNELS);
}

/* Starts the product with chunk number `turn`, counted from x's first slab. Packed columns take turns. */
INLINE void multiply_chunk(Stream *stream, Product product, const Quad *x, int turn, Pair *sums)
{
    const int slabs = chunk_slabs(product);
    multiply(stream, &sums[turn % product.span * product.groups * GROUP_PAIRS],
             product.groups * GROUP_CHANNELS, &x[turn / product.span * slabs], slabs, false);
}

/* Multiplies by the round in x[side], and loads the next one. */
INLINE void multiply_round(Stream *stream, Product product, Input *input, int side, Pair *sums)
{
    const int slabs = round_slabs(product);
    Quad *x = input->x[side];
    stream_assume(stream, CHUNK_BYTES);
    if (product.is_grown)
        load_grown_groups(x, input->next_round, slabs);
    input->slabs_left -= slabs;
    input->next_round += (Address)slabs * FRAGMENT_BYTES;
    multiply_chunk(stream, product, x, 0, sums);
    /* A load that may not happen would keep the old slabs alive, so the last round loads zeros. */
    if (!product.is_grown)
        load_groups(input->x[!side], input->slabs_left ? input->next_round : input->zeros, slabs);
    start_loads();
    UNROLL
    for (int turn = 1; turn < slabs / chunk_slabs(product) * product.span; turn++)
        multiply_chunk(stream, product, x, turn, sums);
    multiply_finish(stream);
}

/* sums += in * weights, by parts if the product has them. */
INLINE void accumulate(Stream *stream, Product product, Input *input, Pair *sums)
{
    const int pairs = product.span * product.groups * GROUP_PAIRS;
    Pair total[MAX_SUMS];
    fill_pairs(total, pairs, PAIR_NEGATIVE_ZERO);
    ROLLED
    do {
        UNROLL
        for (int side = 0; side < 2; side++) {
            if (side == 1 && (product.is_grown || !input->slabs_left))
                break;
            multiply_round(stream, product, input, side, sums);
            if (product.has_parts && (input->slabs_left & input->part_mask) == 0) {
                UNROLL
                for (int i = 0; i < pairs; i++)
                    total[i] = pair_add(total[i], sums[i]);
                fill_pairs(sums, pairs, 0);
            }
        }
    } while (input->slabs_left);
    UNROLL
    for (int i = 0; i < (product.has_parts ? pairs : 0); i++)
        sums[i] = total[i];
}

INLINE void accumulate_from_zero(WorkingWarp *worker, Tile tile, Product product, Pair *sums)
{
    Input input;
    input_begin(worker, tile, product, &input);
    fill_pairs(sums, product.span * product.groups * GROUP_PAIRS, 0);
    accumulate(&worker->stream, product, &input, sums);
}

/*
 * Of the item's `groups` groups, in a tensor that is as wide as the phase's output. Other items wait for this
 * one, so it finds its addresses before its own wait.
 */
INLINE Address input_address(const WorkingWarp *worker, Address tensor, Tile tile, int groups)
{
    return source_address(worker->phase, tensor, tile, worker->phase->columns * groups) +
           (Address)worker->item->column * groups * FRAGMENT_BYTES;
}

INLINE Address output_address(const WorkingWarp *worker, Tile tile, uint32_t groups)
{
    return fragment_address(worker->phase->out, tile, worker->phase->columns * groups) +
           (Address)worker->item->column * groups * FRAGMENT_BYTES;
}

/* Mending takes less time than finding out whether there is need. */
INLINE void quantize_and_store(Address to, Tile tile, const Pair *sums, int groups)
{
    Quad codes[MAX_GROUPS];
    quantize_groups(codes, sums, groups, false, SPENT);
    mend_codes(codes, groups);
    store_groups(to, codes, groups, tile.is_inside);
}

INLINE void load_addend_scales(const WorkingWarp *worker, Quad *scales, int groups)
{
    UNROLL
    for (int i = 0; i < groups; i++)
        scales[i] = load_scales(worker->phase->addend_scale, worker->item->column * groups + i);
}

/* out = Q(dot(in, weights)) */
INLINE void run_down(WorkingWarp *worker, Tile tile)
{
    Pair sums[MAX_SUMS];
    const Address to = output_address(worker, tile, LINEAR_GROUPS);
    accumulate_from_zero(worker, tile, (Product){LINEAR_GROUPS, .span = 1}, sums);
    quantize_and_store(to, tile, sums, LINEAR_GROUPS);
}

#endif
