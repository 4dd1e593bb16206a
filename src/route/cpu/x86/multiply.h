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

#include "route/cpu/x86/vector.h"

enum {
    RUN = 32,               /* rows that the fragment order keeps together: two groups */
    GROUP = 16,             /* terms that share an exponent */
    STRIP = 16,             /* columns that it keeps together */
    LINE = 64,              /* bytes that hold a run of columns n and n + 8 */
    QUAD = 4,               /* adjacent bytes, which are of one column and group */
    COLUMNS = SEGMENTS,     /* columns in flight: their sums fill half of the registers */
    PARTS = BYTES / FLOATS, /* vectors of floats for each vector of bytes */
    SLABS = TILE_TOKENS / BYTES,
};

static const float hair = 1 + 0x1p-19F;
static const float tiny = 0x1p-50F;

/* A run of activations for BYTES tokens. Bytes are in spread order. */
typedef struct {
    Floats value[RUN][PARTS];
    Ints exponent[RUN];
    Ints signs[RUN / QUAD]; /* four bits, one for each row of a quad */
} Slab;

/* A run of STRIP columns, in fragment order. */
typedef struct {
    _Alignas(BYTES) float value[RUN * STRIP];
    int32_t exponent[RUN * STRIP];      /* in all four bytes, since broadcasting an int is only a load */
    uint32_t signs[RUN * STRIP / QUAD]; /* a quad's four bits times 16: an offset into `differing_bits` */
} Strip;

#define BITS(x) ((x) % 2 + (x) / 2 % 2 + (x) / 4 % 2 + (x) / 8)
#define DIFFER4(a, b) BITS((a) ^ (b)), BITS((a) ^ ((b) + 1)), BITS((a) ^ ((b) + 2)), BITS((a) ^ ((b) + 3))
#define DIFFER16(a) DIFFER4(a, 0), DIFFER4(a, 4), DIFFER4(a, 8), DIFFER4(a, 12)
#define DIFFER64(a) DIFFER16(a), DIFFER16((a) + 1), DIFFER16((a) + 2), DIFFER16((a) + 3)

/* At 16 * a + b, the number of bits in which a and b differ. */
static const _Alignas(64) uint8_t differing_bits[256] = {DIFFER64(0), DIFFER64(4), DIFFER64(8), DIFFER64(12)};

/* The row of its group that the fragment order puts at byte i of a quad. */
INLINE int quad_row(int quad, int i)
{
    return 2 * quad + i % 2 + i / 2 * 8;
}

/* Columns are numbered as they lie: 0, 8, 1, 9 and so on. */
INLINE int quad_offset(int column, int quad)
{
    return column / 2 * LINE + quad * 16 + column % 2 * 8;
}

/* Writes BYTES floats. */
INLINE void expand_values(float *values, const E4m3 *codes)
{
    _Alignas(BYTES) Half halves[BYTES];
    store(halves, codes_as_halves(codes));
    store(halves + WORDS, codes_as_halves(codes + WORDS));
    UNROLLED
    for (int i = 0; i < BYTES; i += FLOATS)
        V(store_ps)(values + i, V(fmadd_ps)(widen(halves + i), each_float(256 * hair), each_float(tiny)));
}

/*
 * Two of these add up to 4 * (E + 15), like a half's exponent bits. A zero's never gives more than E =
 * -12.
 */
INLINE Ints code_exponents(Ints codes)
{
    const Ints field = V(max_epu8)(V(srli_epi16)(codes, 1) & each_byte(0x3c), each_byte(4));
    const Ints is_zero = (Ints)(((SignedBytes)codes & INT8_MAX) == 0);
    return V(add_epi8)(field, choose(is_zero, each_byte(-54), each_byte(2)));
}

/* All ones where the code is below zero, which 0x80 is not. */
INLINE Ints negative_codes(Ints codes)
{
    return (Ints)((SignedBytes)(codes ^ each_byte(0x80)) > 0);
}

INLINE void expand_slab(Slab *slab, const CodeRow *rows, int first_token)
{
    for (int quad = 0; quad < RUN / QUAD; quad++) {
        Ints signs = {0};
        UNROLLED
        for (int i = 0; i < QUAD; i++) {
            const int k = quad / QUAD * GROUP + quad_row(quad % QUAD, i);
            const E4m3 *codes = rows[k].lane + first_token;
            const Ints spread = REORDER(load(codes), SPREAD_FROM_NATURAL);
            expand_values((float *)slab->value[k], codes);
            slab->exponent[k] = code_exponents(spread);
            signs |= negative_codes(spread) & each_byte(1 << i);
        }
        slab->signs[quad] = signs;
    }
}

/* Each byte four times over, as PARTS vectors. */
INLINE void unpack_twice(Ints ints[PARTS], Ints bytes)
{
    const Ints low = V(unpacklo_epi8)(bytes, bytes);
    const Ints high = V(unpackhi_epi8)(bytes, bytes);
    ints[0] = V(unpacklo_epi16)(low, low);
    ints[1] = V(unpackhi_epi16)(low, low);
    ints[2] = V(unpacklo_epi16)(high, high);
    ints[3] = V(unpackhi_epi16)(high, high);
}

INLINE void expand_strip(Strip *strip, const E4m3 *codes)
{
    for (int i = 0; i < RUN * STRIP; i += BYTES) {
        const Ints bytes = load(codes + i);
        expand_values(strip->value + i, codes + i);
        unpack_twice((Ints *)(strip->exponent + i), REORDER(code_exponents(bytes), SPREAD_FROM_NATURAL));
        const Ints bits = negative_codes(bytes) & V(set1_epi32)(0x08040201);
        store(strip->signs + i / QUAD, V(madd_epi16)(V(maddubs_epi16)(bits, each_byte(1)), each_word(16)));
    }
}

/* One group of COLUMNS columns for one slab. */
typedef struct {
    const Floats (*a_value)[PARTS];
    const Ints *a_exponent, *a_signs;
    const float *w_value;
    const int32_t *w_exponent;
    const uint32_t *w_signs;
    Half *sums;
} Group;

INLINE Half *group_sums(const Group *group, int column)
{
    return group->sums + (column / 2 + column % 2 * 8) * TILE_TOKENS;
}

/* Finds each lane's exponent and its number of negative terms, the sum so far among them. */
INLINE void survey_group(const Group *group, Ints exponent[COLUMNS], Ints negatives[COLUMNS])
{
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        const Half *sums = group_sums(group, c);
        const Ints packed =
            V(packus_epi16)(V(srli_epi16)(load(sums), 8), V(srli_epi16)(load(sums + WORDS), 8));
        const Ints top = REORDER(packed, SPREAD_FROM_PACKED);
        exponent[c] = top & each_byte(0x7c);
        negatives[c] = V(srli_epi16)(top, 7) & each_byte(1);
    }
    UNROLLED
    for (int quad = 0; quad < QUAD; quad++) {
        UNROLLED
        for (int c = 0; c < COLUMNS; c++) {
            const Ints table = repeat_segment(differing_bits + group->w_signs[quad_offset(c, quad) / QUAD]);
            negatives[c] = V(add_epi8)(negatives[c], V(shuffle_epi8)(table, group->a_signs[quad]));
        }
        UNROLLED
        for (int i = 0; i < QUAD; i++) {
            Ints a = group->a_exponent[quad_row(quad, i)];
            KEEP_IN_REGISTER(a);
            UNROLLED
            for (int c = 0; c < COLUMNS; c++) {
                const Ints w = V(set1_epi32)(group->w_exponent[quad_offset(c, quad) + i]);
                exponent[c] = V(max_epi8)(exponent[c], V(add_epi8)(a, w));
            }
        }
    }
}

/* The second unpacking: one part of the floats that have these low and high words. */
INLINE Floats floats_from_words(const Ints low[2], const Ints high[2], int part)
{
    return (Floats)(part % 2 ? V(unpackhi_epi16)(low[part / 2], high[part / 2])
                             : V(unpacklo_epi16)(low[part / 2], high[part / 2]));
}

INLINE void unpack_once(Ints words[2], Ints bytes, int high_byte)
{
    words[0] = V(unpacklo_epi8)(bytes, each_byte(high_byte));
    words[1] = V(unpackhi_epi8)(bytes, each_byte(high_byte));
}

/* The high words of 1.5 * 2^(E + 10). They are finite even for an infinite sum, which therefore stays. */
INLINE void anchor_words(Ints words[2], Ints exponent)
{
    enum { BIAS = (127 + 10 - 15) << 7 | 0x40, BIAS_FACTOR = 80 };
    _Static_assert(BIAS % BIAS_FACTOR == 0, "one multiply-add of bytes gives 32 * exponent + BIAS");
    unpack_once(words, exponent, BIAS / BIAS_FACTOR);
    UNROLLED
    for (int i = 0; i < 2; i++)
        words[i] = V(maddubs_epi16)(words[i], each_word(BIAS_FACTOR << 8 | 32));
}

INLINE void add_products(const Group *group, Floats totals[COLUMNS][PARTS])
{
    UNROLLED
    for (int k = 0; k < GROUP; k++) {
        UNROLLED
        for (int part = 0; part < PARTS; part++) {
            Floats a = group->a_value[quad_row(k / QUAD, k % QUAD)][part];
            KEEP_IN_REGISTER(a);
            UNROLLED
            for (int c = 0; c < COLUMNS; c++) {
                const Floats w = each_float(group->w_value[quad_offset(c, k / QUAD) + k % QUAD]);
                totals[c][part] = V(fmadd_ps)(a, w, totals[c][part]);
            }
        }
    }
}

INLINE void add_group(const Group *group)
{
    Ints exponent[COLUMNS];
    Ints negatives[COLUMNS];
    survey_group(group, exponent, negatives);

    Ints anchors[COLUMNS][2];
    Floats totals[COLUMNS][PARTS];
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        Ints units[2];
        unpack_once(units, negatives[c], 0);
        anchor_words(anchors[c], exponent[c]);
        UNROLLED
        for (int part = 0; part < PARTS; part++)
            totals[c][part] = V(fmadd_ps)(widen(group_sums(group, c) + part * FLOATS), each_float(hair),
                                          floats_from_words(units, anchors[c], part));
    }
    add_products(group, totals);

    const Ints zeros[2] = {0};
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        UNROLLED
        for (int part = 0; part < PARTS; part++)
            narrow(group_sums(group, c) + part * FLOATS,
                   totals[c][part] - floats_from_words(zeros, anchors[c], part));
    }
}

KERNEL __attribute__((noinline)) void multiply_strip(HalfRow *sums, const Slab *slab, const Strip *strip,
                                                     int first_token)
{
    for (size_t g = 0; g < RUN / GROUP; g++) {
        for (size_t pair = 0; pair < STRIP / 2; pair += COLUMNS / 2) {
            const size_t offset = pair * LINE + g * QUAD;
            add_group(&(Group){
                .a_value = &slab->value[g * GROUP],
                .a_exponent = &slab->exponent[g * GROUP],
                .a_signs = &slab->signs[g * QUAD],
                .w_value = &strip->value[offset],
                .w_exponent = &strip->exponent[offset],
                .w_signs = &strip->signs[offset / QUAD],
                .sums = sums[pair].lane + first_token,
            });
        }
    }
}

/* Not inlined, so that no arithmetic moves across the changes of rounding mode around it. */
KERNEL __attribute__((noinline)) void multiply_toward_zero(HalfRow *sums, const CodeRow *a,
                                                           const Panel *weights, int tokens)
{
    Slab slabs[SLABS];
    Strip strip;
    for (int k = 0; k < weights->rows; k += RUN) {
        const E4m3 *codes = weights->bytes + (size_t)(k / RUN) * weights->stride;
        for (int t = 0; t < tokens; t += BYTES)
            expand_slab(&slabs[t / BYTES], a + k, t);
        for (int n = 0; n < weights->columns; n += STRIP, codes += sizeof(E4m3[RUN][STRIP])) {
            expand_strip(&strip, codes);
            for (int i = 0; i < RUN * STRIP; i += LINE)
                __builtin_prefetch(codes + weights->stride + i, 0, 2);
            for (int t = 0; t < tokens; t += BYTES)
                multiply_strip(sums + n, &slabs[t / BYTES], &strip, t);
        }
    }
}

KERNEL void multiply(HalfRow *sums, const CodeRow *a, const Panel *weights, int tokens)
{
    /* A seed of -0 would be counted as negative. No later sum is -0. */
    for (int n = 0; n < weights->columns; n++) {
        for (int t = 0; t < TILE_TOKENS; t += WORDS) {
            const Ints seeds = load(sums[n].lane + t);
            store(sums[n].lane + t, seeds & (Ints)((SignedWords)seeds != INT16_MIN));
        }
    }
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_ROUND_TOWARD_ZERO);
    multiply_toward_zero(sums, a, weights, tokens);
    _mm_setcsr(mode);
}

#endif
