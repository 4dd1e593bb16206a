/* The frame steps as shaders against the same in C. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "route/vulkan/frame_steps.h"
#include "route/vulkan/gpu_private.h"
#include "tests/support/gpu.h"
#include "tests/support/trial.h"

static void random_formats_and_looks_give_equal_bits(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    const char *sanitizer = getenv("SANITIZE");
    const uint32_t count = sanitizer && *sanitizer ? 4 : 20;
    for (uint32_t number = 0; number < count; number++) {
        uint32_t random = number;
        const int width = 33 + trial_below(&random, 100);
        const PictureFormat format = trial_format(number, width, 33 + trial_below(&random, 60));
        const Look look = trial_look(number);
        print_message("trial %u\n", number);
        trial_compare(gpu, &format, &look, 1 + (int)number % 3, number % 4 ? 2 : 5);
    }
    gpu_close(gpu);
}

static void random_passes_give_equal_bits(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    static const uint32_t numbers[] = {0, 5, 13, 18};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const PictureFormat format = trial_format(numbers[i], 67, 45);
        const RigPasses passes = trial_passes(numbers[i]);
        trial_compare_passes(gpu, &format, &passes, 2, 3);
    }
    gpu_close(gpu);
}

static void the_log_curve_gives_equal_bits(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    const PictureFormat format = {
        .width = 70, .height = 50, .planes = PLANES_RGB, .depth = FLOAT_DEPTH, .transfer = TRANSFER_LINEAR};
    const Look look = trial_look(1);
    trial_compare_passes(gpu, &format, &(RigPasses){1, {look}, {SIGNAL_CODED}}, 1, 2);
    gpu_close(gpu);
}

static void the_headroom_gives_equal_bits(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    const PictureFormat format = trial_video_format(70, 50);
    const Look look = look_defaults();
    trial_compare_passes(gpu, &format, &(RigPasses){2, {look, look}, {SIGNAL_UNCLAMPED, SIGNAL_DISPLAY}}, 1,
                         2);
    gpu_close(gpu);
}

static void the_colour_path_alone_takes_a_single_pixel(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    const PictureFormat format = trial_video_format(1, 1);
    Look look = look_defaults();
    look.intensity = 0;
    trial_compare(gpu, &format, &look, 2, 3);
    gpu_close(gpu);
}

/* This range cuts every step into bands, and the larger history into four parts. */
static void a_short_binding_range_changes_nothing(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    gpu->physical.info.properties.limits.maxStorageBufferRange = 500000;
    PictureFormat format = trial_video_format(381, 331);
    Look look = look_defaults();
    look.history = HISTORY_GIVEN;
    trial_compare(gpu, &format, &look, 2, 2);
    format.height = 99;
    format.chroma_shift_y = 2;
    look.history = HISTORY_MOTION;
    trial_compare(gpu, &format, &look, 2, 2);
    format = trial_video_format(381, 331);
    look.history = HISTORY_GIVEN;
    look.masks[MASK_PLAIN] = look.masks[MASK_CONTROL] = "mask";
    RigPasses passes = {2, {look, look}, {SIGNAL_DISPLAY}};
    passes.looks[1].network_scale = 0.45F;
    passes.looks[1].steady = 0.5F;
    trial_compare_passes(gpu, &format, &passes, 2, 2);
    gpu_close(gpu);
}

static void a_state_moves_between_the_host_and_the_gpu(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    const PictureFormat format = trial_video_format(75, 50);
    const Look look = look_defaults();
    for (int direction = 0; direction < 2; direction++) {
        Rig *rigs[] = {rig_open(direction ? gpu : NULL, &format, &look, 1),
                       rig_open(direction ? NULL : gpu, &format, &look, 1)};
        trial_fill_head(rigs[0], 1);
        trial_fill_head(rigs[1], 1);
        trial_fill_slot(rigs[0], 0, 0, false);
        rig_run(rigs[0], 0, true);
        void *saved = memory_new(runner_state_size(rigs[0]->runner), 1, &(Error){0});
        assert_true(runner_save_state(rigs[0]->runner, saved, &(Error){0}));
        assert_true(runner_load_state(rigs[1]->runner, saved, &(Error){0}));
        free(saved);
        for (int i = 0; i < 2; i++) {
            trial_fill_slot(rigs[i], 0, 1, false);
            rig_run(rigs[i], 1, false);
        }
        assert_pictures_equal(&format, &runner_slot(rigs[0]->runner, 0)->result,
                              &runner_slot(rigs[1]->runner, 0)->result);
        rig_close(rigs[0]);
        rig_close(rigs[1]);
    }
    gpu_close(gpu);
}

static void copy_the_seed(Route *route, Size field, GpuRange seed, GpuRange features, GpuCommands *commands)
{
    (void)route;
    (void)field;
    gpu_full_barrier(commands);
    gpu_copy(commands, seed, features);
    gpu_full_barrier(commands);
}

static void native_noise_follows_the_features_with_the_frame_s_seed(void **state)
{
    (void)state;
    Gpu *gpu = test_gpu_open();
    const PictureFormat format = trial_video_format(64, 64);
    Look look = look_defaults();
    look.history = HISTORY_OFF;
    Rig *rig = rig_open(gpu, &format, &look, 1);
    runner_close(rig->runner);
    look.noise = NOISE_NATIVE;
    look.seed = 1000;
    Error error = {0};
    const RunnerRequest request = {format, 1, 1, .passes = {{&rig->routes[SIGNAL_DISPLAY], look}}, true};
    assert_null(runner_open(&request, &error));
    assert_int_equal(error.status, STATUS_UNAVAILABLE);

    rig->traits.has_native_noise = true;
    rig->kernels.record_native_noise = copy_the_seed;
    rig->runner = runner_open(&request, &error);
    assert_non_null(rig->runner);
    rig_run(rig, 7, true);
    Half *features = memory_new(runner_buffer_size(rig->runner, 0, RUNNER_FEATURES), 1, &error);
    assert_true(runner_read(rig->runner, 0, RUNNER_FEATURES, features, &error));
    assert_int_equal(features[0], 1007);
    free(features);
    rig_close(rig);
    gpu_close(gpu);
}

/* From the SPIR-V specification. */
enum {
    HEADER_WORDS = 5,
    OP_EXTENDED = 12,
    OP_CAPABILITY = 17,
    OP_DECORATE = 71,
    OP_FLOAT_ADD = 129,
    OP_FLOAT_SUBTRACT = 131,
    OP_FLOAT_MULTIPLY = 133,
    OP_FLOAT_DIVIDE = 136,
    OP_FLOAT_REMAINDER = 140,
    OP_DOT = 148,
    CAPABILITY_SHADER = 1,
    NO_CONTRACTION = 42,
};

/* Equal bits on one driver do not show that another may not fuse or approximate something. */
static void assert_leaves_drivers_no_choice(const uint32_t *words, size_t count)
{
    bool *is_precise = memory_new(words[3], sizeof(bool), &(Error){0});
    int operations = 0;
    int loose = 0;
    for (const uint32_t *at = words + HEADER_WORDS; at < words + count; at += at[0] >> 16) {
        const uint32_t op = at[0] & 0xffff;
        if (op == OP_DECORATE && at[2] == NO_CONTRACTION)
            is_precise[at[1]] = true;
        if (op == OP_FLOAT_ADD || op == OP_FLOAT_SUBTRACT || op == OP_FLOAT_MULTIPLY) {
            operations++;
            loose += !is_precise[at[2]];
        }
        loose += op == OP_EXTENDED || op == OP_FLOAT_DIVIDE || (op >= OP_FLOAT_REMAINDER && op <= OP_DOT);
        loose += op == OP_CAPABILITY && at[1] != CAPABILITY_SHADER;
    }
    free(is_precise);
    assert_true(operations > 0);
    assert_int_equal(loose, 0);
}

static void shaders_use_only_precise_adds_and_multiplies(void **state)
{
    (void)state;
    for (FrameStep step = 0; step < FRAME_STEP_COUNT; step++) {
        const GpuShaderSource source = gpu_step_source(step);
        assert_leaves_drivers_no_choice(source.code, source.code_size / sizeof *source.code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shaders_use_only_precise_adds_and_multiplies),
        cmocka_unit_test(random_formats_and_looks_give_equal_bits),
        cmocka_unit_test(random_passes_give_equal_bits),
        cmocka_unit_test(the_log_curve_gives_equal_bits),
        cmocka_unit_test(the_headroom_gives_equal_bits),
        cmocka_unit_test(the_colour_path_alone_takes_a_single_pixel),
        cmocka_unit_test(a_short_binding_range_changes_nothing),
        cmocka_unit_test(a_state_moves_between_the_host_and_the_gpu),
        cmocka_unit_test(native_noise_follows_the_features_with_the_frame_s_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
