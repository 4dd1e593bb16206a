/* The matrix step and the supply of weights on Ada and Blackwell. hopper.h, its twin, documents the calls. */
#ifndef NR_PTX_ADA_H
#define NR_PTX_ADA_H

#include "ptx/workspace.h"

#ifdef SOFTWARE_MMA
#include "ptx/software_mma.h"
#define MMA software_mma_codes
#else
#define MMA mma_codes
#endif

typedef struct {
    uint32_t row; /* the one that this lane names to ldmatrix */
} Operand;

INLINE Operand operand_plus(Operand operand, uint32_t bytes)
{
    return (Operand){operand.row + bytes};
}

INLINE Operand operand_at(const Workspace *space, uint32_t offset)
{
    return (Operand){space->weights + lane() * 16 + offset};
}

INLINE void matrix_step(Pair *sums, int columns, Quad a, Operand b, bool fresh)
{
    UNROLL
    for (int first = 0; first < columns; first += 32) {
        const Quad low = load_matrices(b.row + first * 16);
        const Quad high = load_matrices(b.row + (columns + first) * 16);
        UNROLL
        for (int i = 0; i < 4; i++) {
            Pair *eight_columns = &sums[first / 4 + 2 * i];
            if (fresh)
                eight_columns[0] = eight_columns[1] = 0;
            MMA(eight_columns, a, low.word[i], high.word[i]);
        }
    }
}

/* mma.sync and its loads are synchronous and use one proxy, so there is nothing to order. */
#define matrix_begin() ((void)0)
#define matrix_commit() ((void)0)
#define matrix_wait(batches_left) ((void)(batches_left))
#define workspace_init(space) ((void)(space))
#define operands_written() ((void)0)
#define supply_written() ((void)0)
#define ring_release(space, supply, chunk) ((void)(chunk))

INLINE void keys_about_to_change(uint32_t warpgroup)
{
    sync_warpgroup(warpgroup);
}

INLINE void store_key_rows(uint32_t first_row, Quad keys)
{
    UNROLL
    for (int i = 0; i < 4; i++)
        store_shared_word(first_row + key_word_offset(i), keys.word[i]);
}

INLINE void store_transposed(uint32_t to, Quad matrices)
{
    UNROLL
    for (int i = 0; i < 4; i++)
        store_shared_word(to + i * 128 + lane() * 4, transpose_matrix(matrices.word[i]));
}

/* Commits even past the end, so that the count of groups in flight is always the same. */
INLINE void ring_fetch(const Workspace *space, Supply supply, uint32_t chunk)
{
    const uint32_t to = space->weights + chunk % RING_SLOTS * CHUNK_BYTES + thread_index() * 16;
    const Address from = supply.source + (Address)chunk * CHUNK_BYTES + (Address)thread_index() * 16;
    if (chunk < supply.end) {
        UNROLL
        for (int offset = 0; offset < CHUNK_BYTES; offset += space->warpgroups * WARPGROUP * 16)
            async_copy_quad(to + offset, from + offset);
    }
    async_commit();
}

INLINE void ring_start(const Workspace *space, Supply supply, uint32_t chunk, bool is_first_reader)
{
    (void)is_first_reader;
    UNROLL
    for (int i = 0; i < RING_SLOTS - 1; i++)
        ring_fetch(space, supply, chunk + i);
}

/* Past the barrier every warp has left the chunk before, so its slot can be refilled. */
INLINE void ring_acquire(const Workspace *space, Supply supply, uint32_t chunk)
{
    async_wait_all_but_two();
    sync_block();
    ring_fetch(space, supply, chunk + RING_SLOTS - 1);
}

#endif
