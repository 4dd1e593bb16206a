/* Moves tiles between tensors and rows, and builds a whole matrix product from the kernels. */
#include "route/cpu/work.h"

#include <assert.h>

Values values_of(const E4m3 *codes, const Half *halves, int channels)
{
    return (Values){
        {(uint8_t *)codes, (size_t)channels}, {(uint8_t *)halves, (size_t)channels * sizeof(Half)}, false};
}

Values tiled_values_of(const E4m3 *codes, const Half *halves, int channels)
{
    Values values = values_of(codes, halves, channels);
    values.is_tiled = true;
    return values;
}

Values values_from(Values values, size_t token, int channel)
{
    const size_t element = (size_t)channel * (values.is_tiled ? TILE_LANES : 1);
    if (values.codes.bytes)
        values.codes.bytes += token * values.codes.stride + element;
    if (values.halves.bytes)
        values.halves.bytes += token * values.halves.stride + element * sizeof(Half);
    return values;
}

static void *tile_rows(TensorView view, const CpuTile *tile)
{
    return view.bytes + (size_t)tile->token[0] * view.stride;
}

/* `spare` is used if the codes are not in rows already. */
static const CodeRow *code_rows(const CpuKernels *kernels, CodeRow *spare, int count, Values values,
                                const CpuTile *tile)
{
    if (values.is_tiled)
        return tile_rows(values.codes, tile);
    kernels->load_codes(spare, count, values.codes, tile);
    return spare;
}

void values_load(const CpuKernels *kernels, HalfRow *rows, int count, Values values, const CpuTile *tile)
{
    assert(count <= MAX_ROWS);
    if (values.halves.bytes && values.is_tiled) {
        memcpy(rows, tile_rows(values.halves, tile), (size_t)count * sizeof *rows);
    } else if (values.halves.bytes) {
        kernels->load_halves(rows, count, values.halves, tile);
    } else {
        CodeRow spare[MAX_ROWS];
        kernels->decode(rows, code_rows(kernels, spare, count, values, tile), count);
    }
}

void values_store(const CpuKernels *kernels, const HalfRow *rows, int count, Values values,
                  const CpuTile *tile)
{
    assert(count <= MAX_ROWS);
    if (values.halves.bytes && values.is_tiled)
        memcpy(tile_rows(values.halves, tile), rows, (size_t)count * sizeof *rows);
    else if (values.halves.bytes)
        kernels->store_halves(rows, count, values.halves, tile);
    if (values.codes.bytes && values.is_tiled) {
        kernels->quantize(tile_rows(values.codes, tile), rows, count);
    } else if (values.codes.bytes) {
        CodeRow codes[MAX_ROWS];
        kernels->quantize(codes, rows, count);
        kernels->store_codes(codes, count, values.codes, tile);
    }
}

int tile_in_order(CpuTile *tile, int index, int tokens)
{
    const int first = index * TILE_LANES;
    for (int t = 0; t < TILE_LANES; t++)
        tile->token[t] = first + t < tokens ? first + t : NO_TOKEN;
    return at_most(tokens - first, TILE_LANES);
}

Panel matrix_panel(const Matrix *matrix, Span rows, Span columns)
{
    const size_t width = (size_t)matrix->columns;
    return (Panel){matrix->bytes + (size_t)rows.first * width + (size_t)columns.first * FACTOR_RUN,
                   FACTOR_RUN * width, rows.count, columns.count};
}

Start product_seed(const CpuKernels *kernels, HalfRow *sums, const TileProduct *product, Span columns,
                   const CpuTile *tile)
{
    if (!product->residual_scale)
        return FROM_ZERO;
    values_load(kernels, sums, columns.count, values_from(product->residual, 0, columns.first), tile);
    kernels->scale(sums, product->residual_scale + columns.first, 1, columns.count);
    return FROM_SEED;
}

static void add_part(const CpuKernels *kernels, HalfRow *sums, Start start, const TileProduct *product,
                     Span part, Span columns, const CpuTile *tile, int lanes)
{
    for (int k = 0; k < part.count; k += MAX_ROWS, start = FROM_PRODUCT) {
        const Span rows = {part.first + k, at_most(part.count - k, MAX_ROWS)};
        const Panel panel = matrix_panel(&product->matrix, rows, columns);
        const Values input = values_from(product->input, 0, rows.first);
        CodeRow spare[MAX_ROWS];
        kernels->multiply(sums, start, code_rows(kernels, spare, rows.count, input, tile), &panel, lanes);
    }
}

void product_columns(const CpuKernels *kernels, HalfRow *sums, const TileProduct *product, Span columns,
                     const CpuTile *tile, int lanes)
{
    assert(columns.count <= MAX_ROWS);
    const int length = product->matrix.rows;
    const int part = product->part ? at_most(product->part, length) : length;
    const Start start = product_seed(kernels, sums, product, columns, tile);
    add_part(kernels, sums, start, product, (Span){0, part}, columns, tile, lanes);
    for (int k = part; k < length; k += part) {
        HalfRow later[MAX_ROWS];
        add_part(kernels, later, FROM_ZERO, product, (Span){k, part}, columns, tile, lanes);
        kernels->add(sums, later, columns.count);
    }
}

static void product_task(const CpuKernels *kernels, const void *context, int index, Span columns)
{
    const ProductJob *job = context;
    const Values output = values_from(job->output, 0, columns.first);
    CpuTile tile;
    HalfRow sums[MAX_ROWS];
    const int lanes = tile_in_order(&tile, index, job->tokens);
    product_columns(kernels, sums, &job->product, columns, &tile, lanes);
    if (job->activates)
        kernels->activate(tile_rows(output.codes, &tile), sums, columns.count);
    else
        values_store(kernels, sums, columns.count, output, &tile);
}

TileStage product_stage(const ProductJob *job)
{
    return (TileStage){.task = product_task,
                       .job = job,
                       .tiles = tile_count(job->tokens),
                       .columns = job->product.matrix.columns};
}
