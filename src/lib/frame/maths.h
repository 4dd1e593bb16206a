/*
 * Elementary functions and roundings to half, for both C and GLSL. Drivers and C libraries differ in theirs,
 * so these are built from adds and multiplies. They are good to about 1e-6.
 */
#ifndef NR_FRAME_MATHS_H
#define NR_FRAME_MATHS_H

#include "frame/dialect.h"

CONSTANT float LN_2 = 0.693147181F;
CONSTANT float HALF_LEAST_NORMAL = 1.0F / 16384.0F;
CONSTANT float TWO_TO_24 = 16777216.0F;
CONSTANT float TWO_TO_MINUS_24 = 1.0F / 16777216.0F;

STEP int clamp_int(int value, int low, int high)
{
    const int raised = value > low ? value : low;
    return raised < high ? raised : high;
}

STEP float greater(float a, float b)
{
    return a > b ? a : b;
}

STEP float lesser(float a, float b)
{
    return a < b ? a : b;
}

STEP float clamp_unit(float value)
{
    return lesser(greater(value, 0.0F), 1.0F);
}

STEP float blend(float from, float to, float weight)
{
    return from + weight * (to - from);
}

/* Of a float's bits. Vulkan lets a driver give a zero either sign. */
STEP uint32_t without_minus_zero(uint32_t bits)
{
    return bits == 0x80000000U ? 0U : bits;
}

STEP float two_to(int exponent)
{
    return float_from_bits(to_uint(exponent + 127) << 23);
}

/*
 * Of a positive value, by Newton's method. A float's bits are nearly its logarithm, so subtracting them from
 * a constant gives a first guess, here within 6%. Each step squares the relative error.
 */
STEP float reciprocal(float value)
{
    float estimate = float_from_bits(0x7ef311c7U - float_bits(value));
    for (int i = 0; i < 3; i++)
        estimate = estimate + estimate * (1.0F - value * estimate);
    return estimate;
}

/* Likewise through 1 / sqrt(value), whose well-known first guess is within 4%. */
STEP float square_root(float value)
{
    if (value <= 0.0F)
        return 0.0F;
    float inverse = float_from_bits(0x5f3759dfU - (float_bits(value) >> 1));
    for (int i = 0; i < 3; i++)
        inverse = inverse * (1.5F - 0.5F * value * inverse * inverse);
    return value * inverse;
}

/* ln(1 + x) for x from -0.3 to 0.42: the series of 2 atanh(x / (2 + x)). */
STEP float log_one_plus(float x)
{
    const float s = x * reciprocal(2.0F + x);
    const float q = s * s;
    return s * (2.0F + q * (2.0F / 3.0F + q * (2.0F / 5.0F + q * (2.0F / 7.0F + q * (2.0F / 9.0F)))));
}

/* exp(x) - 1 for x within 0.35 of zero: Taylor's series. */
STEP float exp_minus_one(float x)
{
    const float tail = 1.0F / 24.0F + x * (1.0F / 120.0F + x * (1.0F / 720.0F + x * (1.0F / 5040.0F)));
    return x + x * x * (0.5F + x * (1.0F / 6.0F + x * tail));
}

/* Of a positive, normal value, which is split into a power of 2 and a factor from sqrt(1/2) to sqrt(2). */
STEP float logarithm(float value)
{
    const uint32_t root_of_a_half = 0x3f3504f3U;
    const int exponent = to_int(float_bits(value) - root_of_a_half) >> 23;
    const float near_one = float_from_bits(float_bits(value) - (to_uint(exponent) << 23));
    return to_float(exponent) * LN_2 + log_one_plus(near_one - 1.0F);
}

/* Saturates at exp(-40) and exp(40), so that products of results stay normal. */
STEP float exponential(float value)
{
    const float x = lesser(greater(value, -40.0F), 40.0F);
    /* x / ln 2, rounded. The 64 keeps it positive, where to_int rounds down. */
    const int exponent = to_int(x * 1.44269504F + 64.5F) - 64;
    return (1.0F + exp_minus_one(x - to_float(exponent) * LN_2)) * two_to(exponent);
}

/* 0 for a base that is negative or next to nothing. */
STEP float power(float base, float exponent)
{
    return base > 1e-20F ? exponential(exponent * logarithm(base)) : 0.0F;
}

/*
 * The sine of `angle` / 2^24 turns: Taylor's series, within a quarter turn of zero. 3.745e-7 is 2 pi / 2^24.
 */
STEP float sine(uint32_t angle)
{
    const int quarter = 1 << 22;
    const int wrapped = to_int((angle + to_uint(quarter)) & 0xffffffU) - quarter;
    const float x = to_float(wrapped > quarter ? 2 * quarter - wrapped : wrapped) * 3.74507028e-7F;
    const float q = x * x;
    const float tail = 1.0F / 5040.0F - q * (1.0F / 362880.0F - q * (1.0F / 39916800.0F));
    return x - x * q * (1.0F / 6.0F - q * (1.0F / 120.0F - q * tail));
}

STEP float cosine(uint32_t angle)
{
    return sine(angle + (1U << 22));
}

/* The bits of the nearest half, ties to even, for magnitudes below 65520. Zero has no sign. */
STEP uint32_t nearest_half_bits(float value)
{
    const uint32_t magnitude = float_bits(value) & 0x7fffffffU;
    /* A float's exponent has a bias 112 above a half's, and its fraction 13 more bits. */
    const uint32_t normal = (magnitude - (112U << 23) + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    /* Floats from 0.5 up are as far apart as the subnormal halves, so this add rounds. */
    const uint32_t subnormal = float_bits(float_from_bits(magnitude) + 0.5F) - float_bits(0.5F);
    const uint32_t bits = magnitude < (113U << 23) ? subnormal : normal;
    return bits == 0U ? 0U : bits | (float_bits(value) >> 16 & 0x8000U);
}

/* Of a finite half. */
STEP float half_value(uint32_t bits)
{
    const uint32_t magnitude = bits & 0x7fffU;
    const float value = magnitude < 0x400U ? to_float(magnitude) * TWO_TO_MINUS_24
                                           : float_from_bits((magnitude << 13) + (112U << 23));
    return (bits & 0x8000U) == 0U ? value : -value;
}

/* Clamps to 0..1 and rounds to half. */
STEP float round_unit(float value)
{
    const float unit = clamp_unit(value);
    const uint32_t bits = float_bits(unit);
    if (unit < HALF_LEAST_NORMAL)
        return to_float(float_bits(unit + 0.5F) - float_bits(0.5F)) * TWO_TO_MINUS_24;
    return float_from_bits((bits + 0xfffU + (bits >> 13 & 1U)) & ~0x1fffU);
}

/* Clamps to 0..1 and truncates to half. */
STEP float truncate_unit(float value)
{
    const float unit = clamp_unit(value);
    /* The mask changes nothing. Without it GCC calls truncf, and then makes no vector code. */
    if (unit < HALF_LEAST_NORMAL)
        return to_float(to_int(unit * TWO_TO_24) & 0x3ff) * TWO_TO_MINUS_24;
    return float_from_bits(float_bits(unit) & ~0x1fffU);
}

/* Three values at a time */

#define EACH(function, c) rgb(function((c).r), function((c).g), function((c).b))

STRUCT(Transform)
{
    float rows[3][3];
};

STEP Rgb rgb_add(Rgb a, Rgb b)
{
    return rgb(a.r + b.r, a.g + b.g, a.b + b.b);
}

STEP Rgb rgb_subtract(Rgb a, Rgb b)
{
    return rgb(a.r - b.r, a.g - b.g, a.b - b.b);
}

STEP Rgb rgb_scale(Rgb c, float factor)
{
    return rgb(c.r * factor, c.g * factor, c.b * factor);
}

STEP Rgb rgb_blend(Rgb from, Rgb to, float weight)
{
    return rgb(blend(from.r, to.r, weight), blend(from.g, to.g, weight), blend(from.b, to.b, weight));
}

STEP Rgb rgb_grey(float value)
{
    return rgb(value, value, value);
}

STEP Rgb rgb_transform(Transform t, Rgb c)
{
    return rgb(t.rows[0][0] * c.r + t.rows[0][1] * c.g + t.rows[0][2] * c.b,
               t.rows[1][0] * c.r + t.rows[1][1] * c.g + t.rows[1][2] * c.b,
               t.rows[2][0] * c.r + t.rows[2][1] * c.g + t.rows[2][2] * c.b);
}

STEP float bt709_luma(Rgb c)
{
    return 0.2126F * c.r + 0.7152F * c.g + 0.0722F * c.b;
}

#endif
