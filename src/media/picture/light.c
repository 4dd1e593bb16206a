#include "media/picture/light.h"

#include "frame/setup.h"
#include "media/pixel/alpha.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/pixel_run.h"
#include "media/pixel/scaler.h"

static int colour_count(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->nb_components - 1;
}

static bool convert_to_rgb(AVFrame *frame, Error *error)
{
    Shape shape = frame_shape(frame);
    shape.format = format_depth(frame->format) > 8 ? AV_PIX_FMT_GBRAP12 : AV_PIX_FMT_GBRAP;
    shape.colour = colour_resolve(&shape);
    Scaler scaler = {0};
    AVFrame *rgb = av_frame_alloc();
    const bool converted = libav_had_memory(rgb && av_frame_copy_props(rgb, frame) >= 0, error) &&
                           frame_allocate(rgb, &shape, error) && scaler_run(&scaler, rgb, frame, error);
    if (converted) {
        rgb->color_trc = frame->color_trc;
        av_frame_unref(frame);
        av_frame_move_ref(frame, rgb);
    }
    av_frame_free(&rgb);
    scaler_release(&scaler);
    return converted;
}

bool picture_divide_by_alpha(PictureFile *file, AVFrame *frame, bool is_still, Error *error)
{
    if (!format_has_alpha(frame->format))
        return true;
    if (format_planes(frame->format) == PLANES_YUV && !convert_to_rgb(frame, error))
        return false;
    if (alpha_is_opaque(frame))
        return true;
    if (is_still)
        file->multiplied = av_frame_clone(frame);
    if (!libav_had_memory((!is_still || file->multiplied) && av_frame_make_writable(frame) >= 0, error))
        return false;
    for (int component = 0; component < colour_count(frame); component++)
        alpha_divide(frame_samples(frame, component), frame_alpha(frame));
    return true;
}

void picture_multiply_again(Samples result, const AVFrame *source, int component, Orientation turn)
{
    const PictureFile *file = picture_file_of(source);
    const AVFrame *multiplied = file ? file->multiplied : NULL;
    const Samples alpha = samples_upright(frame_alpha(source), turn);
    if (multiplied && multiplied->width == source->width && multiplied->height == source->height &&
        multiplied->format == source->format)
        alpha_undo_division(result, samples_upright(frame_samples(multiplied, component), turn), alpha);
    else
        alpha_multiply(result, alpha);
}

void picture_multiply_by_alpha(AVFrame *frame)
{
    for (int component = 0; component < colour_count(frame); component++)
        alpha_multiply(frame_samples(frame, component), frame_alpha(frame));
}

bool picture_convert_gamut(AVFrame *frame, const PictureFormat *format, Error *error)
{
    Setup setup;
    PictureFormat linear = *format;
    linear.transfer = TRANSFER_LINEAR;
    const Look look = look_defaults();
    if (!setup_init(&setup, &linear, &look, (Signal){0}, error))
        return false;
    float before[3][PIXEL_RUN_LENGTH] = {0};
    float after[PIXEL_RUN_LENGTH] = {0};
    for (PixelRun run = {0}; pixel_run_next(&run, frame->width, frame->height);) {
        for (int component = 0; component < 3; component++)
            pixel_run_load(run, frame_samples(frame, component), before[component]);
        for (int component = 0; component < 3; component++) {
            const float *weights = setup.to_bt709.rows[component];
            for (int i = 0; i < run.length; i++)
                after[i] = weights[0] * before[0][i] + weights[1] * before[1][i] + weights[2] * before[2][i];
            pixel_run_store(run, frame_samples(frame, component), after);
        }
    }
    return true;
}
