#include "route/vulkan/frame_steps.h"

#include "base/memory.h"
#include "frame/noise.h"
#include "route/vulkan/kernels.h"

/* As in shaders/frame/buffers.glsl. */
enum {
    BIND_PLANES = 0,
    BIND_LUMA = 3,
    BIND_PREVIOUS_LUMA = 4,
    BIND_VECTORS = 5,
    BIND_SCRATCH = 6,
    BIND_FEATURES = 7,
    BIND_HEAD = 8,
    BIND_HISTORY = 9,
    BIND_SETUP = 13
};
enum { WINDOW_COUNT = BIND_HISTORY, BINDING_COUNT = BIND_SETUP + 1 };
_Static_assert(BINDING_COUNT - FRAME_STEP_BUFFERS == 0, "a device is chosen by this count");
enum { GROUP_WIDTH = 32, GROUP_HEIGHT = 4 };

/* Chroma filters reach at most this many luma rows beyond a band. A multiple of every subsampling. */
enum { BAND_MARGIN = 8 };

typedef struct {
    int32_t stride, start;
} Window;

typedef struct {
    int32_t first_row, end_row;
    int32_t past, is_last;
    Window windows[WINDOW_COUNT];
} Band;

typedef struct {
    int first, end;
} Rows;

/* Memory that is bound a band at a time. */
typedef struct {
    GpuRange range; /* empty if the runner does without it */
    int height;
    size_t element_size;
    int shift; /* from the picture's rows to these */
} Raster;

static const uint32_t luma_code[] = {
#include "shaders/frame/luma.inc"
};
static const uint32_t features_code[] = {
#include "shaders/frame/features.inc"
};
static const uint32_t compose_code[] = {
#include "shaders/frame/compose.inc"
};
static const uint32_t chroma_code[] = {
#include "shaders/frame/chroma.inc"
};

GpuShaderSource gpu_step_source(FrameStep step)
{
    const uint32_t *codes[] = {luma_code, features_code, compose_code, chroma_code};
    const size_t sizes[] = {sizeof luma_code, sizeof features_code, sizeof compose_code, sizeof chroma_code};
    return (GpuShaderSource){.code = codes[step],
                             .code_size = sizes[step],
                             .buffer_count = BINDING_COUNT,
                             .push_size = sizeof(Band)};
}

static bool open_shaders(GpuSteps *steps, Error *error)
{
    const Runner *runner = steps->runner;
    const Variant *variant = &runner->setup.variant;
    const uint32_t constants[] = {(uint32_t)variant->plane_count, (uint32_t)variant->sample_bytes,
                                  (uint32_t)variant->shift_x,     (uint32_t)variant->shift_y,
                                  (uint32_t)variant->transfer,    (uint32_t)steps->history_part_bits};
    const bool is_needed[] = {runner->sizes.luma > 0, runner->network != NULL, true,
                              variant->shift_x + variant->shift_y > 0};
    for (FrameStep step = 0; step < FRAME_STEP_COUNT; step++) {
        if (!is_needed[step])
            continue;
        GpuShaderSource source = gpu_step_source(step);
        source.constants = constants;
        source.constant_count = COUNT_OF(constants);
        steps->shaders[step] = gpu_shader_open(steps->gpu, &source, error);
        if (!steps->shaders[step])
            return false;
    }
    return true;
}

static bool open_buffer(const GpuSteps *steps, GpuBuffer *buffer, size_t size, Error *error)
{
    return size == 0 || gpu_buffer_open(steps->gpu, buffer, size, GPU_MEMORY_DEVICE, error);
}

/* Vulkan promises a range of 2^27 bytes, and the largest history fills its four bindings with that. */
static void fit_binding_range(GpuSteps *steps)
{
    const Runner *runner = steps->runner;
    const size_t limit = gpu_info(steps->gpu)->properties.limits.maxStorageBufferRange;
    const size_t range = limit < INT32_MAX ? limit : INT32_MAX; /* shaders index with signed integers */
    if (runner->sizes.history > range)
        while (sizeof(Texel) << (steps->history_part_bits + 1) <= range)
            steps->history_part_bits++;
    const size_t widest_row = runner->network ? runner->sizes.features / (size_t)runner->setup.field_height
                                              : runner->sizes.strides[0] * sizeof(Texel);
    const int rows = (int)((range - BINDING_ALIGNMENT) / widest_row);
    steps->band_rows = (rows / BAND_MARGIN - 2) * BAND_MARGIN;
}

bool gpu_steps_open(GpuSteps *steps, Gpu *gpu, const Runner *runner, Error *error)
{
    const RunnerSizes *sizes = &runner->sizes;
    steps->gpu = gpu;
    steps->runner = runner;
    fit_binding_range(steps);
    return open_buffer(steps, &steps->luma, sizes->luma, error) &&
           open_buffer(steps, &steps->previous_luma, sizes->luma, error) &&
           open_buffer(steps, &steps->vectors, sizes->luma ? sizes->vectors : 0, error) &&
           open_buffer(steps, &steps->scratch, sizes->scratch, error) &&
           open_buffer(steps, &steps->history, sizes->history, error) &&
           open_buffer(steps, &steps->placeholder, BINDING_ALIGNMENT, error) && open_shaders(steps, error);
}

void gpu_steps_close(GpuSteps *steps)
{
    if (!steps->gpu)
        return;
    for (int step = 0; step < FRAME_STEP_COUNT; step++)
        gpu_shader_close(steps->gpu, steps->shaders[step]);
    GpuBuffer *buffers[] = {&steps->luma,    &steps->previous_luma, &steps->vectors,
                            &steps->scratch, &steps->history,       &steps->placeholder};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_close(steps->gpu, buffers[i]);
}

static void describe_rasters(const GpuSteps *steps, const GpuFrame *frame, Raster *rasters)
{
    const Runner *runner = steps->runner;
    const int height = runner->format.height;
    for (int plane = 0; plane < picture_plane_count(&runner->format); plane++) {
        const int rows = picture_plane_height(&runner->format, plane);
        const GpuRange range = {frame->picture.buffer,
                                frame->picture.offset + runner->sizes.plane_offsets[plane],
                                runner->sizes.strides[plane] * (size_t)rows};
        rasters[BIND_PLANES + plane] =
            (Raster){range, rows, sizeof(uint32_t), plane ? runner->format.chroma_shift_y : 0};
    }
    rasters[BIND_LUMA] = (Raster){gpu_whole(&steps->luma), height, sizeof(uint32_t), 0};
    rasters[BIND_PREVIOUS_LUMA] = (Raster){gpu_whole(&steps->previous_luma), height, sizeof(uint32_t), 0};
    rasters[BIND_VECTORS] = (Raster){frame->vectors, height, sizeof(MotionVector), 0};
    rasters[BIND_SCRATCH] = (Raster){gpu_whole(&steps->scratch), height, sizeof(Texel), 0};
    if (runner->network) {
        const GpuNetwork *network = runner->network->state;
        const int rows = runner->setup.field_height;
        rasters[BIND_FEATURES] =
            (Raster){{&network->features, 0, runner->sizes.features}, rows, 8 * sizeof(Half), 0};
        rasters[BIND_HEAD] = (Raster){{&network->head, 0, runner->sizes.head}, rows, sizeof(Texel), 0};
    }
}

static GpuRange bind_rows(const Raster *raster, Rows rows, Window *window)
{
    const size_t stride = raster->range.size / (size_t)raster->height;
    const int first = clamp_int((rows.first - BAND_MARGIN) >> raster->shift, 0, raster->height);
    const int end = clamp_int((rows.end + BAND_MARGIN) >> raster->shift, 0, raster->height);
    const size_t offset =
        (raster->range.offset + (size_t)first * stride) / BINDING_ALIGNMENT * BINDING_ALIGNMENT;
    window->stride = (int32_t)(stride / raster->element_size);
    window->start =
        (int32_t)(((int64_t)offset - (int64_t)raster->range.offset) / (int64_t)raster->element_size);
    return (GpuRange){raster->range.buffer, offset, raster->range.offset + (size_t)end * stride - offset};
}

static void bind_history(const GpuSteps *steps, GpuRange *parts)
{
    const size_t size = steps->history.size;
    const size_t part_size = steps->history_part_bits ? sizeof(Texel) << steps->history_part_bits : size;
    for (size_t part = 0, offset = 0; offset < size; part++, offset += part_size)
        parts[part] =
            (GpuRange){&steps->history, offset, size - offset < part_size ? size - offset : part_size};
}

/* The rows of the picture that rows of the field read. */
static Rows mirrored_rows(Rows field, int height)
{
    Rows rows = {height, 0};
    for (int y = field.first; y < field.end; y++) {
        const int row = mirrored(y, height);
        rows.first = row < rows.first ? row : rows.first;
        rows.end = row < rows.end ? rows.end : row + 1;
    }
    return rows;
}

static void record_band(const GpuSteps *steps, FrameStep step, const GpuFrame *frame, RunnerPass pass,
                        Rows rows, GpuCommands *commands)
{
    const Setup *setup = &steps->runner->setup;
    const int shift = step == FRAME_CHROMA ? setup->variant.shift_y : 0;
    Band band = {rows.first >> shift, (rows.end + (1 << shift) - 1) >> shift, pass.past, pass.is_last, {{0}}};

    GpuRange bindings[BINDING_COUNT];
    for (int i = 0; i < BINDING_COUNT; i++)
        bindings[i] = gpu_whole(&steps->placeholder);
    Raster rasters[WINDOW_COUNT] = {0};
    describe_rasters(steps, frame, rasters);
    const Rows picture_rows = mirrored_rows(rows, setup->height);
    for (int i = 0; i < WINDOW_COUNT; i++)
        if (rasters[i].range.size)
            bindings[i] = bind_rows(&rasters[i], i == BIND_FEATURES ? rows : picture_rows, &band.windows[i]);
    bind_history(steps, &bindings[BIND_HISTORY]);
    bindings[BIND_SETUP] = frame->setup;

    const int widths[FRAME_STEP_COUNT] = {setup->width, setup->field_width, setup->width, setup->across.size};
    gpu_dispatch(commands, steps->shaders[step], bindings, &band,
                 (uint32_t)(widths[step] + GROUP_WIDTH - 1) / GROUP_WIDTH,
                 (uint32_t)(band.end_row - band.first_row + GROUP_HEIGHT - 1) / GROUP_HEIGHT, 1);
    gpu_barrier(commands);
}

void gpu_steps_record(const GpuSteps *steps, FrameStep step, const GpuFrame *frame, RunnerPass pass,
                      GpuCommands *commands)
{
    const Setup *setup = &steps->runner->setup;
    const int height = step == FRAME_FEATURES ? setup->field_height : setup->height;
    for (int y = 0; steps->shaders[step] && y < height; y += steps->band_rows)
        record_band(steps, step, frame, pass, (Rows){y, clamp_int(y + steps->band_rows, 0, height)},
                    commands);
}
