/* The matrix step and the supply of weights on Ada and Blackwell. hopper.h, its twin, documents the calls. */
#ifndef NR_PTX_ADA_H
#define NR_PTX_ADA_H

#include "ptx/scalar.h"
#include "ptx/workspace.h"

#ifdef SOFTWARE_MMA
#include "ptx/software_mma.h"
#define MMA software_mma_codes
#else
#define MMA mma_codes
#endif

/* B passes through registers here, so a chain's block has room for one warpgroup less. */
enum { FEWER_WARPGROUPS = 1 };

typedef struct {
    uint32_t row; /* of 16 columns, the one that this lane names to ldmatrix, in the first half of K */
} Operand;

INLINE Operand operand_plus(Operand operand, uint32_t bytes)
{
    return (Operand){operand.row + bytes};
}

INLINE Operand operand_at(const Workspace *space, uint32_t steps, int step_bytes)
{
    return (Operand){space->weights + (lane() / 16 * 8 + lane() % 8) * 16 + steps * step_bytes};
}

INLINE Operand operand_renewed(Operand operand)
{
    return operand;
}

/* Each load brings both halves of K, since an mma wants them in neighbouring registers. */
INLINE void matrix_step(Pair *sums, int columns, Quad a, Operand b, bool fresh)
{
    const uint32_t row = b.row + lane() / 8 % 2 * columns * 16;
    if (fresh)
        fill_pairs(sums, columns / 4, 0);
    UNROLL
    for (int first = 0; first < columns; first += 16) {
        const Quad weights = load_matrices(row + first * 16);
        MMA(&sums[first / 4], a, weights.word[0], weights.word[1]);
        MMA(&sums[first / 4 + 2], a, weights.word[2], weights.word[3]);
    }
}

/* mma.sync and its loads are synchronous and use one proxy, so there is nothing to order. */
#define matrix_begin() ((void)0)
#define matrix_commit() ((void)0)
#define matrix_wait(batches_left) ((void)(batches_left))
#define workspace_init(space) ((void)(space))
#define operands_written() ((void)0)
#define supply_written() ((void)0)

/* Only Hopper moves registers between warpgroups. */
#define LOWER_REGISTERS(count) ((void)0)
#define RAISE_REGISTERS(count) ((void)0)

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

enum { FETCH_ARRIVALS = WARP, CACHE_LINE_BYTES = 128 };

INLINE void fetch_chunk(uint32_t to, Address from, uint32_t barrier)
{
    UNROLL
    for (uint32_t offset = 0; offset < CHUNK_BYTES; offset += WARP * 16)
        async_copy_quad(to + lane() * 16 + offset, from + (Address)lane() * 16 + offset);
    arrive_after_copies(barrier);
}

INLINE void prefetch_chunks(Address from, uint32_t chunks)
{
    ROLLED
    for (uint32_t offset = lane() * CACHE_LINE_BYTES; offset < chunks * CHUNK_BYTES;
         offset += WARP * CACHE_LINE_BYTES)
        prefetch_line(from + offset);
}

#endif
