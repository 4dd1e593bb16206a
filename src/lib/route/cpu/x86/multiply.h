/*
 * The exact E4M3 matrix product, at one FMA for each term.
 *
 * A group's exponent E is found in byte lanes. A float near 1.5 * 2^(E + 10) then has a last place of
 * 2^(E - 13), so an FMA onto it that rounds toward zero adds the floor of its product in those units. We
 * want truncation, which for a negative term is the floor plus one, unless the term is whole. So no term is
 * left whole: operands are made larger by a hair, too little to reach the next unit, and zeros become tiny
 * and positive. What remains is to count the negative terms, which takes only their signs.
 */
#ifndef NR_ROUTE_CPU_X86_MULTIPLY_H
#define NR_ROUTE_CPU_X86_MULTIPLY_H

#include "route/cpu/x86/operands.h"

enum {
    LIVE_COLUMNS = SEGMENTS, /* columns in flight: their sums fill half of the registers */
    SLABS = TILE_LANES / BYTES,
};

/* One group of LIVE_COLUMNS columns for one slab. */
typedef struct {
    const Floats (*a_value)[PARTS];
    const Ints *a_exponent, *a_signs;
    const float *w_value;
    const int32_t *w_exponent;
    const uint32_t *w_signs;
    Half *sums;
} Group;

/* These are constants to the compiler, so each combination gets a loop of its own. */
typedef struct {
    int parts;     /* the vectors of floats that hold tokens */
    bool has_sums; /* if not, the old sums are not read, and count as zero */
} LoopShape;

VECTOR_INLINE Half *group_sums(const Group *group, int column)
{
    return group->sums + (column / 2 + column % 2 * 8) * TILE_LANES;
}

/* The high bytes of BYTES halves, in spread order. */
VECTOR_INLINE Ints high_bytes(const Half *halves)
{
    const Ints packed =
        V(packus_epi16)(V(srli_epi16)(load(halves), 8), V(srli_epi16)(load(halves + WORDS), 8));
    return REORDER(packed, SPREAD_FROM_PACKED);
}

/* Finds each lane's exponent and its number of negative terms, the sum so far among them. */
VECTOR_INLINE void survey_group(const Group *group, Ints exponent[LIVE_COLUMNS], Ints negatives[LIVE_COLUMNS],
                                LoopShape shape)
{
    UNROLLED
    for (int c = 0; c < LIVE_COLUMNS; c++) {
        const Ints top = shape.has_sums ? high_bytes(group_sums(group, c)) : (Ints){0};
        exponent[c] = (top & each_byte(0x7c)) | each_byte(0x80);
        negatives[c] = (Ints)((SignedWords)top >> 7) & each_byte(1);
    }
    UNROLLED
    for (int quad = 0; quad < QUAD; quad++) {
        UNROLLED
        for (int c = 0; c < LIVE_COLUMNS; c++) {
            const Ints table = repeat_segment(differing_bits + group->w_signs[quad_offset(c, quad) / QUAD]);
            negatives[c] = V(add_epi8)(negatives[c], V(shuffle_epi8)(table, group->a_signs[quad]));
        }
        UNROLLED
        for (int i = 0; i < QUAD; i++) {
            Ints a = group->a_exponent[quad_row(quad, i)];
            KEEP_IN_REGISTER(a);
            UNROLLED
            for (int c = 0; c < LIVE_COLUMNS; c++) {
                /* An add of ints can broadcast its own operand, which one of bytes cannot. */
                const Ints w = V(set1_epi32)(group->w_exponent[quad_offset(c, quad) + i]);
                exponent[c] = V(max_epu8)(exponent[c], V(add_epi32)(a, w));
            }
        }
    }
}

/* The second unpacking: one part of the floats that have these low and high words. */
VECTOR_INLINE Floats floats_from_words(const Ints low[2], const Ints high[2], int part)
{
    return (Floats)(part % 2 ? V(unpackhi_epi16)(low[part / 2], high[part / 2])
                             : V(unpacklo_epi16)(low[part / 2], high[part / 2]));
}

VECTOR_INLINE void unpack_once(Ints words[2], Ints bytes, int high_byte)
{
    words[0] = V(unpacklo_epi8)(bytes, each_byte(high_byte));
    words[1] = V(unpackhi_epi8)(bytes, each_byte(high_byte));
}

/*
 * The high words of the floats 1.5 * 2^(E + 10), which are (E + 10 + 127) << 7 | 0x40, from the bytes
 * 4 * (E + 15) + 128. They are finite even for an infinite sum, which therefore stays as it is.
 */
VECTOR_INLINE void anchor_words(Ints words[2], Ints exponent)
{
    enum { BIAS = ((127 + 10 - 15) << 7 | 0x40) - 32 * 128, BIAS_FACTOR = 64 };
    _Static_assert(BIAS % BIAS_FACTOR == 0, "one multiply-add of bytes gives 32 * exponent + BIAS");
    unpack_once(words, exponent, BIAS / BIAS_FACTOR);
    UNROLLED
    for (int i = 0; i < 2; i++)
        words[i] = V(maddubs_epi16)(words[i], each_word(BIAS_FACTOR << 8 | 32));
}

VECTOR_INLINE void add_products(const Group *group, Floats totals[LIVE_COLUMNS][PARTS], int parts)
{
    UNROLLED
    for (int k = 0; k < GROUP; k++) {
        UNROLLED
        for (int part = 0; part < parts; part++) {
            Floats a = group->a_value[quad_row(k / QUAD, k % QUAD)][part];
            KEEP_IN_REGISTER(a);
            UNROLLED
            for (int c = 0; c < LIVE_COLUMNS; c++) {
                const Floats w = each_float(group->w_value[quad_offset(c, k / QUAD) + k % QUAD]);
                totals[c][part] = V(fmadd_ps)(a, w, totals[c][part]);
            }
        }
    }
}

VECTOR_INLINE void add_group(const Group *group, LoopShape shape)
{
    Ints exponent[LIVE_COLUMNS];
    Ints negatives[LIVE_COLUMNS];
    survey_group(group, exponent, negatives, shape);

    Ints anchors[LIVE_COLUMNS][2];
    Floats totals[LIVE_COLUMNS][PARTS];
    UNROLLED
    for (int c = 0; c < LIVE_COLUMNS; c++) {
        Ints units[2];
        unpack_once(units, negatives[c], 0);
        anchor_words(anchors[c], exponent[c]);
        UNROLLED
        for (int part = 0; part < shape.parts; part++) {
            totals[c][part] = floats_from_words(units, anchors[c], part);
            if (shape.has_sums)
                totals[c][part] = V(fmadd_ps)(widen(group_sums(group, c) + part * FLOATS), each_float(hair),
                                              totals[c][part]);
        }
    }
    add_products(group, totals, shape.parts);

    const Ints zeros[2] = {0};
    UNROLLED
    for (int c = 0; c < LIVE_COLUMNS; c++) {
        UNROLLED
        for (int part = 0; part < shape.parts; part++)
            narrow(group_sums(group, c) + part * FLOATS,
                   totals[c][part] - floats_from_words(zeros, anchors[c], part));
    }
}

VECTOR_INLINE void add_strip_group(HalfRow *sums, const Slab *slab, const Strip *strip, size_t g,
                                   LoopShape shape)
{
    for (size_t pair = 0; pair < STRIP / 2; pair += LIVE_COLUMNS / 2) {
        const size_t offset = pair * LINE + g * QUAD;
        const Group group = {
            .a_value = &slab->value[g * GROUP],
            .a_exponent = &slab->exponent[g * GROUP],
            .a_signs = &slab->signs[g * QUAD],
            .w_value = &strip->value[offset],
            .w_exponent = &strip->exponent[offset],
            .w_signs = &strip->signs[offset / QUAD],
            .sums = sums[pair].lane + slab->first_token,
        };
        add_group(&group, shape);
    }
}

VECTOR_KERNEL __attribute__((noinline)) void multiply_strip(HalfRow *sums, bool is_first, const Slab *slab,
                                                            const Strip *strip)
{
    for (size_t g = 0; g < FACTOR_RUN / GROUP; g++, is_first = false) {
        if (is_first)
            add_strip_group(sums, slab, strip, g, (LoopShape){PARTS, false});
        else if (slab->is_half_empty)
            add_strip_group(sums, slab, strip, g, (LoopShape){PARTS / 2, true});
        else
            add_strip_group(sums, slab, strip, g, (LoopShape){PARTS, true});
    }
}

/* Not inlined, so that no arithmetic moves across the changes of rounding mode around it. */
VECTOR_KERNEL __attribute__((noinline)) void
multiply_toward_zero(HalfRow *sums, Start start, const CodeRow *a, const Panel *weights, int tokens)
{
    Slab slabs[SLABS];
    Strip strip;
    for (int k = 0; k < weights->rows; k += FACTOR_RUN) {
        const E4m3 *codes = weights->bytes + (size_t)(k / FACTOR_RUN) * weights->stride;
        for (int t = 0; t < tokens; t += BYTES)
            expand_slab(&slabs[t / BYTES], a + k, t, tokens);
        for (int i = k + FACTOR_RUN; i < k + 2 * FACTOR_RUN; i++)
            __builtin_prefetch(a + i, 0, 2);
        for (int n = 0; n < weights->columns; n += STRIP, codes += sizeof(E4m3[FACTOR_RUN][STRIP])) {
            expand_strip(&strip, codes);
            for (int i = 0; i < FACTOR_RUN * STRIP; i += LINE)
                __builtin_prefetch(codes + weights->stride + i, 0, 2);
            for (int t = 0; t < tokens; t += BYTES)
                multiply_strip(sums + n, start == FROM_ZERO && k == 0, &slabs[t / BYTES], &strip);
        }
    }
}

VECTOR_KERNEL void multiply(HalfRow *sums, Start start, const CodeRow *a, const Panel *weights, int tokens)
{
    /* A seed of -0 would be counted as negative. */
    for (int n = 0; start == FROM_SEED && n < weights->columns; n++) {
        for (int t = 0; t < TILE_LANES; t += WORDS) {
            const Ints seeds = load(sums[n].lane + t);
            store(sums[n].lane + t, seeds & (Ints)((SignedWords)seeds != INT16_MIN));
        }
    }
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_ROUND_TOWARD_ZERO);
    multiply_toward_zero(sums, start, a, weights, tokens);
    _mm_setcsr(mode);
}

#endif
