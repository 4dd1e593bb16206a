/* The scalar functions and reductions. A float sum or product of two halves rounds to the right half. */
#ifndef NR_ROUTE_CPU_X86_ROWS_H
#define NR_ROUTE_CPU_X86_ROWS_H

#include "route/cpu/x86/vector.h"

/* The product is exact. Rounding the sum to odd makes the later rounding to half the only one that counts. */
VECTOR_INLINE Floats fma_to_odd(Floats a, Floats b, Floats c)
{
    const Floats product = a * b;
    const Floats sum = product + c;
    const Floats c_kept = sum - product;
    const Floats lost = (product - (sum - c_kept)) + (c - c_kept);
    const SignedInts is_inexact = magnitude(lost) > 0;
    const SignedInts toward_zero = ((SignedInts)lost ^ (SignedInts)sum) >> 31 & is_inexact;
    return (Floats)(((SignedInts)sum + toward_zero) | (is_inexact & 1));
}

/* NaN gives `low`. */
VECTOR_INLINE Floats clamp(Floats values, float low, float high)
{
    return V(min_ps)(V(max_ps)(values, each_float(low)), each_float(high));
}

VECTOR_INLINE Floats each_half(Half value)
{
    return each_float(_cvtsh_ss(value));
}

/*
 * Q() without the signs, one code in each word. 0x5f00 is the half 448, and a half's bias is 8 above a
 * code's. mulhrs rounds ties up, so it is done again on one less, and where the two differ the even
 * one is taken.
 */
VECTOR_INLINE Ints quantize_magnitudes(Ints halves)
{
    /* By exponent, one less than the multiplier whose high product shifts the dropped bits out. */
    static const uint8_t multipliers[16] = {0, 0, 1, 3, 7, 15, 31, 63, 127, 255};
    const Ints limited = V(min_epi16)(halves & each_word(INT16_MAX), each_word(0x5f00));
    const Ints significand = (limited & each_word(0x3ff)) | each_word(0x400);
    const Ints unrounded = V(max_epi16)(V(sub_epi16)(limited, each_word(8 << 10)), significand);
    const Ints exponent = V(min_epi16)(V(srli_epi16)(limited, 10), each_word(9));
    const Ints one = each_word(1);
    const Ints multiplier = V(add_epi16)(V(shuffle_epi8)(repeat_segment(multipliers), exponent), one);
    const Ints ties_up = V(mulhrs_epi16)(unrounded, multiplier);
    const Ints ties_down = V(mulhrs_epi16)(V(sub_epi16)(unrounded, one), multiplier);
    return ties_up & ~V(sub_epi16)(ties_up, ties_down);
}

VECTOR_INLINE void quantize_row(CodeRow *codes, const HalfRow *row)
{
    for (int t = 0; t < TILE_LANES; t += BYTES) {
        const Ints low = load(row->lane + t);
        const Ints high = load(row->lane + t + WORDS);
        const Ints magnitudes = V(packs_epi16)(quantize_magnitudes(low), quantize_magnitudes(high));
        const Ints signs = V(packs_epi16)(low, high) & each_byte(0x80);
        const Ints is_nan = V(packs_epi16)(nan_halves(low), nan_halves(high));
        store(codes->lane + t, REORDER((magnitudes | signs) & ~is_nan, NATURAL_FROM_PACKED));
    }
}

VECTOR_KERNEL void quantize_rows(CodeRow *codes, const HalfRow *rows, int count)
{
    for (int i = 0; i < count; i++)
        quantize_row(&codes[i], &rows[i]);
}

/* Here and in exp_rows, a float FMA rounds to the right half for every input: the tests try them all. */
VECTOR_KERNEL void activate(CodeRow *codes, const HalfRow *rows, int count)
{
    HalfRow products[MAX_ROWS];
    for (int i = 0; i < count; i++) {
        UNROLLED
        for (int t = 0; t < TILE_LANES; t += FLOATS) {
            const Floats x = widen(rows[i].lane + t);
            const Floats b = clamp(x, -4, 4);
            Floats p = V(fmadd_ps)(each_float(-0.055908203125F), magnitude(b), each_float(0.447265625F));
            p = V(fmadd_ps)(b, round_to_half(p), each_float(0.89453125F));
            narrow(products[i].lane + t, x * round_to_half(p));
        }
    }
    quantize_rows(codes, products, count);
}

VECTOR_KERNEL void scale(HalfRow *rows, const Half *factors, int step, int count)
{
    for (int i = 0; i < count; i++, factors += step) {
        const Floats factor = each_half(*factors);
        UNROLLED
        for (int t = 0; t < TILE_LANES; t += FLOATS)
            narrow(rows[i].lane + t, widen(rows[i].lane + t) * factor);
    }
}

VECTOR_KERNEL void decode(HalfRow *rows, const CodeRow *codes, int count)
{
    const Half times_256 = 0x5c00;
    for (int i = 0; i < count; i++)
        for (int t = 0; t < TILE_LANES; t += WORDS)
            store(rows[i].lane + t, codes_as_halves(codes[i].lane + t));
    scale(rows, &times_256, 0, count);
}

VECTOR_KERNEL void add(HalfRow *rows, const HalfRow *terms, int count)
{
    for (int i = 0; i < count; i++) {
        UNROLLED
        for (int t = 0; t < TILE_LANES; t += FLOATS)
            narrow(rows[i].lane + t, widen(rows[i].lane + t) + widen(terms[i].lane + t));
    }
}

VECTOR_KERNEL void scale_add(HalfRow *rows, const Half *factors, const HalfRow *terms, int count)
{
    for (int i = 0; i < count; i++) {
        const Floats factor = each_half(factors[i]);
        UNROLLED
        for (int t = 0; t < TILE_LANES; t += FLOATS)
            narrow(rows[i].lane + t, fma_to_odd(widen(rows[i].lane + t), factor, widen(terms[i].lane + t)));
    }
}

VECTOR_KERNEL void divide(HalfRow *rows, const HalfRow *total, int count)
{
    for (int t = 0; t < TILE_LANES; t += FLOATS) {
        const Floats factor = round_to_half(1 / widen(total->lane + t));
        for (int i = 0; i < count; i++)
            narrow(rows[i].lane + t, widen(rows[i].lane + t) * factor);
    }
}

VECTOR_KERNEL void unit(HalfRow rows[HEAD_CHANNELS])
{
    enum { PAIRS = HEAD_CHANNELS / 2 };
    HalfRow squares[PAIRS];
    for (int c = 0; c < PAIRS; c++) {
        UNROLLED
        for (int t = 0; t < TILE_LANES; t += FLOATS) {
            const Floats low = widen(rows[c].lane + t);
            const Floats high = widen(rows[c + PAIRS].lane + t);
            narrow(squares[c].lane + t, fma_to_odd(low, low, round_to_half(high * high)));
        }
    }
    for (int n = PAIRS / 2; n > 0; n /= 2)
        add(squares, squares + n, n);
    for (int t = 0; t < TILE_LANES; t += FLOATS) {
        const Floats factor = round_to_half(1 / V(sqrt_ps)(widen(squares[0].lane + t)));
        for (int c = 0; c < HEAD_CHANNELS; c++)
            narrow(rows[c].lane + t, widen(rows[c].lane + t) * factor);
    }
}

/* The constants of exp_window and exp_global in base/arithmetic.c. */
typedef struct {
    float slope, offset, low, high;
    int shift, bias;
} ExpShape;

VECTOR_INLINE void exp_rows(HalfRow rows[WINDOW_TOKENS], ExpShape shape)
{
    for (int i = 0; i < WINDOW_TOKENS; i++) {
        UNROLLED
        for (int t = 0; t < TILE_LANES; t += FLOATS) {
            const Floats line =
                V(fmadd_ps)(widen(rows[i].lane + t), each_float(shape.slope), each_float(shape.offset));
            narrow(rows[i].lane + t, clamp(line, shape.low, shape.high));
        }
    }
    for (int i = 0; i < WINDOW_TOKENS; i++) {
        for (int t = 0; t < TILE_LANES; t += WORDS) {
            const Ints shifted = V(sll_epi16)(load(rows[i].lane + t), _mm_cvtsi32_si128(shape.shift));
            store(rows[i].lane + t, V(add_epi16)(shifted, each_word(shape.bias)));
        }
    }
}

VECTOR_KERNEL void exp_window_rows(HalfRow rows[WINDOW_TOKENS])
{
    exp_rows(rows, (ExpShape){0.044921875F, 1.30078125F, 1.03125F, 1.5693359375F, 5, 0x8000});
}

VECTOR_KERNEL void exp_global_rows(HalfRow rows[WINDOW_TOKENS])
{
    exp_rows(rows, (ExpShape){0.08953857421875F, 1.708984375F, 1.439453125F, 1.9775390625F, 4, 0x4000});
}

VECTOR_KERNEL void sum64_rows(HalfRow *total, const HalfRow rows[WINDOW_TOKENS])
{
    HalfRow sums[8];
    HalfRow pairs[8];
    memcpy(sums, rows, sizeof sums);
    add(sums, rows + 8, 8);
    for (int j = 16; j < WINDOW_TOKENS; j += 16) {
        memcpy(pairs, rows + j, sizeof pairs);
        add(pairs, rows + j + 8, 8);
        add(sums, pairs, 8);
    }
    for (int g = 2; g < 8; g += 2)
        add(sums, sums + g, 2);
    add(sums, sums + 1, 1);
    *total = sums[0];
}

#endif
