/* What masks, further passes and a smaller view promise, on the host. frame_shaders.c holds the GPU to the
 * same. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "tests/support/trial.h"

enum { WIDTH = 46, HEIGHT = 34, COLOUR_LANE = 4, PAST_LANE = 7, TONE = 11 };

static const PictureFormat floats = {
    .width = WIDTH, .height = HEIGHT, .planes = PLANES_RGB, .depth = FLOAT_DEPTH};

static const FrameSlot *slot_of(const Rig *rig)
{
    return runner_slot(rig->runner, 0);
}

static float result_at(const Rig *rig, int plane, int x, int y)
{
    return float_from_bits(get_sample(&floats, &slot_of(rig)->result, plane, x, y));
}

/* Values that a half holds exactly. */
static float ramp(int plane, int x, int y)
{
    return (float)(4 * x + 8 * y + 16 * plane + 128) / 1024;
}

static void fill_ramp(const Rig *rig)
{
    for (int plane = 0; plane < 3; plane++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                set_sample(&floats, &slot_of(rig)->source, plane, x, y, float_bits(ramp(plane, x, y)));
}

static void *read_buffer(const Rig *rig, int pass, RunnerBuffer buffer)
{
    void *bytes = memory_new(runner_buffer_size(rig->runner, pass, buffer), 1, &(Error){0});
    assert_true(runner_read(rig->runner, pass, buffer, bytes, &(Error){0}));
    return bytes;
}

static float last_pass_lane(const Rig *rig, int x, int y, int lane)
{
    const int pass = rig->runner->pass_count - 1;
    Half *features = read_buffer(rig, pass, RUNNER_FEATURES);
    const int width = rig->runner->passes[pass].setup.field_width;
    const float value = half_to_float(features[(y * width + x) * FEATURE_LANES + lane]);
    free(features);
    return value;
}

static bool is_kept(int x, int y)
{
    return x < 21 && y > 8; /* both edges cut through subsampled chroma */
}

static void blacken_plain_masks(const Rig *rig)
{
    const RunnerMasks *masks = runner_masks(rig->runner);
    for (const RunnerMask *mask = masks->entries; mask < masks->entries + masks->count; mask++)
        for (int i = 0; mask->kind == MASK_PLAIN && i < WIDTH * HEIGHT; i++)
            if (is_kept(i % WIDTH, i / WIDTH))
                slot_of(rig)->masks[mask->offset + (size_t)(i / WIDTH * luma_stride(WIDTH) + i % WIDTH)] = 0;
}

static void a_black_mask_keeps_every_sample_that_it_touches(void **state)
{
    (void)state;
    for (uint32_t number = 0; number < 20; number++) {
        const PictureFormat format = trial_format(number, WIDTH, HEIGHT);
        RigPasses passes = trial_passes(number + number / 4);
        for (int pass = 0; pass < passes.count; pass++) {
            passes.looks[pass].masks[MASK_PLAIN] = pass % 2 ? "one" : "another";
            passes.looks[pass].warmup = 0;
        }
        Rig *rig = rig_open_passes(NULL, &format, &passes, 1);
        trial_fill_head(rig, number);
        trial_fill_slot(rig, 0, 0, true);
        blacken_plain_masks(rig);
        rig_run(rig, 0, true);
        int changed = 0;
        for (int i = 0; i < picture_plane_count(&format) * WIDTH * HEIGHT; i++) {
            const int plane = i / (WIDTH * HEIGHT);
            const int column = i % WIDTH >> (plane ? format.chroma_shift_x : 0);
            const int row = i / WIDTH % HEIGHT >> (plane ? format.chroma_shift_y : 0);
            const bool is_equal = get_sample(&format, &slot_of(rig)->source, plane, column, row) ==
                                  get_sample(&format, &slot_of(rig)->result, plane, column, row);
            assert_true(is_equal || !is_kept(i % WIDTH, i / WIDTH % HEIGHT));
            changed += !is_equal;
        }
        assert_true(changed > WIDTH * HEIGHT / 4);
        rig_close(rig);
    }
}

static void white_masks_change_no_bit(void **state)
{
    (void)state;
    for (uint32_t number = 0; number < 10; number++) {
        const PictureFormat format = trial_format(number, WIDTH, HEIGHT);
        Look look = trial_look(number);
        look.warmup = 0;
        look.auto_mask = false;
        Rig *rigs[2] = {rig_open(NULL, &format, &look, 1)};
        look.masks[MASK_PLAIN] = look.masks[MASK_CONTROL] = "white";
        rigs[1] = rig_open(NULL, &format, &look, 1);
        for (int i = 0; i < 2; i++) {
            trial_fill_head(rigs[i], number);
            trial_fill_slot(rigs[i], 0, 0, true);
        }
        memset(slot_of(rigs[1])->masks, 255, runner_masks(rigs[1]->runner)->bytes);
        rig_run(rigs[0], 0, true);
        rig_run(rigs[1], 0, true);
        assert_pictures_equal(&format, &slot_of(rigs[0])->result, &slot_of(rigs[1])->result);
        trial_assert_same_insides(rigs[0], rigs[1]);
        rig_close(rigs[0]);
        rig_close(rigs[1]);
    }
}

static Rig *run_with_control(const Look *look, const uint8_t colour[3])
{
    Rig *rig = rig_open(NULL, &floats, look, 1);
    trial_fill_head(rig, 1);
    fill_ramp(rig);
    for (int line = 0; line < 3 * HEIGHT; line++)
        memset(slot_of(rig)->masks + (ptrdiff_t)line * luma_stride(WIDTH), colour[line % 3], WIDTH);
    rig_run(rig, 0, true);
    return rig;
}

static void a_control_mask_scales_the_tone_and_the_structure(void **state)
{
    (void)state;
    /* Lanes 11 to 14, with a tone of 1.5 * 0.2, a masked structure of 2 * 0.4, and a skin of 0.5. */
    static const float wanted[][4] = {[MASK_REPLACE] = {0.3F, 0.8F, -1, -1},
                                      [MASK_MEAN] = {0.3F, 1, 0.65F, 1.4F},
                                      [MASK_MIN] = {0.3F, 1, 0.5F, 0.8F},
                                      [MASK_MAX] = {0.3F, 1, 0.8F, 2}};
    Look look = look_defaults();
    look.masks[MASK_CONTROL] = "control";
    look.tone = 1.5F;
    look.structure = 2;
    look.skin = 0.5F;
    for (look.mask_mode = MASK_REPLACE; look.mask_mode <= MASK_MAX; look.mask_mode++) {
        Rig *rig = run_with_control(&look, (const uint8_t[]){255, 51, 102});
        for (int lane = 0; lane < 4; lane++) {
            assert_float_equal(last_pass_lane(rig, 5, 7, TONE + lane), wanted[look.mask_mode][lane], 1e-3F);
            assert_float_equal(last_pass_lane(rig, 300, 200, TONE + lane), wanted[look.mask_mode][lane],
                               1e-3F);
        }
        rig_close(rig);
    }
}

static void its_red_scales_the_change_and_not_the_history(void **state)
{
    (void)state;
    Look look = look_defaults();
    look.masks[MASK_CONTROL] = "control";
    Rig *full = run_with_control(&look, (const uint8_t[]){255, 255, 255});
    Rig *fifth = run_with_control(&look, (const uint8_t[]){51, 255, 255});
    trial_assert_same_insides(full, fifth);
    for (int x = 0; x < WIDTH; x++)
        assert_float_equal(result_at(fifth, 1, x, 9) - ramp(1, x, 9),
                           (result_at(full, 1, x, 9) - ramp(1, x, 9)) / 5, 1e-3F);
    rig_close(full);
    rig_close(fifth);
}

static void two_passes_are_one_filter_after_another(void **state)
{
    (void)state;
    RigPasses passes = {2, {look_defaults(), look_defaults()}, {SIGNAL_DISPLAY}};
    passes.looks[0].history = passes.looks[1].history = HISTORY_STATIC;
    passes.looks[1].style = STYLE_NATURAL;
    passes.looks[1].intensity = 0.7F;
    Rig *both = rig_open_passes(NULL, &floats, &passes, 1);
    Rig *first = rig_open(NULL, &floats, &passes.looks[0], 1);
    Rig *second = rig_open(NULL, &floats, &passes.looks[1], 1);
    fill_ramp(both);
    fill_ramp(first);
    for (int frame = 0; frame < 3; frame++) {
        Rig *rigs[] = {both, first, second};
        for (size_t i = 0; i < COUNT_OF(rigs); i++) {
            if (rigs[i] == second)
                memcpy(slot_of(second)->source.planes[0], slot_of(first)->result.planes[0],
                       first->runner->sizes.picture);
            trial_fill_head(rigs[i], (uint32_t)frame);
            rig_run(rigs[i], frame, frame == 0);
        }
        assert_pictures_equal(&floats, &slot_of(both)->result, &slot_of(second)->result);
    }
    rig_close(both);
    rig_close(first);
    rig_close(second);
}

/* The change is a quarter of the head. */
static void fill_head(const Rig *rig, float level, float slope)
{
    const size_t width = (size_t)rig->runner->passes[0].setup.field_width;
    for (size_t i = 0; i < rig->head_bytes / sizeof(Half); i++)
        rig->head[i] = half_from_double(4 * (level + slope * (float)(i / OUTPUT_LANES % width)));
}

static void a_display_model_sees_what_a_coded_one_made_of_linear_light(void **state)
{
    (void)state;
    PictureFormat linear = trial_video_format(WIDTH, HEIGHT);
    linear = (PictureFormat){WIDTH,      HEIGHT,       PLANES_RGB,  FLOAT_DEPTH, .transfer = TRANSFER_LINEAR,
                             linear.red, linear.green, linear.blue, linear.white};
    const RigPasses passes = {2, {look_defaults(), look_defaults()}, {SIGNAL_CODED, SIGNAL_DISPLAY}};
    Rig *rig = rig_open_passes(NULL, &linear, &passes, 1);
    fill_ramp(rig);
    fill_head(rig, 1.0F / 14, 0); /* one stop on the log curve */
    rig_run(rig, 0, true);
    const double light = 2 * (ramp(0, 3, 2) + 1.0 / 64) - 1.0 / 64;
    const double proxy = 1.055 * pow(light, 1 / 2.4) - 0.055;
    assert_float_equal(last_pass_lane(rig, 3, 2, COLOUR_LANE) * 8 + 0.5, proxy, 2e-3);
    assert_float_equal(result_at(rig, 0, 3, 2), pow((proxy + 1.0 / 14 + 0.055) / 1.055, 2.4), 3e-3);
    rig_close(rig);
}

static void a_display_model_sees_what_an_unclamped_one_made_of_the_excess(void **state)
{
    (void)state;
    const PictureFormat grey = {WIDTH, HEIGHT, PLANES_GREY, 8, .full_range = false};
    const RigPasses passes = {2, {look_defaults(), look_defaults()}, {SIGNAL_UNCLAMPED, SIGNAL_DISPLAY}};
    Rig *rig = rig_open_passes(NULL, &grey, &passes, 1);
    set_sample(&grey, &runner_slot(rig->runner, 0)->source, 0, 3, 2, 250);
    fill_head(rig, -0.25F, 0);
    rig_run(rig, 0, true);
    assert_float_equal(last_pass_lane(rig, 3, 2, COLOUR_LANE) * 8 + 0.5, (250 - 16) / 219.0 - 0.25, 2e-3);
    rig_close(rig);
}

/* Ramps in both directions show any shift or change of size. */
static void a_smaller_view_stays_in_place(void **state)
{
    (void)state;
    static const float scales[] = {0.5F, 0.3F, 0.85F};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        Look look = look_defaults();
        look.network_scale = scales[i];
        const Size view = look_view_size(&look, (Size){WIDTH, HEIGHT});
        Rig *rig = rig_open(NULL, &floats, &look, 1);
        fill_ramp(rig);
        fill_head(rig, 0, 1.0F / 128);
        rig_run(rig, 0, true);
        const double x = 7.5 * WIDTH / view.width - 0.5;
        const double y = 5.5 * HEIGHT / view.height - 0.5;
        assert_float_equal(last_pass_lane(rig, 7, 5, COLOUR_LANE) * 8 + 0.5, (4 * x + 8 * y + 128) / 1024,
                           1e-3);
        for (int column = 2; column < WIDTH - 2; column++)
            assert_float_equal(result_at(rig, 2, column, 20) - ramp(2, column, 20),
                               ((column + 0.5) * view.width / WIDTH - 0.5) / 128, 8e-4);
        rig_close(rig);
    }
}

static void a_smaller_view_takes_shorter_vectors(void **state)
{
    (void)state;
    Look look = look_defaults();
    look.network_scale = 0.5F;
    look.history = HISTORY_GIVEN;
    Rig *rig = rig_open(NULL, &floats, &look, 1);
    fill_ramp(rig);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        slot_of(rig)->vectors[i] =
            (MotionVector){(int16_t)(i % WIDTH < 20 ? 6 * 16 : MOTION_NO_PAST), -4 * 16};
    rig_run(rig, 0, true);
    rig_run(rig, 1, false);
    assert_float_equal(last_pass_lane(rig, 9, 8, PAST_LANE), last_pass_lane(rig, 12, 6, COLOUR_LANE), 1e-4F);
    assert_float_equal(last_pass_lane(rig, 10, 8, PAST_LANE), last_pass_lane(rig, 10, 8, COLOUR_LANE), 0);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_black_mask_keeps_every_sample_that_it_touches),
        cmocka_unit_test(white_masks_change_no_bit),
        cmocka_unit_test(a_control_mask_scales_the_tone_and_the_structure),
        cmocka_unit_test(its_red_scales_the_change_and_not_the_history),
        cmocka_unit_test(two_passes_are_one_filter_after_another),
        cmocka_unit_test(a_display_model_sees_what_a_coded_one_made_of_linear_light),
        cmocka_unit_test(a_display_model_sees_what_an_unclamped_one_made_of_the_excess),
        cmocka_unit_test(a_smaller_view_stays_in_place),
        cmocka_unit_test(a_smaller_view_takes_shorter_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
