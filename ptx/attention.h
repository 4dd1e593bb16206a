/* Attention of one head, for a warpgroup's 64 queries. */
#ifndef NR_PTX_ATTENTION_H
#define NR_PTX_ATTENTION_H

#include "ptx/fragment.h"
#include "ptx/stream.h"

enum { QK_PAIRS = 2 * GROUP_PAIRS, SCORE_PAIRS = 16, PRIOR_BYTES = 8192 };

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

/* unit() of q and k, in place. Returns whether a row's length was 0 or not finite, which can give NaN. */
INLINE bool normalize(Pair *qk)
{
    const Pair upper = reduce_two(partial_squares(qk), partial_squares(qk + GROUP_PAIRS), 2);
    const Pair lower = reduce_two(partial_squares(qk + 1), partial_squares(qk + GROUP_PAIRS + 1), 2);
    const Pair scale = rsqrt_of_low(add_both_halves(reduce_two(upper, lower, 1)));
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
    return any_lane(scale - 1 >= PAIR_EXPONENTS - 1);
}

/* Gives Q(q * temperature) and Q(k). */
INLINE void quantize_queries_and_keys(Quad codes[2], Pair *qk, Pair temperature, bool may_be_nan)
{
    UNROLL
    for (int i = 0; i < GROUP_PAIRS; i++)
        qk[i] = pair_mul(qk[i], temperature);
    quantize_groups(codes, qk, 2, may_be_nan);
}

INLINE uint32_t keys_offset(const Workspace *space, uint32_t warp)
{
    return space->keys - space->weights + warp / WARPGROUP_TILES * KEY_VALUE_BYTES;
}

/* Four 8x8 matrices whose elements are a lane's two tokens of one channel. Transposed, they are B's rows. */
INLINE Quad quantize_values(const Pair *v)
{
    Quad values;
    UNROLL
    for (int j = 0; j < 4; j++)
        values.word[j] = permute_bytes(pair_to_low_codes(v[2 * j]), pair_to_low_codes(v[2 * j + 1]), 0x5140);
    return values;
}

/* Lays the warpgroup's keys and values out in shared memory as B operands. */
INLINE void share_keys_and_values(const Workspace *space, uint32_t warp, Quad keys, Quad values)
{
    const uint32_t base = space->weights + keys_offset(space, warp);
    keys_about_to_change(warp / WARPGROUP_TILES);
    store_key_rows(base + warp % WARPGROUP_TILES * TILE_TOKENS * 16, keys);
    store_transposed(base + KEY_BYTES + warp % WARPGROUP_TILES * FRAGMENT_BYTES, values);
    operands_written();
    sync_warpgroup(warp / WARPGROUP_TILES);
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

INLINE void score_keys(Pair *scores, Quad queries, Operand keys, bool fresh)
{
    matrix_begin();
    matrix_step(scores, 64, queries, keys, fresh);
    matrix_commit();
    matrix_wait(0);
}

INLINE void weigh_values(Pair *result, const Pair *weights, Operand keys, bool fresh)
{
    Quad codes[2];
    quantize_groups(codes, weights, 2, false);
    matrix_begin();
    matrix_step(result, GROUP_CHANNELS, codes[0], operand_plus(keys, KEY_BYTES), fresh);
    matrix_step(result, GROUP_CHANNELS, codes[1], operand_plus(keys, KEY_BYTES + KEY_BYTES / 2), false);
    matrix_commit();
    matrix_wait(0);
}

/* What a head needs from global memory, so that the loads can be started early. */
typedef struct {
    Pair scores[SCORE_PAIRS];
    Pair temperature;
} WindowHead;

/* The prior is kept as [head][4 pairs][thread] quads. */
INLINE void load_window_head(WindowHead *head, const Phase *phase, uint32_t index)
{
    const Address prior = phase->prior + (index * PRIOR_BYTES + thread_index() % WARPGROUP * 16);
    UNROLL
    for (int i = 0; i < SCORE_PAIRS / 4; i++) {
        const Quad quad = load_quad(prior + (Address)i * WARPGROUP * 16);
        UNROLL
        for (int j = 0; j < 4; j++)
            head->scores[4 * i + j] = quad.word[j];
    }
    head->temperature = load_word(phase->temperature + (Address)index * sizeof(Pair));
}

INLINE Quad attend_in_window(const Workspace *space, uint32_t warp, WindowHead *head, Pair *qk, const Pair *v,
                             bool may_meet_nan)
{
    Quad codes[2];
    const bool has_odd_row = normalize(qk);
    quantize_queries_and_keys(codes, qk, head->temperature, has_odd_row || may_meet_nan);
    share_keys_and_values(space, warp, codes[1], quantize_values(v));

    const Operand keys = operand_at(space, keys_offset(space, warp));
    score_keys(head->scores, codes[0], keys, false);
    UNROLL
    for (int i = 0; i < SCORE_PAIRS; i++)
        head->scores[i] = exp_window_pair(head->scores[i]);
    divide_rows(head->scores, SCORE_PAIRS, sum_rows(head->scores));

    Pair result[GROUP_PAIRS];
    weigh_values(result, head->scores, keys, true);
    return to_codes(result);
}

/* Starts the products for one head's q and k, and its v. */
INLINE void multiply_qkv(Stream *stream, Pair *qk, Pair *v, const Quad *x, int slabs, bool fresh)
{
    multiply(stream, qk, 2 * GROUP_CHANNELS, x, slabs, fresh);
    multiply_more(stream, v, GROUP_CHANNELS, x, slabs, fresh);
}

#endif
