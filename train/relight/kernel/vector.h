/* Vectors, colours and random numbers. Everything marked PORTABLE compiles for CUDA and for the CPU. */
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define PORTABLE __host__ __device__ inline
#else
#define PORTABLE inline
#endif

constexpr float TAU = 6.2831853F;
constexpr float ENDLESS = 1e30F;

/* Also a colour: linear red, green and blue. */
struct Vec {
    float x, y, z;
};

PORTABLE Vec splat(float a)
{
    return {a, a, a};
}

PORTABLE Vec operator+(Vec a, Vec b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

PORTABLE Vec operator-(Vec a, Vec b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

PORTABLE Vec operator*(Vec a, Vec b)
{
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

PORTABLE Vec operator*(Vec a, float b)
{
    return a * splat(b);
}

PORTABLE void operator+=(Vec &a, Vec b)
{
    a = a + b;
}

PORTABLE float dot(Vec a, Vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PORTABLE Vec cross(Vec a, Vec b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

PORTABLE float length(Vec a)
{
    return sqrtf(dot(a, a));
}

PORTABLE Vec normalised(Vec a)
{
    return a * (1 / fmaxf(length(a), 1e-18F));
}

PORTABLE Vec lerp(Vec a, Vec b, float share)
{
    return a + (b - a) * share;
}

PORTABLE Vec lower(Vec a, Vec b)
{
    return {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)};
}

PORTABLE Vec upper(Vec a, Vec b)
{
    return {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)};
}

PORTABLE float saturated(float a)
{
    return fminf(fmaxf(a, 0), 1);
}

PORTABLE float fraction(float a)
{
    return a - floorf(a);
}

/* PCG's RXS-M-XS step and output (O'Neill, 2014). */
PORTABLE uint32_t scrambled(uint32_t value)
{
    const uint32_t state = value * 747796405U + 2891336453U;
    const uint32_t word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737U;
    return (word >> 22) ^ word;
}

/* From 0 up to 1, without 1. */
PORTABLE float next_random(uint32_t &state)
{
    state = scrambled(state);
    return (float)(state >> 8) * 0x1p-24F;
}

/* The direction at this cosine from `axis`, and `turn` whole turns about it. */
PORTABLE Vec about_axis(Vec axis, float cosine, float turn)
{
    const Vec first = normalised(cross(axis, fabsf(axis.y) < 0.9F ? Vec{0, 1, 0} : Vec{1, 0, 0}));
    const Vec outward = first * cosf(TAU * turn) + cross(axis, first) * sinf(TAU * turn);
    return axis * cosine + outward * sqrtf(saturated(1 - cosine * cosine));
}
