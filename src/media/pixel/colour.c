#include "media/pixel/colour.h"

#include <libavutil/csp.h>

#include "media/pixel/pixel_format.h"

Colour frame_colour(const AVFrame *frame)
{
    return (Colour){frame->colorspace, frame->color_range, frame->color_primaries, frame->color_trc,
                    frame->chroma_location};
}

void frame_set_colour(AVFrame *frame, Colour colour)
{
    frame->colorspace = colour.matrix;
    frame->color_range = colour.range;
    frame->color_primaries = colour.primaries;
    frame->color_trc = colour.transfer;
    frame->chroma_location = colour.siting;
}

Colour parameters_colour(const AVCodecParameters *parameters)
{
    return (Colour){parameters->color_space, parameters->color_range, parameters->color_primaries,
                    parameters->color_trc, parameters->chroma_location};
}

void parameters_set_colour(AVCodecParameters *parameters, Colour colour)
{
    parameters->color_space = colour.matrix;
    parameters->color_range = colour.range;
    parameters->color_primaries = colour.primaries;
    parameters->color_trc = colour.transfer;
    parameters->chroma_location = colour.siting;
}

Colour colour_merge(Colour first, Colour second)
{
    if (first.matrix == AVCOL_SPC_UNSPECIFIED || first.matrix == AVCOL_SPC_RESERVED)
        first.matrix = second.matrix;
    if (first.range == AVCOL_RANGE_UNSPECIFIED)
        first.range = second.range;
    if (!av_csp_primaries_desc_from_id(first.primaries))
        first.primaries = second.primaries;
    if (first.transfer == AVCOL_TRC_UNSPECIFIED || first.transfer == AVCOL_TRC_RESERVED0 ||
        first.transfer == AVCOL_TRC_RESERVED)
        first.transfer = second.transfer;
    if (first.siting == AVCHROMA_LOC_UNSPECIFIED)
        first.siting = second.siting;
    return first;
}

Transfer transfer_kind(enum AVColorTransferCharacteristic transfer)
{
    switch (transfer) {
    case AVCOL_TRC_LINEAR:
        return TRANSFER_LINEAR;
    case AVCOL_TRC_SMPTE2084:
        return TRANSFER_PQ;
    case AVCOL_TRC_ARIB_STD_B67:
        return TRANSFER_HLG;
    default:
        return TRANSFER_SDR;
    }
}

static bool is_bt2100(Colour colour)
{
    return transfer_kind(colour.transfer) >= TRANSFER_PQ;
}

static enum AVColorSpace guess_matrix(const Shape *shape)
{
    if (shape->colour.primaries == AVCOL_PRI_BT2020 || is_bt2100(shape->colour))
        return AVCOL_SPC_BT2020_NCL;
    const bool high_definition = shape->width >= 1280 || shape->height > 576;
    return high_definition ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

Colour colour_resolve(const Shape *shape)
{
    const PlaneKind planes = format_planes(shape->format);
    const bool jpeg = format_is_jpeg(shape->format);
    const Colour guess = {
        .matrix = guess_matrix(shape),
        .range = planes != PLANES_YUV || jpeg ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG,
        .primaries = is_bt2100(shape->colour) ? AVCOL_PRI_BT2020 : AVCOL_PRI_BT709,
        .transfer = format_is_float(shape->format) ? AVCOL_TRC_LINEAR : AVCOL_TRC_BT709,
        .siting = jpeg ? AVCHROMA_LOC_CENTER : AVCHROMA_LOC_LEFT,
    };
    Colour colour = colour_merge(shape->colour, guess);
    if (planes == PLANES_RGB)
        colour.matrix = AVCOL_SPC_RGB;
    else if (colour.matrix == AVCOL_SPC_RGB)
        colour.matrix = guess.matrix;
    if (planes == PLANES_RGB || format_is_float(shape->format))
        colour.range = AVCOL_RANGE_JPEG;
    return colour;
}

Colour colour_for_output(const Shape *from, const Shape *to)
{
    const PlaneKind planes = format_planes(to->format);
    Shape result = *to;
    result.colour = from->colour;
    if (planes != format_planes(from->format) ||
        format_is_float(to->format) != format_is_float(from->format)) {
        result.colour.matrix = AVCOL_SPC_UNSPECIFIED;
        result.colour.range = AVCOL_RANGE_UNSPECIFIED;
        result.colour.siting = AVCHROMA_LOC_UNSPECIFIED;
        const Colour fresh = colour_resolve(&result);
        result.colour.matrix = planes == PLANES_GREY ? AVCOL_SPC_UNSPECIFIED : fresh.matrix;
        result.colour.range = fresh.range;
        return result.colour;
    }
    /* A tag stays missing only where a player would guess for the output what we guessed for the source. */
    const Colour meant = colour_resolve(from);
    const Colour guessed = colour_resolve(&result);
    if (planes != PLANES_GREY &&
        (guessed.matrix != meant.matrix || from->colour.matrix == AVCOL_SPC_RGB || planes == PLANES_RGB))
        result.colour.matrix = meant.matrix;
    if (guessed.range != meant.range || planes == PLANES_RGB)
        result.colour.range = meant.range;
    if (guessed.siting != meant.siting)
        result.colour.siting = meant.siting;
    if (format_is_jpeg(to->format))
        result.colour.range = AVCOL_RANGE_JPEG;
    return result.colour;
}

bool matrix_is_linear(enum AVColorSpace matrix)
{
    return matrix != AVCOL_SPC_YCGCO && matrix != AVCOL_SPC_BT2020_CL &&
           av_csp_luma_coeffs_from_avcsp(matrix);
}

bool matrices_alike(enum AVColorSpace a, enum AVColorSpace b)
{
    const bool a_is_bt601 = a == AVCOL_SPC_BT470BG || a == AVCOL_SPC_SMPTE170M || a == AVCOL_SPC_FCC;
    const bool b_is_bt601 = b == AVCOL_SPC_BT470BG || b == AVCOL_SPC_SMPTE170M || b == AVCOL_SPC_FCC;
    return a == b || (a_is_bt601 && b_is_bt601);
}

static bool is_television_gamut(enum AVColorPrimaries primaries)
{
    return primaries == AVCOL_PRI_BT709 || primaries == AVCOL_PRI_BT470M || primaries == AVCOL_PRI_BT470BG ||
           primaries == AVCOL_PRI_SMPTE170M || primaries == AVCOL_PRI_SMPTE240M;
}

bool primaries_alike(enum AVColorPrimaries a, enum AVColorPrimaries b)
{
    return a == b || (is_television_gamut(a) && is_television_gamut(b));
}

static Chromaticity chromaticity(AVCIExy point)
{
    return (Chromaticity){av_q2d(point.x), av_q2d(point.y)};
}

void colour_describe(Colour colour, PictureFormat *format)
{
    const bool known = colour.matrix != AVCOL_SPC_RGB && matrix_is_linear(colour.matrix);
    const bool is_bt2020 = colour.primaries == AVCOL_PRI_BT2020 || colour.matrix == AVCOL_SPC_BT2020_CL;
    const enum AVColorSpace nearest = is_bt2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_BT709;
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(known ? colour.matrix : nearest);
    const AVColorPrimariesDesc *primaries = av_csp_primaries_desc_from_id(colour.primaries);
    format->full_range = colour.range == AVCOL_RANGE_JPEG;
    format->luma_red = av_q2d(luma->cr);
    format->luma_blue = av_q2d(luma->cb);
    format->transfer = transfer_kind(colour.transfer);
    format->red = chromaticity(primaries->prim.r);
    format->green = chromaticity(primaries->prim.g);
    format->blue = chromaticity(primaries->prim.b);
    format->white = chromaticity(primaries->wp);
}

void chroma_site(const Shape *shape, int *x, int *y)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(shape->format);
    const enum AVChromaLocation siting = colour_resolve(shape).siting;
    const bool left =
        siting == AVCHROMA_LOC_LEFT || siting == AVCHROMA_LOC_TOPLEFT || siting == AVCHROMA_LOC_BOTTOMLEFT;
    const bool top = siting == AVCHROMA_LOC_TOPLEFT || siting == AVCHROMA_LOC_TOP;
    const bool bottom = siting == AVCHROMA_LOC_BOTTOMLEFT || siting == AVCHROMA_LOC_BOTTOM;
    const int middle = (1 << descriptor->log2_chroma_h) - 1;
    *x = left ? 0 : (1 << descriptor->log2_chroma_w) - 1;
    *y = top ? 0 : middle << bottom;
}
