/*
 * A warp's share of 32 channels, in registers. As sums it is 8 pairs: pair 2j + r holds channels 8j + 2t and
 * 8j + 2t + 1 of row g + 8r, in lane 4g + t. As codes it is a Quad, with the channels in the order that this
 * gives without a shuffle; the weights' rows follow suit, and order inside a group of 16 changes no sum.
 */
#ifndef NR_PTX_FRAGMENT_H
#define NR_PTX_FRAGMENT_H

#include "ptx/scalar.h"

enum { GROUP_PAIRS = 8 };

/* A product's sums are SPENT at their last use. That changes no result: see spent_pairs_to_codes(). */
typedef enum { PLAIN, SPENT } SumsUse;

INLINE Quad to_codes(const Pair *sums, SumsUse use)
{
    Quad codes;
    UNROLL
    for (int i = 0; i < 4; i++) {
        const Pair *first = &sums[i / 2 * 4 + i % 2];
        codes.word[i] =
            use == SPENT ? spent_pairs_to_codes(first[0], first[2]) : pairs_to_codes(first[0], first[2]);
    }
    return codes;
}

INLINE void mend_codes(Quad *codes, int groups)
{
    UNROLL
    for (int i = 0; i < 4 * groups; i++)
        codes[i / 4].word[i % 4] = zero_nan_codes(codes[i / 4].word[i % 4]);
}

INLINE void zero_nans(Quad *codes, int groups, bool may_be_nan)
{
    RARELY (may_be_nan)
        mend_codes(codes, groups);
}

INLINE void quantize_groups(Quad *codes, const Pair *sums, int groups, bool may_be_nan, SumsUse use)
{
    UNROLL
    for (int group = 0; group < groups; group++)
        codes[group] = to_codes(&sums[group * GROUP_PAIRS], use);
    zero_nans(codes, groups, may_be_nan);
}

INLINE void from_codes(Pair *sums, Quad codes)
{
    UNROLL
    for (int i = 0; i < 4; i++) {
        sums[i / 2 * 4 + i % 2] = low_codes_to_pair(codes.word[i]);
        sums[i / 2 * 4 + i % 2 + 2] = high_codes_to_pair(codes.word[i]);
    }
}

INLINE void activate_groups(Quad *codes, Pair *sums, int groups, bool may_overflow)
{
    RARELY (may_overflow) {
        UNROLL
        for (int i = 0; i < groups * GROUP_PAIRS; i++)
            sums[i] = guard_activation(sums[i]);
    }
    UNROLL
    for (int i = 0; i < groups * GROUP_PAIRS; i++)
        sums[i] = activate(sums[i]);
    quantize_groups(codes, sums, groups, false, PLAIN);
}

/* A scale vector is kept as [group][t][j] pairs. */
INLINE Quad load_scales(Address vector, uint32_t group)
{
    return load_quad(vector + (lane() % 4 * 16 + group * GROUP_CHANNELS * 2));
}

/* `tables` is this lane's place in the first. */
INLINE Quad load_table(uint32_t tables, int number)
{
    return load_shared_quad(tables + number * FRAGMENT_BYTES);
}

INLINE void scale_group(Pair *sums, Quad scales)
{
    UNROLL
    for (int i = 0; i < GROUP_PAIRS; i++)
        sums[i] = pair_mul(sums[i], scales.word[i / 2]);
}

/* sums = codes * scales, which is how a residual enters a product. */
INLINE void seed_group(Pair *sums, Quad codes, Quad scales)
{
    from_codes(sums, codes);
    scale_group(sums, scales);
}

INLINE void seed_groups(Pair *sums, const Quad *codes, const Quad *scales, int groups)
{
    UNROLL
    for (int i = 0; i < groups; i++)
        seed_group(&sums[i * GROUP_PAIRS], codes[i], scales[i]);
}

/* sums = fma(skip, scales, sums) */
INLINE void merge_group(Pair *sums, Quad skip, Quad scales)
{
    Pair halves[GROUP_PAIRS];
    from_codes(halves, skip);
    UNROLL
    for (int i = 0; i < GROUP_PAIRS; i++)
        sums[i] = pair_fma(halves[i], scales.word[i / 2], sums[i]);
}

#endif
