/* How the work is cut up. The sizes are those that were fastest on Hopper, within what other devices hold. */
#include "route/vulkan/fast/fast.h"

enum { PAIR_TEAM_THREADS = 32, MOST_PARTS = 4, HEAD_TILES = 6, VIT_CELLS = 64 };

FastStyle fast_style_plain(const GpuInfo *info, TileKind tiles)
{
    const bool is_pairs = tiles == TILES_IN_PAIRS;
    const MatrixShape team = {PAIR_TEAM_THREADS, .threads = PAIR_TEAM_THREADS};
    FastStyle style = {
        .tiles = tiles, .is_software = gpu_is_software(info), .shape = is_pairs ? team : info->matrix};
    /* Threads with pairs read a row at a time; matrix units load columns best. */
    for (int place = 0; place < CELL_HALVES; place++)
        style.order[place] = (uint8_t)(is_pairs ? place : place % CELL_SIDE * CELL_SIDE + place / CELL_SIDE);
    return style;
}

int fast_widest_block(const FastStyle *style)
{
    if (style->tiles == TILES_IN_PAIRS)
        return HEAD_CHANNELS;
    /* Without the shortcuts, a wider block does better with weights that its workgroup shares. */
    return (style->chains && style->lane_weights && !style->is_software ? 4 : 2) * HEAD_CHANNELS;
}

typedef struct {
    int team_tokens, group_tokens, cells, unroll;
} Cut;

static Cut choose_cut(const FastStyle *style, FastKernel kernel, int width, int depth)
{
    static const Cut in_pairs[] = {
        [FAST_BLOCK] = {32, 128, 0, 1},   [FAST_PRODUCT] = {64, 128, 2, 2},
        [FAST_EXPERTS] = {64, 128, 2, 1}, [FAST_HEADS] = {32, 128, HEAD_TILES, 1},
        [FAST_GLOBAL] = {32, 128, 0, 1},  [FAST_RESIZE] = {32, 128, 0, 1},
    };
    static const Cut in_matrices[] = {
        [FAST_BLOCK] = {32, 64, 0, 2},    [FAST_PRODUCT] = {32, 128, 4, 4},
        [FAST_EXPERTS] = {32, 128, 8, 2}, [FAST_HEADS] = {32, 64, HEAD_TILES, 2},
        [FAST_GLOBAL] = {16, 64, 0, 1},   [FAST_RESIZE] = {16, 64, 0, 1},
    };
    Cut cut = (style->tiles == TILES_IN_PAIRS ? in_pairs : in_matrices)[kernel];
    if (kernel == FAST_BLOCK)
        cut.cells = width;
    /* A sum of floats takes twice the registers, and on RDNA3 so does a factor. */
    if (style->tiles == TILES_WITH_FLOAT_SUMS && (cut.cells > 4 || kernel == FAST_BLOCK))
        cut.team_tokens = CELL_SIDE;
    /* The ViT's deep products have too few workgroups to hide their waits, so each fetches more at a time. */
    if (style->tiles == TILES_WITH_HALF_SUMS && kernel == FAST_PRODUCT && depth >= VIT_CELLS &&
        width <= VIT_CELLS)
        cut.unroll *= 2;
    /* Compiling is what takes a software device's time. Its products keep two bands, so that tests cover
     * that. */
    const int band = style->shape.m;
    if (style->is_software && kernel == FAST_PRODUCT)
        cut = (Cut){2 * band, 2 * band, 2, 2};
    else if (style->is_software)
        cut = (Cut){band, kernel == FAST_EXPERTS ? 2 * band : WINDOW_TOKENS, kernel == FAST_BLOCK ? width : 2,
                    1};
    return cut;
}

static int at_most(int value, int limit)
{
    return value < limit ? value : limit;
}

FastVariant fast_choose_variant(const FastStyle *style, FastKernel kernel, int width, int depth)
{
    const MatrixShape *shape = &style->shape;
    const Cut cut = choose_cut(style, kernel, width, depth);
    const bool has_narrow_parts =
        style->tiles != TILES_IN_PAIRS && (shape->n < CELL_SIDE || shape->k < CELL_SIDE);
    const int bands = at_most(cut.team_tokens / shape->m, has_narrow_parts ? MOST_PARTS / 2 : MOST_PARTS);
    return (FastVariant){kernel,
                         cut.group_tokens / (bands * shape->m),
                         bands,
                         kernel == FAST_HEADS ? HEAD_TILES : at_most(cut.cells, width),
                         at_most(cut.unroll, depth),
                         .is_sliced = false};
}
