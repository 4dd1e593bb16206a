/*
 * The check at start-up. Vulkan lets a device choose how it rounds, and what it does with infinities
 * and NaNs. So the pipelines that will do the work first run a tiny network on such numbers, and must
 * equal plain C.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "model/synthetic.h"
#include "route/vulkan/shader/shader.h"

enum { WIDTH = 8, HEIGHT = 4, HIDDEN = 128, SAMPLE_BLOCKS = 2 };

typedef struct {
    E4m3 codes[HEAD_CHANNELS * HIDDEN + 1]; /* the weights are views of these two, each from another start */
    Half halves[WINDOW_TOKENS * WINDOW_TOKENS];
    Half skip_scale[HEAD_CHANNELS], up_scale[HEAD_CHANNELS];
    Half features[WIDTH * HEIGHT * FEATURE_LANES];
    BlockWeights blocks[SAMPLE_BLOCKS];
    Model model;
    Plan plan;
} Sample;

/* The tokens run through all sizes from zero to overflow. One has an infinity, and so gives NaNs. */
static void draw_numbers(Sample *sample)
{
    Draws draws = draws_start(1);
    for (size_t i = 0; i < COUNT_OF(sample->codes); i++)
        sample->codes[i] = quantize(half_from_double(draws_normal(&draws) / 8));
    for (size_t i = 0; i < COUNT_OF(sample->halves); i++)
        sample->halves[i] = half_from_double(draws_normal(&draws));
    for (size_t i = FEATURE_LANES; i < COUNT_OF(sample->features); i++)
        sample->features[i] =
            (Half)((i / FEATURE_LANES - 1) << 10 | (draws_next(&draws) & (HALF_SIGN | 0x3ff)));
    /* Where the merge adds next to nothing to a tie, an fma that rounds twice goes wrong. */
    for (int c = 0; c < HEAD_CHANNELS; c++) {
        sample->skip_scale[c] = c % 4 ? sample->halves[c] : half_from_double(128 + c / 2.0 + 0.125);
        sample->up_scale[c] = c % 4 ? sample->halves[HEAD_CHANNELS + c] : 1;
    }
    sample->features[0] = HALF_SIGN;
    sample->features[FEATURE_LANES] = HALF_INFINITY;
}

/* The network's first and last blocks, with nothing between them. */
static void build_network(Sample *sample)
{
    const Half *halves = sample->halves;
    for (int i = 0; i < SAMPLE_BLOCKS; i++)
        sample->blocks[i] = (BlockWeights){
            .feed = FEED_DENSE,
            .channels = HEAD_CHANNELS,
            .w1 = {sample->codes, HEAD_CHANNELS, HIDDEN, 1},
            .w2 = {sample->codes + 1, HIDDEN, HEAD_CHANNELS, 1},
            .qkv = {sample->codes + 2, HEAD_CHANNELS, 3 * HEAD_CHANNELS, 1},
            .proj = {sample->codes + 3, HEAD_CHANNELS, HEAD_CHANNELS, 1},
            .prior = halves,
            .ffn_scale = halves + 1,
            .attn_scale = halves + 2,
            .temperature = halves + 3,
        };
    sample->blocks[0].adapter = halves + 4;
    sample->blocks[1].skip_scale = sample->skip_scale;
    sample->blocks[1].up_scale = sample->up_scale;
    sample->blocks[1].head = halves + 5;
    sample->model = (Model){.block_count = SAMPLE_BLOCKS, .blocks = sample->blocks};
    const Geometry geometry = {.field = {WIDTH, HEIGHT}, .levels = {{4, 4}}};
    plan_build(&sample->plan, &sample->model, &geometry, PLAN_ALL_TENSORS);
}

bool shader_self_test(const ShaderDevice *device, Error *error)
{
    Sample *sample = memory_new(1, sizeof *sample, error);
    if (!sample)
        return false;
    draw_numbers(sample);
    build_network(sample);
    ShaderWeights weights = {0};
    const bool ok = shader_weights_open(&weights, device->gpu, &sample->model, error) &&
                    shader_compare(device, &weights, &sample->plan, sample->features, error);
    if (!ok)
        error_prefix(error, "the self-test failed");
    shader_weights_close(&weights, device->gpu);
    free(sample);
    return ok;
}
