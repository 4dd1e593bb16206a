/* What the HEIC reader and writer share. */
#ifndef NR_MEDIA_PICTURE_HEIF_LIBRARY_H
#define NR_MEDIA_PICTURE_HEIF_LIBRARY_H

#include <libheif/heif.h>

#include "media/picture/coded_planes.h"
#include "media/picture/types.h"

static inline bool heif_check(struct heif_error result, Error *error)
{
    return result.code == heif_error_Ok || FAIL(error, "HEIC: %s", result.message);
}

/* The channel of one of CodedPlanes. */
static inline enum heif_channel heif_channel_of(int plane, bool is_rgb)
{
    static const enum heif_channel channels[2][CODED_PLANE_COUNT] = {
        {heif_channel_Y, heif_channel_Cb, heif_channel_Cr, heif_channel_Alpha},
        {heif_channel_G, heif_channel_B, heif_channel_R, heif_channel_Alpha},
    };
    return channels[is_rgb][plane];
}

/* It has no origin if the image lacks the channel. */
Samples heif_samples(const struct heif_image *image, enum heif_channel channel);

bool read_heif(PictureReading *reading, AVFrame *frame, Error *error);

#endif
