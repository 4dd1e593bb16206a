/* How the frame steps reach memory in C. shaders/frame/buffers.glsl has the same names for the GPU. */
#ifndef NR_FRAME_BUFFERS_H
#define NR_FRAME_BUFFERS_H

#include <string.h>

#include "frame/motion.h"
#include "frame/setup.h"
#include "model/model.h"

_Static_assert(TRANSFER_SDR == 0 && TRANSFER_LINEAR == 1 && TRANSFER_PQ == 2 && TRANSFER_HLG == 3 &&
                   FEATURE_LANES == 16,
               "buffers.glsl repeats these");
_Static_assert(MOTION_STEPS_PER_PIXEL == 16, "history.h samples in sixteenths");

/* All that the steps of one frame read and write. It owns nothing, and each step uses only some of it. */
typedef struct {
    Setup setup;
    int past;     /* PAST_NONE and so on */
    bool is_last; /* no further run of this frame follows, so the result is written */
    Picture source, result;
    uint8_t *luma;               /* [height][luma_stride] */
    const MotionVector *vectors; /* [height][width], as are the next two */
    Texel *history;
    Texel *scratch; /* the past, until composition replaces it by the change of Cb and Cr */
    Half *features;
    const Half *head;
} FrameBuffers;

typedef const FrameBuffers *Frame;

#define SETUP(frame) ((frame)->setup)
#define VARIANT(frame) ((frame)->setup.variant)

static inline size_t pixel_index(Frame frame, int x, int y)
{
    return (size_t)y * (size_t)frame->setup.width + (size_t)x;
}

static inline size_t field_index(Frame frame, int x, int y)
{
    return (size_t)y * (size_t)frame->setup.field_width + (size_t)x;
}

/* A code, or the bits of a float. */
static inline uint32_t load_sample(Frame frame, int plane, int x, int y)
{
    const int bytes = VARIANT(frame).sample_bytes;
    const uint8_t *at = frame->source.planes[plane] + y * frame->source.strides[plane] + (ptrdiff_t)x * bytes;
    uint16_t narrow = 0;
    uint32_t wide = 0;
    if (bytes == 1)
        return *at;
    if (bytes == 2) {
        memcpy(&narrow, at, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, at, sizeof wide);
    return wide;
}

static inline MotionVector load_vector(Frame frame, int x, int y)
{
    return frame->vectors[pixel_index(frame, x, y)];
}

static inline Texel load_history(Frame frame, int x, int y)
{
    return frame->history[pixel_index(frame, x, y)];
}

static inline Texel load_scratch(Frame frame, int x, int y)
{
    return frame->scratch[pixel_index(frame, x, y)];
}

static inline Texel pack_head(const Half *lanes)
{
    return (Texel){lanes[0] | (uint32_t)lanes[1] << 16, lanes[2] | (uint32_t)lanes[3] << 16};
}

static inline Texel load_head(Frame frame, int x, int y)
{
    return pack_head(frame->head + field_index(frame, x, y) * OUTPUT_LANES);
}

#endif
