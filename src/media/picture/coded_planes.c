#include "media/picture/coded_planes.h"

#include "media/pixel/pixel_format.h"
#include "media/pixel/scaler.h"

static int component_of(enum AVPixelFormat format, int plane)
{
    if (plane == ALPHA_PLANE)
        return av_pix_fmt_desc_get(format)->nb_components - 1;
    return format_planes(format) == PLANES_RGB ? (plane + 1) % 3 : plane;
}

/* The shallowest native format that holds such planes, or AV_PIX_FMT_NONE. */
static enum AVPixelFormat find_format(const CodedPlanes *coded)
{
    const Samples *planes = coded->planes;
    const bool is_grey = !planes[1].origin;
    const bool has_alpha = planes[ALPHA_PLANE].origin;
    const int shift_x = !is_grey && planes[1].width < planes[0].width;
    const int shift_y = !is_grey && planes[1].height < planes[0].height;
    if (is_grey && has_alpha)
        return planes[0].depth > 8 ? AV_PIX_FMT_YA16 : AV_PIX_FMT_YA8;
    const bool is_rgb = coded->colour.matrix == AVCOL_SPC_RGB && !shift_x && !shift_y;
    const PlaneKind kind = is_grey ? PLANES_GREY : is_rgb ? PLANES_RGB : PLANES_YUV;
    for (int depth = planes[0].depth; depth <= 16; depth++) {
        for (const AVPixFmtDescriptor *each = av_pix_fmt_desc_next(NULL); each;
             each = av_pix_fmt_desc_next(each)) {
            const enum AVPixelFormat format = av_pix_fmt_desc_get_id(each);
            if (each->nb_components && each->comp[0].depth == depth && format_planes(format) == kind &&
                format_has_alpha(format) == has_alpha && !format_is_float(format) &&
                format_planar(format, shift_x, shift_y) != AV_PIX_FMT_NONE)
                return format_planar(format, shift_x, shift_y);
        }
    }
    return AV_PIX_FMT_NONE;
}

bool coded_planes_to_frame(const CodedPlanes *coded, int x, int y, int width, int height, AVFrame *frame,
                           Error *error)
{
    const enum AVPixelFormat format = find_format(coded);
    if (format == AV_PIX_FMT_NONE)
        return FAIL(error, "its planes of %d bits are in no format that libav knows", coded->planes[0].depth);
    if (!picture_allocate(frame, width, height, format, error))
        return false;
    for (int plane = 0; plane < CODED_PLANE_COUNT; plane++) {
        const Samples from = coded->planes[plane];
        if (!from.origin)
            continue;
        const Samples to = frame_samples(frame, component_of(format, plane));
        const bool is_chroma = plane && plane != ALPHA_PLANE;
        const int left = x >> (is_chroma && from.width < coded->planes[0].width);
        const int top = y >> (is_chroma && from.height < coded->planes[0].height);
        if (left + to.width > from.width || top + to.height > from.height)
            return FAIL(error, "its planes differ in size, which is not supported");
        samples_copy(to, samples_part(from, left, top, to.width, to.height));
    }
    Colour colour = coded->colour;
    /* Viewers of pictures assume BT.601, whatever the size. */
    if (format_planes(format) == PLANES_YUV && colour.matrix == AVCOL_SPC_UNSPECIFIED)
        colour.matrix = AVCOL_SPC_SMPTE170M;
    frame_set_colour(frame, colour);
    return true;
}

CodedPlanes coded_planes_of_frame(const AVFrame *frame)
{
    const Shape shape = frame_shape(frame);
    CodedPlanes coded = {.colour = colour_resolve(&shape)};
    /* A missing tag stays missing: a guess of BT.709 would make viewers change an sRGB picture's curve. */
    coded.colour.primaries = frame->color_primaries;
    coded.colour.transfer = frame->color_trc;
    if (format_planes(frame->format) == PLANES_GREY)
        coded.colour.matrix = AVCOL_SPC_SMPTE170M;
    for (int plane = 0; plane < CODED_PLANE_COUNT; plane++)
        if (plane == ALPHA_PLANE ? format_has_alpha(frame->format)
                                 : !plane || format_planes(frame->format) != PLANES_GREY)
            coded.planes[plane] = frame_samples(frame, component_of(frame->format, plane));
    return coded;
}

int coded_depth(const PictureWriting *writing, const AVFrame *frame)
{
    const int depth = format_depth(frame->format);
    return depth <= 12 ? depth : writing->own && writing->own->stored_depth == 10 ? 10 : 12;
}

#define GREY_FORMATS "gray,gray10le,gray12le,ya8,"
#define RGB_FORMATS "gbrp,gbrp10le,gbrp12le,gbrap,gbrap10le,gbrap12le,"
#define YUV_FORMATS                                                                                    \
    "yuv420p,yuv422p,yuv444p,yuv420p10le,yuv422p10le,yuv444p10le,yuv420p12le,yuv422p12le,yuv444p12le," \
    "yuva420p,yuva422p,yuva444p,yuva420p10le,yuva422p10le,yuva444p10le,yuva422p12le,yuva444p12le,"

/* Not every viewer shows RGB rightly, so it is only for what must be lossless. */
const char *coded_pixel_formats(const PictureOutput *output)
{
    if (output->own)
        return GREY_FORMATS RGB_FORMATS YUV_FORMATS "ya16le,yuva420p16le";
    return output->lossless || output->format_is_named ? GREY_FORMATS RGB_FORMATS YUV_FORMATS
                                                       : GREY_FORMATS YUV_FORMATS;
}
