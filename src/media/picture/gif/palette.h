/* Palettes for GIF. Frames are AV_PIX_FMT_RGB32, in which each pixel is opaque or 0. */
#ifndef NR_MEDIA_PICTURE_GIF_PALETTE_H
#define NR_MEDIA_PICTURE_GIF_PALETTE_H

#include "media/libav.h"

typedef struct {
    uint32_t colours[AVPALETTE_COUNT]; /* a transparent one is 0 */
    int count;
    uint8_t *indices; /* the caller's, one for each pixel */
} Palette;

/* False if the frame has too many colours. With `needs_clear`, the first is transparent whatever it has. */
bool palette_take_exactly(Palette *palette, const AVFrame *frame, bool needs_clear);

/* The 255 colours that suit the frame best, and a transparent one. */
bool palette_fit(Palette *palette, const AVFrame *frame, Error *error);

#endif
