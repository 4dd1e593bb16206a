/* Questions about libav's pixel formats. */
#ifndef NR_MEDIA_PIXEL_PIXEL_FORMAT_H
#define NR_MEDIA_PIXEL_PIXEL_FORMAT_H

#include "frame/picture.h"
#include "media/libav.h"

PlaneKind format_planes(enum AVPixelFormat format);
bool format_has_alpha(enum AVPixelFormat format);
bool format_is_float(enum AVPixelFormat format);
bool format_is_hardware(enum AVPixelFormat format);

/* One of the yuvj formats, whose name says full range. */
bool format_is_jpeg(enum AVPixelFormat format);

/* As PictureFormat counts it: at least 8, and FLOAT_DEPTH for every float. */
int format_depth(enum AVPixelFormat format);

/* Its samples can be moved to a Picture and back without loss. Not so palettes, single bits, Bayer or XYZ. */
bool format_is_repackable(enum AVPixelFormat format);

/* Both are repackable, and give the same Picture. */
bool formats_alike(enum AVPixelFormat a, enum AVPixelFormat b);

/* Whether `format` has all the colour and chroma resolution of `other`; and also its depth and alpha. */
bool format_holds_colour(enum AVPixelFormat format, enum AVPixelFormat other);
bool format_holds(enum AVPixelFormat format, enum AVPixelFormat other);

/* Whether the size is a whole number of chroma samples. */
bool format_fits(enum AVPixelFormat format, int width, int height);

/* The format of native planes that is like `format`, with that chroma subsampling; or AV_PIX_FMT_NONE. */
enum AVPixelFormat format_planar(enum AVPixelFormat format, int shift_x, int shift_y);

/* A format that holds the frame on its side: its own, unless the subsampling differs by direction. */
enum AVPixelFormat format_transposed(enum AVPixelFormat format);

#endif
