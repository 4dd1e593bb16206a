/* Lays a block's weights out in a buffer of 32-bit words, and uploads them. */
#include <stdlib.h>

#include "base/memory.h"
#include "route/vulkan/shader/shader.h"

enum { VECTOR_COUNT = 8, ARRAY_COUNT = VECTOR_COUNT + 8 };

typedef struct {
    const void *source; /* NULL if the block lacks it */
    int offset, words;
} WeightArray;

typedef struct {
    WeightArray parts[ARRAY_COUNT]; /* the arrays of halves, then the matrices */
    int words;
} WeightArrays;

static WeightArray matrix_part(const Matrix *matrix)
{
    return (WeightArray){matrix->bytes, .words = matrix->count * matrix->rows * matrix->columns / 4};
}

static WeightArrays lay_out(const BlockWeights *block)
{
    const int heads = block->channels / HEAD_CHANNELS;
    WeightArrays layout = {
        .parts =
            {
                {block->ffn_scale, .words = block->channels},
                {block->attn_scale, .words = block->channels},
                {block->skip_scale, .words = block->channels},
                {block->up_scale, .words = block->channels},
                {block->prior, .words = heads * WINDOW_TOKENS * WINDOW_TOKENS},
                {block->adapter, .words = FEATURE_LANES * HEAD_CHANNELS},
                {block->head, .words = HEAD_CHANNELS * OUTPUT_LANES},
                {block->temperature, .words = heads},
                matrix_part(&block->w0),
                matrix_part(&block->w1),
                matrix_part(&block->w2),
                matrix_part(&block->w3),
                matrix_part(&block->qkv),
                matrix_part(&block->proj),
                matrix_part(&block->up),
                matrix_part(&block->down),
            },
        .words = TABLE_WORDS,
    };
    for (WeightArray *part = layout.parts; part < layout.parts + ARRAY_COUNT; part++) {
        part->offset = layout.words;
        part->words = part->source ? part->words : 0;
        layout.words += (part->words + 31) / 32 * 32; /* whole cache lines */
    }
    return layout;
}

int shader_weight_offset(const BlockWeights *block, const void *part)
{
    const WeightArrays layout = lay_out(block);
    for (int i = 0; i < ARRAY_COUNT; i++)
        if (layout.parts[i].source == part)
            return layout.parts[i].offset;
    return 0;
}

size_t shader_weights_size(const Model *model)
{
    size_t words = 0;
    for (int i = 0; i < model->block_count; i++)
        words += (size_t)lay_out(&model->blocks[i]).words;
    return words * sizeof(float);
}

/* rcp's entries are not yet rounded to half, since its result may be subnormal. */
static void fill_floats(const WeightArrays *layout, float *floats)
{
    for (int i = RCP_TABLE; i < RSQRT_TABLE; i++)
        floats[i] = 1.0F / half_to_float((Half)(HALF_ONE + i - RCP_TABLE));
    for (int i = RSQRT_TABLE; i < TABLE_WORDS; i++)
        floats[i] = half_to_float(half_rsqrt((Half)(HALF_ONE + i - RSQRT_TABLE)));
    for (const WeightArray *part = layout->parts; part < layout->parts + VECTOR_COUNT; part++)
        for (int i = 0; i < part->words; i++)
            floats[part->offset + i] = half_to_float(((const Half *)part->source)[i]);
}

static GpuRange words_of(const GpuBuffer *buffer, int offset, int words)
{
    return (GpuRange){buffer, (size_t)offset * sizeof(float), (size_t)words * sizeof(float)};
}

static bool upload_block(Gpu *gpu, const BlockWeights *block, GpuBuffer *buffer, Error *error)
{
    const WeightArrays layout = lay_out(block);
    const WeightArray *matrices = layout.parts + VECTOR_COUNT;
    float *floats = memory_new((size_t)matrices->offset, sizeof *floats, error);
    if (!floats)
        return false;
    fill_floats(&layout, floats);
    bool ok = gpu_buffer_open(gpu, buffer, (size_t)layout.words * sizeof(float), GPU_MEMORY_DEVICE, error) &&
              gpu_upload(gpu, words_of(buffer, 0, matrices->offset), floats, error);
    for (const WeightArray *part = matrices; ok && part < layout.parts + ARRAY_COUNT; part++)
        ok = gpu_upload(gpu, words_of(buffer, part->offset, part->words), part->source, error);
    free(floats);
    return ok;
}

bool shader_weights_open(ShaderWeights *weights, Gpu *gpu, const Model *model, Error *error)
{
    weights->model = model;
    weights->blocks = memory_new((size_t)model->block_count, sizeof *weights->blocks, error);
    bool ok = weights->blocks;
    for (int i = 0; ok && i < model->block_count; i++)
        ok = upload_block(gpu, &model->blocks[i], &weights->blocks[i], error);
    return ok;
}

void shader_weights_close(ShaderWeights *weights, Gpu *gpu)
{
    for (int i = 0; weights->blocks && i < weights->model->block_count; i++)
        gpu_buffer_close(gpu, &weights->blocks[i]);
    free(weights->blocks);
}
