/* Pictures of one bit to a pixel. */
#ifndef NR_MEDIA_PIXEL_BILEVEL_H
#define NR_MEDIA_PIXEL_BILEVEL_H

#include "media/libav.h"

static inline bool format_is_bilevel(enum AVPixelFormat format)
{
    return format == AV_PIX_FMT_MONOWHITE || format == AV_PIX_FMT_MONOBLACK;
}

/* From AV_PIX_FMT_GRAY8, by a threshold. libswscale would dither, and so speckle a page that was clean. */
void bilevel_from_grey(AVFrame *to, const AVFrame *from);

#endif
