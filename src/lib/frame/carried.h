/* The change that one pass hands on to the next. For both C and GLSL. */
#ifndef NR_FRAME_CARRIED_H
#define NR_FRAME_CARRIED_H

#ifndef VULKAN
#include "frame/buffers.h"
#endif
#include "frame/maths.h"

/*
 * It is a change of the source's R'G'B' and not of a proxy, so that models which want different signals can
 * follow one another.
 */
STRUCT(Carried)
{
    Rgb change;
    bool is_masked_out; /* every pass so far had a mask that is black here */
};

/* Stands in memory for the first float of a pixel that is masked out. It is a NaN, which no change is. */
CONSTANT uint32_t MASKED_OUT = 0x7fc00000U;

STEP uint32_t marked_bits(float value, bool is_masked_out)
{
    return is_masked_out ? MASKED_OUT : float_bits(value);
}

STEP float unmarked_float(uint32_t bits)
{
    return float_from_bits(bits == MASKED_OUT ? 0U : bits);
}

/* Needs `follows_a_pass`. */
STEP Carried carried_to(Frame frame, int x, int y)
{
    const uint32_t red = load_earlier(frame, 0, x, y);
    Carried carried;
    carried.change = rgb(unmarked_float(red), float_from_bits(load_earlier(frame, 1, x, y)),
                         float_from_bits(load_earlier(frame, 2, x, y)));
    carried.is_masked_out = red == MASKED_OUT;
    return carried;
}

/* Captures hold these words, so they must be the same on every route. */
ACTION hand_on(Frame frame, int x, int y, Carried carried)
{
    store_handed_on(frame, 0, x, y, without_minus_zero(marked_bits(carried.change.r, carried.is_masked_out)));
    store_handed_on(frame, 1, x, y, without_minus_zero(float_bits(carried.change.g)));
    store_handed_on(frame, 2, x, y, without_minus_zero(float_bits(carried.change.b)));
}

#endif
