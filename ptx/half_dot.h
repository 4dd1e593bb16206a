/* dot16, for the adapter and the head. Operands and results are laid out as sums: see fragment.h. */
#ifndef NR_PTX_HALF_DOT_H
#define NR_PTX_HALF_DOT_H

#include "ptx/exact_sum.h"
#include "ptx/fragment.h"

typedef struct {
    uint32_t tables; /* as for load_table() */
    Address columns; /* halves, [column][input] */
} HalfWeights;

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

/* Whatever the card's own instruction gives. False if that is not finite, where dot16 has rules of its own.
 */
INLINE bool native_half_dot(Pair *results, int column_tiles, const Pair *a, int inputs, Address columns)
{
    const Address first = columns + (Address)(lane() / 4 * inputs + lane() % 4 * 2) * 2;
    fill_pairs(results, 2 * column_tiles, 0);
    UNROLL
    for (int k = 0; k < inputs; k += 16) {
        const Quad row = {{a[k / 4], a[k / 4 + 1], a[k / 4 + 2], a[k / 4 + 3]}};
        UNROLL
        for (int j = 0; j < column_tiles; j++) {
            const Address from = first + (Address)(j * 8 * inputs + k) * 2;
            mma_halves(&results[2 * j], row, load_word(from), load_word(from + 16));
        }
    }
    return !any_lane(has_non_finite(results, 2 * column_tiles));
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
INLINE Quad leads_of_products(const Pair a_powers[2], Pair weight_codes)
{
    return mma_bfloats(a_powers[0], a_powers[1], weight_codes, 8U << 23);
}

/* The same half for the sums so far. Only its exponent matters. */
INLINE Pair leads_of_sums(Pair sums)
{
    return pair_max(pair_mul(pair_abs(sums), BOTH(0x5800)), BOTH(0x2000)) &
           pair_differs(sums, 0); /* 2^7, 2^-7 */
}

/*
 * The spare places suffice for 4 of the 8 columns. So the even and the odd columns take `turns`, unless each
 * column is there twice. A turn's B is two words: its weights, with zeros for the columns that sit it out,
 * and 2^-6 and its negative for the decoys.
 */
INLINE void add_eight_halves(Pair sums[2], const Pair a[2], Quad leads, const Pair *b, int turns,
                             bool is_first)
{
    Pair decoys[2][2];
    UNROLL
    for (int row = 0; row < 2; row++) {
        decoys[0][row] = pair_of_high(leads.word[2 * row]);
        decoys[1][row] = pair_of_high(leads.word[2 * row + 1]);
        if (!is_first) {
            const Pair least = leads_of_sums(sums[row]);
            decoys[0][row] = pair_max_or_nan(decoys[0][row], pair_of_low(least));
            decoys[1][row] = pair_max_or_nan(decoys[1][row], pair_of_high(least));
        }
    }
    UNROLL
    for (int turn = 0; turn < turns; turn++)
        mma_halves(sums, (Quad){{a[0], a[1], decoys[turn][0], decoys[turn][1]}}, b[2 * turn],
                   b[2 * turn + 1]);
}

/* The tables hold each step's exponent codes, and then each turn's B. False if some value was too large. */
INLINE bool decoyed_half_dot(Pair *results, int outputs, const Pair *a, int inputs, uint32_t tables)
{
    const int column_tiles = (outputs + 7) / 8;
    const int code_tables = inputs / 8 * column_tiles / 4;
    const bool is_doubled = outputs == 4;
    const int turns = is_doubled ? 1 : 2;
    Quad codes;
    Quad b;
    fill_pairs(results, 2 * column_tiles, 0);
    UNROLL
    for (int group = 0; group < inputs / 8; group++) {
        const Pair powers[2] = {leading_powers(a[2 * group], LEAST_HALF_POWER),
                                leading_powers(a[2 * group + 1], LEAST_HALF_POWER)};
        UNROLL
        for (int j = 0; j < column_tiles; j++) {
            const int step = group * column_tiles + j;
            const int word = step * turns * 2;
            if (step % 4 == 0)
                codes = load_table(tables, step / 4);
            if (word % 4 == 0)
                b = load_table(tables, code_tables + word / 4);
            add_eight_halves(&results[2 * j], &a[2 * group], leads_of_products(powers, codes.word[step % 4]),
                             &b.word[word % 4], turns, group == 0);
        }
    }
    UNROLL
    for (int row = 0; row < (is_doubled ? 2 : 0); row++)
        results[row] = permute_bytes(shuffle_in_quad(results[row], lane() * 2 % 4),
                                     shuffle_in_quad(results[row], lane() * 2 % 4 + 1), 0x7610);
    return !any_lane(has_non_finite(results, 2 * column_tiles));
}
#endif

/* `outputs` is 4 or a multiple of 8. Returns false if the results may be infinite or NaN. */
INLINE bool half_dot(Pair *results, int outputs, const Pair *a, int inputs, HalfWeights matrix,
                     bool is_blackwell, bool is_native)
{
    const int column_tiles = (outputs + 7) / 8;
    if (__builtin_expect(is_native && native_half_dot(results, column_tiles, a, inputs, matrix.columns), 1))
        return true;
#ifdef GENERATION_HOPPER
    if (__builtin_expect(!is_blackwell && decoyed_half_dot(results, outputs, a, inputs, matrix.tables), 1))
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
