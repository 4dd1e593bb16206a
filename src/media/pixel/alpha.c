#include "media/pixel/alpha.h"

#include "media/pixel/pixel_run.h"

Samples frame_alpha(const AVFrame *frame)
{
    return frame_samples(frame, av_pix_fmt_desc_get(frame->format)->nb_components - 1);
}

bool alpha_is_opaque(const AVFrame *frame)
{
    float cover[PIXEL_RUN_LENGTH] = {0};
    for (PixelRun run = {0}; pixel_run_next(&run, frame->width, frame->height);) {
        pixel_run_load(run, frame_alpha(frame), cover);
        for (int i = 0; i < run.length; i++)
            if (cover[i] < 1)
                return false;
    }
    return true;
}

/* Floats can hold an alpha above 1, and one so small that the quotient is only noise. */
static float divisor(float cover)
{
    const float least = 0x1p-16F;
    return cover >= least && cover < 1 ? cover : 1;
}

static void scale(Samples colour, Samples alpha, bool divide)
{
    float values[PIXEL_RUN_LENGTH] = {0};
    float cover[PIXEL_RUN_LENGTH] = {0};
    for (PixelRun run = {0}; pixel_run_next(&run, alpha.width, alpha.height);) {
        pixel_run_load(run, alpha, cover);
        pixel_run_load(run, colour, values);
        for (int i = 0; i < run.length; i++)
            if (cover[i] < 1)
                values[i] = divide ? values[i] / divisor(cover[i]) : values[i] * cover[i];
        pixel_run_store(run, colour, values);
    }
}

void alpha_multiply(Samples colour, Samples alpha)
{
    scale(colour, alpha, false);
}

void alpha_divide(Samples colour, Samples alpha)
{
    scale(colour, alpha, true);
}

void alpha_undo_division(Samples result, Samples source, Samples alpha)
{
    float values[PIXEL_RUN_LENGTH] = {0};
    float before[PIXEL_RUN_LENGTH] = {0};
    float cover[PIXEL_RUN_LENGTH] = {0};
    for (PixelRun run = {0}; pixel_run_next(&run, alpha.width, alpha.height);) {
        pixel_run_load(run, alpha, cover);
        pixel_run_load(run, source, before);
        pixel_run_load(run, result, values);
        for (int i = 0; i < run.length; i++) {
            const float by = divisor(cover[i]);
            const bool is_clear = by == 1 || isnan(values[i]);
            if (cover[i] < 1)
                values[i] = is_clear || values[i] == pixel_value_as_stored(source, before[i] / by)
                                ? before[i]
                                : values[i] * by;
        }
        pixel_run_store(run, result, values);
    }
}

void alpha_lay_over(const Samples *under, const Samples *over, int count)
{
    float below[PIXEL_RUN_LENGTH] = {0};
    float above[PIXEL_RUN_LENGTH] = {0};
    float cover_below[PIXEL_RUN_LENGTH] = {0};
    float cover_above[PIXEL_RUN_LENGTH] = {0};
    for (PixelRun run = {0}; pixel_run_next(&run, over->width, over->height);) {
        pixel_run_load(run, under[count - 1], cover_below);
        pixel_run_load(run, over[count - 1], cover_above);
        for (int component = 0; component < count; component++) {
            pixel_run_load(run, under[component], below);
            pixel_run_load(run, over[component], above);
            for (int i = 0; i < run.length; i++) {
                const float cover = cover_above[i] + cover_below[i] * (1 - cover_above[i]);
                if (component == count - 1)
                    below[i] = cover;
                else if (cover_above[i] > 0)
                    below[i] += (above[i] - below[i]) * (cover_above[i] / cover);
            }
            pixel_run_store(run, under[component], below);
        }
    }
}
