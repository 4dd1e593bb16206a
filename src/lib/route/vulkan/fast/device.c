/* The kernels' code, and the pipelines made from it. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "route/vulkan/fast/fast.h"

typedef struct {
    const uint32_t *words;
    size_t size;
} Code;

#include "shaders/fast/codes.inc"

#define CODE(name) {name, sizeof(name)}
#define IN_EACH_KIND(kernel) {CODE(kernel##_pairs), CODE(kernel##_half_sums), CODE(kernel##_float_sums)}

static const Code codes[][TILE_KIND_COUNT] = {
    [FAST_BLOCK] = IN_EACH_KIND(block),
    [FAST_PRODUCT] = IN_EACH_KIND(product),
    [FAST_EXPERTS] = IN_EACH_KIND(experts),
    [FAST_HEADS] = IN_EACH_KIND(heads),
    [FAST_GLOBAL] = IN_EACH_KIND(global),
    [FAST_RESIZE] = {CODE(resize_pairs), CODE(resize_pairs), CODE(resize_pairs)},
    [FAST_PROBE] = {{0}, CODE(probe_half_sums), CODE(probe_half_sums)},
};

/* From SPIR-V's specification. An instruction's first word is its length in words, and then its opcode. */
enum {
    HEADER_WORDS = 5,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_FUNCTION = 54,
    FUNCTION_CONTROL_WORD = 3,
    ALWAYS_INLINE = 1,
    MODE_DENORM_PRESERVE = 4459,
    CAN_DENORM_PRESERVE = 4464
};

static bool asks_for_subnormals(const uint32_t *instruction)
{
    const uint32_t opcode = instruction[0] & 0xffff;
    return (opcode == OP_CAPABILITY && instruction[1] == CAN_DENORM_PRESERVE) ||
           (opcode == OP_EXECUTION_MODE && instruction[2] == MODE_DENORM_PRESERVE);
}

/*
 * Makes two changes that GLSL cannot express. A device that cannot promise subnormals may not be asked to;
 * the self-test shows whether that matters. And every function is marked for inlining: NVIDIA's compiler
 * otherwise passes tiles through memory, and a block takes four times as long.
 */
static size_t copy_code(const Code *code, bool keeps_subnormals, uint32_t *copy)
{
    size_t count = HEADER_WORDS;
    memcpy(copy, code->words, count * sizeof *copy);
    for (const uint32_t *next = code->words + count; next < code->words + code->size / sizeof *next;
         next += *next >> 16) {
        if (!keeps_subnormals && asks_for_subnormals(next))
            continue;
        memcpy(copy + count, next, (*next >> 16) * sizeof *copy);
        if ((*next & 0xffff) == OP_FUNCTION)
            copy[count + FUNCTION_CONTROL_WORD] = ALWAYS_INLINE;
        count += *next >> 16;
    }
    return count * sizeof *copy;
}

static GpuShader *compile(const FastDevice *device, const FastVariant *variant, Error *error)
{
    const FastStyle *style = &device->style;
    const MatrixShape *shape = &style->shape;
    const Code *code = &codes[variant->kernel][style->tiles];
    const int constants[ID_COUNT] = {[ID_GROUP_THREADS] = variant->teams * shape->threads,
                                     [ID_TEAM_THREADS] = shape->threads,
                                     [ID_BANDS] = variant->bands,
                                     [ID_CELLS] = variant->cells,
                                     [ID_UNROLL] = variant->unroll,
                                     [ID_M] = shape->m,
                                     [ID_N] = shape->n,
                                     [ID_K] = shape->k,
                                     [ID_CHAINS] = style->chains,
                                     [ID_LANE_WEIGHTS] = style->lane_weights,
                                     [ID_SLICED] = variant->is_sliced,
                                     [ID_KEEPS_LOOPS] = style->is_software};
    uint32_t *words = memory_new(code->size, 1, error);
    if (!words)
        return NULL;
    const GpuShaderSource source = {
        .code = words,
        .code_size = copy_code(code, gpu_info(device->gpu)->keeps_half_subnormals, words),
        .buffer_count = FAST_BINDINGS,
        .push_size = sizeof(struct FastParameters),
        .constants = (const uint32_t *)constants,
        .constant_count = ID_COUNT,
        .subgroup_size = style->tiles == TILES_IN_PAIRS ? 0 : shape->threads,
    };
    GpuShader *shader = gpu_shader_open(device->gpu, &source, error);
    free(words);
    return shader;
}

const FastPipeline *fast_device_want(FastDevice *device, const FastVariant *variant)
{
    FastPipeline *pipeline = device->pipelines;
    while (pipeline < device->pipelines + device->pipeline_count &&
           memcmp(&pipeline->variant, variant, sizeof *variant) != 0)
        pipeline++;
    if (pipeline == device->pipelines + device->pipeline_count) {
        assert(device->pipeline_count < MAX_FAST_PIPELINES);
        device->pipelines[device->pipeline_count++] = (FastPipeline){.variant = *variant};
    }
    return pipeline;
}

typedef struct {
    FastDevice *device;
    Error *errors; /* one for each pipeline */
} Compilation;

static void compile_if_missing(void *context, size_t item, int worker)
{
    (void)worker;
    const Compilation *work = context;
    FastPipeline *pipeline = &work->device->pipelines[item];
    if (!pipeline->shader)
        pipeline->shader = compile(work->device, &pipeline->variant, &work->errors[item]);
}

bool fast_device_compile(FastDevice *device, Error *error)
{
    const size_t count = (size_t)device->pipeline_count;
    Compilation work = {device, memory_new(count, sizeof *work.errors, error)};
    if (!work.errors)
        return false;
    pool_run(device->pool, count, compile_if_missing, &work);
    size_t done = 0;
    while (done < count && device->pipelines[done].shader)
        done++;
    if (done < count)
        *error = work.errors[done];
    free(work.errors);
    return done == count;
}

void fast_device_close(FastDevice *device)
{
    while (device->pipeline_count)
        gpu_shader_close(device->gpu, device->pipelines[--device->pipeline_count].shader);
}
