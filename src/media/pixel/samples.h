/* One component of a picture, wherever and however its samples lie. Copying is the only conversion. */
#ifndef NR_MEDIA_PIXEL_SAMPLES_H
#define NR_MEDIA_PIXEL_SAMPLES_H

#include "frame/picture.h"
#include "media/libav.h"

/* How to set a stored picture upright: first the flips, then the transposition. */
typedef struct {
    bool flip_x, flip_y, transpose;
} Orientation;

/* A view; it owns nothing. */
typedef struct {
    uint8_t *origin;
    ptrdiff_t step_x, step_y;
    int width, height;
    int bytes, shift, depth; /* the word that holds a sample, and its bits within that word */
    bool swapped, floating;
} Samples;

/* Components are in a Picture's order, with alpha last. The format must be repackable. */
Samples frame_samples(const AVFrame *frame, int component);
Samples picture_samples(const Picture *picture, const PictureFormat *format, int plane);

/* Whole numbers in the low `depth` bits of native words of `bytes`. `stride` is in bytes. */
Samples samples_of_plane(const void *origin, ptrdiff_t stride, int width, int height, int depth, int bytes);

/* The first of each pixel's `count` floats, in rows without padding. */
Samples samples_of_floats(const float *origin, int width, int height, int count);

Samples samples_part(Samples samples, int x, int y, int width, int height);

Samples samples_upright(Samples samples, Orientation orientation);

/* The last `width` columns. */
Samples samples_right_part(Samples samples, int width);

/* Fills the top left of `to`. Both are floats, or neither. The other bits of its words are left alone. */
void samples_copy(Samples to, Samples from);
void samples_fill_opaque(Samples to);

/* SHA-256 of the planes in order, rows without padding. */
bool frame_hash(const AVFrame *frame, uint8_t sha256[32], Error *error);

#endif
