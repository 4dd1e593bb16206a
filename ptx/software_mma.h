/* mma_codes() as Ada computes it, in software: a test build runs the mma.sync kernels anywhere with this. */
#ifndef NR_PTX_SOFTWARE_MMA_H
#define NR_PTX_SOFTWARE_MMA_H

#include "ptx/exact_sum.h"

/* The 16 codes that the four lanes from `first_lane` on hold. */
INLINE void gather_codes(Pair halves[8], uint32_t codes, uint32_t first_lane)
{
    UNROLL
    for (int t = 0; t < 4; t++) {
        const uint32_t word = shuffle(codes, first_lane + t);
        halves[2 * t] = low_codes_to_pair(word);
        halves[2 * t + 1] = high_codes_to_pair(word);
    }
}

/* One row's two columns, over 16 of K. */
static __attribute__((noinline)) Pair add_code_group(Pair sums, uint32_t row_codes, uint32_t column_codes)
{
    Pair a[8];
    Pair w[8];
    Pair result = 0;
    gather_codes(a, row_codes, lane() & ~3U);
    UNROLL
    for (uint32_t column = 0; column < 2; column++) {
        gather_codes(w, column_codes, (lane() % 4 * 2 + column) * 4);
        result |= add_products(sums >> 16 * column & 0xffff, a, w, 8, BOTH(0x2400), 13)
                  << 16 * column; /* 2^-6 */
    }
    return result;
}

INLINE void software_mma_codes(Pair sums[2], Quad a, uint32_t b0, uint32_t b1)
{
    UNROLL
    for (int row = 0; row < 2; row++)
        sums[row] = add_code_group(add_code_group(sums[row], a.word[row], b0), a.word[row + 2], b1);
}

#endif
