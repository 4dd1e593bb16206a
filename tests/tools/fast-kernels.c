/* fast-kernels [PATTERN]: holds the matrix and half routes' kernels to the plain C, step by step. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "route/vulkan/fast/fast.h"
#include "tests/support/gpu.h"

/* Both have odd counts of patches, levels with padding, and a ViT whose last run of keys is short. */
static const Geometry tiny = {{48, 16}, {48, 16}, {{24, 8}, {12, 4}, {8, 4}, {4, 4}, {4, 4}, {20, 4}}};
static const Geometry full = {
    {1104, 128}, {1104, 128}, {{552, 64}, {276, 32}, {140, 16}, {72, 8}, {36, 4}, {20, 4}}};

enum { MOST_CHANNELS = 1024 };

typedef struct {
    Model *model;
    Half gains[MOST_CHANNELS];
} Subject;

static void print_line(void *context, NrLogLevel level, const char *line)
{
    (void)context;
    (void)level;
    printf("    %s\n", line);
}

static const Log details = {.level = LOG_DETAIL, .write = print_line};

/* The synthetic model, cut down to about one block for each level on the way down and one on the way up. */
static int make_model(void **state)
{
    static const int kept[] = {0, 1, 2, 4, 6, 8, 10, 11, 19, 20, 22, 24, 26, 28, 29, 30};
    Subject *subject = *state = memory_new(1, sizeof *subject, &(Error){0});
    Model *model = subject ? subject->model = model_synthesize(31, 1, 0, &(Error){0}) : NULL;
    if (!model)
        return -1;
    /* Pools of padding would leave the deep levels next to nothing, so the blocks on the way down amplify. */
    for (int channel = 0; channel < MOST_CHANNELS; channel++)
        subject->gains[channel] = half_from_double(1.75 + channel % 5 / 8.0);
    model->block_count = COUNT_OF(kept);
    for (int block = 0; block < model->block_count; block++) {
        model->blocks[block] = model->blocks[kept[block]];
        if (model->blocks[block].down.bytes && model->blocks[block].channels > HEAD_CHANNELS)
            model->blocks[block].ffn_scale = subject->gains;
    }
    return 0;
}

static int close_model(void **state)
{
    Subject *subject = *state;
    model_close(subject->model);
    free(subject);
    return 0;
}

static FastDevice open_device(TileKind tiles)
{
    const GpuList *list = test_gpu_list();
    Error error = {0};
    const GpuInfo *offer = gpu_list_info(list, 0, &error);
    if (tiles == TILES_IN_PAIRS ? !offer->has_halves : !offer->matrix.m)
        skip();
    Gpu *gpu =
        gpu_open(list, 0, tiles == TILES_IN_PAIRS ? GPU_FOR_HALVES : GPU_FOR_MATRICES, &(Log){0}, &error);
    Pool *pool = gpu ? pool_open(0, &error) : NULL;
    if (!pool)
        fail_msg("%s", error.message);
    return (FastDevice){.gpu = gpu, .pool = pool, .style = fast_style_plain(gpu_info(gpu), tiles)};
}

static void close_device(FastDevice *device)
{
    fast_device_close(device);
    pool_close(device->pool);
    gpu_close(device->gpu);
}

static void hold_to_plain_c(const Subject *subject, TileKind tiles, bool probes)
{
    FastDevice device = open_device(tiles);
    Error error = {0};
    const bool ok =
        (!probes || fast_probe(&device, &error)) &&
        fast_compare(&device, subject->model, device.style.is_software ? &tiny : &full, &details, &error);
    printf("    chains: %d, weights by lane: %d\n", device.style.chains, device.style.lane_weights);
    close_device(&device);
    if (!ok)
        fail_msg("%s", error.message);
}

static void pairs_of_halves(void **state)
{
    hold_to_plain_c(*state, TILES_IN_PAIRS, false);
}

static void probed_matrices_with_half_sums(void **state)
{
    hold_to_plain_c(*state, TILES_WITH_HALF_SUMS, true);
}

static void plain_matrices_with_float_sums(void **state)
{
    hold_to_plain_c(*state, TILES_WITH_FLOAT_SUMS, false);
}

/* As a device would whose matrices are not held as the probe found. */
static void the_self_test_notices_two_weights_swapped(void **state)
{
    (void)state;
    FastDevice device = open_device(TILES_IN_PAIRS);
    Error error = {0};
    assert_true(fast_self_test(&device, &details, &error));
    device.style.order[0] = 1;
    device.style.order[1] = 0;
    assert_false(fast_self_test(&device, &details, &error));
    assert_int_equal(error.status, STATUS_UNAVAILABLE);
    close_device(&device);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_of_halves),
        cmocka_unit_test(probed_matrices_with_half_sums),
        cmocka_unit_test(plain_matrices_with_float_sums),
        cmocka_unit_test(the_self_test_notices_two_weights_swapped),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, make_model, close_model);
}
