#include "frame/picture.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

bool picture_open(Picture *picture, const PictureFormat *format, Error *error)
{
    const size_t stride = (size_t)format->width * (size_t)picture_sample_bytes(format);
    const size_t plane_size = stride * (size_t)format->height;
    uint8_t *samples = memory_new((size_t)picture_plane_count(format), plane_size, error);
    for (int plane = 0; samples && plane < picture_plane_count(format); plane++) {
        picture->planes[plane] = samples + (size_t)plane * plane_size;
        picture->strides[plane] = (ptrdiff_t)stride;
    }
    return samples != NULL;
}

void picture_close(Picture *picture)
{
    free(picture->planes[0]);
}

void picture_describe(const PictureFormat *format, char text[PICTURE_TEXT_SIZE])
{
    static const char *const planes[] = {"yuv", "rgb", "grey"};
    static const char *const transfers[] = {"sdr", "linear", "pq", "hlg"};
    char yuv[64] = "";
    char primaries[128] = "";
    if (format->planes == PLANES_YUV)
        snprintf(yuv, sizeof yuv, " matrix=%.4f,%.4f subsampling=%d,%d site=%d,%d", format->luma_red,
                 format->luma_blue, format->chroma_shift_x, format->chroma_shift_y, format->chroma_site_x,
                 format->chroma_site_y);
    if (format->transfer != TRANSFER_SDR)
        snprintf(primaries, sizeof primaries, " primaries=%.4f,%.4f,%.4f,%.4f,%.4f,%.4f,%.4f,%.4f",
                 format->red.x, format->red.y, format->green.x, format->green.y, format->blue.x,
                 format->blue.y, format->white.x, format->white.y);
    snprintf(text, PICTURE_TEXT_SIZE, "%dx%d %s %d-bit %s %s%s%s", format->width, format->height,
             planes[format->planes], format->depth, format->full_range ? "full" : "limited",
             transfers[format->transfer], yuv, primaries);
}
