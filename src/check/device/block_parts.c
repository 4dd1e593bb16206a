#include "check/device/block_parts.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"

enum { MAX_CHANNELS = 1024, MAX_MATRIX_BYTES = 4 * MAX_CHANNELS * MAX_CHANNELS, E4M3_ONE = 0x38 };
enum { MAX_HEADS = MAX_CHANNELS / HEAD_CHANNELS, PRIOR_SIZE = WINDOW_TOKENS * WINDOW_TOKENS };

struct StandIns {
    _Alignas(MEMORY_ALIGNMENT) uint8_t zero_matrix[MAX_MATRIX_BYTES];
    uint8_t identity[MAX_CHANNELS * MAX_CHANNELS];
    Half zeros[MAX_CHANNELS], ones[MAX_CHANNELS];
    Half own_prior[MAX_HEADS * PRIOR_SIZE]; /* each token attends to itself alone */
};

const char *block_part_name(BlockPart part)
{
    static const char *const names[BLOCK_PART_COUNT] = {"input",  "residual", "experts", "feed-forward",
                                                        "values", "softmax",  "scores",  "projection"};
    return names[part];
}

bool block_has_part(const BlockWeights *weights, BlockPart part)
{
    if (part == BLOCK_EXPERTS)
        return weights->w3.bytes != NULL;
    /* Without a prior, only the scores give the softmax anything to tell apart. */
    return part != BLOCK_SOFTMAX || weights->prior;
}

StandIns *stand_ins_new(Error *error)
{
    enum { BEYOND_CLAMP = 8 }; /* exp_window clamps its scores at about -6 and 6 */
    StandIns *stand_ins = memory_new(1, sizeof *stand_ins, error);
    if (!stand_ins)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(stand_ins->ones); i++)
        stand_ins->ones[i] = half_from_double(1);
    for (size_t i = 0; i < COUNT_OF(stand_ins->own_prior); i++) {
        const bool is_own = i / WINDOW_TOKENS % WINDOW_TOKENS == i % WINDOW_TOKENS;
        stand_ins->own_prior[i] = half_from_double(is_own ? BEYOND_CLAMP : -BEYOND_CLAMP);
    }
    return stand_ins;
}

static void make_zero(Matrix *matrix, const StandIns *stand_ins)
{
    assert(matrix->rows * matrix->columns * matrix->count <= MAX_MATRIX_BYTES);
    matrix->bytes = stand_ins->zero_matrix;
}

static void make_identity(Matrix *matrix, StandIns *stand_ins)
{
    assert(matrix->rows == matrix->columns && matrix->rows <= MAX_CHANNELS && matrix->count == 1);
    memset(stand_ins->identity, 0, sizeof stand_ins->identity);
    for (int k = 0; k < matrix->rows; k++)
        stand_ins->identity[matrix_offset(matrix, k, k)] = E4M3_ONE;
    matrix->bytes = stand_ins->identity;
}

static void end_before_attention(BlockWeights *weights, BlockPart part, StandIns *stand_ins)
{
    make_zero(&weights->proj, stand_ins);
    weights->attn_scale = stand_ins->ones;
    if (part <= BLOCK_RESIDUAL)
        make_zero(weights->w3.bytes ? &weights->w3 : &weights->w2, stand_ins);
    if (part == BLOCK_INPUT)
        weights->ffn_scale = stand_ins->ones;
    if (part == BLOCK_EXPERTS) {
        make_identity(&weights->w3, stand_ins);
        weights->ffn_scale = stand_ins->zeros;
    }
}

static void end_in_attention(BlockWeights *weights, BlockPart part, StandIns *stand_ins)
{
    make_identity(&weights->proj, stand_ins);
    weights->attn_scale = stand_ins->zeros;
    if (part <= BLOCK_SOFTMAX)
        weights->temperature = stand_ins->zeros;
    if (part == BLOCK_VALUES && weights->prior)
        weights->prior = stand_ins->own_prior;
}

BlockWeights block_up_to(const BlockWeights *weights, BlockPart part, StandIns *stand_ins)
{
    BlockWeights changed = *weights;
    if (part <= BLOCK_FEED_FORWARD)
        end_before_attention(&changed, part, stand_ins);
    else if (part < BLOCK_PROJECTION)
        end_in_attention(&changed, part, stand_ins);
    return changed;
}
