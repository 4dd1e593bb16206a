/* What the motion steps need around them in C. shaders/motion/job.glsl is the same for the GPU. */
#ifndef NR_FRAME_MOTION_JOB_H
#define NR_FRAME_MOTION_JOB_H

#include <stdlib.h>

#include "frame/motion.h"
#include "frame/motion_pass.h"

typedef struct {
    MotionLevel level, other; /* as in MotionPass */
    int *pixels;
    PatchMotion *patches;
    const uint8_t *luma, *previous_luma;
    MotionVector *vectors;
} MotionJob;

typedef struct {
    int x, y;
} ivec2;

typedef struct {
    int x, y, z, w;
} ivec4;

#define ivec2(x, y) ((ivec2){x, y})
#define ivec4(x, y, z, w) ((ivec4){x, y, z, w})
#define findMSB(value) (31 - __builtin_clz((unsigned)(value)))
#define UNROLL _Pragma("GCC unroll 8")

static inline int min(int a, int b)
{
    return a < b ? a : b;
}

static inline int max(int a, int b)
{
    return a > b ? a : b;
}

static inline int clamp(int value, int low, int high)
{
    return min(max(value, low), high);
}

#define pixel_pair(job, index) ((job).pixels[index])
#define patch_motion(job, index) ((job).patches[index])

static inline int luma_pair(MotionJob job, int index)
{
    return job.luma[index] | job.previous_luma[index] << 16;
}

/*
 * On a GPU each column of a patch has a thread, or lane, and add_lanes adds up their sums. In C one lane
 * has them all.
 */
#define LANE_COLUMNS PATCH_SIZE
#define LANE_FIRST_COLUMN 0

static inline ivec4 add_lanes(ivec4 sums)
{
    return sums;
}

#endif
