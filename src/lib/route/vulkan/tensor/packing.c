/* The index arithmetic here inverts that of the kernels' loads: see ptx/fragment.h and ptx/attention.h. */
#include "route/vulkan/tensor/packing.h"

#include <string.h>

enum { VECTOR_ALIGNMENT = 128, LEAST_NORMAL_FIELD = 1, BFLOAT_INFINITY = 0x7f80 };
enum { DECOY_WEIGHT = 0x2400 }; /* 2^-6 */

static void put(Packer *packer, const void *bytes, size_t size)
{
    if (packer->bytes)
        memcpy(packer->bytes + packer->at, bytes, size);
    packer->at += size;
}

static void put_half(Packer *packer, Half value)
{
    put(packer, &value, sizeof value);
}

size_t pack_padding(Packer *packer, size_t origin, size_t unit)
{
    const size_t padding = (unit - (packer->at - origin) % unit) % unit;
    if (packer->bytes)
        memset(packer->bytes + packer->at, 0, padding);
    return packer->at += padding;
}

/* The file's fragment order already keeps together the four codes that share a register. */
static void put_half_slab(Packer *packer, const Matrix *matrix, int slab, int half, int first_column,
                          int columns)
{
    if (packer->bytes) {
        const uint8_t *rows =
            matrix->bytes + (size_t)slab * GROUP_CHANNELS * (size_t)matrix->columns + half * 4;
        uint8_t *to = packer->bytes + packer->at;
        for (int n = first_column; n < first_column + columns; n++)
            for (int t = 0; t < 4; t++, to += 4)
                memcpy(to, rows + n / 16 * 512 + n % 8 * 64 + t * 16 + n % 16 / 8 * 8, 4);
    }
    packer->at += (size_t)columns * 16;
}

void pack_slabs(Packer *packer, const Matrix *matrix, int first_slab, int slabs, int first_column,
                int columns)
{
    const int width = columns < SLAB_COLUMNS ? columns : SLAB_COLUMNS;
    for (int slab = first_slab; slab < first_slab + slabs; slab++)
        for (int column = first_column; column < first_column + columns; column += width)
            for (int half = 0; half < 2; half++)
                put_half_slab(packer, matrix, slab, half, column, width);
}

void pack_split_slabs(Packer *packer, const Matrix *matrix, int left_column, int right_column)
{
    for (int slab = 0; slab < matrix->rows / GROUP_CHANNELS; slab++) {
        for (int half = 0; half < 2; half++) {
            put_half_slab(packer, matrix, slab, half, left_column, GROUP_CHANNELS);
            put_half_slab(packer, matrix, slab, half, right_column, GROUP_CHANNELS);
        }
    }
}

size_t pack_scales(Packer *packer, const Half *scales, int channels)
{
    if (!scales)
        return 0;
    const size_t start = pack_padding(packer, 0, VECTOR_ALIGNMENT);
    for (int i = 0; i < channels; i += 2)
        put(packer, &scales[i / GROUP_CHANNELS * GROUP_CHANNELS + i % 8 * 4 + i / 8 % 4 * 2],
            2 * sizeof(Half));
    return start;
}

void pack_scale_table(Packer *packer, const Half *scales)
{
    for (int i = 0; scales && i < WARP * 4; i++)
        put(packer, &scales[i % 4 * 8 + i / 4 % 4 * 2], 2 * sizeof(Half));
}

size_t pack_temperatures(Packer *packer, const Half *temperatures, int heads)
{
    if (!temperatures)
        return 0;
    const size_t start = pack_padding(packer, 0, VECTOR_ALIGNMENT);
    for (int i = 0; i < 2 * heads; i++)
        put_half(packer, temperatures[i / 2]);
    return start;
}

size_t pack_priors(Packer *packer, const Half *priors, int heads)
{
    enum { HEAD_HALVES = WINDOW_TOKENS * WINDOW_TOKENS, QUAD_HALVES = 8 };
    if (!priors)
        return 0;
    const size_t start = pack_padding(packer, 0, VECTOR_ALIGNMENT);
    for (int i = 0; packer->bytes && i < heads * HEAD_HALVES; i++) {
        const int query = i / WINDOW_TOKENS % WINDOW_TOKENS;
        const int key = i % WINDOW_TOKENS;
        const int row = (int)token_row(query % TILE_TOKENS);
        const int thread = query / TILE_TOKENS * WARP + row % 8 * 4 + key % 8 / 2;
        const int index =
            (key / 16 * WARPGROUP + thread) * QUAD_HALVES + key / 8 % 2 * 4 + row / 8 * 2 + key % 2;
        /* exp_window is the same for NaN and -infinity, and the kernels' form of it cannot take NaN. */
        const Half prior = half_is_nan(priors[i]) ? HALF_SIGN | HALF_INFINITY : priors[i];
        memcpy(packer->bytes + start + (size_t)(i / HEAD_HALVES * HEAD_HALVES + index) * sizeof prior, &prior,
               sizeof prior);
    }
    packer->at += (size_t)heads * HEAD_HALVES * sizeof(Half);
    return start;
}

/*
 * The bfloat16 that stands for a weight in half_dot.h's search for the largest exponent: 2^(8 * exponent +
 * 56). Above an exponent of 8 that does not fit, and an infinity sends the kernel to its software sum.
 */
static uint16_t exponent_code(Half weight)
{
    if (!(weight & ~HALF_SIGN))
        return 0;
    const int field = weight >> 10 & 31;
    const int exponent = (field ? field : LEAST_NORMAL_FIELD) - 15;
    return (uint16_t)(exponent > 8 ? BFLOAT_INFINITY : (8 * exponent + 183) << 7);
}

/* A lane's two weights in a step of 8 inputs and 8 columns. The head's 4 columns are each there twice. */
static void lane_weights(const HalfMatrix *matrix, int step, int lane, Half *two)
{
    const int tiles = (matrix->outputs + 7) / 8;
    const int k = step / tiles * 8 + lane % 4 * 2;
    const int n = (step % tiles * 8 + lane / 4) / (tiles * 8 / matrix->outputs);
    two[0] = matrix->weights[k * matrix->outputs + n];
    two[1] = matrix->weights[(k + 1) * matrix->outputs + n];
}

static void pack_exponent_codes(Packer *packer, const HalfMatrix *matrix, int steps)
{
    for (int i = 0; i < steps * WARP; i++) {
        Half two[2];
        lane_weights(matrix, i / (4 * WARP) * 4 + i % 4, i / 4 % WARP, two);
        put_half(packer, exponent_code(two[0]));
        put_half(packer, exponent_code(two[1]));
    }
}

void pack_half_tables(Packer *packer, const HalfMatrix *matrix)
{
    const int steps = matrix->inputs / 8 * ((matrix->outputs + 7) / 8);
    const int turns = matrix->outputs < 8 ? 1 : 2;
    pack_exponent_codes(packer, matrix, steps);
    for (int i = 0; i < steps * turns * WARP; i++) {
        const int product = i / (2 * WARP) * 2 + i % 2;
        const int lane = i / 2 % WARP;
        Half operand[4] = {0};
        if (lane / 4 % turns == product % turns) {
            lane_weights(matrix, product / turns, lane, operand);
            if (lane / 8 == lane % 4) {
                operand[2] = DECOY_WEIGHT;
                operand[3] = DECOY_WEIGHT | HALF_SIGN;
            }
        }
        put(packer, operand, sizeof operand);
    }
}

size_t pack_half_columns(Packer *packer, const HalfMatrix *matrix)
{
    const size_t start = pack_padding(packer, 0, VECTOR_ALIGNMENT);
    for (int n = 0; n < (matrix->outputs + 7) / 8 * 8; n++)
        for (int k = 0; k < matrix->inputs; k++)
            put_half(packer, n < matrix->outputs ? matrix->weights[k * matrix->outputs + n] : 0);
    return start;
}

static size_t lane_of(int token, int channel)
{
    return token_row(token) % 8 * 4 + channel % 8 / 2;
}

size_t code_index(int token, int channel)
{
    return (size_t)channel / GROUP_CHANNELS * FRAGMENT_BYTES + lane_of(token, channel) * 16 +
           channel / 16 % 2 * 8 + token % 2 * 4 + channel / 8 % 2 * 2 + channel % 2;
}

size_t sum_index(int token, int channel)
{
    return lane_of(token, channel) * 16 + channel / 8 * 4 + token % 2 * 2 + channel % 2;
}

bool is_row_major(const Plan *plan, const Tensor *tensor)
{
    enum { VIT_CHANNELS = 1024 };
    const bool awaits_down = plan->steps[tensor->first_step].kind == STEP_POOL;
    return tensor->channels == (awaits_down ? VIT_CHANNELS / 2 : VIT_CHANNELS);
}

void untile(const Plan *plan, const Tensor *tensor, const void *tiled, void *plain)
{
    const bool in_rows = is_row_major(plan, tensor);
    const size_t width = (size_t)tensor->size.width;
    const size_t channels = (size_t)tensor->channels;
    for (size_t pixel = 0; pixel < size_area(tensor->size); pixel++) {
        const size_t x = pixel % width;
        const size_t y = pixel / width;
        const size_t tile =
            in_rows ? pixel / TILE_TOKENS : y / TILE_SIDE * (width / TILE_SIDE) + x / TILE_SIDE;
        const int token = (int)(in_rows ? pixel % TILE_TOKENS : y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE);
        const size_t first = tile * TILE_TOKENS * channels;
        for (int c = 0; c < tensor->channels; c++) {
            if (tensor->element == ELEMENT_HALF)
                ((Half *)plain)[pixel * channels + c] = ((const Half *)tiled)[first + sum_index(token, c)];
            else
                ((uint8_t *)plain)[pixel * channels + c] =
                    ((const uint8_t *)tiled)[first + code_index(token, c)];
        }
    }
}
