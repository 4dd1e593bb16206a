/* Dense motion between consecutive source frames, in plain C: the definition that the shaders must equal. */
#ifndef NR_FRAME_MOTION_H
#define NR_FRAME_MOTION_H

#include <stdint.h>

#include "base/error.h"
#include "base/pool.h"

enum { MOTION_STEPS_PER_PIXEL = 16, MOTION_NO_PAST = INT16_MIN };

/* From a pixel to where its content was in the previous frame. `x` is MOTION_NO_PAST if it was nowhere. */
typedef struct {
    int16_t x, y;
} MotionVector;

/* Along one axis. The picture ends half a pixel beyond the centres of its outermost pixels. */
static inline bool motion_stays_inside(int position, int steps, int size)
{
    const int from_edge = position * MOTION_STEPS_PER_PIXEL + MOTION_STEPS_PER_PIXEL / 2 + steps;
    return from_edge >= 0 && from_edge <= size * MOTION_STEPS_PER_PIXEL;
}

/* A luma picture is the 8-bit brightness of the proxy, in rows of this many bytes. The padding is ignored. */
static inline int luma_stride(int width)
{
    return (width + 3) & ~3;
}

/* Scratch memory for one size; no estimate depends on an earlier one. One thread at a time. */
typedef struct MotionSearch MotionSearch;

MotionSearch *motion_open(int width, int height, Error *error);
void motion_close(MotionSearch *search);

/* Fills `vectors[height][width]`. */
void motion_estimate(MotionSearch *search, Pool *pool, const uint8_t *luma, const uint8_t *previous_luma,
                     MotionVector *vectors);

/* For measuring: the last estimate's vectors again, with none replaced by MOTION_NO_PAST. */
void motion_before_rejection(MotionSearch *search, Pool *pool, MotionVector *vectors);

#endif
