/* Seeded random numbers that reach the corners of the network's arithmetic. */
#ifndef NR_TESTS_SUPPORT_EXTREMES_H
#define NR_TESTS_SUPPORT_EXTREMES_H

#include "base/arithmetic.h"
#include "model/synthetic.h"

typedef enum {
    SPREAD_TYPICAL,  /* a bell curve */
    SPREAD_TINY,     /* around the subnormals */
    SPREAD_HUGE,     /* sums overflow */
    SPREAD_SPARSE,   /* mostly zeros, of both signs */
    SPREAD_FEW_BITS, /* ties and cancellations */
    SPREAD_FINITE,   /* any finite value */
    SPREAD_ANY,      /* for halves, infinities and NaNs too */
    SPREAD_COUNT,
} Spread;

Spread draw_spread(Draws *draws);

/* Never a NaN code. */
void draw_codes(Draws *draws, Spread spread, E4m3 *codes, size_t count);
void draw_halves(Draws *draws, Spread spread, Half *halves, size_t count);

#endif
