#include "media/pixel/linear_light.h"

#include "frame/transfer.h"
#include "media/pixel/colour.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/pixel_run.h"

/* Linear 1.0 is BT.2408's reference white, as a part of each curve's peak. */
#define WHITE_IN_PQ (203.0F / 10000.0F)
#define WHITE_IN_HLG (203.0F / 1000.0F)

enum AVPixelFormat light_code_format(enum AVPixelFormat floats)
{
    if (format_planes(floats) == PLANES_GREY)
        return format_has_alpha(floats) ? AV_PIX_FMT_YA16 : AV_PIX_FMT_GRAY16;
    return format_has_alpha(floats) ? AV_PIX_FMT_GBRAP16 : AV_PIX_FMT_GBRP16;
}

static Rgb change_curve(Rgb colour, Transfer to, Transfer from)
{
    if (to == from)
        return colour;
    if (to == TRANSFER_PQ)
        return EACH(pq_encode, EACH(clamp_unit, rgb_scale(colour, WHITE_IN_PQ)));
    if (to == TRANSFER_SDR)
        return EACH(srgb_encode, EACH(clamp_unit, colour));
    if (from == TRANSFER_PQ)
        return rgb_scale(EACH(pq_decode, colour), 1.0F / WHITE_IN_PQ);
    return from == TRANSFER_HLG ? rgb_scale(hlg_decode(colour), 1.0F / WHITE_IN_HLG)
                                : EACH(srgb_decode, colour);
}

static Transfer frame_transfer(const AVFrame *frame)
{
    return transfer_kind(colour_resolve(&(Shape){1, 1, frame->format, frame_colour(frame)}).transfer);
}

void light_convert(AVFrame *to, const AVFrame *from)
{
    const int components = av_pix_fmt_desc_get(to->format)->nb_components;
    const int green = components >= 3; /* grey stands for all three */
    const int blue = 2 * green;
    const Transfer to_curve = frame_transfer(to);
    const Transfer from_curve = frame_transfer(from);
    float values[4][PIXEL_RUN_LENGTH] = {0};
    for (PixelRun run = {0}; pixel_run_next(&run, to->width, to->height);) {
        for (int component = 0; component < components; component++)
            pixel_run_load(run, frame_samples(from, component), values[component]);
        for (int i = 0; i < run.length; i++) {
            const Rgb colour =
                change_curve(rgb(values[0][i], values[green][i], values[blue][i]), to_curve, from_curve);
            values[blue][i] = colour.b;
            values[green][i] = colour.g;
            values[0][i] = colour.r;
        }
        for (int component = 0; component < components; component++)
            pixel_run_store(run, frame_samples(to, component), values[component]);
    }
}
