#include "tests/support/extremes.h"

Spread draw_spread(Draws *draws)
{
    return (Spread)(draws_next(draws) % SPREAD_COUNT);
}

static E4m3 draw_code(Draws *draws, Spread spread)
{
    const uint32_t bits = draws_next(draws);
    switch (spread) {
    case SPREAD_TYPICAL:
        return quantize(half_from_double(draws_normal(draws) / 8));
    case SPREAD_TINY:
        return bits & 0x8f;
    case SPREAD_HUGE:
        return (E4m3)(bits | 0x60);
    case SPREAD_SPARSE:
        return bits >> 29 ? bits & 0x80 : (E4m3)bits;
    case SPREAD_FEW_BITS:
        return bits & 0xd8;
    default:
        return (E4m3)bits;
    }
}

void draw_codes(Draws *draws, Spread spread, E4m3 *codes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const E4m3 code = draw_code(draws, spread);
        codes[i] = (code & 0x7f) == 0x7f ? code - 1 : code;
    }
}

static Half draw_half(Draws *draws, Spread spread)
{
    const uint32_t bits = draws_next(draws);
    const Half finite = (Half)(half_is_finite((Half)bits) ? bits : bits - 0x400);
    switch (spread) {
    case SPREAD_TYPICAL:
        return half_from_double(draws_normal(draws));
    case SPREAD_TINY:
        return bits & (HALF_SIGN | 0xfff >> (bits >> 29));
    case SPREAD_HUGE:
        return (finite & 0x8bff) | 0x7000;
    case SPREAD_SPARSE:
        return bits >> 29 ? finite & HALF_SIGN : finite;
    case SPREAD_FEW_BITS:
        return finite & 0xffe0;
    case SPREAD_FINITE:
        return finite;
    default:
        return bits >> 26 ? (Half)bits : (bits & HALF_SIGN) | HALF_INFINITY;
    }
}

void draw_halves(Draws *draws, Spread spread, Half *halves, size_t count)
{
    for (size_t i = 0; i < count; i++)
        halves[i] = draw_half(draws, spread);
}
