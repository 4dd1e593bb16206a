/* The steps between blocks: the adapter, pool, `down`, merge and head. block.c has the blocks. */
#include "route/cpu/steps.h"

#include "route/cpu/work.h"

typedef struct {
    const Step *step;
    const StepTensors *tensors;
    Size grid; /* what the tiles run over: the smaller side of a pool or a merge */
} StepJob;

static Values step_output(const StepTensors *tensors, int channels)
{
    return values_of(tensors->out, tensors->out_raw, channels);
}

/*
 * Token (x, y) of `grid` stands for `side` x `side` tokens of `target`. For each token of the grid's tile
 * `index`, this finds one of those: `corner` 0 to 3 is top left, top right, bottom left or bottom right.
 */
static void tile_of_corners(CpuTile *tile, int index, Size grid, Size target, int side, int corner)
{
    int x = index * TILE_LANES % grid.width;
    int y = index * TILE_LANES / grid.width;
    for (int t = 0; t < TILE_LANES; t++) {
        const int across = x * side + corner % 2;
        const int down = y * side + corner / 2;
        const bool is_inside = y < grid.height && across < target.width && down < target.height;
        tile->token[t] = is_inside ? down * target.width + across : NO_TOKEN;
        if (++x == grid.width) {
            x = 0;
            y++;
        }
    }
}

/* The adapter and the head. */
static void halves_task(const CpuKernels *kernels, const void *context, int index, Span columns)
{
    const StepJob *job = context;
    const bool is_adapter = job->step->kind == STEP_ADAPTER;
    const int length = is_adapter ? FEATURE_LANES : HEAD_CHANNELS;
    CpuTile tile;
    HalfRow input[HEAD_CHANNELS];
    HalfRow sums[HEAD_CHANNELS];
    tile_in_order(&tile, index, (int)size_area(job->grid));
    values_load(kernels, input, length, values_of(NULL, job->tensors->raw, length), &tile);
    kernels->multiply_halves(sums, columns.count, input, length,
                             is_adapter ? job->step->weights->adapter : job->step->weights->head);
    values_store(kernels, sums, columns.count, step_output(job->tensors, columns.count), &tile);
}

static void pool_task(const CpuKernels *kernels, const void *context, int index, Span columns)
{
    const StepJob *job = context;
    const int channels = job->step->weights->channels;
    const Values input = values_from(values_of(NULL, job->tensors->raw, channels), 0, columns.first);
    CpuTile tile;
    HalfRow corners[4][HEAD_CHANNELS];
    for (int corner = 0; corner < 4; corner++) {
        tile_of_corners(&tile, index, job->grid, job->tensors->input_size, 2, corner);
        values_load(kernels, corners[corner], HEAD_CHANNELS, input, &tile);
    }
    kernels->add(corners[0], corners[1], HEAD_CHANNELS);
    kernels->add(corners[2], corners[3], HEAD_CHANNELS);
    kernels->add(corners[0], corners[2], HEAD_CHANNELS);
    kernels->scale(corners[0], &(Half){half_from_double(0.25)}, 0, HEAD_CHANNELS);
    tile_in_order(&tile, index, (int)size_area(job->grid));
    values_store(kernels, corners[0], HEAD_CHANNELS,
                 values_from(step_output(job->tensors, channels), 0, columns.first), &tile);
}

static void run_down(const CpuEngine *engine, const Matrix *down, const StepTensors *tensors)
{
    const ProductJob job = {.product = {.input = values_of(tensors->x, NULL, down->rows), .matrix = *down},
                            .output = step_output(tensors, down->columns),
                            .tokens = (int)size_area(tensors->size)};
    const TileStage stage = product_stage(&job);
    run_stages(engine, &stage, 1);
}

/* The lower level's term of a merge, before it is repeated over 2x2 tokens: dot(x, up), or x * up_scale. */
static void lift(const CpuKernels *kernels, HalfRow *rows, const StepJob *job, int index, Span columns)
{
    const BlockWeights *weights = job->step->weights;
    const E4m3 *x = job->tensors->x;
    CpuTile tile;
    const int lanes = tile_in_order(&tile, index, (int)size_area(job->grid));
    tile_of_corners(&tile, index, job->grid, job->tensors->input_size, 1, 0);
    if (!x) {
        memset(rows, 0, (size_t)columns.count * sizeof *rows);
    } else if (job->step->kind == STEP_POST_MERGE) {
        const TileProduct scaled = {.residual = values_of(x, NULL, weights->channels),
                                    .residual_scale = weights->up_scale};
        product_seed(kernels, rows, &scaled, columns, &tile);
    } else {
        const TileProduct up = {
            .input = values_of(x, NULL, weights->up.rows), .matrix = weights->up, .part = job->step->part};
        product_columns(kernels, rows, &up, columns, &tile, lanes);
    }
}

static void merge_task(const CpuKernels *kernels, const void *context, int index, Span columns)
{
    const StepJob *job = context;
    const BlockWeights *weights = job->step->weights;
    const Values skip = values_from(values_of(job->tensors->skip, NULL, weights->channels), 0, columns.first);
    const Values output = values_from(step_output(job->tensors, weights->channels), 0, columns.first);
    HalfRow lifted[MAX_ROWS];
    lift(kernels, lifted, job, index, columns);
    for (int corner = 0; corner < 4; corner++) {
        CpuTile tile;
        HalfRow rows[MAX_ROWS];
        tile_of_corners(&tile, index, job->grid, job->tensors->size, 2, corner);
        values_load(kernels, rows, columns.count, skip, &tile);
        kernels->scale_add(rows, weights->skip_scale + columns.first, lifted, columns.count);
        values_store(kernels, rows, columns.count, output, &tile);
    }
}

void cpu_step(const CpuEngine *engine, const Step *step, const StepTensors *tensors)
{
    const BlockWeights *weights = step->weights;
    const int tokens = (int)size_area(tensors->size);
    StepJob job = {step, tensors, tensors->size};
    switch (step->kind) {
    case STEP_WINDOW_BLOCK:
    case STEP_GLOBAL_BLOCK:
        run_block(engine, step, tensors);
        break;
    case STEP_ADAPTER:
        share_out(engine, halves_task, &job, tile_count(tokens), HEAD_CHANNELS, HEAD_CHANNELS);
        break;
    case STEP_HEAD:
        share_out(engine, halves_task, &job, tile_count(tokens), OUTPUT_LANES, OUTPUT_LANES);
        break;
    case STEP_POOL:
        share_out(engine, pool_task, &job, tile_count(tokens), weights->channels, HEAD_CHANNELS);
        break;
    case STEP_DOWN:
        run_down(engine, &weights->down, tensors);
        break;
    case STEP_MERGE:
    case STEP_POST_MERGE:
        job.grid = (Size){tensors->size.width / 2, tensors->size.height / 2};
        share_out(engine, merge_task, &job, tile_count(tokens / 4), weights->channels, 0);
        break;
    }
}
