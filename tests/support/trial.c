#include "tests/support/trial.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "frame/noise.h"

uint32_t trial_bits(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    return noise_base(0, 0, *state);
}

int trial_below(uint32_t *state, int limit)
{
    return (int)(trial_bits(state) % (uint32_t)limit);
}

float trial_between(uint32_t *state, float low, float high)
{
    return low + (high - low) * (float)(trial_bits(state) >> 8) * 0x1p-24F;
}

PictureFormat trial_video_format(int width, int height)
{
    return (PictureFormat){.width = width,
                           .height = height,
                           .planes = PLANES_YUV,
                           .depth = 8,
                           .chroma_shift_x = 1,
                           .chroma_shift_y = 1,
                           .chroma_site_y = 1,
                           .luma_red = 0.2126,
                           .luma_blue = 0.0722,
                           .red = {0.64, 0.33},
                           .green = {0.3, 0.6},
                           .blue = {0.15, 0.06},
                           .white = {0.3127, 0.329}};
}

void trial_use_bt2020_primaries(PictureFormat *format)
{
    format->red = (Chromaticity){0.708, 0.292};
    format->green = (Chromaticity){0.17, 0.797};
    format->blue = (Chromaticity){0.131, 0.046};
}

PictureFormat trial_format(uint32_t number, int width, int height)
{
    static const struct {
        PlaneKind planes;
        bool is_subsampled, is_float;
    } layouts[] = {{PLANES_YUV, true, false},
                   {PLANES_YUV, false, false},
                   {PLANES_RGB, false, false},
                   {PLANES_RGB, false, true},
                   {PLANES_GREY, false, false}};
    static const int depths[] = {8, 8, 9, 10, 12, 16};
    static const double matrices[][2] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    uint32_t state = number;
    PictureFormat format = trial_video_format(width, height);
    format.transfer = (Transfer)(number % 4);
    format.planes = layouts[number % 5].planes;
    format.depth = depths[trial_below(&state, COUNT_OF(depths))];
    if (layouts[number % 5].is_float || (format.planes == PLANES_GREY && trial_below(&state, 3) == 0))
        format.depth = FLOAT_DEPTH;
    const int shifts = layouts[number % 5].is_subsampled ? 1 + trial_below(&state, 8) : 0;
    format.chroma_shift_x = shifts % 3;
    format.chroma_shift_y = shifts / 3;
    format.chroma_site_x = trial_below(&state, (2 << format.chroma_shift_x) - 1);
    format.chroma_site_y = trial_below(&state, (2 << format.chroma_shift_y) - 1);
    format.full_range = trial_below(&state, 2);
    const double *matrix = matrices[trial_below(&state, COUNT_OF(matrices))];
    format.luma_red = matrix[0];
    format.luma_blue = matrix[1];
    if (trial_below(&state, 3) > 0)
        trial_use_bt2020_primaries(&format);
    return format;
}

static float one_or_between(uint32_t *state, float low, float high)
{
    return trial_below(state, 2) ? 1 : trial_between(state, low, high);
}

Look trial_look(uint32_t number)
{
    static const History histories[] = {HISTORY_GIVEN, HISTORY_STATIC, HISTORY_GIVEN, HISTORY_OFF,
                                        HISTORY_GIVEN, HISTORY_MOTION, HISTORY_GIVEN};
    uint32_t state = ~number;
    Look look = look_defaults();
    look.style = (Style)(number % 3);
    look.history = histories[number % COUNT_OF(histories)];
    look.intensity = one_or_between(&state, 0.1F, 2);
    look.tone = one_or_between(&state, 0, 2);
    look.structure = one_or_between(&state, 0, 2);
    look.skin = trial_between(&state, -1, 2);
    look.color_strength = one_or_between(&state, 0, 2);
    look.paper_white = trial_between(&state, 80, 400);
    look.auto_mask = trial_below(&state, 2);
    look.seed = trial_bits(&state);
    look.warmup = trial_below(&state, 3) ? 0 : 1 + trial_below(&state, 3);
    return look;
}

RigPasses trial_passes(uint32_t number)
{
    static const char *const names[] = {NULL, "one", "one", "another"};
    uint32_t state = number * 31;
    RigPasses passes = {.count = 1 + (int)number % MAX_PASSES};
    const Look shared = trial_look(number);
    for (int pass = 0; pass < passes.count; pass++) {
        Look *look = &passes.looks[pass];
        *look = trial_look(trial_bits(&state));
        look->history = shared.history;
        look->warmup = shared.warmup;
        look->paper_white = shared.paper_white;
        look->network_scale = one_or_between(&state, 0.1F, 1);
        look->steady = trial_below(&state, 2) ? trial_between(&state, 0, 1) : 0;
        look->mask_mode = (MaskMode)trial_below(&state, MASK_MAX + 1);
        for (int kind = 0; kind < MASK_KINDS; kind++)
            look->masks[kind] = names[trial_below(&state, COUNT_OF(names))];
        passes.signals[pass] = (Signal)trial_below(&state, SIGNAL_COUNT);
    }
    return passes;
}

static uint32_t wild_sample(uint32_t *state)
{
    static const uint32_t extremes[] = {0,          1,          0x80000000, 0x7f800000,
                                        0xff800000, 0x7fc00001, 0x7f7fffff, 0xffffffff};
    return trial_below(state, 2) ? trial_bits(state) : extremes[trial_below(state, COUNT_OF(extremes))];
}

static float triangle(int position, int period)
{
    return fabsf((float)(position % period) * 2 / (float)period - 1);
}

static uint32_t tame_sample(const PictureFormat *format, int plane, int x, int y, uint32_t *state)
{
    const float value =
        0.9F * triangle(x + 9 * plane, 37) * triangle(y + 5 * plane, 23) + trial_between(state, 0, 0.1F);
    if (format->depth == FLOAT_DEPTH)
        return float_bits(format->transfer == TRANSFER_LINEAR ? value * value * 6 - 0.01F : value);
    const bool is_chroma = plane > 0 && format->planes == PLANES_YUV;
    return (uint32_t)((is_chroma ? 0.4F + 0.3F * value : value) * (float)((1 << format->depth) - 1));
}

static MotionVector trial_vector(const PictureFormat *format, uint32_t *state)
{
    const int kind = trial_below(state, 8);
    if (kind == 0)
        return (MotionVector){MOTION_NO_PAST, 0};
    const int side = format->width > format->height ? format->width : format->height;
    const int reach = kind == 1 ? clamp_int(side * MOTION_STEPS_PER_PIXEL, 1, INT16_MAX) : 40;
    MotionVector vector;
    vector.x = (int16_t)(trial_below(state, 2 * reach) - reach);
    vector.y = (int16_t)(trial_below(state, 2 * reach) - reach);
    return vector;
}

void trial_fill_slot(const Rig *rig, int slot, int frame, bool is_wild)
{
    const PictureFormat *format = &rig->runner->format;
    const FrameSlot *held = runner_slot(rig->runner, slot);
    uint32_t state = (uint32_t)frame;
    for (int plane = 0; plane < picture_plane_count(format); plane++)
        for (int y = 0; y < picture_plane_height(format, plane); y++)
            for (int x = 0; x < picture_plane_width(format, plane); x++)
                set_sample(format, &held->source, plane, x, y,
                           is_wild && trial_below(&state, 16) == 0
                               ? wild_sample(&state)
                               : tame_sample(format, plane, x + 2 * frame, y + frame, &state));
    for (int i = 0; held->vectors && i < format->width * format->height; i++)
        held->vectors[i] = trial_vector(format, &state);
    for (size_t i = 0; i < runner_masks(rig->runner)->bytes; i++)
        held->masks[i] = (uint8_t)clamp_int(trial_below(&state, 400) - 70, 0, 255);
}

void trial_fill_head(Rig *rig, uint32_t seed)
{
    for (size_t i = 0; i < rig->head_bytes / sizeof(Half); i++) {
        const uint32_t bits = trial_bits(&seed);
        const float reach = i % OUTPUT_LANES == 3 ? 6 : 0.7F;
        rig->head[i] = bits >> 28 == 0 ? (Half)bits : half_from_double(trial_between(&seed, -reach, reach));
    }
    rig_send_head(rig);
}

static uint8_t *read_buffer(const Rig *rig, int pass, RunnerBuffer buffer)
{
    uint8_t *bytes = memory_new(runner_buffer_size(rig->runner, pass, buffer), 1, &(Error){0});
    assert_non_null(bytes);
    assert_true(runner_read(rig->runner, pass, buffer, bytes, &(Error){0}));
    return bytes;
}

static void assert_same_buffer(const Rig *one, const Rig *other, int pass, RunnerBuffer buffer)
{
    const size_t size = runner_buffer_size(one->runner, pass, buffer);
    uint8_t *wanted = read_buffer(one, pass, buffer);
    uint8_t *got = read_buffer(other, pass, buffer);
    size_t equal = 0;
    while (equal < size && got[equal] == wanted[equal])
        equal++;
    free(got);
    free(wanted);
    if (equal < size)
        fail_msg("pass %d, RunnerBuffer %d: byte %zu differs", pass, (int)buffer, equal);
}

void trial_assert_same_insides(const Rig *one, const Rig *other)
{
    for (int pass = 0; pass < one->runner->pass_count; pass++)
        for (RunnerBuffer buffer = 0; buffer < RUNNER_BUFFER_COUNT; buffer++)
            if (buffer != RUNNER_VECTORS)
                assert_same_buffer(one, other, pass, buffer);
}

void trial_compare(Gpu *gpu, const PictureFormat *format, const Look *look, int slot_count, int frame_count)
{
    trial_compare_passes(gpu, format, &(RigPasses){1, {*look}, {SIGNAL_DISPLAY}}, slot_count, frame_count);
}

void trial_compare_passes(Gpu *gpu, const PictureFormat *format, const RigPasses *passes, int slot_count,
                          int frame_count)
{
    enum { RESET_PERIOD = 3 };
    const Look *look = &passes->looks[0];
    Rig *host = rig_open_passes(NULL, format, passes, 1);
    Rig *device = rig_open_passes(gpu, format, passes, slot_count);
    trial_fill_head(host, look->seed);
    trial_fill_head(device, look->seed);
    for (int submitted = 0, frame = 0; frame < frame_count; frame++) {
        for (; submitted < frame_count && submitted < frame + slot_count; submitted++) {
            const FrameControl control = {submitted, submitted % RESET_PERIOD == 0};
            trial_fill_slot(device, submitted % slot_count, submitted, true);
            assert_true(runner_submit(device->runner, submitted % slot_count, &control, &(Error){0}));
        }
        trial_fill_slot(host, 0, frame, true);
        rig_run(host, frame, frame % RESET_PERIOD == 0);
        assert_true(runner_wait(device->runner, frame % slot_count, &(Error){0}));
        assert_pictures_equal(format, &runner_slot(host->runner, 0)->result,
                              &runner_slot(device->runner, frame % slot_count)->result);
    }
    trial_assert_same_insides(host, device);
    /* After a reset they are an earlier frame's, or were never written. */
    if ((frame_count - 1) % RESET_PERIOD != 0)
        assert_same_buffer(host, device, 0, RUNNER_VECTORS);
    rig_close(device);
    rig_close(host);
}
