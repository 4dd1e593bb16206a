/*
 * The matrix step and the supply of weights on Hopper. ada.h is its twin. A step is sums += A * B, where
 * A is 64 tokens by K = 32 channels in registers, and B is K by some columns in shared memory. wgmma
 * finds B through a descriptor, whose low word holds B's address and, from bit 16, the distance to the
 * second half of K.
 */
#ifndef NR_PTX_HOPPER_H
#define NR_PTX_HOPPER_H

#include "ptx/workspace.h"

/*
 * One wgmma sums 32 products at once, where the ada arithmetic rounds after 16. Zero products do not move
 * the exponent, so two wgmma, each with half of K zeroed, give its bits. Zeroing B's half and not A's costs
 * no registers: the descriptor's stride along K simply leads to or from a patch of zeros.
 */
typedef struct {
    uint64_t data_then_zeros, zeros_then_data; /* two descriptors */
} Operand;

enum { FEWER_WARPGROUPS = 0 };
enum { CORE_MATRIX_BYTES = 128 };

/* What a unit adds to each: the data moves on and the zeros stay, so their distance changes too. */
enum { DATA_FIRST_STEP = 1 - 0x10000, ZEROS_FIRST_STEP = 0x10000 };

/* For a constant. One addition of 64 bits makes a descriptor, where setting its two words would take two. */
INLINE Operand operand_plus(Operand operand, uint32_t bytes)
{
    const int64_t units = bytes / DESCRIPTOR_UNIT;
    return (Operand){operand.data_then_zeros + units * DATA_FIRST_STEP,
                     operand.zeros_then_data + units * ZEROS_FIRST_STEP};
}

/* So many steps from the start of the weights. */
INLINE Operand operand_at(const Workspace *space, uint32_t steps, int step_bytes)
{
    const uint32_t column_stride = CORE_MATRIX_BYTES / DESCRIPTOR_UNIT;
    const int units = step_bytes / DESCRIPTOR_UNIT;
    return (Operand){join_words(space->data_first + steps * (units * DATA_FIRST_STEP), column_stride),
                     join_words(space->zeros_first + steps * (units * ZEROS_FIRST_STEP), column_stride)};
}

/* Adds zero in a loop, or ptxas would make more descriptors before it than it has registers for. */
INLINE Operand operand_renewed(Operand operand)
{
    return (Operand){operand.data_then_zeros + hidden_zero(), operand.zeros_then_data};
}

INLINE void matrix_begin(void)
{
    wgmma_fence();
}

INLINE void matrix_step(Pair *sums, int columns, Quad a, Operand b, bool fresh)
{
    wgmma(sums, columns, a, b.data_then_zeros, fresh);
    wgmma(sums, columns, a, operand_plus(b, columns * 16).zeros_then_data, false);
}

INLINE void matrix_commit(void)
{
    wgmma_commit();
}

INLINE void matrix_wait(int batches_left)
{
    wgmma_wait(batches_left);
}

/* Follow with operands_written() and a barrier. */
INLINE void workspace_init(const Workspace *space)
{
    if (thread_index() < ZERO_BYTES / sizeof(Quad)) {
        store_shared_quad(space->zeros_below + thread_index() * 16, (Quad){0});
        store_shared_quad(space->zeros_above + thread_index() * 16, (Quad){0});
    }
}

INLINE void operands_written(void)
{
    fence_shared_for_async();
}

/* A finished wgmma has been finished by all four warps, so none still reads the old keys. */
INLINE void keys_about_to_change(uint32_t warpgroup)
{
    (void)warpgroup;
}

/* A tile's keys, as rows [half of K][token][16 bytes] of a slab of 64 columns. */
INLINE void store_key_rows(uint32_t first_row, Quad keys)
{
    const uint32_t token = (lane() & 6) | (lane() & 1) << 3 | (lane() >> 3 & 1);
    store_matrices(first_row + lane() / 16 * (KEY_BYTES / 2) + token * 16, keys);
}

/* Four 8x8 matrices of 16-bit elements, each transposed, one after the other. */
INLINE void store_transposed(uint32_t to, Quad matrices)
{
    store_matrices_transposed(to + lane() * 16, matrices);
}

/* Another block will fetch what this thread has stored as its weights. */
INLINE void supply_written(void)
{
    fence_global_for_async();
}

enum { FETCH_ARRIVALS = 1 };

/* For a whole warp. The barrier passes when the chunk has arrived. */
INLINE void fetch_chunk(uint32_t to, Address from, uint32_t barrier)
{
    if (lane() == 0)
        bulk_copy(to, from, CHUNK_BYTES, barrier);
}

/* From DRAM to L2. */
INLINE void prefetch_chunks(Address from, uint32_t chunks)
{
    if (lane() == 0)
        bulk_prefetch(from, chunks * CHUNK_BYTES);
}

#endif
