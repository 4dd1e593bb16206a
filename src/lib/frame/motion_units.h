/* What the numbers in a motion vector mean, for both C and GLSL. */
#ifndef NR_FRAME_MOTION_UNITS_H
#define NR_FRAME_MOTION_UNITS_H

#include "frame/dialect.h"

#define MOTION_STEPS_PER_PIXEL 16
#define MOTION_NO_PAST (-32768)

/* Along one axis. The picture ends half a pixel beyond the centres of its outermost pixels. */
STEP bool motion_stays_inside(int position, int steps, int size)
{
    const int from_edge = position * MOTION_STEPS_PER_PIXEL + MOTION_STEPS_PER_PIXEL / 2 + steps;
    return from_edge >= 0 && from_edge <= size * MOTION_STEPS_PER_PIXEL;
}

#endif
