/*
 * A chart of flat patches as one raw 128x128 4:2:0 frame, and a judge of what a constant head makes of it.
 *
 *   colour-chart MATRIX RANGE DEPTH TRANSFER               writes the chart
 *   colour-chart MATRIX RANGE DEPTH TRANSFER R G B <FRAME  fails if a patch is more than one code off
 *
 * The names are FFmpeg's. With the matrix bt2020nc the primaries are BT.2020's.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/formulas.h"
#include "tests/support/trial.h"

enum { PATCH = 16, COLUMNS = 8, SIDE = PATCH * COLUMNS, PATCHES = COLUMNS * COLUMNS };
enum { HIGHLIGHT_PATCH = 1, WIDE_GREEN_PATCH = 2, PAPER_WHITE = 203 };

static PictureFormat parse_format(char **words)
{
    PictureFormat format = trial_video_format(SIDE, SIDE);
    if (!strcmp(words[0], "smpte170m")) {
        format.luma_red = 0.299;
        format.luma_blue = 0.114;
    } else if (!strcmp(words[0], "bt2020nc")) {
        format.luma_red = 0.2627;
        format.luma_blue = 0.0593;
        trial_use_bt2020_primaries(&format);
    }
    format.full_range = !strcmp(words[1], "pc");
    format.depth = (int)strtol(words[2], NULL, 10);
    if (!strcmp(words[3], "smpte2084"))
        format.transfer = TRANSFER_PQ;
    if (!strcmp(words[3], "arib-std-b67"))
        format.transfer = TRANSFER_HLG;
    return format;
}

static Triple patch_codes(const PictureFormat *format, int patch)
{
    static const double levels[] = {0.1, 0.35, 0.6, 0.95};
    Triple signal = {{levels[patch % 4], levels[patch / 4 % 4], levels[patch / 16]}};
    if (patch == HIGHLIGHT_PATCH)
        signal = (Triple){{0.9026, 0.9026, 0.9026}}; /* 4,000 nits in PQ */
    if (patch == WIDE_GREEN_PATCH)
        signal = (Triple){{0.1, 0.5, 0.1}};
    Triple codes = formula_codes(format, signal);
    for (int plane = 0; plane < 3; plane++)
        codes.at[plane] = round(codes.at[plane]);
    return codes;
}

static void draw(const PictureFormat *format, const Picture *picture)
{
    for (int plane = 0; plane < 3; plane++) {
        const int side = plane ? PATCH / 2 : PATCH;
        for (int y = 0; y < side * COLUMNS; y++)
            for (int x = 0; x < side * COLUMNS; x++)
                set_sample(format, picture, plane, x, y,
                           (uint32_t)patch_codes(format, y / side * COLUMNS + x / side).at[plane]);
    }
}

static Triple read_patch(const PictureFormat *format, const Picture *picture, int patch)
{
    Triple codes;
    for (int plane = 0; plane < 3; plane++) {
        const int side = plane ? PATCH / 2 : PATCH;
        codes.at[plane] = get_sample(format, picture, plane, patch % COLUMNS * side + side / 2,
                                     patch / COLUMNS * side + side / 2);
    }
    return codes;
}

static double patch_error(const PictureFormat *format, const Half *head, int patch, Triple got)
{
    const Look look = look_defaults();
    const Triple codes = patch_codes(format, patch);
    Triple proxy = formula_proxy(format, PAPER_WHITE, codes);
    for (int c = 0; c < 3; c++)
        proxy.at[c] = half_to_float(half_from_double(proxy.at[c]));
    Triple history;
    const Triple change = formula_change(format, PAPER_WHITE, codes, proxy,
                                         formula_compose(&look, 0, head, proxy, NULL, &history));
    double error = 0;
    for (int plane = 0; plane < 3; plane++)
        error = fmax(error,
                     fabs(got.at[plane] - fmin(codes.at[plane] + change.at[plane], exp2(format->depth) - 1)));
    return error;
}

static bool keeps_what_the_proxy_lost(const PictureFormat *format, const Picture *picture)
{
    const double highlight =
        PAPER_WHITE * formula_light(format, PAPER_WHITE, read_patch(format, picture, HIGHLIGHT_PATCH)).at[1];
    const double red =
        PAPER_WHITE * formula_light(format, PAPER_WHITE, read_patch(format, picture, WIDE_GREEN_PATCH)).at[0];
    fprintf(stderr, "the highlight has %.0f nits; the wide green has %.1f nits of BT.709's red\n", highlight,
            red);
    return fabs(highlight - 4000) < 100 && red < -40;
}

static bool judge(const PictureFormat *format, const Picture *picture, char **words)
{
    Half head[4] = {0};
    for (int c = 0; c < 3; c++)
        head[c] = half_from_double(strtod(words[c], NULL));
    double worst = 0;
    for (int patch = 0; patch < PATCHES; patch++)
        worst = fmax(worst, patch_error(format, head, patch, read_patch(format, picture, patch)));
    fprintf(stderr, "at worst %.3f codes off\n", worst);
    return worst <= 1 && (format->transfer != TRANSFER_PQ || keeps_what_the_proxy_lost(format, picture));
}

int main(int argc, char **argv)
{
    if (argc != 5 && argc != 8)
        return STATUS_USAGE;
    const PictureFormat format = parse_format(argv + 1);
    uint8_t bytes[SIDE * SIDE * 3];
    const ptrdiff_t stride = (ptrdiff_t)SIDE * picture_sample_bytes(&format);
    const ptrdiff_t luma_size = stride * SIDE;
    const size_t size = (size_t)luma_size * 3 / 2;
    const Picture picture = {{bytes, bytes + luma_size, bytes + luma_size * 5 / 4},
                             {stride, stride / 2, stride / 2}};
    if (argc == 8)
        return fread(bytes, size, 1, stdin) != 1 || !judge(&format, &picture, argv + 5);
    draw(&format, &picture);
    return fwrite(bytes, size, 1, stdout) != 1;
}
