/*
 * The frame steps are written once, in what C and GLSL have in common. This file supplies the rest.
 * To give the same bits everywhere, the steps keep to these rules:
 *
 * - They use only integers and unfused f32 adds and multiplies, and no result depends on a denormal.
 * - No result depends on the sign of a zero.
 * - No condition has float arithmetic in it: STEP makes only what a function returns `precise`.
 * - An ACTION only stores. It leaves float arithmetic to the STEP functions that it calls.
 * - No arithmetic is done between inexact literals: glslang would fold it in doubles, and C in floats.
 */
#ifndef NR_FRAME_DIALECT_H
#define NR_FRAME_DIALECT_H

#ifdef VULKAN

#define uint32_t uint
#define STEP precise
#define ACTION void
#define CONSTANT const
#define STRUCT(Name) struct Name

#define Rgb vec3
#define rgb vec3
#define to_float float
#define to_int int
#define to_uint uint
#define float_bits floatBitsToUint
#define float_from_bits uintBitsToFloat

#else

#include <stdbool.h>
#include <stdint.h>

#define STEP static inline
#define ACTION static inline void
#define CONSTANT static const
#define STRUCT(Name)          \
    typedef struct Name Name; \
    struct Name

/* Also any other three values of a pixel, such as Y, Cb and Cr. */
typedef struct {
    float r, g, b;
} Rgb;

#define rgb(r, g, b) ((Rgb){r, g, b})
#define to_float(value) ((float)(value))
#define to_int(value) ((int)(value))
#define to_uint(value) ((uint32_t)(value))

/* No memcpy: the PTX kernels include this file, and have no C library. */
typedef union {
    float value;
    uint32_t bits;
} FloatBits;

static inline uint32_t float_bits(float value)
{
    return (FloatBits){.value = value}.bits;
}

static inline float float_from_bits(uint32_t bits)
{
    return (FloatBits){.bits = bits}.value;
}

#endif

#endif
