/* What the CPU route's steps are made of: tensors, products and attention, tile by tile. */
#ifndef NR_ROUTE_CPU_WORK_H
#define NR_ROUTE_CPU_WORK_H

#include "route/cpu/stages.h"

/* Where a head keeps its three vectors. */
enum { QUERY = 0, KEY = HEAD_CHANNELS, VALUE = 2 * HEAD_CHANNELS, HEAD_SIZE = 3 * HEAD_CHANNELS };

/* A tensor as codes, as halves, or as both. Where there are halves, they are what is read. */
typedef struct {
    TensorView codes, halves;
    bool is_tiled; /* it holds whole tiles in order, as rows, which need no transposing */
} Values;

Values values_of(const E4m3 *codes, const Half *halves, int channels);
Values tiled_values_of(const E4m3 *codes, const Half *halves, int channels);
Values values_from(Values values, size_t token, int channel);
void values_load(const CpuKernels *kernels, HalfRow *rows, int count, Values values, const CpuTile *tile);
void values_store(const CpuKernels *kernels, const HalfRow *rows, int count, Values values,
                  const CpuTile *tile);

/* The `index`th 64 of `tokens` tokens in a row. Returns how many lanes are in use. */
int tile_in_order(CpuTile *tile, int index, int tokens);

static inline int tile_count(int tokens)
{
    return (tokens + TILE_LANES - 1) / TILE_LANES;
}

static inline int at_most(int value, int limit)
{
    return value < limit ? value : limit;
}

/* dot(input, matrix, residual * residual_scale) by part */
typedef struct {
    Values input;
    Matrix matrix;
    int part; /* 0: all of K */
    Values residual;
    const Half *residual_scale; /* NULL: no residual */
} TileProduct;

/* Up to MAX_ROWS columns of a product, for a tile with `lanes` in use. */
void product_columns(const CpuKernels *kernels, HalfRow *sums, const TileProduct *product, Span columns,
                     const CpuTile *tile, int lanes);
/* Leaves `sums` alone if there is no residual. */
Start product_seed(const CpuKernels *kernels, HalfRow *sums, const TileProduct *product, Span columns,
                   const CpuTile *tile);
Panel matrix_panel(const Matrix *matrix, Span rows, Span columns);

/* output = product over `tokens` tokens, or act(product) as tiled codes. */
typedef struct {
    TileProduct product;
    bool activates;
    Values output;
    int tokens;
} ProductJob;

/* Stages borrow their jobs. */
TileStage product_stage(const ProductJob *job);

/* From q, k and v, normalised and quantized, to the heads' results. */
typedef struct {
    const BlockWeights *weights;
    Size size;
    int origin_x, origin_y;
    Values heads, output;
} Attention;

TileStage window_attention_stage(const Attention *attention);
TileStage global_attention_stage(const Attention *attention);

void run_block(const CpuEngine *engine, const Step *step, const StepTensors *tensors);

#endif
