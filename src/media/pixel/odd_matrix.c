#include "media/pixel/odd_matrix.h"

#include <libavutil/intfloat.h>

#include "base/memory.h"
#include "frame/transfer.h"

/*
 * The transfer curve is tabled both ways. Signals have even steps. Light has 2^STEP_BITS steps in each
 * octave, so that the top bits of a float are its place in the table.
 */
enum { SIGNAL_STEPS = 4096, OCTAVES = 40, STEP_BITS = 6, LIGHT_STEPS = OCTAVES << STEP_BITS };
enum { FRACTION_BITS = 23 - STEP_BITS, FIRST_LIGHT_STEP = (127 - OCTAVES) << STEP_BITS, RGB_DEPTH = 16 };

/* Red, green and blue, or luma from 0 to 1 and two chromas from -0.5 to 0.5. */
typedef struct {
    float c[3];
} Triple;

typedef struct {
    float rows[3][3];
} Mixing;

struct OddMatrix {
    enum AVColorSpace kind;
    PictureFormat stored;
    float zero[3], span[3]; /* a code is zero + span * value */
    float light[SIGNAL_STEPS + 2], signal[LIGHT_STEPS + 2];
    Mixing to_cones, from_cones, to_stored, from_stored;
    float weights[3];                   /* of red, green and blue in the luminance */
    float most_below[3], most_above[3]; /* constant luminance: the extremes of B' - Y' and R' - Y' */
};

bool matrix_is_odd(enum AVColorSpace matrix)
{
    return matrix == AVCOL_SPC_YCGCO || matrix == AVCOL_SPC_ICTCP || matrix == AVCOL_SPC_BT2020_CL;
}

/* SDR is BT.2020's curve of the camera, on which constant luminance is defined. */
static float curve_decode(Transfer transfer, float signal)
{
    if (transfer == TRANSFER_SDR)
        return signal < 0.08124F ? signal / 4.5F : power((signal + 0.0993F) / 1.0993F, 1 / 0.45F);
    if (transfer == TRANSFER_LINEAR)
        return signal;
    return transfer == TRANSFER_PQ ? pq_decode(signal) : hlg_to_scene(signal);
}

static float curve_encode(Transfer transfer, float light)
{
    if (transfer == TRANSFER_SDR)
        return light < 0.018054F ? light * 4.5F : 1.0993F * power(light, 0.45F) - 0.0993F;
    if (transfer == TRANSFER_LINEAR)
        return light;
    return transfer == TRANSFER_PQ ? pq_encode(light) : hlg_from_scene(light);
}

static float between(const float *table, int index, float fraction)
{
    return table[index] + fraction * (table[index + 1] - table[index]);
}

static float to_light(const OddMatrix *matrix, float signal)
{
    const float place = clamp_unit(signal) * SIGNAL_STEPS;
    return between(matrix->light, (int)place, place - (float)(int)place);
}

static float to_signal(const OddMatrix *matrix, float light)
{
    const uint32_t bits = av_float2int(light > 0 ? clamp_unit(light) : 0);
    const int index = (int)(bits >> FRACTION_BITS) - FIRST_LIGHT_STEP;
    const float fraction = (float)(bits % (1U << FRACTION_BITS)) / (1 << FRACTION_BITS);
    return index < 0 ? 0 : between(matrix->signal, index, fraction);
}

static Triple mix(const Mixing *mixing, Triple from)
{
    Triple to;
    for (int i = 0; i < 3; i++)
        to.c[i] =
            mixing->rows[i][0] * from.c[0] + mixing->rows[i][1] * from.c[1] + mixing->rows[i][2] * from.c[2];
    return to;
}

static Triple mix_as_light(const OddMatrix *matrix, const Mixing *mixing, Triple signals)
{
    for (int i = 0; i < 3; i++)
        signals.c[i] = to_light(matrix, signals.c[i]);
    signals = mix(mixing, signals);
    for (int i = 0; i < 3; i++)
        signals.c[i] = to_signal(matrix, signals.c[i]);
    return signals;
}

/* Sets `forward` to the numbers over 4096, and `back` to its inverse, by cofactors. */
static void set_mixing(Mixing *forward, Mixing *back, const int16_t numbers[3][3])
{
    double cofactors[3][3];
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            cofactors[i][j] = (double)numbers[(i + 1) % 3][(j + 1) % 3] * numbers[(i + 2) % 3][(j + 2) % 3] -
                              (double)numbers[(i + 1) % 3][(j + 2) % 3] * numbers[(i + 2) % 3][(j + 1) % 3];
        determinant += numbers[i][0] * cofactors[i][0];
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            forward->rows[i][j] = (float)numbers[i][j] / 4096;
            back->rows[j][i] = (float)(4096 * cofactors[i][j] / determinant);
        }
    }
}

/* The numbers and formulas are those of ITU-T H.273, 8.3, and of BT.2100, table 7. */
static void set_coefficients(OddMatrix *matrix)
{
    static const int16_t ycgco[3][3] = {{1024, 2048, 1024}, {-1024, 2048, -1024}, {2048, 0, -2048}};
    static const int16_t cones[3][3] = {{1688, 2146, 262}, {683, 2951, 462}, {99, 309, 3688}};
    static const int16_t ictcp_pq[3][3] = {{2048, 2048, 0}, {6610, -13613, 7003}, {17933, -17390, -543}};
    static const int16_t ictcp_hlg[3][3] = {{2048, 2048, 0}, {3625, -7465, 3840}, {9500, -9212, -288}};
    const Transfer transfer = matrix->stored.transfer;
    const int16_t(*ictcp)[3] = transfer == TRANSFER_HLG ? ictcp_hlg : ictcp_pq;
    set_mixing(&matrix->to_stored, &matrix->from_stored, matrix->kind == AVCOL_SPC_YCGCO ? ycgco : ictcp);
    set_mixing(&matrix->to_cones, &matrix->from_cones, cones);
    const float red = (float)matrix->stored.luma_red;
    const float blue = (float)matrix->stored.luma_blue;
    memcpy(matrix->weights, (float[]){red, 1 - red - blue, blue}, sizeof matrix->weights);
    for (int plane = 1; plane < 3; plane++) {
        const float weight = plane == 1 ? blue : red;
        matrix->most_below[plane] = curve_encode(transfer, 1 - weight);
        matrix->most_above[plane] = 1 - curve_encode(transfer, weight);
    }
}

OddMatrix *odd_matrix_open(enum AVColorSpace kind, const PictureFormat *stored, Error *error)
{
    OddMatrix *matrix = memory_new(1, sizeof *matrix, error);
    if (!matrix)
        return NULL;
    matrix->kind = kind;
    matrix->stored = *stored;
    const int unit = 1 << (stored->depth - 8);
    for (int plane = 0; plane < 3; plane++) {
        const int limited_span = (plane && kind != AVCOL_SPC_YCGCO ? 224 : 219) * unit;
        matrix->zero[plane] = (float)(plane ? 128 * unit : 16 * unit * !stored->full_range);
        matrix->span[plane] = (float)(stored->full_range ? 256 * unit - 1 : limited_span);
    }
    for (int i = 0; i <= SIGNAL_STEPS; i++)
        matrix->light[i] = curve_decode(stored->transfer, (float)i / SIGNAL_STEPS);
    for (uint32_t i = 0; i <= LIGHT_STEPS; i++)
        matrix->signal[i] =
            curve_encode(stored->transfer, av_int2float((FIRST_LIGHT_STEP + i) << FRACTION_BITS));
    set_coefficients(matrix);
    return matrix;
}

static Triple stored_to_rgb(const OddMatrix *matrix, Triple stored)
{
    if (matrix->kind == AVCOL_SPC_YCGCO)
        return mix(&matrix->from_stored, stored);
    if (matrix->kind == AVCOL_SPC_ICTCP)
        return mix_as_light(matrix, &matrix->from_cones, mix(&matrix->from_stored, stored));
    float primary[3]; /* B' and R', by their planes */
    for (int plane = 1; plane < 3; plane++) {
        const float *extreme = stored.c[plane] < 0 ? matrix->most_below : matrix->most_above;
        primary[plane] = stored.c[0] + 2 * stored.c[plane] * extreme[plane];
    }
    const float green = to_light(matrix, stored.c[0]) - matrix->weights[0] * to_light(matrix, primary[2]) -
                        matrix->weights[2] * to_light(matrix, primary[1]);
    return (Triple){{primary[2], to_signal(matrix, green / matrix->weights[1]), primary[1]}};
}

static Triple rgb_to_stored(const OddMatrix *matrix, Triple colour)
{
    if (matrix->kind == AVCOL_SPC_YCGCO)
        return mix(&matrix->to_stored, colour);
    if (matrix->kind == AVCOL_SPC_ICTCP)
        return mix(&matrix->to_stored, mix_as_light(matrix, &matrix->to_cones, colour));
    float luminance = 0;
    for (int i = 0; i < 3; i++)
        luminance += matrix->weights[i] * to_light(matrix, colour.c[i]);
    Triple stored = {{to_signal(matrix, luminance)}};
    for (int plane = 1; plane < 3; plane++) {
        const float difference = colour.c[plane == 1 ? 2 : 0] - stored.c[0];
        stored.c[plane] =
            difference / (2 * (difference < 0 ? matrix->most_below : matrix->most_above)[plane]);
    }
    return stored;
}

static float code_at(const Picture *picture, int depth, int plane, int x, int y)
{
    const uint8_t *row = picture->planes[plane] + y * picture->strides[plane];
    return depth > 8 ? (float)((const uint16_t *)row)[x] : (float)row[x];
}

static float nearest_code(float value, int depth)
{
    return (float)(int)(av_clipf_c(value, 0, (float)((1 << depth) - 1)) + 0.5F);
}

static void set_code(const Picture *picture, int depth, int plane, int x, int y, float value)
{
    uint8_t *row = picture->planes[plane] + y * picture->strides[plane];
    if (depth > 8)
        ((uint16_t *)row)[x] = (uint16_t)nearest_code(value, depth);
    else
        row[x] = (uint8_t)nearest_code(value, depth);
}

/* Where a pixel lies between two samples of chroma, along one axis. */
typedef struct {
    int first, second;
    float fraction;
} ChromaPlace;

static ChromaPlace chroma_place(int pixel, int site, int shift, int samples)
{
    const int halves = FFMAX(2 * pixel - site, 0);
    const int first = FFMIN(halves >> (shift + 1), samples - 1);
    return (ChromaPlace){first, FFMIN(first + 1, samples - 1),
                         (float)(halves % (2 << shift)) / (float)(2 << shift)};
}

/* The codes that the route gets for a pixel. */
static Triple rgb_codes(const OddMatrix *matrix, const Picture *stored, int x, int y)
{
    const PictureFormat *format = &matrix->stored;
    const ChromaPlace across =
        chroma_place(x, format->chroma_site_x, format->chroma_shift_x, picture_plane_width(format, 1));
    const ChromaPlace down =
        chroma_place(y, format->chroma_site_y, format->chroma_shift_y, picture_plane_height(format, 1));
    Triple pixel = {{code_at(stored, format->depth, 0, x, y)}};
    for (int plane = 1; plane < 3; plane++) {
        float rows[2];
        for (int i = 0; i < 2; i++) {
            const int row = i ? down.second : down.first;
            const float pair[] = {code_at(stored, format->depth, plane, across.first, row),
                                  code_at(stored, format->depth, plane, across.second, row)};
            rows[i] = between(pair, 0, across.fraction);
        }
        pixel.c[plane] = between(rows, 0, down.fraction);
    }
    for (int plane = 0; plane < 3; plane++)
        pixel.c[plane] = (pixel.c[plane] - matrix->zero[plane]) / matrix->span[plane];
    pixel = stored_to_rgb(matrix, pixel);
    for (int i = 0; i < 3; i++)
        pixel.c[i] = nearest_code(pixel.c[i] * UINT16_MAX, RGB_DEPTH);
    return pixel;
}

PictureFormat odd_matrix_rgb_format(const PictureFormat *stored)
{
    PictureFormat format = *stored;
    format.planes = PLANES_RGB;
    format.depth = RGB_DEPTH;
    format.full_range = true;
    format.chroma_shift_x = format.chroma_shift_y = format.chroma_site_x = format.chroma_site_y = 0;
    return format;
}

void odd_matrix_to_rgb(const OddMatrix *matrix, const Picture *rgb, const Picture *stored)
{
    for (int y = 0; y < matrix->stored.height; y++) {
        for (int x = 0; x < matrix->stored.width; x++) {
            const Triple codes = rgb_codes(matrix, stored, x, y);
            for (int plane = 0; plane < 3; plane++)
                set_code(rgb, RGB_DEPTH, plane, x, y, codes.c[plane]);
        }
    }
}

/* What the route has changed in a pixel, in stored codes. */
static Triple change_at(const OddMatrix *matrix, const Picture *stored, const Picture *result, int x, int y)
{
    Triple before = rgb_codes(matrix, stored, x, y);
    Triple after;
    for (int i = 0; i < 3; i++) {
        before.c[i] /= UINT16_MAX;
        after.c[i] = code_at(result, RGB_DEPTH, i, x, y) / UINT16_MAX;
    }
    before = rgb_to_stored(matrix, before);
    after = rgb_to_stored(matrix, after);
    for (int plane = 0; plane < 3; plane++)
        after.c[plane] = (after.c[plane] - before.c[plane]) * matrix->span[plane];
    return after;
}

/* One sample of chroma, which takes the mean change of its pixels, and those pixels' luma. */
static void change_block(const OddMatrix *matrix, const Picture *to, const Picture *stored,
                         const Picture *result, int column, int row)
{
    const PictureFormat *format = &matrix->stored;
    const int depth = format->depth;
    const int right = FFMIN((column + 1) << format->chroma_shift_x, format->width);
    const int bottom = FFMIN((row + 1) << format->chroma_shift_y, format->height);
    float sums[3] = {0};
    float count = 0;
    for (int y = row << format->chroma_shift_y; y < bottom; y++) {
        for (int x = column << format->chroma_shift_x; x < right; x++) {
            const Triple change = change_at(matrix, stored, result, x, y);
            set_code(to, depth, 0, x, y, code_at(stored, depth, 0, x, y) + change.c[0]);
            sums[1] += change.c[1];
            sums[2] += change.c[2];
            count++;
        }
    }
    for (int plane = 1; plane < 3; plane++)
        set_code(to, depth, plane, column, row,
                 code_at(stored, depth, plane, column, row) + sums[plane] / count);
}

void odd_matrix_from_rgb(const OddMatrix *matrix, const Picture *to, const Picture *stored,
                         const Picture *result)
{
    for (int row = 0; row < picture_plane_height(&matrix->stored, 1); row++)
        for (int column = 0; column < picture_plane_width(&matrix->stored, 1); column++)
            change_block(matrix, to, stored, result, column, row);
}
