/* The steps between blocks, one token at a time. block.c has the blocks. */
#include "route/reference/steps.h"

#include <stdlib.h>

#include "base/memory.h"
#include "route/reference/work.h"

static void take_column_apart(void *context, size_t column, int worker)
{
    (void)worker;
    const Columns *columns = context;
    const Matrix matrix = matrix_slice(columns->source, (int)column / columns->source->columns);
    E4m3 codes[MAX_HIDDEN];
    for (int k = 0; k < matrix.rows; k++)
        codes[k] = matrix_at(&matrix, k, (int)column % matrix.columns);
    factors_from_e4m3(codes, matrix.rows, columns->factors + column * (size_t)(matrix.rows / FACTOR_RUN));
}

static bool take_apart(Columns *columns, const Matrix *source, Pool *pool, Error *error)
{
    if (!source->bytes)
        return true;
    const size_t count = (size_t)source->count * (size_t)source->columns;
    columns->source = source;
    columns->factors = memory_new(count * (size_t)(source->rows / FACTOR_RUN), sizeof(Factors), error);
    if (columns->factors)
        pool_run(pool, count, take_column_apart, columns);
    return columns->factors != NULL;
}

/* The adapter and the head: out_raw = dot16(raw, matrix). */
static void multiply_halves(void *context, size_t token, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const bool is_adapter = work->step->kind == STEP_ADAPTER;
    const Half *matrix = is_adapter ? work->weights->adapter : work->weights->head;
    const int rows = is_adapter ? FEATURE_LANES : HEAD_CHANNELS;
    const int columns = is_adapter ? HEAD_CHANNELS : OUTPUT_LANES;
    Half result[HEAD_CHANNELS];
    for (int n = 0; n < columns; n++) {
        Half column[HEAD_CHANNELS];
        for (int k = 0; k < rows; k++)
            column[k] = matrix[k * columns + n];
        result[n] = dot_half(work->arithmetic, work->tensors->raw + token * (size_t)rows, column, rows);
    }
    work_store(work, token, columns, result);
}

static void pool_token(void *context, size_t token, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const StepTensors *tensors = work->tensors;
    const int channels = work->weights->channels;
    const int x = (int)token % tensors->size.width * 2;
    const int y = (int)token / tensors->size.width * 2;
    Half mean[MAX_BLOCK_CHANNELS] = {0};
    if (x < tensors->input_size.width && y < tensors->input_size.height) {
        const Half *upper = tensors->raw + (size_t)(y * tensors->input_size.width + x) * (size_t)channels;
        const Half *lower = upper + (size_t)tensors->input_size.width * (size_t)channels;
        for (int c = 0; c < channels; c++) {
            const Half sum =
                half_add(half_add(upper[c], upper[channels + c]), half_add(lower[c], lower[channels + c]));
            mean[c] = half_mul(sum, half_from_double(0.25));
        }
    }
    work_store(work, token, channels, mean);
}

static void project_down(void *context, size_t token, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const Matrix *down = &work->weights->down;
    Half result[MAX_BLOCK_CHANNELS];
    work_dot(work, work->tensors->x + token * (size_t)down->rows, &work->projection, 0, NULL, 0, result);
    work_store(work, token, down->columns, result);
}

/* Makes one token of what a merge grows. */
static void project_up(void *context, size_t token, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const BlockWeights *weights = work->weights;
    const size_t first = token * (size_t)weights->channels;
    if (work->step->kind == STEP_MERGE) {
        work_dot(work, work->tensors->x + token * (size_t)weights->up.rows, &work->projection, 0, NULL,
                 work->step->part, work->y + first);
        return;
    }
    for (int c = 0; c < weights->channels; c++)
        work->y[first + c] = half_mul(e4m3_to_half(work->tensors->x[first + c]), weights->up_scale[c]);
}

static void merge_token(void *context, size_t token, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const StepTensors *tensors = work->tensors;
    const int channels = work->weights->channels;
    const int x = (int)token % tensors->size.width / 2;
    const int y = (int)token / tensors->size.width / 2;
    const size_t below = (size_t)(y * tensors->input_size.width + x) * (size_t)channels;
    const E4m3 *skip = tensors->skip + token * (size_t)channels;
    Half result[MAX_BLOCK_CHANNELS];
    for (int c = 0; c < channels; c++)
        result[c] =
            half_fma(e4m3_to_half(skip[c]), work->weights->skip_scale[c], work->y ? work->y[below + c] : 0);
    work_store(work, token, channels, result);
}

static bool prepare_merge(StepWork *work, Pool *pool, Error *error)
{
    if (!work->tensors->x)
        return true;
    const size_t tokens = size_area(work->tensors->input_size);
    work->y = memory_new(tokens * (size_t)work->weights->channels, sizeof *work->y, error);
    if (!work->y || !take_apart(&work->projection, &work->weights->up, pool, error))
        return false;
    pool_run(pool, tokens, project_up, work);
    return true;
}

static bool take_step(StepWork *work, Pool *pool, Error *error)
{
    const BlockWeights *weights = work->weights;
    PoolTask *task = multiply_halves;
    switch (work->step->kind) {
    case STEP_WINDOW_BLOCK:
    case STEP_GLOBAL_BLOCK:
        return take_apart(&work->w0, &weights->w0, pool, error) &&
               take_apart(&work->w1, &weights->w1, pool, error) &&
               take_apart(&work->w2, &weights->w2, pool, error) &&
               take_apart(&work->w3, &weights->w3, pool, error) &&
               take_apart(&work->qkv, &weights->qkv, pool, error) &&
               take_apart(&work->proj, &weights->proj, pool, error) && work_run_block(work, pool, error);
    case STEP_POOL:
        task = pool_token;
        break;
    case STEP_DOWN:
        if (!take_apart(&work->projection, &weights->down, pool, error))
            return false;
        task = project_down;
        break;
    case STEP_MERGE:
    case STEP_POST_MERGE:
        if (!prepare_merge(work, pool, error))
            return false;
        task = merge_token;
        break;
    case STEP_ADAPTER:
    case STEP_HEAD:
        break;
    }
    pool_run(pool, size_area(work->tensors->size), task, work);
    return true;
}

bool reference_step(Pool *pool, Arithmetic arithmetic, const Step *step, const StepTensors *tensors,
                    Error *error)
{
    StepWork work = {.arithmetic = arithmetic, .step = step, .weights = step->weights, .tensors = tensors};
    const bool ok = take_step(&work, pool, error);
    const Columns *const matrices[] = {&work.w0,  &work.w1,   &work.w2,        &work.w3,
                                       &work.qkv, &work.proj, &work.projection};
    for (size_t i = 0; i < COUNT_OF(matrices); i++)
        free(matrices[i]->factors);
    free(work.y);
    free(work.heads);
    free(work.attended);
    free(work.runs);
    return ok;
}
