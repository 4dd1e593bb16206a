#include "media/pixel/pixel_run.h"

#include "frame/transfer.h"

bool pixel_run_next(PixelRun *run, int width, int height)
{
    run->x += run->length;
    if (run->x == width) {
        run->x = 0;
        run->y++;
    }
    run->length = FFMIN(PIXEL_RUN_LENGTH, width - run->x);
    return run->y < height;
}

static float highest_code(Samples samples)
{
    return (float)((1 << samples.depth) - 1);
}

static uint16_t nearest_code(Samples samples, float value)
{
    return (uint16_t)lrintf(clamp_unit(value) * highest_code(samples));
}

void pixel_run_load(PixelRun run, Samples from, float values[PIXEL_RUN_LENGTH])
{
    from = samples_part(from, run.x, run.y, run.length, 1);
    if (from.floating) {
        samples_copy(samples_of_floats(values, run.length, 1, 1), from);
        return;
    }
    uint16_t codes[PIXEL_RUN_LENGTH] = {0};
    samples_copy(samples_of_plane(codes, sizeof codes, run.length, 1, from.depth, 2), from);
    for (int i = 0; i < run.length; i++)
        values[i] = (float)codes[i] / highest_code(from);
}

void pixel_run_store(PixelRun run, Samples to, const float values[PIXEL_RUN_LENGTH])
{
    to = samples_part(to, run.x, run.y, run.length, 1);
    if (to.floating) {
        samples_copy(to, samples_of_floats(values, run.length, 1, 1));
        return;
    }
    uint16_t codes[PIXEL_RUN_LENGTH];
    for (int i = 0; i < run.length; i++)
        codes[i] = nearest_code(to, values[i]);
    samples_copy(to, samples_of_plane(codes, sizeof codes, run.length, 1, to.depth, 2));
}

float pixel_value_as_stored(Samples samples, float value)
{
    return samples.floating ? value : (float)nearest_code(samples, value) / highest_code(samples);
}
