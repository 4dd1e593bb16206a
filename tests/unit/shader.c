/* The shader route against the reference, on small networks with extreme values and on small devices. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "route/vulkan/gpu_private.h"
#include "route/vulkan/shader/shader.h"
#include "tests/support/extremes.h"
#include "tests/support/gpu.h"
#include "tests/support/scratch.h"

enum { MAX_ARRAYS = 128, MAX_TEST_BLOCKS = 5 };

typedef struct {
    Gpu *gpu; /* opened by the first test that needs it */
    ShaderDevice device;
    GpuInfo real_info;
    Draws draws;
    uint32_t extreme_share; /* one array in this many is not typical; 0 for none */
    void *arrays[MAX_ARRAYS];
    int array_count;
    BlockWeights blocks[MAX_TEST_BLOCKS];
    Model model;
    Plan plan;
} Trial;

static void *allocate(Trial *trial, size_t bytes)
{
    assert_in_range(trial->array_count, 0, MAX_ARRAYS - 1);
    void *array = trial->arrays[trial->array_count++] = memory_new(bytes, 1, &(Error){0});
    assert_non_null(array);
    return array;
}

static void release(Trial *trial)
{
    while (trial->array_count)
        free(trial->arrays[--trial->array_count]);
    trial->model.block_count = 0;
}

static Trial *start(void **state)
{
    Trial *trial = *state;
    if (!trial->gpu) {
        trial->gpu = test_gpu_open();
        trial->real_info = *gpu_info(trial->gpu);
        const ShaderVariant variant = {.uses_fma = true, .stages_codes = gpu_is_software(&trial->real_info)};
        assert_true(shader_device_open(&trial->device, trial->gpu, variant, &(Error){0}));
    }
    release(trial);
    trial->gpu->physical.info = trial->real_info;
    trial->draws = draws_start(1);
    trial->extreme_share = 0;
    return trial;
}

static Spread next_spread(Trial *trial)
{
    const bool is_extreme = trial->extreme_share && draws_next(&trial->draws) % trial->extreme_share == 0;
    return is_extreme ? draw_spread(&trial->draws) : SPREAD_TYPICAL;
}

static Half *halves(Trial *trial, int count)
{
    Half *result = allocate(trial, (size_t)count * sizeof *result);
    draw_halves(&trial->draws, next_spread(trial), result, (size_t)count);
    return result;
}

static Matrix matrices(Trial *trial, int count, int rows, int columns)
{
    const size_t size = (size_t)count * (size_t)rows * (size_t)columns;
    E4m3 *codes = allocate(trial, size);
    draw_codes(&trial->draws, next_spread(trial), codes, size);
    return (Matrix){codes, rows, columns, count};
}

static BlockWeights *add_block(Trial *trial, FeedKind feed, int channels)
{
    const int heads = channels / HEAD_CHANNELS;
    BlockWeights *block = &trial->blocks[trial->model.block_count++];
    *block = (BlockWeights){.feed = feed, .channels = channels};
    if (feed == FEED_VIT) {
        block->w1 = matrices(trial, 1, channels, 2 * channels);
        block->w2 = matrices(trial, 1, 2 * channels, channels);
    } else {
        block->w1 = matrices(trial, heads, channels, 128);
        block->w2 = matrices(trial, heads, 128, HEAD_CHANNELS);
        block->prior = halves(trial, heads * WINDOW_TOKENS * WINDOW_TOKENS);
    }
    if (feed == FEED_EXPERTS)
        block->w3 = matrices(trial, 1, channels, channels);
    block->qkv = matrices(trial, 1, channels, 3 * channels);
    block->proj = matrices(trial, 1, channels, channels);
    block->ffn_scale = halves(trial, channels);
    block->attn_scale = halves(trial, channels);
    block->temperature = halves(trial, heads);
    return block;
}

/* A U that turns at level 1, in a block of this kind. */
static void draw_model(Trial *trial, FeedKind feed, int channels)
{
    add_block(trial, FEED_DENSE, 32)->adapter = halves(trial, FEATURE_LANES * HEAD_CHANNELS);
    add_block(trial, FEED_DENSE, 32)->down = matrices(trial, 1, 32, channels);
    add_block(trial, feed, channels);
    BlockWeights *decoder = add_block(trial, FEED_DENSE, 32);
    decoder->up = matrices(trial, 1, channels, 32);
    decoder->skip_scale = halves(trial, 32);
    BlockWeights *post = add_block(trial, FEED_DENSE, 32);
    post->skip_scale = halves(trial, 32);
    post->up_scale = halves(trial, 32);
    post->head = halves(trial, HEAD_CHANNELS * OUTPUT_LANES);
}

static void compare(Trial *trial, const Geometry *geometry, PlanScope scope)
{
    Error error = {0};
    ShaderWeights weights = {0};
    plan_build(&trial->plan, &trial->model, geometry, scope);
    const Half *features = halves(trial, (int)size_area(geometry->field) * FEATURE_LANES);
    const bool ok = shader_weights_open(&weights, trial->gpu, &trial->model, &error) &&
                    shader_compare(&trial->device, &weights, &trial->plan, features, &error);
    shader_weights_close(&weights, trial->gpu);
    release(trial);
    if (!ok)
        fail_msg("%s", error.message);
}

/* Each level is more than half of the one above. */
static const Geometry small = {.field = {12, 12}, .levels = {{8, 8}, {8, 4}}};

static void extreme_values(void **state)
{
    Trial *trial = start(state);
    const uint32_t rounds = gpu_is_software(&trial->real_info) ? 48 : 96;
    for (uint32_t round = 0; round < rounds; round++) {
        trial->extreme_share = 1 + round % 6;
        draw_model(trial, FEED_EXPERTS, 64);
        compare(trial, &small, PLAN_ALL_TENSORS);
    }
}

/* The ViT at half its width, on 80 tokens: two runs of keys, the second padded. */
static void global_attention(void **state)
{
    Trial *trial = start(state);
    for (uint32_t round = 0; round < 2; round++) {
        trial->extreme_share = round * 4;
        draw_model(trial, FEED_VIT, 512);
        compare(trial, &(Geometry){.field = {80, 8}, .levels = {{40, 4}, {20, 4}}}, PLAN_ALL_TENSORS);
    }
}

static void a_merge_without_input(void **state)
{
    Trial *trial = start(state);
    draw_model(trial, FEED_EXPERTS, 64);
    trial->blocks[3].up.bytes = allocate(trial, (size_t)64 * 32);
    compare(trial, &small, PLAN_HEAD_ONLY);
}

/* The layer under the route refuses any binding, allocation or dispatch that passes these. */
static void small_limits(void **state)
{
    Trial *trial = start(state);
    GpuInfo *info = &trial->gpu->physical.info;
    assert_true(shader_self_test(&trial->device, &(Error){0})); /* allocates the staging buffer */
    info->properties.limits.maxStorageBufferRange = 100 << 10;
    info->properties.limits.maxComputeWorkGroupCount[1] = 2;
    info->max_allocation = 400 << 10;
    draw_model(trial, FEED_EXPERTS, 64);
    compare(trial, &(Geometry){.field = {96, 44}, .levels = {{48, 24}, {28, 12}}}, PLAN_ALL_TENSORS);
}

/* The shader rounds twice in act()'s fmas. The halves go in as the seeds of a product of zeros. */
static void activation_of_every_half(void **state)
{
    enum { COUNT = 1 << 16, ROWS = COUNT / TILE_COLUMNS };
    Trial *trial = start(state);
    Error error = {0};
    BlockWeights *block = add_block(trial, FEED_DENSE, TILE_COLUMNS);
    Half *ones = allocate(trial, TILE_COLUMNS * sizeof *ones);
    for (int i = 0; i < TILE_COLUMNS; i++)
        ones[i] = HALF_ONE;
    block->ffn_scale = ones;
    ShaderWeights weights = {0};
    GpuBuffer zeros;
    GpuBuffer seeds;
    GpuBuffer codes;
    assert_true(shader_weights_open(&weights, trial->gpu, &trial->model, &error));
    assert_true(gpu_buffer_open(trial->gpu, &zeros, COUNT, GPU_MEMORY_UPLOAD, &error));
    assert_true(gpu_buffer_open(trial->gpu, &seeds, COUNT * sizeof(Half), GPU_MEMORY_UPLOAD, &error));
    assert_true(gpu_buffer_open(trial->gpu, &codes, COUNT, GPU_MEMORY_DOWNLOAD, &error));
    memset(zeros.mapped, 0, COUNT);
    for (int i = 0; i < COUNT; i++)
        ((Half *)seeds.mapped)[i] = (Half)i;
    const ShaderLaunch launch = {
        .kernel = KERNEL_PRODUCT,
        .step = &(Step){.weights = block},
        .parameters = {.one = 1,
                       .mode = PRODUCT_ACTIVATE,
                       .width = ROWS,
                       .height = 1,
                       .channels = 32,
                       .input_channels = 32,
                       .residual_bytes = 2,
                       .writes_codes = 1,
                       .matrix = shader_weight_offset(block, block->proj.bytes),
                       .matrix_rows = 32,
                       .matrix_columns = 32,
                       .part = 32,
                       .residual_scale = shader_weight_offset(block, ones)},
        .ranges = {[BIND_INPUT] = gpu_whole(&zeros), gpu_whole(&seeds), gpu_whole(&codes)},
        .groups_x = 1,
        .groups_y = ROWS / TILE_ROWS,
    };
    GpuCommands *commands = gpu_commands_begin(trial->gpu, GPU_QUEUE_COMPUTE, &error);
    shader_record(&trial->device, &weights, &launch, commands);
    gpu_full_barrier(commands);
    assert_true(gpu_commands_end(commands, &error) && gpu_run(commands, &error));
    for (int i = 0; i < COUNT; i++) /* a product never gives -0 */
        assert_int_equal(((E4m3 *)codes.mapped)[i], activation(i == HALF_SIGN ? 0 : (Half)i));
    gpu_commands_close(commands);
    gpu_buffer_close(trial->gpu, &zeros);
    gpu_buffer_close(trial->gpu, &seeds);
    gpu_buffer_close(trial->gpu, &codes);
    shader_weights_close(&weights, trial->gpu);
}

/* Those that this device would not choose for itself. */
static void the_other_variants(void **state)
{
    Trial *trial = start(state);
    const ShaderDevice usual = trial->device;
    for (int uses_fma = 0; uses_fma < 2; uses_fma++) {
        const ShaderVariant variant = {uses_fma, uses_fma && !gpu_is_software(&trial->real_info)};
        assert_true(shader_device_open(&trial->device, trial->gpu, variant, &(Error){0}));
        for (uint32_t round = 0; round < 4; round++) {
            trial->extreme_share = 2 * round;
            draw_model(trial, FEED_EXPERTS, 64);
            compare(trial, &small, PLAN_ALL_TENSORS);
        }
        shader_device_close(&trial->device);
    }
    trial->device = usual;
}

static void drop_dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    (void)commands, (void)x, (void)y, (void)z;
}

static void the_self_test_refuses_wrong_results(void **state)
{
    Trial *trial = start(state);
    Error error = {0};
    const PFN_vkCmdDispatch dispatch = trial->gpu->vkCmdDispatch;
    trial->gpu->vkCmdDispatch = drop_dispatch;
    const bool passed = shader_self_test(&trial->device, &error);
    trial->gpu->vkCmdDispatch = dispatch;
    assert_false(passed);
    assert_int_equal(error.status, STATUS_UNAVAILABLE);
    assert_message(&error, "the self-test failed: word");
}

static int open_trial(void **state)
{
    Trial *trial = *state = memory_new(1, sizeof *trial, &(Error){0});
    if (trial)
        trial->model.blocks = trial->blocks;
    return !trial;
}

static int close_trial(void **state)
{
    Trial *trial = *state;
    release(trial);
    shader_device_close(&trial->device);
    gpu_close(trial->gpu);
    free(trial);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_self_test_refuses_wrong_results),
        cmocka_unit_test(extreme_values),
        cmocka_unit_test(global_attention),
        cmocka_unit_test(a_merge_without_input),
        cmocka_unit_test(small_limits),
        cmocka_unit_test(activation_of_every_half),
        cmocka_unit_test(the_other_variants),
    };
    return cmocka_run_group_tests(tests, open_trial, close_trial);
}
