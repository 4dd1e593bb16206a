#include "frame/colour_tags.h"

#include "base/memory.h"

enum { TRANSFER_TAG_LINEAR = 8, TRANSFER_TAG_PQ = 16, TRANSFER_TAG_HLG = 18 };

/* H.273, table 4. */
static const struct {
    int code;
    double red, blue;
} matrices[] = {
    {MATRIX_BT709, 0.2126, 0.0722},
    {4, 0.30, 0.11},   /* FCC */
    {5, 0.299, 0.114}, /* BT.470 B and G */
    {MATRIX_BT601, 0.299, 0.114},
    {7, 0.212, 0.087}, /* SMPTE 240M */
    {MATRIX_BT2020, 0.2627, 0.0593},
};

/* H.273, table 2. Code 10 has FFmpeg's values, which stored results were made with. */
static const struct {
    int code;
    Chromaticity red, green, blue, white;
} gamuts[] = {
    {PRIMARIES_BT709, {0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}, {0.3127, 0.3290}},
    {4, {0.670, 0.330}, {0.210, 0.710}, {0.140, 0.080}, {0.310, 0.316}},   /* BT.470 M */
    {5, {0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}, {0.3127, 0.3290}}, /* BT.470 B and G */
    {6, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, {0.3127, 0.3290}}, /* SMPTE 170M */
    {7, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, {0.3127, 0.3290}}, /* SMPTE 240M */
    {8, {0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, {0.310, 0.316}},   /* film */
    {PRIMARIES_BT2020, {0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, {0.3127, 0.3290}},
    {10, {0.735, 0.265}, {0.274, 0.718}, {0.167, 0.009}, {1.0 / 3, 1.0 / 3}}, /* SMPTE 428 */
    {11, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}},     /* DCI-P3 */
    {12, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.3127, 0.3290}},   /* Display P3 */
    {22, {0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, {0.3127, 0.3290}},   /* EBU 3213 */
};

bool tag_is_missing(int code)
{
    return code == 0 || code == 2 || code == 3;
}

Transfer transfer_of_tag(int transfer)
{
    switch (transfer) {
    case TRANSFER_TAG_LINEAR:
        return TRANSFER_LINEAR;
    case TRANSFER_TAG_PQ:
        return TRANSFER_PQ;
    case TRANSFER_TAG_HLG:
        return TRANSFER_HLG;
    default:
        return TRANSFER_SDR;
    }
}

int guess_primaries_tag(int transfer)
{
    return transfer == TRANSFER_TAG_PQ || transfer == TRANSFER_TAG_HLG ? PRIMARIES_BT2020 : PRIMARIES_BT709;
}

int guess_matrix_tag(int width, int height, int primaries, int transfer)
{
    if (primaries == PRIMARIES_BT2020 || guess_primaries_tag(transfer) == PRIMARIES_BT2020)
        return MATRIX_BT2020;
    const bool is_high_definition = width >= 1280 || height > 576;
    return is_high_definition ? MATRIX_BT709 : MATRIX_BT601;
}

bool set_matrix_from_tag(PictureFormat *format, int matrix)
{
    for (size_t row = 0; row < COUNT_OF(matrices); row++) {
        if (matrices[row].code == matrix) {
            format->luma_red = matrices[row].red;
            format->luma_blue = matrices[row].blue;
            return true;
        }
    }
    return false;
}

bool set_primaries_from_tag(PictureFormat *format, int primaries)
{
    for (size_t row = 0; row < COUNT_OF(gamuts); row++) {
        if (gamuts[row].code == primaries) {
            format->red = gamuts[row].red;
            format->green = gamuts[row].green;
            format->blue = gamuts[row].blue;
            format->white = gamuts[row].white;
            return true;
        }
    }
    return false;
}

void set_chroma_site_from_tag(PictureFormat *format, int location)
{
    /* Even codes lie on the left. 0 and 1 lie half-way down, 2 and 3 at the top, 4 and 5 at the bottom. */
    const int half_way_across = (1 << format->chroma_shift_x) - 1;
    const int half_way_down = (1 << format->chroma_shift_y) - 1;
    const int downs[] = {half_way_down, 0, 2 * half_way_down};
    format->chroma_site_x = location % 2 ? half_way_across : 0;
    format->chroma_site_y = downs[location / 2];
}
