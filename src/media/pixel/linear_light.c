#include "media/pixel/linear_light.h"

#include "frame/transfer.h"
#include "media/pixel/colour.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/samples.h"

enum { RUN = 256, MOST_COMPONENTS = 4 };

/* Linear 1.0 is BT.2408's reference white, as a part of each curve's peak. */
#define WHITE_IN_PQ (203.0F / 10000.0F)
#define WHITE_IN_HLG (203.0F / 1000.0F)

/* A run of pixels, by component. */
typedef struct {
    float values[MOST_COMPONENTS][RUN];
    uint16_t codes[RUN];
    int x, y, length;
} PixelRun;

enum AVPixelFormat light_code_format(enum AVPixelFormat floats)
{
    if (format_planes(floats) == PLANES_GREY)
        return format_has_alpha(floats) ? AV_PIX_FMT_YA16 : AV_PIX_FMT_GRAY16;
    return format_has_alpha(floats) ? AV_PIX_FMT_GBRAP16 : AV_PIX_FMT_GBRP16;
}

static Samples run_in_frame(const PixelRun *run, const AVFrame *frame, int component)
{
    Samples samples = frame_samples(frame, component);
    samples.origin += run->x * samples.step_x + run->y * samples.step_y;
    samples.width = run->length;
    samples.height = 1;
    return samples;
}

static Samples run_samples(PixelRun *run, int component, bool floating)
{
    const int bytes = floating ? sizeof(float) : sizeof(uint16_t);
    return (Samples){.origin = floating ? (uint8_t *)run->values[component] : (uint8_t *)run->codes,
                     .step_x = bytes,
                     .step_y = sizeof run->values,
                     .width = run->length,
                     .height = 1,
                     .bytes = bytes,
                     .depth = 8 * bytes,
                     .floating = floating};
}

static void load_run(PixelRun *run, const AVFrame *frame, int component)
{
    const Samples from = run_in_frame(run, frame, component);
    samples_copy(run_samples(run, component, from.floating), from);
    for (int i = 0; !from.floating && i < run->length; i++)
        run->values[component][i] = (float)run->codes[i] / UINT16_MAX;
}

static void store_run(PixelRun *run, AVFrame *frame, int component)
{
    const Samples to = run_in_frame(run, frame, component);
    for (int i = 0; !to.floating && i < run->length; i++)
        run->codes[i] = (uint16_t)lrintf(clamp_unit(run->values[component][i]) * UINT16_MAX);
    samples_copy(to, run_samples(run, component, to.floating));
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
    PixelRun run = {0};
    for (run.y = 0; run.y < to->height; run.y++) {
        for (run.x = 0; run.x < to->width; run.x += RUN) {
            run.length = FFMIN(RUN, to->width - run.x);
            for (int component = 0; component < components; component++)
                load_run(&run, from, component);
            for (int i = 0; i < run.length; i++) {
                const Rgb colour = change_curve(
                    rgb(run.values[0][i], run.values[green][i], run.values[blue][i]), to_curve, from_curve);
                run.values[blue][i] = colour.b;
                run.values[green][i] = colour.g;
                run.values[0][i] = colour.r;
            }
            for (int component = 0; component < components; component++)
                store_run(&run, to, component);
        }
    }
}
