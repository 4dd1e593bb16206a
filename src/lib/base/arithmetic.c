/*
 * The functions and their constants are the network's, as OpenDLSS-NR documents them; every constant is
 * exactly a half. How tensor cores add up a product is from MMA-Sim. An E4M3 code is a sign, 4 bits of
 * exponent with a bias of 7, and 3 of fraction. A half has 5 bits with a bias of 15, and 10.
 */
#include "base/arithmetic.h"

#include <assert.h>
#include <math.h>

enum {
    E4M3_SIGN = 0x80,
    E4M3_LARGEST = 0x7e,
    E4M3_NAN = 0x7f,
    LEAST_E4M3_EXPONENT = -6,
    LEAST_HALF_EXPONENT = -14,
    LEAST_GROUP_EXPONENT = -21,
    ZERO_EXPONENT = -64, /* so low that a product with a zero in it never leads its group */
};

const char *arithmetic_name(Arithmetic arithmetic)
{
    static const char *const names[] = {"ada", "blackwell", "fast"};
    return names[arithmetic];
}

/* A double holds sums and products of halves closely enough that rounding it equals rounding them. */
static double wide(Half value)
{
    return half_to_float(value);
}

Half half_add(Half a, Half b)
{
    return half_from_double(wide(a) + wide(b));
}

Half half_mul(Half a, Half b)
{
    return half_from_double(wide(a) * wide(b));
}

Half half_fma(Half a, Half b, Half c)
{
    return half_from_double(wide(a) * wide(b) + wide(c));
}

Half half_rcp(Half x)
{
    return half_from_double(1.0F / half_to_float(x));
}

Half half_rsqrt(Half x)
{
    return half_from_double(1.0F / sqrtf(half_to_float(x)));
}

static float power_of_two(int exponent)
{
    const uint32_t bits = (uint32_t)(exponent + 127) << 23;
    float result = 0;
    memcpy(&result, &bits, sizeof result);
    return result;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int e4m3_exponent(E4m3 code)
{
    return larger((code >> 3 & 15) - 7, LEAST_E4M3_EXPONENT);
}

static float e4m3_to_float(E4m3 code)
{
    if ((code & E4M3_NAN) == E4M3_NAN)
        return 0;
    const int significand = (code & 7) | (code & 0x78 ? 8 : 0);
    const int sign = 1 - 2 * (code >> 7);
    return (float)significand * power_of_two(e4m3_exponent(code) - 3) * (float)sign;
}

Half e4m3_to_half(E4m3 code)
{
    return half_from_double(e4m3_to_float(code));
}

/* Of the 11 bits of the significand 7 are dropped, or more for a subnormal code, rounding ties to even. */
E4m3 quantize(Half value)
{
    if (half_is_nan(value))
        return 0;
    const int exponent = larger((value >> 10 & 31) - 15, LEAST_HALF_EXPONENT);
    const int significand = (value & 0x3ff) | (value & HALF_INFINITY ? 0x400 : 0);
    const int kept_exponent = larger(exponent, LEAST_E4M3_EXPONENT);
    const int dropped = 7 + kept_exponent - exponent;
    const int kept = (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    const int code = (kept_exponent - LEAST_E4M3_EXPONENT) * 8 + kept;
    return (E4m3)((value >> 8 & E4M3_SIGN) | (code < E4M3_LARGEST ? code : E4M3_LARGEST));
}

/* NaN gives `low`, as a GPU's maximum and then minimum do. */
static double clamp(double value, double low, double high)
{
    const double raised = value > low ? value : low;
    return raised < high ? raised : high;
}

static double round_to_half(double value)
{
    return wide(half_from_double(value));
}

/* x times a gate of two parabolas, which rises from 0 at x = -4 to about 1.79 at x = 4. */
static Half gated(Half x)
{
    const double b = clamp(wide(x), -4, 4);
    double p = round_to_half(-0.055908203125 * fabs(b) + 0.447265625);
    p = round_to_half(b * p + 0.89453125);
    return half_from_double(wide(x) * p);
}

E4m3 activation(Half x)
{
    return quantize(gated(x));
}

/*
 * Both exponentials make a t from 1 to 2 and shift its fraction up into the exponent's field, which gives
 * about 2^(32 (t - 1) - 15) here and 2^(16 (t - 1) - 15) below. Each is then near e^score times a constant,
 * which the softmax cancels. The bounds are halves, so clamping before the rounding equals clamping after it.
 */
Half exp_window(Half score)
{
    const Half t = half_from_double(clamp(wide(score) * 0.044921875 + 1.30078125, 1.03125, 1.5693359375));
    return (Half)(t << 5 ^ 0x8000);
}

Half exp_global(Half score)
{
    const Half t =
        half_from_double(clamp(wide(score) * 0.08953857421875 + 1.708984375, 1.439453125, 1.9775390625));
    return (Half)((t << 4) + 0x4000);
}

void unit_vector(const Half v[32], Half result[32])
{
    Half r[16];
    for (int c = 0; c < 16; c++)
        r[c] = half_fma(v[c], v[c], half_mul(v[c + 16], v[c + 16]));
    for (int n = 8; n > 0; n /= 2)
        for (int c = 0; c < n; c++)
            r[c] = half_add(r[c], r[c + n]);
    const Half scale = half_rsqrt(r[0]);
    for (int c = 0; c < 32; c++)
        result[c] = half_mul(v[c], scale);
}

Half sum64(const Half e[64])
{
    Half t[8];
    for (int g = 0; g < 8; g++) {
        t[g] = half_add(e[g], e[g + 8]);
        for (int j = 16; j < 64; j += 16)
            t[g] = half_add(t[g], half_add(e[j + g], e[j + g + 8]));
    }
    return half_add(half_add(half_add(half_add(t[0], t[2]), t[4]), t[6]),
                    half_add(half_add(half_add(t[1], t[3]), t[5]), t[7]));
}

static int half_exponent(Half value)
{
    return value & ~HALF_SIGN ? larger((value >> 10 & 31) - 15, LEAST_HALF_EXPONENT) : ZERO_EXPONENT;
}

/*
 * One group of the matrix product: every term is cut to `bits` fraction bits below the largest exponent,
 * and the terms are added exactly. Inlined, so that the compiler sees its loops' lengths.
 */
__attribute__((always_inline)) static inline Half add_group(Half sum, const Factors *a, const Factors *w,
                                                            int first, int length, int bits)
{
    if (!half_is_finite(sum))
        return sum;
    int16_t largest = LEAST_GROUP_EXPONENT;
    for (int i = 0; i < length; i++) {
        const int16_t exponent = (int16_t)(a->exponent[first + i] + w->exponent[first + i]);
        largest = (int16_t)(exponent > largest ? exponent : largest);
    }
    const int exponent = larger(largest, half_exponent(sum));
    const float scale = power_of_two(bits - exponent);
    int64_t total = (int32_t)(half_to_float(sum) * scale);
    /* A term is below 2^27, so half a group fits in 32 bits. */
    int32_t low = 0;
    int32_t high = 0;
    for (int i = 0; i < length / 2; i++) {
        low += (int32_t)(a->value[first + i] * w->value[first + i] * scale);
        high += (int32_t)(a->value[first + length / 2 + i] * w->value[first + length / 2 + i] * scale);
    }
    total += (int64_t)low + high;
    const Half result = half_from_double((double)total * power_of_two(exponent - bits));
    return result == HALF_SIGN ? 0 : result;
}

void factors_from_e4m3(const E4m3 *codes, int length, Factors *runs)
{
    for (int k = 0; k < length; k++) {
        const float value = e4m3_to_float(codes[k]);
        runs[k / FACTOR_RUN].value[k % FACTOR_RUN] = value;
        runs[k / FACTOR_RUN].exponent[k % FACTOR_RUN] =
            (int16_t)(value != 0 ? e4m3_exponent(codes[k]) : ZERO_EXPONENT);
    }
}

Half dot_factors(Arithmetic arithmetic, const Factors *a, const Factors *w, int length, Half seed)
{
    assert(length % FACTOR_RUN == 0);
    Half sum = seed;
    for (int run = 0; run < length / FACTOR_RUN; run++) {
        if (arithmetic == ARITHMETIC_ADA) {
            sum = add_group(sum, &a[run], &w[run], 0, 16, 13);
            sum = add_group(sum, &a[run], &w[run], 16, 16, 13);
        } else {
            sum = add_group(sum, &a[run], &w[run], 0, 32, 25);
        }
    }
    return sum;
}

Half dot_e4m3(Arithmetic arithmetic, const E4m3 *a, const E4m3 *w, int length, Half seed)
{
    Half sum = seed;
    for (int k = 0; k < length; k += FACTOR_RUN) {
        Factors row;
        Factors column;
        factors_from_e4m3(a + k, FACTOR_RUN, &row);
        factors_from_e4m3(w + k, FACTOR_RUN, &column);
        sum = dot_factors(arithmetic, &row, &column, FACTOR_RUN, sum);
    }
    return sum;
}

/* Fills the first 16 factors. False if one is infinite or NaN. */
static bool factors_from_halves(const Half values[16], Factors *factors)
{
    for (int k = 0; k < 16; k++) {
        if (!half_is_finite(values[k]))
            return false;
        factors->value[k] = half_to_float(values[k]);
        factors->exponent[k] = (int16_t)half_exponent(values[k]);
    }
    return true;
}

Half dot_half(Arithmetic arithmetic, const Half *a, const Half *w, int length)
{
    assert(length % 16 == 0);
    Half sum = 0;
    for (int k = 0; k < length; k += 16) {
        Factors row;
        Factors column;
        if (!factors_from_halves(a + k, &row) || !factors_from_halves(w + k, &column))
            return HALF_NAN;
        if (arithmetic == ARITHMETIC_ADA) {
            sum = add_group(sum, &row, &column, 0, 8, 24);
            sum = add_group(sum, &row, &column, 8, 8, 24);
        } else {
            sum = add_group(sum, &row, &column, 0, 16, 25);
        }
    }
    return sum;
}
