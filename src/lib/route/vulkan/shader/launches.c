/*
 * Turns a plan's steps into launches. A step is taken in bands of whole rows of windows, so that no binding
 * passes the device's range and the scratch buffers stay small.
 */
#include "route/vulkan/shader/shader.h"

/* The most that a step binds for each element that it writes: a pool reads four halves. */
enum { BAND_BYTES_PER_ELEMENT = 8 };

/* Some rows of a tensor, or of a scratch buffer. All zero if there is none. */
typedef struct {
    GpuRange range;
    Size size;
    int channels;
    int element_bytes;
} TensorRows;

typedef struct {
    ShaderProgram *program;
    const Step *step;
    int top, bottom; /* rows of the step's result */
    int origin_y;    /* of the windows, from `top` */
} StepBand;

/* What a launch reads and writes. The residual is multiplied by `scale`. */
typedef struct {
    int mode;
    TensorRows input, residual;
    const Half *scale, *extra;
    int part;
    TensorRows codes, halves;
} LaunchOperands;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

static TensorRows tensor_rows(const StepBand *band, int index, int top, int bottom)
{
    if (index == NO_TENSOR)
        return (TensorRows){0};
    const Tensor *tensor = &band->program->plan->tensors[index];
    const size_t row = tensor_bytes(tensor) / (size_t)tensor->size.height;
    const int rows = smaller(bottom, tensor->size.height) - top;
    return (TensorRows){{band->program->homes[index], (size_t)top * row, (size_t)rows * row},
                        {tensor->size.width, rows},
                        tensor->channels,
                        tensor->element == ELEMENT_HALF ? 2 : 1};
}

static TensorRows band_of(const StepBand *band, int index)
{
    return tensor_rows(band, index, band->top, band->bottom);
}

static TensorRows scratch(const StepBand *band, int which, Size size, int channels, int element_bytes)
{
    GpuBuffer *buffer = &band->program->buffers[which];
    const size_t bytes = size_area(size) * (size_t)channels * (size_t)element_bytes;
    if (bytes > buffer->size)
        buffer->size = bytes;
    return (TensorRows){{buffer, 0, bytes}, size, channels, element_bytes};
}

static LaunchOperands to_results(const StepBand *band, LaunchOperands operands)
{
    operands.codes = band_of(band, band->step->out);
    operands.halves = band_of(band, band->step->out_raw);
    return operands;
}

static ShaderLaunch new_launch(const StepBand *band, ShaderKernel kernel, const char *name,
                               const LaunchOperands *operands)
{
    const BlockWeights *weights = band->step->weights;
    const TensorRows *result = operands->codes.channels ? &operands->codes : &operands->halves;
    return (ShaderLaunch){
        .kernel = kernel,
        .name = name,
        .step = band->step,
        .parameters =
            {
                .one = 1,
                .mode = operands->mode,
                .width = result->size.width,
                .height = result->size.height,
                .channels = result->channels,
                .input_width = operands->input.size.width,
                .input_height = operands->input.size.height,
                .input_channels = operands->input.channels,
                .origin_x = band->step->origin_x,
                .origin_y = band->origin_y,
                .residual_bytes = operands->residual.element_bytes,
                .writes_codes = operands->codes.channels > 0,
                .writes_halves = operands->halves.channels > 0,
                .residual_scale = shader_weight_offset(weights, operands->scale),
                .extra = shader_weight_offset(weights, operands->extra),
            },
        .ranges =
            {
                [BIND_INPUT] = operands->input.range,
                [BIND_RESIDUAL] = operands->residual.range,
                [BIND_CODES] = operands->codes.range,
                [BIND_HALVES] = operands->halves.range,
            },
    };
}

static int token_count(const ShaderLaunch *launch)
{
    return launch->parameters.width * launch->parameters.height;
}

/*
 * Appends the launch, in equal pieces if it has too many workgroups or too much work. `terms` is the number
 * of products that each element of the result adds up.
 */
static void append(ShaderProgram *program, ShaderLaunch *launch, int groups_x, int groups_y, int terms)
{
    const double flop = 2.0 * token_count(launch) * launch->parameters.channels * terms;
    const int most = smaller(program->max_groups, divide_up(groups_y, (int)(flop / SUBMISSION_FLOP) + 1));
    for (int first = 0; first < groups_y; first += most) {
        launch->parameters.first_group = first;
        launch->groups_x = groups_x;
        launch->groups_y = smaller(most, groups_y - first);
        launch->flop = flop * launch->groups_y / groups_y;
        if (program->launches)
            program->launches[program->launch_count] = *launch;
        program->launch_count++;
    }
}

static void add_product(const StepBand *band, const char *name, const Matrix *matrix, LaunchOperands operands)
{
    ShaderLaunch launch = new_launch(band, KERNEL_PRODUCT, name, &operands);
    launch.parameters.matrix = shader_weight_offset(band->step->weights, matrix->bytes);
    launch.parameters.matrix_rows = matrix->rows;
    launch.parameters.matrix_columns = matrix->columns;
    launch.parameters.part = operands.part ? operands.part : matrix->rows;
    append(band->program, &launch, launch.parameters.channels / TILE_COLUMNS,
           divide_up(token_count(&launch), TILE_ROWS), matrix->rows);
}

static void add_attention(const StepBand *band, LaunchOperands operands)
{
    ShaderLaunch launch = new_launch(band, KERNEL_ATTENTION, "attention", &operands);
    const struct ShaderParameters *job = &launch.parameters;
    const int runs = divide_up(token_count(&launch), WINDOW_TOKENS);
    const int windows = divide_up(job->width - job->origin_x, WINDOW_SIDE) *
                        divide_up(job->height - job->origin_y, WINDOW_SIDE);
    const bool is_global = operands.mode == ATTENTION_GLOBAL;
    append(band->program, &launch, job->channels / HEAD_CHANNELS, is_global ? runs : windows,
           2 * (is_global ? token_count(&launch) : WINDOW_TOKENS));
}

static void add_pointwise(const StepBand *band, const char *name, const Half *matrix, LaunchOperands operands)
{
    operands = to_results(band, operands);
    ShaderLaunch launch = new_launch(band, KERNEL_POINTWISE, name, &operands);
    launch.parameters.matrix = shader_weight_offset(band->step->weights, matrix);
    append(band->program, &launch, 1,
           divide_up(token_count(&launch) * launch.parameters.channels / 4, GROUP_THREADS),
           matrix ? operands.input.channels : 0);
}

/* From x to y. The caller sets only `codes` and `halves` in `y`. */
static void add_feed_forward(const StepBand *band, TensorRows x, LaunchOperands y)
{
    const BlockWeights *weights = band->step->weights;
    const TensorRows narrow = scratch(band, SCRATCH_NARROW, x.size, x.channels, 1);
    const TensorRows hidden = scratch(band, SCRATCH_WIDE, x.size, weights->w1.count * weights->w1.columns, 1);
    y.residual = band->step->raw == NO_TENSOR ? x : band_of(band, band->step->raw);
    y.scale = weights->ffn_scale;
    if (weights->w0.bytes)
        add_product(band, "w0", &weights->w0, (LaunchOperands){.input = x, .codes = narrow});
    add_product(band, "w1", &weights->w1,
                (LaunchOperands){PRODUCT_ACTIVATE, weights->w0.bytes ? narrow : x, .codes = hidden});
    if (weights->w3.bytes) {
        add_product(band, "w2", &weights->w2, (LaunchOperands){.input = hidden, .codes = narrow});
        y.input = narrow;
        add_product(band, "w3", &weights->w3, y);
    } else {
        y.input = hidden;
        y.part = weights->feed == FEED_VIT ? VIT_W2_PART : 0;
        add_product(band, "w2", &weights->w2, y);
    }
}

static void add_block(const StepBand *band)
{
    const BlockWeights *weights = band->step->weights;
    const bool is_global = band->step->kind == STEP_GLOBAL_BLOCK;
    const bool keeps_raw_y = weights->feed == FEED_DENSE;
    const TensorRows x = band_of(band, band->step->x);
    const TensorRows y = scratch(band, SCRATCH_Y, x.size, x.channels, 1);
    const TensorRows raw_y =
        keeps_raw_y ? scratch(band, SCRATCH_RAW_Y, x.size, x.channels, 2) : (TensorRows){0};
    const TensorRows heads = scratch(band, SCRATCH_WIDE, x.size, 3 * x.channels, 1);
    const TensorRows attended = scratch(band, SCRATCH_NARROW, x.size, x.channels, 1);

    add_feed_forward(band, x, (LaunchOperands){.codes = y, .halves = raw_y});
    add_product(band, "qkv", &weights->qkv,
                (LaunchOperands){is_global ? PRODUCT_GLOBAL_HEADS : PRODUCT_WINDOW_HEADS, y,
                                 .extra = weights->temperature, .part = is_global ? VIT_QKV_PART : 0,
                                 .codes = heads});
    add_attention(band, (LaunchOperands){is_global ? ATTENTION_GLOBAL : ATTENTION_WINDOW, heads,
                                         .extra = weights->prior, .codes = attended});
    add_product(
        band, "proj", &weights->proj,
        to_results(band, (LaunchOperands){PRODUCT_PLAIN, attended, keeps_raw_y ? raw_y : y,
                                          weights->attn_scale, .part = is_global ? VIT_PROJ_PART : 0}));
}

static void add_merge(const StepBand *band)
{
    const Step *step = band->step;
    const BlockWeights *weights = step->weights;
    const TensorRows x = tensor_rows(band, step->x, band->top / 2, band->bottom / 2);
    LaunchOperands merge = {POINTWISE_MERGE, x, band_of(band, step->skip), .scale = weights->skip_scale};
    if (step->kind == STEP_POST_MERGE) {
        merge.mode = POINTWISE_POST_MERGE;
        merge.extra = weights->up_scale;
    } else if (step->x != NO_TENSOR) {
        merge.input = scratch(band, SCRATCH_WIDE, x.size, weights->channels, 2);
        add_product(band, "up", &weights->up,
                    (LaunchOperands){.input = x, .part = step->part, .halves = merge.input});
    }
    add_pointwise(band, "merge", NULL, merge);
}

static void add_band(const StepBand *band)
{
    const Step *step = band->step;
    switch (step->kind) {
    case STEP_ADAPTER:
    case STEP_HEAD:
        add_pointwise(band, "dot16", step->kind == STEP_HEAD ? step->weights->head : step->weights->adapter,
                      (LaunchOperands){POINTWISE_DOT16, .input = band_of(band, step->raw)});
        break;
    case STEP_WINDOW_BLOCK:
    case STEP_GLOBAL_BLOCK:
        add_block(band);
        break;
    case STEP_POOL:
        add_pointwise(band, "pool", NULL,
                      (LaunchOperands){POINTWISE_POOL, .input = tensor_rows(band, step->raw, 2 * band->top,
                                                                            2 * band->bottom)});
        break;
    case STEP_DOWN:
        add_product(band, "down", &step->weights->down,
                    to_results(band, (LaunchOperands){.input = band_of(band, step->x)}));
        break;
    case STEP_MERGE:
    case STEP_POST_MERGE:
        add_merge(band);
        break;
    }
}

/* Bands are nearly equal. The ViT is one band: at the largest picture, it is within every device's range. */
static int band_height(const ShaderProgram *program, const Step *step, Size size)
{
    if (step->kind == STEP_GLOBAL_BLOCK)
        return size.height;
    const size_t window_row =
        (size_t)size.width * WINDOW_SIDE * (size_t)step->weights->channels * BAND_BYTES_PER_ELEMENT;
    const int most = program->max_range > window_row ? (int)(program->max_range / window_row) : 1;
    const int window_rows = divide_up(size.height - step->origin_y, WINDOW_SIDE);
    return divide_up(window_rows, divide_up(window_rows, most)) * WINDOW_SIDE;
}

void shader_program_list_launches(ShaderProgram *program)
{
    const Plan *plan = program->plan;
    program->launch_count = 0;
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const Size size = step_result(plan, step)->size;
        const int height = band_height(program, step, size);
        for (int top = step->origin_y; top < size.height; top += height)
            add_band(&(StepBand){program, step, top < 0 ? 0 : top, smaller(top + height, size.height),
                                 smaller(top, 0)});
    }
}
