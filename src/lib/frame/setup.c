/*
 * Works out the colour matrices and the look's constants, once for a stream. The doubles here meet only +, -,
 * * and /, which IEEE 754 defines to the bit, so every machine gets the same floats.
 */
#include "frame/setup.h"

#include <math.h>

#include "net/geometry.h"

typedef struct {
    double at[3][3];
} Mat3;

static const Mat3 identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
static const Chromaticity d65 = {0.3127, 0.3290};

static Mat3 diagonal(double a, double b, double c)
{
    return (Mat3){{{a, 0, 0}, {0, b, 0}, {0, 0, c}}};
}

static Mat3 product(Mat3 a, Mat3 b)
{
    Mat3 result = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                result.at[i][j] += a.at[i][k] * b.at[k][j];
    return result;
}

static double cofactor(const Mat3 *m, int i, int j)
{
    return m->at[(i + 1) % 3][(j + 1) % 3] * m->at[(i + 2) % 3][(j + 2) % 3] -
           m->at[(i + 1) % 3][(j + 2) % 3] * m->at[(i + 2) % 3][(j + 1) % 3];
}

/* Its entries are not finite if `m` has no inverse. */
static Mat3 inverse(Mat3 m)
{
    double determinant = 0;
    for (int j = 0; j < 3; j++)
        determinant += m.at[0][j] * cofactor(&m, 0, j);
    Mat3 result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.at[j][i] = cofactor(&m, i, j) / determinant;
    return result;
}

/* Zeroes what is only a rounding error. That would leak a huge channel into the others, or make denormals. */
static float without_dust(double value)
{
    return fabs(value) < 1e-9 ? 0 : (float)value;
}

static bool store_transform(Transform *transform, Mat3 m)
{
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            if (!(fabs(m.at[i][j]) < 1e9))
                return false;
            transform->rows[i][j] = without_dust(m.at[i][j]);
        }
    }
    return true;
}

/* The diagonal matrix of `m` times the XYZ of a white. */
static Mat3 response_to_white(Mat3 m, Chromaticity white)
{
    const Mat3 xyz = {{{white.x / white.y}, {1}, {(1 - white.x - white.y) / white.y}}};
    const Mat3 response = product(m, xyz);
    return diagonal(response.at[0][0], response.at[1][0], response.at[2][0]);
}

/* To XYZ under D65, by Bradford's adaptation. */
static Mat3 to_xyz(Chromaticity r, Chromaticity g, Chromaticity b, Chromaticity white)
{
    const Mat3 cones = {{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    const Mat3 gains = product(response_to_white(cones, d65), inverse(response_to_white(cones, white)));
    const Mat3 primaries = {
        {{r.x, g.x, b.x}, {r.y, g.y, b.y}, {1 - r.x - r.y, 1 - g.x - g.y, 1 - b.x - b.y}}};
    const Mat3 native = product(primaries, response_to_white(inverse(primaries), white));
    return product(product(inverse(cones), product(gains, cones)), native);
}

static bool set_light(Setup *setup, const PictureFormat *format, const Look *look)
{
    const Mat3 bt709 =
        to_xyz((Chromaticity){0.64, 0.33}, (Chromaticity){0.30, 0.60}, (Chromaticity){0.15, 0.06}, d65);
    const Mat3 gamut =
        format->planes == PLANES_GREY || setup->variant.transfer == LINEAR_AS_LOG
            ? identity
            : product(inverse(bt709), to_xyz(format->red, format->green, format->blue, format->white));
    const double peak_nits = format->transfer == TRANSFER_PQ ? 10000 : 1000;
    const double gain =
        (format->transfer == TRANSFER_LINEAR ? REFERENCE_WHITE : peak_nits) / look->paper_white;
    const Mat3 to_bt709 = product(diagonal(gain, gain, gain), gamut);
    return store_transform(&setup->to_bt709, to_bt709) &&
           store_transform(&setup->from_bt709, inverse(to_bt709));
}

/* From R'G'B' to the planes' values, before they are scaled to codes. */
static Mat3 plane_matrix(const PictureFormat *format)
{
    /* The other two planes of grey are differences that are always zero. */
    const bool is_grey = format->planes == PLANES_GREY;
    const double r = is_grey ? 0.2126 : format->luma_red;
    const double b = is_grey ? 0.0722 : format->luma_blue;
    const double g = 1 - r - b;
    const Mat3 differences = {{{r, g, b}, {-r, -g, 1 - b}, {1 - r, -g, -b}}};
    return format->planes == PLANES_RGB ? identity
                                        : product(diagonal(1, 0.5 / (1 - b), 0.5 / (1 - r)), differences);
}

static bool set_codes(Setup *setup, const PictureFormat *format)
{
    double spans[3] = {1, 1, 1};
    if (format->depth != FLOAT_DEPTH) {
        /* BT.709's limited range, at 8 bits: 219 codes from 16, and 224 around 128 for chroma. */
        const int step = 1 << (format->depth - 8);
        setup->highest_code = (1U << format->depth) - 1;
        for (int plane = 0; plane < picture_plane_count(format); plane++) {
            const bool is_chroma = plane > 0 && format->planes == PLANES_YUV;
            const int black = format->full_range ? 0 : 16;
            const int limited_span = is_chroma ? 224 : 219;
            spans[plane] = format->full_range ? (int)setup->highest_code : limited_span * step;
            setup->zero_codes[plane] = (float)((is_chroma ? 128 : black) * step);
        }
    }
    const Mat3 to_codes = product(diagonal(spans[0], spans[1], spans[2]), plane_matrix(format));
    return store_transform(&setup->to_codes, to_codes) &&
           store_transform(&setup->to_signal, inverse(to_codes));
}

static bool is_valid_axis(const PictureFormat *format, int shift, int site)
{
    return shift == 0 ||
           (format->planes == PLANES_YUV && shift > 0 && shift <= 2 && site >= 0 && site < 2 << shift);
}

static bool is_valid_layout(const PictureFormat *format)
{
    const bool has_depth = format->depth == FLOAT_DEPTH || (format->depth >= 8 && format->depth <= 16);
    return has_depth && is_valid_axis(format, format->chroma_shift_x, format->chroma_site_x) &&
           is_valid_axis(format, format->chroma_shift_y, format->chroma_site_y);
}

static int transfer_to_undo(Transfer transfer, Signal signal)
{
    if (signal == SIGNAL_DISPLAY)
        return (int)transfer;
    return transfer == TRANSFER_LINEAR ? LINEAR_AS_LOG : TRANSFER_SDR;
}

bool setup_init(Setup *setup, const PictureFormat *format, const Look *look, Signal signal, Error *error)
{
    if (format->width < 1 || format->height < 1 || format->width > MAX_PICTURE_SIDE ||
        format->height > MAX_PICTURE_SIDE)
        return FAIL(error, "the picture is %dx%d; each side must be from 1 to %d", format->width,
                    format->height, MAX_PICTURE_SIDE);
    if (!is_valid_layout(format))
        return FAIL(error, "the picture's bit depth or chroma layout is not supported");
    const Size view = look_view_size(look, (Size){format->width, format->height});
    *setup = (Setup){
        .seed = look->seed,
        .variant = {picture_plane_count(format), picture_sample_bytes(format), format->chroma_shift_x,
                    format->chroma_shift_y, transfer_to_undo(format->transfer, signal),
                    .is_scaled = view.width != format->width || view.height != format->height},
        .width = format->width,
        .height = format->height,
        .view_width = view.width,
        .view_height = view.height,
        .motion_width = view.width,
        .motion_height = view.height,
        .inverse_area = (float)(1 / ((double)format->width * format->height)),
        .across = {picture_plane_width(format, 1), format->chroma_shift_x ? format->chroma_site_x : 0},
        .down = {picture_plane_height(format, 1), format->chroma_shift_y ? format->chroma_site_y : 0},
        .grade = {.color_strength = without_dust(look->color_strength)},
    };
    if (signal == SIGNAL_UNCLAMPED && format->planes != PLANES_RGB &&
        setup->variant.transfer == TRANSFER_SDR && !setup->variant.is_scaled)
        setup->grade.headroom = HEADROOM;
    if (!set_codes(setup, format))
        return FAIL(error, "the picture's YUV matrix cannot be inverted");
    if (setup->variant.transfer != TRANSFER_SDR && !set_light(setup, format, look))
        return FAIL(error, "the picture's primaries and white span no colours");
    return true;
}

/* Lanes 10 to 15 of the features, as the network defines them. */
static void set_conditioning(Setup *setup, const Look *look)
{
    const float skin = look->skin < 0 ? look->structure : look->skin;
    const double lanes[] = {(int)look->style / 128.0,
                            look->tone,
                            look->auto_mask ? 1 : look->structure,
                            look->auto_mask ? skin : -1,
                            look->auto_mask ? look->structure : -1,
                            0};
    for (int i = 0; i < 6; i++)
        setup->conditioning[i] = half_from_double(lanes[i]);
    setup->control = (Control){without_dust(look->tone), without_dust(look->structure), without_dust(skin),
                               look->auto_mask, (int)look->mask_mode};
}

void setup_network(Setup *setup, int field_width, int field_height, const Look *look, Half blend_scale)
{
    setup->has_network = true;
    setup->keeps_history = look->history != HISTORY_OFF;
    setup->variant.has_mask = look->masks[MASK_PLAIN] != NULL;
    setup->variant.has_control = look->masks[MASK_CONTROL] != NULL;
    setup->variant.is_steady = setup->keeps_history && look->steady > 0;
    setup->field_width = field_width;
    setup->field_height = field_height;
    set_conditioning(setup, look);

    /* The styles: 0.1 stop darker, 25% less contrast and 10% less saturation, or 15% less saturation. */
    const float tone = without_dust(clamp_unit(look->tone));
    const bool is_natural = look->style == STYLE_NATURAL;
    Grade *grade = &setup->grade;
    grade->is_styled = look->style != STYLE_DEFAULT;
    grade->exposure = is_natural ? exponential(-0.1F * tone * LN_2) : 1;
    grade->contrast = is_natural ? -0.25F * tone : 0;
    grade->saturation = 1 - (is_natural ? 0.1F : 0.15F) * tone;
    grade->intensity = without_dust(look->intensity);
    grade->blend_scale = lesser(greater(half_to_float(blend_scale), 0), 65504);
    grade->steady = without_dust(look->steady);
}

void setup_motion(Setup *setup, Size vectors)
{
    setup->motion_width = vectors.width;
    setup->motion_height = vectors.height;
    setup->variant.scales_vectors =
        vectors.width != setup->view_width || vectors.height != setup->view_height;
}
