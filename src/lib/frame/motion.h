/* Dense motion between consecutive source frames, in plain C: the definition that the shaders must equal. */
#ifndef NR_FRAME_MOTION_H
#define NR_FRAME_MOTION_H

#include <stdint.h>

#include "base/error.h"
#include "base/pool.h"
#include "frame/motion_units.h"

/* From a pixel to where its content was in the previous frame. `x` is MOTION_NO_PAST if it was nowhere. */
typedef struct {
    int16_t x, y;
} MotionVector;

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

#endif
