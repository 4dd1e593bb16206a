/* IEEE binary16, held as its bits. Conversions are exact or round once, and ignore the rounding mode. */
#ifndef NR_BASE_HALF_H
#define NR_BASE_HALF_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint16_t Half;

enum { HALF_SIGN = 0x8000, HALF_ONE = 0x3c00, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7fff };

static inline bool half_is_finite(Half value)
{
    return (value & HALF_INFINITY) != HALF_INFINITY;
}

static inline bool half_is_nan(Half value)
{
    return (value & ~HALF_SIGN) > HALF_INFINITY;
}

static inline float half_to_float(Half value)
{
    const uint32_t magnitude = value & 0x7fffU;
    uint32_t bits = (magnitude << 13) + (half_is_finite(value) ? 112U << 23 : 224U << 23);
    float result = (float)magnitude * 0x1p-24F;
    if (magnitude >= 0x400)
        memcpy(&result, &bits, sizeof result);
    return value & HALF_SIGN ? -result : result;
}

/* To nearest, ties to even. Every NaN becomes HALF_NAN, as on NVIDIA's GPUs. */
static inline Half half_from_double(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const Half sign = (Half)(bits >> 48) & HALF_SIGN;
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    const uint64_t fraction = bits & ((1ULL << 52) - 1);
    if (exponent > 15)
        return exponent == 1024 && fraction ? HALF_NAN : sign | HALF_INFINITY;
    if (exponent < -25)
        return sign;
    const int dropped = exponent < -14 ? 28 - exponent : 42;
    const uint64_t significand = fraction | 1ULL << 52;
    const uint64_t kept =
        (significand + (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    return sign | (Half)(kept + (exponent < -14 ? 0 : (uint64_t)(exponent + 14) << 10));
}

#endif
