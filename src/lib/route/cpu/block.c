/*
 * A block runs band by band, and a band in stages. Only attention goes by windows: the other stages take the
 * band's tokens in order, so that half-empty windows cost them nothing.
 */
#include "route/cpu/work.h"

/* Where the parts of a BlockBand start in the workspace, in bytes for each of its tokens times channels. */
enum { HEADS_AT = 0, NARROW_AT = 3, Y_AT = 4, WIDE_AT = 5, WORKSPACE_DEPTH = 9 };

typedef struct {
    const BlockWeights *weights;
    bool is_global;
    int tokens;
    Values x, y;
    Values heads;    /* q, k and v */
    uint8_t *narrow; /* z, then the heads' results */
    uint8_t *wide;   /* y as halves, u, or the ViT's hidden layer */
} BlockBand;

/* All bands are about as high, since a thin last one could not keep the threads busy. */
static int band_height(const CpuEngine *engine, const Step *step, Size size)
{
    if (step->kind == STEP_GLOBAL_BLOCK)
        return size.height;
    const size_t window_rows = (size_t)(size.height - step->origin_y + WINDOW_SIDE - 1) / WINDOW_SIDE;
    const size_t elements = size_area(size) * (size_t)step->weights->channels;
    const size_t bands = elements > engine->band_elements ? elements / engine->band_elements : 1;
    return (int)((window_rows + bands - 1) / bands) * WINDOW_SIDE;
}

static size_t elements_in_whole_tiles(Size size, int channels)
{
    return (size_t)tile_count((int)size_area(size)) * TILE_LANES * (size_t)channels;
}

size_t cpu_workspace_bytes(const CpuEngine *engine, const Step *step, Size size)
{
    if (step->kind != STEP_WINDOW_BLOCK && step->kind != STEP_GLOBAL_BLOCK)
        return 0;
    size.height = at_most(band_height(engine, step, size), size.height);
    return elements_in_whole_tiles(size, step->weights->channels) * WORKSPACE_DEPTH;
}

typedef struct {
    const BlockBand *band;
    Values input, output;
    TileProduct second; /* only its residual counts */
} ExpertJob;

/* dot(act(dot(input, w1[e])), w2[e]), with the hidden layer never leaving the tile. */
static void expert_task(const CpuKernels *kernels, const void *context, int index, Span columns)
{
    const ExpertJob *job = context;
    const BlockWeights *weights = job->band->weights;
    const int expert = columns.first / columns.count;
    const Matrix w2 = matrix_slice(&weights->w2, expert);
    const TileProduct first = {
        .input = values_from(job->input, 0, weights->feed == FEED_SLICED ? columns.first : 0),
        .matrix = matrix_slice(&weights->w1, expert),
    };
    CpuTile tile;
    HalfRow sums[MAX_ROWS];
    const int lanes = tile_in_order(&tile, index, job->band->tokens);
    Start start = product_seed(kernels, sums, &job->second, columns, &tile);
    for (Span span = {0, MAX_ROWS}; span.first < w2.rows; span.first += MAX_ROWS) {
        const Panel panel = matrix_panel(&w2, span, (Span){0, w2.columns});
        HalfRow hidden[MAX_ROWS];
        CodeRow codes[MAX_ROWS];
        product_columns(kernels, hidden, &first, span, &tile, lanes);
        kernels->activate(codes, hidden, MAX_ROWS);
        kernels->multiply(sums, start, codes, &panel, lanes);
        start = FROM_PRODUCT;
    }
    values_store(kernels, sums, columns.count, values_from(job->output, 0, columns.first), &tile);
}

static TileStage expert_stage(const ExpertJob *job)
{
    const BlockBand *band = job->band;
    return (TileStage){.task = expert_task,
                       .job = job,
                       .tiles = tile_count(band->tokens),
                       .columns = band->weights->channels,
                       .width = band->weights->w2.columns};
}

/* The jobs from x to y. A block has one, two or all of them. */
typedef struct {
    ProductJob first;
    ExpertJob experts;
    ProductJob last;
} FeedForward;

/* Returns the number of stages. */
static int plan_feed_forward(TileStage *stages, FeedForward *jobs, const BlockBand *band)
{
    const BlockWeights *weights = band->weights;
    const bool is_vit = weights->feed == FEED_VIT;
    const Matrix *opening = is_vit ? &weights->w1 : &weights->w0;
    const Values opened = tiled_values_of(band->wide, NULL, opening->columns);
    const Values z = tiled_values_of(band->narrow, NULL, weights->channels);
    const TileProduct closing = {is_vit ? opened : z, is_vit ? weights->w2 : weights->w3,
                                 is_vit ? VIT_W2_PART : 0, band->x, weights->ffn_scale};
    *jobs = (FeedForward){
        .first = {{.input = band->x, .matrix = *opening}, is_vit, opened, band->tokens},
        .experts = {.band = band, .input = weights->feed == FEED_SLICED ? opened : band->x, .output = z},
        .last = {closing, false, band->y, band->tokens},
    };
    if (weights->feed == FEED_DENSE)
        jobs->experts = (ExpertJob){band, band->x, band->y, closing};

    int count = 0;
    if (is_vit || weights->feed == FEED_SLICED)
        stages[count++] = product_stage(&jobs->first);
    if (!is_vit)
        stages[count++] = expert_stage(&jobs->experts);
    if (weights->feed != FEED_DENSE)
        stages[count++] = product_stage(&jobs->last);
    return count;
}

static void head_task(const CpuKernels *kernels, const void *job, int index, Span columns)
{
    const BlockBand *band = job;
    const TileProduct product = {
        .input = band->y, .matrix = band->weights->qkv, .part = band->is_global ? VIT_QKV_PART : 0};
    CpuTile tile;
    HalfRow sums[HEAD_SIZE];
    const int lanes = tile_in_order(&tile, index, band->tokens);
    product_columns(kernels, sums, &product, columns, &tile, lanes);
    kernels->unit(sums + QUERY);
    kernels->unit(sums + KEY);
    /* The ViT also scales its queries by the half that is nearest to sqrt(32). */
    if (band->is_global)
        kernels->scale(sums + QUERY, &(Half){half_from_double(5.65625)}, 0, HEAD_CHANNELS);
    kernels->scale(sums + QUERY, &band->weights->temperature[columns.first / HEAD_SIZE], 0, HEAD_CHANNELS);
    values_store(kernels, sums, HEAD_SIZE, values_from(band->heads, 0, columns.first), &tile);
}

/* `top` and `bottom` are on the windows' grid, so they may lie outside the tensor. */
static void run_band(const CpuEngine *engine, const Step *step, const StepTensors *tensors, int top,
                     int bottom)
{
    const BlockWeights *weights = step->weights;
    const int channels = weights->channels;
    const int first_row = top < 0 ? 0 : top;
    const Size size = {tensors->size.width, at_most(bottom, tensors->size.height) - first_row};
    const size_t first = (size_t)first_row * (size_t)size.width;
    const size_t elements = elements_in_whole_tiles(size, channels);
    uint8_t *const space = engine->workspace;
    const Half *y_raw = weights->feed == FEED_DENSE ? (Half *)(space + WIDE_AT * elements) : NULL;
    const BlockBand band = {
        .weights = weights,
        .is_global = step->kind == STEP_GLOBAL_BLOCK,
        .tokens = (int)size_area(size),
        .x = values_from(values_of(tensors->x, tensors->raw, channels), first, 0),
        .y = tiled_values_of(space + Y_AT * elements, y_raw, channels),
        .heads = values_of(space + HEADS_AT * elements, NULL, weights->qkv.columns),
        .narrow = space + NARROW_AT * elements,
        .wide = space + WIDE_AT * elements,
    };
    const Values attended = values_of(band.narrow, NULL, channels);
    const Attention attention = {weights, size, step->origin_x, top - first_row, band.heads, attended};
    const ProductJob proj = {
        .product = {attended, weights->proj, band.is_global ? VIT_PROJ_PART : 0, band.y, weights->attn_scale},
        .output = values_from(values_of(tensors->out, tensors->out_raw, channels), first, 0),
        .tokens = band.tokens,
    };
    FeedForward feed_forward;
    TileStage stages[MAX_TILE_STAGES];
    int count = plan_feed_forward(stages, &feed_forward, &band);
    stages[count++] = (TileStage){.task = head_task,
                                  .job = &band,
                                  .tiles = tile_count(band.tokens),
                                  .columns = weights->qkv.columns,
                                  .width = HEAD_SIZE};
    stages[count++] =
        band.is_global ? global_attention_stage(&attention) : window_attention_stage(&attention);
    stages[count++] = product_stage(&proj);
    run_stages(engine, stages, count);
}

void run_block(const CpuEngine *engine, const Step *step, const StepTensors *tensors)
{
    const int height = band_height(engine, step, tensors->size);
    for (int top = step->origin_y; top < tensors->size.height; top += height)
        run_band(engine, step, tensors, top, top + height);
}
