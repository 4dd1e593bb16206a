/* Packs each block's matrices in the order in which its kernel multiplies by them. */
#include "route/vulkan/tensor/weights.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "route/vulkan/tensor/packing.h"

enum { LINEAR_COLUMNS = 64, HEAD_COLUMNS = 3 * HEAD_CHANNELS, QK_COLUMNS = 2 * HEAD_CHANNELS };

static int slabs_of(const Matrix *matrix)
{
    return matrix->rows / GROUP_CHANNELS;
}

static void pack_matrix(Packer *packer, const Matrix *matrix, int index)
{
    const Matrix one = matrix_slice(matrix, index);
    pack_slabs(packer, &one, 0, slabs_of(&one), 0, one.columns);
}

static void pack_qkv(Packer *packer, const Matrix *qkv, int head)
{
    pack_slabs(packer, qkv, 0, slabs_of(qkv), head * HEAD_COLUMNS, QK_COLUMNS);
    pack_slabs(packer, qkv, 0, slabs_of(qkv), head * HEAD_COLUMNS + QK_COLUMNS, HEAD_CHANNELS);
}

static PackedPhase packed_since(const Packer *packer, size_t offset, int columns, int slabs)
{
    const size_t chunks = (packer->at - offset) / (size_t)columns / CHUNK_BYTES;
    return (PackedPhase){offset, (uint32_t)columns, (uint32_t)chunks, (uint32_t)slabs};
}

static void pack_w3(Packer *packer, const BlockWeights *weights, int expert)
{
    if (weights->w3.bytes)
        pack_slabs(packer, &weights->w3, expert, 1, 0, weights->channels);
}

/* These two follow the first expert's w1, as ptx/feed_forward.h reads them. */
static void pack_experts(Packer *packer, const BlockWeights *weights, int count)
{
    for (int expert = 0; expert < count; expert++) {
        pack_matrix(packer, &weights->w2, expert);
        if (expert + 1 < count)
            pack_matrix(packer, &weights->w1, expert + 1);
        pack_w3(packer, weights, expert);
    }
}

static void pack_piped_experts(Packer *packer, const BlockWeights *weights)
{
    const int last = PIPED_GROUPS - 1;
    for (int expert = 0; expert < last; expert++) {
        pack_matrix(packer, &weights->w1, expert + 1);
        pack_matrix(packer, &weights->w2, expert);
        if (expert > 0)
            pack_w3(packer, weights, expert - 1);
    }
    pack_w3(packer, weights, last - 1);
    pack_matrix(packer, &weights->w2, last);
    pack_w3(packer, weights, last);
}

/* As ptx/block.h reads it. Weights that stay resident need no padding between their parts. */
static PackedPhase pack_whole_block(Packer *packer, const BlockWeights *weights, const Matrix *entry)
{
    const int groups = weights->channels / GROUP_CHANNELS;
    const size_t unit = groups > 1 ? CHUNK_BYTES : 1;
    const size_t start = packer->at;
    if (entry->bytes)
        pack_matrix(packer, entry, 0);
    pack_padding(packer, start, unit);
    pack_matrix(packer, &weights->w1, 0);
    if (groups == PIPED_GROUPS)
        pack_piped_experts(packer, weights);
    else
        pack_experts(packer, weights, groups);
    pack_qkv(packer, &weights->qkv, 0);
    for (int head = 0; head < groups; head++) {
        if (head + 1 < groups)
            pack_qkv(packer, &weights->qkv, head + 1);
        pack_slabs(packer, &weights->proj, head, 1, 0, weights->channels);
    }
    pack_padding(packer, start, unit);
    return packed_since(packer, start, 1, groups);
}

static HalfMatrix half_matrix_of(const BlockWeights *weights)
{
    return weights->adapter ? (HalfMatrix){weights->adapter, FEATURE_LANES, HEAD_CHANNELS}
                            : (HalfMatrix){weights->head, HEAD_CHANNELS, OUTPUT_LANES};
}

static void pack_tables(Packer *packer, const BlockWeights *weights)
{
    const HalfMatrix half_matrix = half_matrix_of(weights);
    pack_scale_table(packer, weights->ffn_scale);
    pack_scale_table(packer, weights->attn_scale);
    pack_scale_table(packer, weights->skip_scale);
    pack_scale_table(packer, weights->up_scale);
    if (half_matrix.weights)
        pack_half_tables(packer, &half_matrix);
}

static PackedPhase pack_linear(Packer *packer, const Matrix *matrix, int width)
{
    if (!matrix->bytes)
        return (PackedPhase){0};
    const size_t start = packer->at;
    for (int column = 0; column < matrix->columns; column += width)
        pack_slabs(packer, matrix, 0, slabs_of(matrix), column, width);
    return packed_since(packer, start, matrix->columns / width, slabs_of(matrix));
}

/* As ptx/sliced.c reads it. */
static void pack_sliced_block(Packer *packer, const BlockWeights *weights, PackedBlock *packed)
{
    const int groups = weights->channels / GROUP_CHANNELS;
    size_t start = packer->at;
    for (int slice = 0; slice < weights->w1.count; slice++) {
        const Matrix w1 = matrix_slice(&weights->w1, slice);
        pack_slabs(packer, &weights->w0, 0, groups, slice * w1.rows, w1.rows);
        for (int hidden = 0; hidden < w1.columns; hidden += SLAB_COLUMNS)
            pack_slabs(packer, &w1, 0, slabs_of(&w1), hidden, SLAB_COLUMNS);
        pack_matrix(packer, &weights->w2, slice);
    }
    packed->feed = packed_since(packer, start, weights->w1.count, groups);
    packed->contract = pack_linear(packer, &weights->w3, LINEAR_COLUMNS);
    start = packer->at;
    for (int head = 0; head < groups; head++)
        pack_qkv(packer, &weights->qkv, head);
    packed->qkv = packed_since(packer, start, groups, groups);
}

/* As ptx/vit.c reads it. */
static void pack_vit_block(Packer *packer, const BlockWeights *weights, PackedBlock *packed)
{
    const int heads = weights->channels / HEAD_CHANNELS;
    packed->feed = pack_linear(packer, &weights->w1, SLAB_COLUMNS);
    packed->contract = pack_linear(packer, &weights->w2, LINEAR_COLUMNS);
    const size_t start = packer->at;
    for (int head = 0; head < heads; head++)
        pack_slabs(packer, &weights->qkv, 0, heads, head * HEAD_COLUMNS, QK_COLUMNS);
    for (int head = 0; head < heads; head += 2)
        pack_split_slabs(packer, &weights->qkv, head * HEAD_COLUMNS + QK_COLUMNS,
                         (head + 1) * HEAD_COLUMNS + QK_COLUMNS);
    packed->qkv = packed_since(packer, start, heads + heads / 2, heads);
}

static void pack_block(Packer *packer, const Model *model, int index, PackedBlock *packed)
{
    const BlockWeights *weights = &model->blocks[index];
    const Matrix *down = index ? &model->blocks[index - 1].down : &(Matrix){0};
    const int heads = weights->channels / HEAD_CHANNELS;
    packed->start = packer->at;
    packed->ffn_scale = pack_scales(packer, weights->ffn_scale, weights->channels);
    packed->attn_scale = pack_scales(packer, weights->attn_scale, weights->channels);
    packed->skip_scale = pack_scales(packer, weights->skip_scale, weights->channels);
    packed->prior = pack_priors(packer, weights->prior, heads);
    packed->temperature = pack_temperatures(packer, weights->temperature, heads);
    const HalfMatrix half_matrix = half_matrix_of(weights);
    if (half_matrix.weights)
        packed->half_columns = pack_half_columns(packer, &half_matrix);
    pack_padding(packer, 0, CHUNK_BYTES);
    if (weights->channels <= WIDEST_WHOLE_BLOCK) {
        packed->whole = pack_whole_block(packer, weights, down->bytes ? down : &weights->up);
        if (heads == 1)
            pack_tables(packer, weights);
    } else {
        packed->down = pack_linear(packer, down, LINEAR_COLUMNS);
        packed->up = pack_linear(packer, &weights->up, LINEAR_COLUMNS);
        if (weights->feed == FEED_SLICED)
            pack_sliced_block(packer, weights, packed);
        if (weights->feed == FEED_VIT)
            pack_vit_block(packer, weights, packed);
        packed->proj = pack_linear(packer, &weights->proj, LINEAR_COLUMNS);
    }
    pack_padding(packer, 0, CHUNK_BYTES);
}

void weights_lay_out(PackedWeights *packed, const Model *model)
{
    assert(model->block_count <= MAX_MODEL_BLOCKS);
    Packer counter = {.at = ZERO_PAGE_BYTES};
    *packed = (PackedWeights){.model = model};
    for (int index = 0; index < model->block_count; index++)
        pack_block(&counter, model, index, &packed->blocks[index]);
    packed->size = counter.at;
}

/*
 * Whether some input could take a column's sum to infinity. No input exceeds 448, and the largest half is
 * 65504; the limit of 60000 leaves a margin for the roundings on the way.
 */
static bool can_overflow(const Matrix *matrices)
{
    float magnitudes[128];
    for (int code = 0; code < 128; code++)
        magnitudes[code] = half_to_float(e4m3_to_half((E4m3)code));
    for (int index = 0; index < matrices->count; index++) {
        const Matrix matrix = matrix_slice(matrices, index);
        for (int n = 0; n < matrix.columns; n++) {
            float sum = 0;
            for (int k = 0; k < matrix.rows; k++)
                sum += magnitudes[matrix_at(&matrix, k, n) & 0x7f];
            if (sum * 448 > 60000)
                return true;
        }
    }
    return false;
}

/* Whether a factor can make a NaN: if it is not finite, or if it is zero and may meet an infinity. */
static bool has_odd_factor(const Half *factors, int count, bool may_scale_infinity)
{
    for (int i = 0; factors && i < count; i++)
        if (!half_is_finite(factors[i]) || (may_scale_infinity && !(factors[i] & ~HALF_SIGN)))
            return true;
    return false;
}

/* NaN needs a factor that is not finite, 0 times an overflowed sum, or -inf in the activation. */
static bool may_meet_nan(const BlockWeights *weights)
{
    const int channels = weights->channels;
    const bool scales_sums = channels == HEAD_CHANNELS;
    return channels > WIDEST_WHOLE_BLOCK || has_odd_factor(weights->ffn_scale, channels, scales_sums) ||
           has_odd_factor(weights->attn_scale, channels, scales_sums) ||
           has_odd_factor(weights->skip_scale, channels, false) ||
           has_odd_factor(weights->up_scale, channels, false) ||
           has_odd_factor(weights->temperature, channels / HEAD_CHANNELS, false) ||
           can_overflow(&weights->w1);
}

typedef struct {
    PackedWeights *packed;
    uint8_t *bytes;
} Packing;

static void pack_one(void *context, size_t index, int worker)
{
    (void)worker;
    const Packing *packing = context;
    const Model *model = packing->packed->model;
    PackedBlock *block = &packing->packed->blocks[index];
    pack_block(&(Packer){packing->bytes, block->start}, model, (int)index, block);
    block->may_meet_nan = may_meet_nan(&model->blocks[index]);
}

void weights_pack(PackedWeights *packed, Pool *pool, void *bytes)
{
    memset(bytes, 0, ZERO_PAGE_BYTES);
    pool_run(pool, (size_t)packed->model->block_count, pack_one, &(Packing){packed, bytes});
}
