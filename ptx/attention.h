/* Attention of one head, for a warpgroup's 64 queries. */
#ifndef NR_PTX_ATTENTION_H
#define NR_PTX_ATTENTION_H

#include "ptx/fragment.h"
#include "ptx/stream.h"

enum { QK_PAIRS = 2 * GROUP_PAIRS, SCORE_PAIRS = 16 };

/* This lane's part of a row's sum of squares, after unit()'s first two steps. */
INLINE Pair partial_squares(const Pair *row)
{
    return pair_add(pair_fma(row[0], row[0], pair_mul(row[4], row[4])),
                    pair_fma(row[2], row[2], pair_mul(row[6], row[6])));
}

/* One level of two reductions: lanes with `bit` clear go on with `first`, the others with `second`. */
INLINE Pair reduce_two(Pair first, Pair second, uint32_t bit)
{
    const bool keeps_second = lane() & bit;
    return pair_add(keeps_second ? second : first, shuffle_xor(keeps_second ? first : second, bit));
}

/* What unit() multiplies by. A quad's lanes get q's upper and lower row, and then k's. */
INLINE Pair inverse_lengths(const Pair *qk)
{
    const Pair upper = reduce_two(partial_squares(qk), partial_squares(qk + GROUP_PAIRS), 2);
    const Pair lower = reduce_two(partial_squares(qk + 1), partial_squares(qk + GROUP_PAIRS + 1), 2);
    return rsqrt_of_low(add_both_halves(reduce_two(upper, lower, 1)));
}

/* unit() of q and k, in place. Returns whether the length of this lane's row was 0 or not finite, which can
 * give NaN. */
INLINE bool normalize(Pair *qk, Pair scale)
{
    UNROLL
    for (int row = 0; row < 4; row++) {
        const Pair row_scale = shuffle_in_quad(scale, row);
        UNROLL
        for (int j = 0; j < 4; j++) {
            Pair *pair = &qk[row / 2 * GROUP_PAIRS + 2 * j + row % 2];
            *pair = pair_mul(*pair, row_scale);
        }
    }
    /* Unsigned, so this holds for a scale of 0 as well as for infinity and NaN. */
    return scale - 1 >= PAIR_EXPONENTS - 1;
}

/* Gives Q(q * temperature) and Q(k), with any NaN codes unmended. */
INLINE void quantize_queries_and_keys(Quad codes[2], Pair *qk, Pair temperature)
{
    UNROLL
    for (int i = 0; i < GROUP_PAIRS; i++)
        qk[i] = pair_mul(qk[i], temperature);
    quantize_groups(codes, qk, 2, false, PLAIN);
}

/* Four 8x8 matrices whose elements are a lane's two tokens of one channel. Transposed, they are B's rows. */
INLINE Quad quantize_values(const Pair *v)
{
    Quad values;
    UNROLL
    for (int j = 0; j < 4; j++)
        values.word[j] = permute_bytes(spent_pairs_to_codes(v[2 * j], v[2 * j + 1]), 0, 0x3120);
    return values;
}

/* sum64() of both rows. Lane t = 2 gets the upper row's and t = 3 the lower row's. */
INLINE Pair sum_rows(const Pair *e)
{
    Pair t[2];
    UNROLL
    for (int row = 0; row < 2; row++) {
        t[row] = pair_add(e[row], e[row + 2]);
        UNROLL
        for (int j = 1; j < 4; j++)
            t[row] = pair_add(t[row], pair_add(e[4 * j + row], e[4 * j + row + 2]));
    }
    const bool is_odd = lane() & 1;
    const Pair neighbours = shuffle_xor(is_odd ? t[0] : t[1], 1);
    const Pair even = is_odd ? neighbours : t[0];
    const Pair odd = is_odd ? t[1] : neighbours;
    return add_both_halves(pair_add(pair_add(shuffle_xor(pair_add(even, odd), 2), even), odd));
}

/* Multiplies each row by the reciprocal of its total, as sum_rows() leaves the totals. */
INLINE void divide_rows(Pair *sums, int count, Pair totals)
{
    const Pair reciprocal = rcp_of_low(totals);
    const Pair by_row[2] = {shuffle_in_quad(reciprocal, 2), shuffle_in_quad(reciprocal, 3)};
    UNROLL
    for (int i = 0; i < count; i++)
        sums[i] = pair_mul(sums[i], by_row[i % 2]);
}

/* Starts scores = queries * keys, plus the old scores unless `fresh`. */
INLINE Mark score_keys(Stream *stream, Pair *scores, Quad queries, Operand keys, bool fresh)
{
    matrix_begin();
    matrix_step(scores, 64, queries, keys, fresh);
    return end_batch(stream);
}

/* Likewise result = Q(weights) * values, where the values follow the keys. */
INLINE Mark weigh_values(Stream *stream, Pair *result, const Pair *weights, Operand keys, bool fresh)
{
    Quad codes[2];
    quantize_groups(codes, weights, 2, false, PLAIN);
    matrix_begin();
    matrix_step(result, GROUP_CHANNELS, codes[0], operand_plus(keys, KEY_BYTES), fresh);
    matrix_step(result, GROUP_CHANNELS, codes[1], operand_plus(keys, KEY_BYTES + KEY_BYTES / 2), false);
    return end_batch(stream);
}

#endif
