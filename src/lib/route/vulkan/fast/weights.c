/* A model's weights as halves, in the order that parameters.h describes. Each block has a buffer. */
#include <stdlib.h>

#include "base/memory.h"
#include "route/vulkan/fast/fast.h"

enum { E4M3_CODES = 256, CODE_ROWS = 32 /* the rows that a model's file keeps together */ };

static int take(FastPlaces *places, size_t halves)
{
    const int place = places->end;
    places->end += (int)(halves / PIECE_HALVES);
    return place;
}

static int take_matrix(FastPlaces *places, const Matrix *matrix)
{
    return take(places,
                matrix->bytes ? (size_t)matrix->rows * (size_t)matrix->columns * (size_t)matrix->count : 0);
}

static size_t head_count(const BlockWeights *block)
{
    return (size_t)block->channels / HEAD_CHANNELS;
}

FastPlaces fast_weights_places(const BlockWeights *block)
{
    FastPlaces places = {0};
    const size_t scales = (size_t)block->channels * CELL_SIDE;
    places.w0 = take_matrix(&places, &block->w0);
    places.w1 = take_matrix(&places, &block->w1);
    places.w2 = take_matrix(&places, &block->w2);
    places.w3 = take_matrix(&places, &block->w3);
    places.qkv = take_matrix(&places, &block->qkv);
    places.proj = take_matrix(&places, &block->proj);
    places.up = take_matrix(&places, &block->up);
    places.down = take_matrix(&places, &block->down);
    places.adapter = take(&places, block->adapter ? FEATURE_LANES * HEAD_CHANNELS : 0);
    places.head = take(&places, block->head ? HEAD_CHANNELS * CELL_SIDE : 0);
    places.prior = take(&places, block->prior ? head_count(block) * WINDOW_TOKENS * WINDOW_TOKENS : 0);
    places.ffn_scale = take(&places, scales);
    places.attn_scale = take(&places, scales);
    places.skip_scale = take(&places, block->skip_scale ? scales : 0);
    places.up_scale = take(&places, block->skip_scale ? scales : 0);
    places.temperature =
        take(&places, head_count(block) * PIECE_HALVES); /* last: it would misalign the cells */
    return places;
}

typedef struct {
    const uint8_t *order;
    Half halves[E4M3_CODES];
    Half *buffer;
    const Matrix *matrix; /* these two are of the one being packed */
    Half *packed;
} CellPacker;

static Half *halves_at(const CellPacker *packer, int place)
{
    return packer->buffer + (size_t)place * PIECE_HALVES;
}

/* Packs 16 columns. Those of a block's experts follow each other. */
static void pack_columns(void *context, size_t item, int worker)
{
    (void)worker;
    const CellPacker *packer = context;
    const int column = (int)item * CELL_SIDE;
    const Matrix matrix = matrix_slice(packer->matrix, column / packer->matrix->columns);
    const int first = column % matrix.columns;
    Half *next = packer->packed + (size_t)column * (size_t)matrix.rows;
    int offsets[CODE_ROWS * CELL_SIDE];
    for (int place = 0; place < CODE_ROWS * CELL_SIDE; place++) {
        const int element = packer->order[place % CELL_HALVES];
        offsets[place] = matrix_offset(&matrix, place / CELL_HALVES * CELL_SIDE + element / CELL_SIDE,
                                       first + element % CELL_SIDE);
    }
    for (int row = 0; row < matrix.rows; row += CODE_ROWS) {
        const uint8_t *codes = matrix.bytes + matrix_offset(&matrix, row, 0);
        for (size_t place = 0; place < COUNT_OF(offsets); place++)
            *next++ = packer->halves[codes[offsets[place]]];
    }
}

static void pack_matrix(CellPacker *packer, const Matrix *matrix, int place, Pool *pool)
{
    packer->matrix = matrix;
    packer->packed = halves_at(packer, place);
    if (matrix->bytes)
        pool_run(pool, (size_t)(matrix->columns * matrix->count / CELL_SIDE), pack_columns, packer);
}

/* The adapter or the head. Columns that it lacks are zero. */
static void pack_half_matrix(const CellPacker *packer, const Half *matrix, int rows, int columns, int place)
{
    Half *next = halves_at(packer, place);
    for (int left = 0; matrix && left < columns; left += CELL_SIDE) {
        for (int top = 0; top < rows; top += CELL_SIDE) {
            for (int at = 0; at < CELL_HALVES; at++) {
                const int row = top + packer->order[at] / CELL_SIDE;
                const int column = left + packer->order[at] % CELL_SIDE;
                *next++ = column < columns ? matrix[row * columns + column] : 0;
            }
        }
    }
}

/* Repeated for 16 tokens, so that they load as a tile. Without `scales` they are ones. */
static void pack_scales(const CellPacker *packer, const Half *scales, int channels, int place)
{
    Half *packed = halves_at(packer, place);
    for (int at = 0; at < channels * CELL_SIDE; at++)
        packed[at] = scales ? scales[at / CELL_HALVES * CELL_SIDE + at % CELL_SIDE] : half_from_double(1);
}

static void pack_heads(const CellPacker *packer, const BlockWeights *block, const FastPlaces *places)
{
    Half *temperatures = halves_at(packer, places->temperature);
    for (size_t at = 0; at < head_count(block) * PIECE_HALVES; at++)
        temperatures[at] = block->temperature ? block->temperature[at / PIECE_HALVES] : 0;
    Half *next = halves_at(packer, places->prior);
    for (size_t head = 0; block->prior && head < head_count(block); head++)
        for (size_t first = 0; first < WINDOW_TOKENS; first += CELL_SIDE)
            for (size_t query = 0; query < WINDOW_TOKENS; query++)
                for (size_t key = first; key < first + CELL_SIDE; key++)
                    *next++ = block->prior[(head * WINDOW_TOKENS + query) * WINDOW_TOKENS + key];
}

static void pack_block(CellPacker *packer, const BlockWeights *block, const FastPlaces *places, Pool *pool)
{
    pack_matrix(packer, &block->w0, places->w0, pool);
    pack_matrix(packer, &block->w1, places->w1, pool);
    pack_matrix(packer, &block->w2, places->w2, pool);
    pack_matrix(packer, &block->w3, places->w3, pool);
    pack_matrix(packer, &block->qkv, places->qkv, pool);
    pack_matrix(packer, &block->proj, places->proj, pool);
    pack_matrix(packer, &block->up, places->up, pool);
    pack_matrix(packer, &block->down, places->down, pool);
    pack_half_matrix(packer, block->adapter, FEATURE_LANES, HEAD_CHANNELS, places->adapter);
    pack_half_matrix(packer, block->head, HEAD_CHANNELS, OUTPUT_LANES, places->head);
    pack_scales(packer, block->ffn_scale, block->channels, places->ffn_scale);
    pack_scales(packer, block->attn_scale, block->channels, places->attn_scale);
    if (block->skip_scale) {
        pack_scales(packer, block->skip_scale, block->channels, places->skip_scale);
        pack_scales(packer, block->up_scale, block->channels, places->up_scale);
    }
    pack_heads(packer, block, places);
}

static size_t block_size(const BlockWeights *block)
{
    return (size_t)fast_weights_places(block).end * PIECE_BYTES;
}

/* A block's steps are neighbours in a plan. */
static bool starts_block(const Plan *plan, int step)
{
    return step == 0 || plan->steps[step].weights != plan->steps[step - 1].weights;
}

size_t fast_weights_size(const Plan *plan)
{
    size_t size = 0;
    for (int step = 0; step < plan->step_count; step++)
        if (starts_block(plan, step))
            size += block_size(plan->steps[step].weights);
    return size;
}

bool fast_weights_open(FastWeights *weights, const FastDevice *device, const Model *model, const Plan *plan,
                       Error *error)
{
    size_t largest = 0;
    for (int step = 0; step < plan->step_count; step++)
        if (block_size(plan->steps[step].weights) > largest)
            largest = block_size(plan->steps[step].weights);
    CellPacker packer = {device->style.order, .buffer = memory_new(largest, 1, error)};
    for (int code = 0; code < E4M3_CODES; code++)
        packer.halves[code] = e4m3_to_half((E4m3)code);
    weights->model = model;
    bool ok = packer.buffer != NULL;
    for (int step = 0; ok && step < plan->step_count; step++) {
        const BlockWeights *block = plan->steps[step].weights;
        if (!starts_block(plan, step))
            continue;
        const FastPlaces places = fast_weights_places(block);
        GpuBuffer *buffer = &weights->blocks[block - model->blocks];
        pack_block(&packer, block, &places, device->pool);
        ok = gpu_buffer_open(device->gpu, buffer, block_size(block), GPU_MEMORY_DEVICE, error) &&
             gpu_upload(device->gpu, gpu_whole(buffer), packer.buffer, error);
    }
    free(packer.buffer);
    return ok;
}

void fast_weights_close(FastWeights *weights, Gpu *gpu)
{
    for (size_t block = 0; block < COUNT_OF(weights->blocks); block++)
        gpu_buffer_close(gpu, &weights->blocks[block]);
}
