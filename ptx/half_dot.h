/* dot16, for the adapter and the head. Operands and results are laid out as sums: see fragment.h. */
#ifndef NR_PTX_HALF_DOT_H
#define NR_PTX_HALF_DOT_H

#include "ptx/exact_sum.h"

INLINE uint32_t add_sixteen_halves(uint32_t sum, const Pair a[8], const Pair w[8], bool is_blackwell)
{
    if (has_non_finite(a, 8) || has_non_finite(w, 8))
        return 0x7fff;
    if (is_blackwell)
        return add_products(sum, a, w, 8, LEAST_HALF_POWER, 25);
    sum = add_products(sum, a, w, 4, LEAST_HALF_POWER, 24);
    return add_products(sum, a + 4, w + 4, 4, LEAST_HALF_POWER, 24);
}

/*
 * Adds 16 inputs to one row of the results. Each turn takes the first half of the row and shifts its new
 * value in at the end, since an index that is not constant would push the row out of registers.
 */
INLINE void software_half_row(Pair *results, int column_tiles, const Pair *a, Address columns, int inputs,
                              bool is_blackwell)
{
    Pair row[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        row[i] = shuffle_in_quad(a[i / 4 * 2], i % 4);
    ROLLED
    for (int i = 0; i < 2 * column_tiles; i++) {
        const Address from = columns + (Address)(i / 2 * 8 + lane() % 4 * 2 + i % 2) * inputs * 2;
        const Quad low = load_quad(from);
        const Quad high = load_quad(from + sizeof(Quad));
        const Pair column[8] = {low.word[0],  low.word[1],  low.word[2],  low.word[3],
                                high.word[0], high.word[1], high.word[2], high.word[3]};
        const uint32_t sum = add_sixteen_halves(results[0] & 0xffff, row, column, is_blackwell);
        UNROLL
        for (int j = 0; j < column_tiles; j++)
            results[2 * j] = results[2 * j] >> 16 | (j + 1 < column_tiles ? results[2 * j + 2] : sum) << 16;
    }
}

#ifdef GENERATION_HOPPER
/*
 * Hopper's half product keeps 25 bits of a group of 16, where dot16 keeps 24 of a group of 8. So the 8 spare
 * places get, for each sum, two products that cancel and whose exponent is one above the group's own E.
 *
 * E comes from a bfloat16 product of codes that stand for 2^(8 * exponent): 9 such terms cannot carry into
 * the next power of 2^8, and the top 16 bits of the f32 sum read as a half of exponent E + 7. If E is above 8
 * that half is not finite, and neither is the result.
 */
INLINE void add_eight_halves(Pair sums[2], const Pair a[2], const Pair a_powers[2], Address weights,
                             bool is_first)
{
    const Pair w = load_word(weights);
    const Quad leads = mma_bfloats(a_powers[0], a_powers[1], load_word(weights + 4), 8U << 23);
    Pair decoys[2];
    UNROLL
    for (int row = 0; row < 2; row++) {
        decoys[row] = permute_bytes(leads.word[2 * row], leads.word[2 * row + 1], 0x7632);
        if (!is_first)
            decoys[row] = pair_max_or_nan(
                decoys[row], pair_mul(leading_powers(sums[row], LEAST_HALF_POWER), BOTH(0x5800))); /* 2^7 */
    }
    /* The places suffice for 4 columns, so the even and the odd ones take turns. */
    const Pair cancelling = lane() / 8 == lane() % 4 ? 0xa4002400 : 0; /* 2^-6 and its negative */
    Pair even[2] = {sums[0], sums[1]};
    Pair odd[2] = {sums[0], sums[1]};
    mma_halves(even, (Quad){{a[0], a[1], pair_of_low(decoys[0]), pair_of_low(decoys[1])}}, w, cancelling);
    mma_halves(odd, (Quad){{a[0], a[1], pair_of_high(decoys[0]), pair_of_high(decoys[1])}}, w, cancelling);
    UNROLL
    for (int row = 0; row < 2; row++)
        sums[row] = permute_bytes(even[row], odd[row], 0x7610);
}

/* False if some value was too large for the method. */
INLINE bool hardware_half_dot(Pair *results, int column_tiles, const Pair *a, int inputs, Address fragments)
{
    UNROLL
    for (int group = 0; group < inputs / 8; group++) {
        const Pair powers[2] = {leading_powers(a[2 * group], LEAST_HALF_POWER),
                                leading_powers(a[2 * group + 1], LEAST_HALF_POWER)};
        UNROLL
        for (int j = 0; j < column_tiles; j++)
            add_eight_halves(&results[2 * j], &a[2 * group], powers,
                             fragments + (Address)lane() * 8 + (Address)(group * column_tiles + j) * WARP * 8,
                             group == 0);
    }
    return !any_lane(has_non_finite(results, 2 * column_tiles));
}
#endif

/* Returns false if the results may be infinite or NaN. */
INLINE bool half_dot(Pair *results, int column_tiles, const Pair *a, int inputs, HalfMatrix matrix,
                     bool is_blackwell)
{
#ifdef GENERATION_HOPPER
    fill_pairs(results, 2 * column_tiles, 0);
    if (__builtin_expect(
            !is_blackwell && hardware_half_dot(results, column_tiles, a, inputs, matrix.fragments), 1))
        return true;
#endif
    fill_pairs(results, 2 * column_tiles, 0);
    UNROLL
    for (int first = 0; first < inputs; first += 16) {
        UNROLL
        for (int row = 0; row < 2; row++)
            software_half_row(results + row, column_tiles, &a[first / 4 + row],
                              matrix.columns + (Address)first * 2, inputs, is_blackwell);
    }
    return !any_lane(has_non_finite(results, 2 * column_tiles));
}

#endif
