/* Changes of size, subsampling, depth and matrix, by libswscale in its bit-exact mode. */
#ifndef NR_MEDIA_PIXEL_SCALER_H
#define NR_MEDIA_PIXEL_SCALER_H

#include "media/pixel/colour.h"

/* Start it zeroed. It is set up again whenever the shapes change. */
typedef struct {
    bool keeps_fields; /* apart; the caller sets this, for interlaced frames */
    struct SwsContext *whole, *fields[2];
    Shape from, to;
} Scaler;

void scaler_release(Scaler *scaler);

/* Whether the same YUV, RGB or grey codes mean the same colours in both. */
bool same_coding(const Shape *a, const Shape *b);

/* Each frame's own tags say what its samples mean. `to` has its buffers. */
bool scaler_run(Scaler *scaler, AVFrame *to, const AVFrame *from, Error *error);

Shape frame_shape(const AVFrame *frame);

/* Gives an empty frame that shape, and buffers. */
bool frame_allocate(AVFrame *frame, const Shape *shape, Error *error);

#endif
