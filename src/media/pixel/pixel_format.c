#include "media/pixel/pixel_format.h"

#include <libavutil/avstring.h>

static bool has_flag(enum AVPixelFormat format, uint64_t flags)
{
    return av_pix_fmt_desc_get(format)->flags & flags;
}

static bool name_starts(enum AVPixelFormat format, const char *prefix)
{
    return av_strstart(av_get_pix_fmt_name(format), prefix, NULL);
}

PlaneKind format_planes(enum AVPixelFormat format)
{
    if (has_flag(format, AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) || name_starts(format, "xyz"))
        return PLANES_RGB;
    return av_pix_fmt_desc_get(format)->nb_components < 3 ? PLANES_GREY : PLANES_YUV;
}

bool format_has_alpha(enum AVPixelFormat format)
{
    return has_flag(format, AV_PIX_FMT_FLAG_ALPHA);
}

bool format_is_float(enum AVPixelFormat format)
{
    return has_flag(format, AV_PIX_FMT_FLAG_FLOAT);
}

bool format_is_hardware(enum AVPixelFormat format)
{
    return has_flag(format, AV_PIX_FMT_FLAG_HWACCEL);
}

bool format_is_jpeg(enum AVPixelFormat format)
{
    return name_starts(format, "yuvj");
}

int format_depth(enum AVPixelFormat format)
{
    return format_is_float(format) ? FLOAT_DEPTH : FFMAX(av_pix_fmt_desc_get(format)->comp[0].depth, 8);
}

bool format_is_repackable(enum AVPixelFormat format)
{
    const uint64_t opaque =
        AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_HWACCEL;
    /* libav's descriptors do not tell how these two really lie. */
    const bool misdescribed = format == AV_PIX_FMT_UYYVYY411 || format == AV_PIX_FMT_RGB8;
    return !has_flag(format, opaque) && !name_starts(format, "xyz") && !misdescribed &&
           (format_is_float(format) || format_depth(format) <= 16);
}

static bool has_subsampling(enum AVPixelFormat format, int shift_x, int shift_y)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(format);
    return descriptor->log2_chroma_w == shift_x && descriptor->log2_chroma_h == shift_y;
}

static bool have_like_samples(enum AVPixelFormat a, enum AVPixelFormat b)
{
    return format_is_repackable(a) && format_is_repackable(b) && format_planes(a) == format_planes(b) &&
           format_depth(a) == format_depth(b);
}

bool formats_alike(enum AVPixelFormat a, enum AVPixelFormat b)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(b);
    return have_like_samples(a, b) &&
           has_subsampling(a, descriptor->log2_chroma_w, descriptor->log2_chroma_h);
}

bool format_holds_colour(enum AVPixelFormat format, enum AVPixelFormat other)
{
    const AVPixFmtDescriptor *have = av_pix_fmt_desc_get(format);
    const AVPixFmtDescriptor *want = av_pix_fmt_desc_get(other);
    return format_planes(other) == PLANES_GREY ||
           (format_planes(format) != PLANES_GREY && have->log2_chroma_w <= want->log2_chroma_w &&
            have->log2_chroma_h <= want->log2_chroma_h);
}

bool format_holds(enum AVPixelFormat format, enum AVPixelFormat other)
{
    return format_depth(format) >= format_depth(other) &&
           (format_has_alpha(format) || !format_has_alpha(other)) && format_holds_colour(format, other);
}

bool format_fits(enum AVPixelFormat format, int width, int height)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(format);
    return width % (1 << descriptor->log2_chroma_w) == 0 && height % (1 << descriptor->log2_chroma_h) == 0;
}

static bool is_native_planar(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(format);
    const AVComponentDescriptor *first = &descriptor->comp[0];
    return av_pix_fmt_count_planes(format) == descriptor->nb_components && !first->shift &&
           first->depth == format_depth(format) &&
           (first->depth == 8 || has_flag(format, AV_PIX_FMT_FLAG_BE) == AV_HAVE_BIGENDIAN);
}

enum AVPixelFormat format_planar(enum AVPixelFormat format, int shift_x, int shift_y)
{
    for (const AVPixFmtDescriptor *each = av_pix_fmt_desc_next(NULL); each;
         each = av_pix_fmt_desc_next(each)) {
        const enum AVPixelFormat other = av_pix_fmt_desc_get_id(each);
        if (have_like_samples(other, format) && has_subsampling(other, shift_x, shift_y) &&
            is_native_planar(other) && format_has_alpha(other) == format_has_alpha(format) &&
            !format_is_jpeg(other))
            return other;
    }
    return AV_PIX_FMT_NONE;
}

enum AVPixelFormat format_transposed(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(format);
    if (descriptor->log2_chroma_w == descriptor->log2_chroma_h)
        return format;
    return format_planar(format, descriptor->log2_chroma_h, descriptor->log2_chroma_w);
}
