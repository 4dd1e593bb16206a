/* The pyramid of the motion search for one picture size, as both the CPU and the GPU lay it out. */
#ifndef NR_FRAME_MOTION_PLAN_H
#define NR_FRAME_MOTION_PLAN_H

#include "frame/motion_pass.h"

enum { MOTION_MAX_LEVELS = 16 };

typedef struct {
    /* Level 0 is the picture, and is not stored. At least two follow, each half the size of the last. */
    MotionLevel levels[MOTION_MAX_LEVELS];
    int top;
    int pixel_count, patch_count;
} MotionPlan;

MotionPlan motion_plan(int width, int height);

#endif
