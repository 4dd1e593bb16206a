/*
 * The noise that the network is given, and how a picture fills the field. For both C and GLSL. The hash and
 * its constants are part of the network's definition, as OpenDLSS-NR documents it.
 */
#ifndef NR_FRAME_NOISE_H
#define NR_FRAME_NOISE_H

#include "frame/maths.h"

/* Where a picture of this size is read for a position in the field. */
STEP int mirrored(int position, int size)
{
    return position < size ? position : clamp_int(2 * size - position - 2, 0, size);
}

/* The half that a feature lane holds for `colour`, which is the value of a half from 0 to 1. */
STEP uint32_t centre(float colour)
{
    return nearest_half_bits((colour - 0.5F) * 0.125F);
}

STEP uint32_t noise_mix(uint32_t value)
{
    return ((value >> ((value >> 28) + 4U)) ^ value) * 0x108ef2d9U;
}

STEP uint32_t noise_base(int x, int y, uint32_t seed)
{
    const uint32_t base = noise_mix((to_uint(x) * 0x8da6b343U) ^ (to_uint(y) * 0xd8163841U) ^
                                    (seed * 0x9e3779b9U) ^ 0x243f6a88U);
    return base ^ (base >> 22);
}

/* A uniform integer from 1 to 2^24. */
STEP uint32_t noise_uniform(uint32_t value)
{
    const uint32_t mixed = noise_mix(value);
    return ((mixed >> 30) ^ (mixed >> 8)) + 1U;
}

/* sqrt(-2 ln u), for a uniform u above 0 and up to 1. */
STEP float noise_radius(uint32_t value)
{
    return square_root(-2.0F * logarithm(to_float(noise_uniform(value)) * TWO_TO_MINUS_24));
}

/* Three normal deviates, by Box and Muller's method. */
STEP Rgb portable_noise(int x, int y, uint32_t seed)
{
    const uint32_t base = noise_base(x, y, seed);
    const float radius = noise_radius(base * 0x2c9277b5U + 0xac564b05U);
    const uint32_t angle = noise_uniform(base * 0xfa6dc5f9U + 0x4712a88eU);
    const float last_radius = noise_radius(base * 0xcaa5b80dU + 0x21dd796bU);
    const uint32_t last_angle = noise_uniform(base * 0x83232c31U + 0x3463e0acU);
    return rgb(radius * cosine(angle), radius * sine(angle), last_radius * cosine(last_angle));
}

#endif
