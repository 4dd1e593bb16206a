/* PNG pictures through libpng. Safe from any thread. */
#ifndef NR_MEDIA_PICTURE_PNG_CODEC_H
#define NR_MEDIA_PICTURE_PNG_CODEC_H

#include "media/libav.h"

/* The frame's `opaque_ref` keeps the chunks that say how to show the picture, and its text. */
bool png_decode(const AVPacket *packet, AVFrame *frame, Error *error);

/* Ends with AV_PIX_FMT_NONE. */
const enum AVPixelFormat *png_pixel_formats(void);

/* `level` is zlib's, or negative for the default. */
bool png_encode(const AVFrame *frame, int level, AVPacket *packet, Error *error);

#endif
