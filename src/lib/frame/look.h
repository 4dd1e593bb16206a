/* The options that change a frame's result. */
#ifndef NR_FRAME_LOOK_H
#define NR_FRAME_LOOK_H

#include <stdbool.h>
#include <stdint.h>

/* Raised by whatever changes the bits of the frame steps, motion and cut detection included. */
enum { FRAME_VERSION = 1 };

enum { REFERENCE_WHITE = 203 }; /* BT.2408's, in nits; also what 1.0 in linear light stands for */

typedef enum { STYLE_DEFAULT, STYLE_NATURAL, STYLE_CINEMATIC } Style;
typedef enum { NOISE_PORTABLE, NOISE_NATIVE } Noise;

typedef enum {
    HISTORY_MOTION, /* warped by the motion that we estimate */
    HISTORY_STATIC, /* sampled in place */
    HISTORY_OFF,
    HISTORY_GIVEN, /* warped by the vectors that come with each frame */
} History;

typedef struct {
    Style style;
    float intensity, tone, structure, skin, color_strength;
    float paper_white; /* in nits */
    bool auto_mask;
    uint32_t seed;
    Noise noise;
    History history;
    int warmup; /* extra runs of the first frame after a reset */
} Look;

static inline Look look_defaults(void)
{
    return (Look){.intensity = 1,
                  .tone = 1,
                  .structure = 1,
                  .skin = -1,
                  .color_strength = 1,
                  .paper_white = REFERENCE_WHITE,
                  .auto_mask = true};
}

#endif
