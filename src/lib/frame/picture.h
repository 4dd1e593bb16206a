/* The pictures that routes read and write: planar samples, the way up that the network should see them. */
#ifndef NR_FRAME_PICTURE_H
#define NR_FRAME_PICTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { FLOAT_DEPTH = 32 };

typedef enum { PLANES_YUV, PLANES_RGB, PLANES_GREY } PlaneKind;

/* The sRGB curve stands for every SDR one: their code values go to the network as they are. */
typedef enum { TRANSFER_SDR, TRANSFER_LINEAR, TRANSFER_PQ, TRANSFER_HLG } Transfer;

typedef struct {
    double x, y;
} Chromaticity;

typedef struct {
    int width, height;
    PlaneKind planes;
    int depth; /* 8: bytes. 9 to 16: the low bits of native 16-bit words. FLOAT_DEPTH: f32 */
    int chroma_shift_x, chroma_shift_y; /* 0 to 2; chroma planes round their size up */
    /* Where the first chroma sample lies, in halves of a luma sample from the first luma sample's centre. */
    int chroma_site_x, chroma_site_y;
    bool full_range;
    double luma_red, luma_blue; /* the YUV matrix: Kr and Kb */
    Transfer transfer;
    Chromaticity red, green, blue, white; /* used by all transfers but TRANSFER_SDR */
} PictureFormat;

/* A view; it owns nothing. Planes are Y, Cb, Cr, or R, G, B, or grey alone. Strides are in bytes. */
typedef struct {
    uint8_t *planes[3];
    ptrdiff_t strides[3];
} Picture;

/* Gives a picture memory of its own. picture_close accepts a zeroed one. */
bool picture_open(Picture *picture, const PictureFormat *format, Error *error);
void picture_close(Picture *picture);

enum { PICTURE_TEXT_SIZE = 256 };

/* All of a format that has a say in the result, in words. Baselines and saved states store them. */
void picture_describe(const PictureFormat *format, char text[PICTURE_TEXT_SIZE]);

static inline int picture_plane_count(const PictureFormat *format)
{
    return format->planes == PLANES_GREY ? 1 : 3;
}

static inline int picture_sample_bytes(const PictureFormat *format)
{
    return (format->depth + 7) / 8;
}

static inline int picture_plane_width(const PictureFormat *format, int plane)
{
    const int shift = plane ? format->chroma_shift_x : 0;
    return (format->width + (1 << shift) - 1) >> shift;
}

static inline int picture_plane_height(const PictureFormat *format, int plane)
{
    const int shift = plane ? format->chroma_shift_y : 0;
    return (format->height + (1 << shift) - 1) >> shift;
}

#endif
