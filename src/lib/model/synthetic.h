/* Seeded random weights of the right shapes. The recipe is three-dlss-nr's, so its digests apply. */
#ifndef NR_MODEL_SYNTHETIC_H
#define NR_MODEL_SYNTHETIC_H

#include "model/layout.h"

/* A xorshift stream. */
typedef struct {
    uint32_t state;
} Draws;

static inline Draws draws_start(uint32_t seed)
{
    return (Draws){seed ? seed : 0x9e3779b9U};
}

static inline uint32_t draws_next(Draws *draws)
{
    draws->state ^= draws->state << 13;
    draws->state ^= draws->state >> 17;
    draws->state ^= draws->state << 5;
    return draws->state;
}

/* A bell curve with a deviation of 1. */
double draws_normal(Draws *draws);

/* The recipe rounds to f32 on the way. */
static inline Half synthetic_half(double value)
{
    return half_from_double((float)value);
}

/* Fills a zeroed record. */
void synthetic_record(const Record *record, uint32_t seed, uint8_t *bytes);

#endif
