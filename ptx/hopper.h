/* The matrix step and the supply of weights on Hopper. ada.h is its twin. */
#ifndef NR_PTX_HOPPER_H
#define NR_PTX_HOPPER_H

#include "ptx/workspace.h"

/*
 * One wgmma sums 32 products at once, where the ada arithmetic rounds after 16. Zero products do not move
 * the exponent, so two wgmma, each with half of K zeroed, give its bits. Zeroing B's half and not A's costs
 * no registers: the descriptor's stride along K simply leads to or from a patch of zeros.
 */
typedef struct {
    uint32_t data_then_zeros, zeros_then_data; /* the low words of two descriptors */
} Operand;

enum { DESCRIPTOR_UNIT = 16, CORE_MATRIX_BYTES = 128 };

INLINE Operand operand_plus(Operand operand, uint32_t bytes)
{
    const uint32_t units = bytes / DESCRIPTOR_UNIT;
    return (Operand){operand.data_then_zeros + units * (1 - 0x10000U),
                     operand.zeros_then_data + units * 0x10000U};
}

/* `offset` counts from the start of the weights. */
INLINE Operand operand_at(const Workspace *space, uint32_t offset)
{
    const uint32_t below = (shared_address(space->control) & 0x3ffff) / DESCRIPTOR_UNIT;
    const uint32_t to_weights = (uint32_t)sizeof(Control) / DESCRIPTOR_UNIT;
    const uint32_t to_above = (space->zeros_above - space->weights) / DESCRIPTOR_UNIT;
    return operand_plus((Operand){below + to_weights + (to_above << 16), below + (to_weights << 16)}, offset);
}

INLINE void matrix_begin(void)
{
    wgmma_fence();
}

INLINE void matrix_step(Pair *sums, int columns, Quad a, Operand b, bool fresh)
{
    const uint64_t column_stride = (uint64_t)(CORE_MATRIX_BYTES / DESCRIPTOR_UNIT) << 32;
    wgmma(sums, columns, a, column_stride | b.data_then_zeros, fresh);
    wgmma(sums, columns, a, column_stride | operand_plus(b, columns * 16).zeros_then_data, false);
}

INLINE void matrix_commit(void)
{
    wgmma_commit();
}

INLINE void matrix_wait(int batches_left)
{
    if (batches_left)
        wgmma_wait_all_but_one();
    else
        wgmma_wait_all();
}

/* Follow with operands_written() and a barrier. */
INLINE void workspace_init(const Workspace *space)
{
    if (thread_index() < ZERO_BYTES / sizeof(Quad)) {
        store_shared_quad(shared_address(space->control->zeros_below) + thread_index() * 16, (Quad){0});
        store_shared_quad(space->zeros_above + thread_index() * 16, (Quad){0});
    }
    if (thread_index() < RING_SLOTS) {
        barrier_init(shared_address(&space->control->arrivals[thread_index()]));
        space->control->departures[thread_index()] = 0;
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

INLINE void ring_fetch(const Workspace *space, Supply supply, uint32_t chunk)
{
    const uint32_t slot = chunk % RING_SLOTS;
    if (chunk < supply.end)
        bulk_copy(space->weights + slot * CHUNK_BYTES, supply.source + (Address)chunk * CHUNK_BYTES,
                  CHUNK_BYTES, shared_address(&space->control->arrivals[slot]));
}

/* `is_first_reader` asks for all of the supply to be brought from DRAM to L2 at once. */
INLINE void ring_start(const Workspace *space, Supply supply, uint32_t chunk, bool is_first_reader)
{
    if (thread_index() != 0)
        return;
    UNROLL
    for (int i = 0; i < RING_SLOTS; i++)
        ring_fetch(space, supply, chunk + i);
    const uint32_t rest = chunk + RING_SLOTS;
    if (is_first_reader && rest < supply.end)
        bulk_prefetch(supply.source + (Address)rest * CHUNK_BYTES, (supply.end - rest) * CHUNK_BYTES);
}

INLINE void ring_acquire(const Workspace *space, Supply supply, uint32_t chunk)
{
    (void)supply;
    const uint32_t barrier = shared_address(&space->control->arrivals[chunk % RING_SLOTS]);
    if (__builtin_expect(barrier_has_passed(barrier, chunk / RING_SLOTS % 2), 1))
        return;
    ROLLED
    for (uint32_t polls = 0; !barrier_has_passed(barrier, chunk / RING_SLOTS % 2);)
        count_poll(&polls);
}

/* The last warpgroup to leave a slot refills it, so none ever waits for another here. */
INLINE void ring_release(const Workspace *space, Supply supply, uint32_t chunk)
{
    if (thread_index() % WARPGROUP != 0)
        return;
    const uint32_t departures = shared_address(&space->control->departures[chunk % RING_SLOTS]);
    if (space->warpgroups == 1 || (shared_fetch_and_increment(departures) + 1) % space->warpgroups == 0)
        ring_fetch(space, supply, chunk + RING_SLOTS);
}

#endif
