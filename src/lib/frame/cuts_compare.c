/*
 * How unlike two sketches are. Edges are compared, and not levels, so that lighting counts for little:
 *
 *     1. Find the shift of the whole picture that matches the edges best. Its length is CHANGE_TRAVEL.
 *     2. Let each block move a little further. The share of the edges still unmatched is CHANGE_SHAPE.
 *     3. Do both again with the one picture's histogram matched to the other's, and keep the better result.
 *
 * Lengths are in cells of a sketch, and levels go from 0 to 255. The limits are empirical: see cuts.c.
 */
#include "frame/cuts_sketch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = SKETCH_WIDTH * SKETCH_HEIGHT,
    BLOCK_WIDTH = 8,
    BLOCK_HEIGHT = 6,
    BLOCK_CELLS = BLOCK_WIDTH * BLOCK_HEIGHT,
    REACH_X = SKETCH_WIDTH / 4, /* of the whole picture's shift */
    REACH_Y = SKETCH_HEIGHT / 3,
    BLOCK_REACH = 2,     /* of a block's own, on top of that */
    NO_EDGE = 128,       /* is added to a slope, to make it a byte */
    STRONGEST_EDGE = 24, /* in levels over two cells */
    /* Added to the total of each block's row, and of the picture, so that mere noise has a small share. */
    FAINT_ROW = 16,
    FAINT_PICTURE = 4000,
    SEARCH_ROW_STEP = 3, /* to save time, the search for the shift reads every third row */
    TRAVEL_COST = 2,     /* in 255ths of the edges, for each cell of a shift */
    BURNT_LEVEL = 225,   /* a block is burnt out if it is this bright in one picture, */
    BURNT_RISE = 30,     /* and this much darker in the other */
};

/* Each cell's slope across and down, plus NO_EDGE. Clipping keeps a few strong ones from deciding. */
typedef struct {
    uint8_t rows[SKETCH_HEIGHT][2 * SKETCH_WIDTH];
} Edges;

typedef struct {
    int x, y;
} Cell;

static int within(int value, int low, int high)
{
    const int raised = value < low ? low : value;
    return raised > high ? high : raised;
}

static void find_edges(const uint8_t *luma, Edges *edges)
{
    memset(edges, NO_EDGE, sizeof *edges);
    for (int y = 1; y < SKETCH_HEIGHT - 1; y++) {
        for (ptrdiff_t x = 1; x < SKETCH_WIDTH - 1; x++) {
            const uint8_t *cell = luma + (ptrdiff_t)y * SKETCH_WIDTH + x;
            edges->rows[y][2 * x] =
                (uint8_t)(NO_EDGE + within(cell[1] - cell[-1], -STRONGEST_EDGE, STRONGEST_EDGE));
            edges->rows[y][2 * x + 1] = (uint8_t)(NO_EDGE + within(cell[SKETCH_WIDTH] - cell[-SKETCH_WIDTH],
                                                                   -STRONGEST_EDGE, STRONGEST_EDGE));
        }
    }
}

/* Compilers make one vector instruction of this. */
static int row_distance(const uint8_t *a, const uint8_t *b)
{
    int sum = 0;
    for (int i = 0; i < 2 * BLOCK_WIDTH; i++)
        sum += abs(a[i] - b[i]);
    return sum;
}

/* Sums over some blocks: of the edges that differ, and of all the edges. */
typedef struct {
    int unmatched, total;
} EdgeSums;

/* From 0 to 255. */
static int share(EdgeSums sums)
{
    return 255 * sums.unmatched / (sums.total + 1);
}

static bool is_inside(Cell block)
{
    return block.x >= 0 && block.x + BLOCK_WIDTH <= SKETCH_WIDTH && block.y >= 0 &&
           block.y + BLOCK_HEIGHT <= SKETCH_HEIGHT;
}

static void add_block(const Edges *a, Cell in_a, const Edges *b, Cell in_b, int row_step, EdgeSums *sums)
{
    uint8_t flat[2 * BLOCK_WIDTH];
    memset(flat, NO_EDGE, sizeof flat);
    for (int j = 0; j < BLOCK_HEIGHT; j += row_step) {
        const uint8_t *row_a = &a->rows[in_a.y + j][(ptrdiff_t)2 * in_a.x];
        const uint8_t *row_b = &b->rows[in_b.y + j][(ptrdiff_t)2 * in_b.x];
        sums->unmatched += row_distance(row_a, row_b);
        sums->total += row_distance(row_a, flat) + row_distance(row_b, flat) + FAINT_ROW;
    }
}

/* The shift, by an even number of cells each way, that fits the picture best. Short ones are favoured. */
static Cell find_shift(const Edges *a, const Edges *b)
{
    Cell best = {0, 0};
    int least = INT_MAX;
    for (Cell shift = {0, -REACH_Y}; shift.y <= REACH_Y; shift.y += 2) {
        for (shift.x = -REACH_X; shift.x <= REACH_X; shift.x += 2) {
            EdgeSums sums = {0, 0};
            for (int y = 0; y < SKETCH_HEIGHT; y += BLOCK_HEIGHT) {
                for (int x = 0; x < SKETCH_WIDTH; x += BLOCK_WIDTH) {
                    const Cell moved = {x + shift.x, y + shift.y};
                    if (is_inside(moved))
                        add_block(a, (Cell){x, y}, b, moved, SEARCH_ROW_STEP, &sums);
                }
            }
            const int cost = share(sums) + TRAVEL_COST * (abs(shift.x) + abs(shift.y));
            if (cost < least) {
                least = cost;
                best = shift;
            }
        }
    }
    return best;
}

/* The best fit in place, or near `moved`. */
static EdgeSums fit_block(const Edges *a, Cell block, const Edges *b, Cell moved)
{
    EdgeSums best = {0, 0};
    add_block(a, block, b, block, 1, &best);
    for (int y = moved.y - BLOCK_REACH; y <= moved.y + BLOCK_REACH; y++) {
        for (int x = moved.x - BLOCK_REACH; x <= moved.x + BLOCK_REACH; x++) {
            EdgeSums sums = {0, 0};
            if (!is_inside((Cell){x, y}))
                continue;
            add_block(a, block, b, (Cell){x, y}, 1, &sums);
            if (sums.unmatched < best.unmatched)
                best = sums;
        }
    }
    return best;
}

static int block_brightness(const uint8_t *luma, Cell block)
{
    int sum = 0;
    for (int y = block.y; y < block.y + BLOCK_HEIGHT; y++) {
        for (int x = block.x; x < block.x + BLOCK_WIDTH; x++)
            sum += luma[y * SKETCH_WIDTH + x];
    }
    return sum / BLOCK_CELLS;
}

/* A flash can clip part of a picture to white. Its edges are then lost, and say nothing about a cut. */
static bool is_burnt_out(int one, int other)
{
    return (one >= BURNT_LEVEL || other >= BURNT_LEVEL) && abs(one - other) >= BURNT_RISE;
}

static Change compare_luma(const uint8_t *luma_a, const uint8_t *luma_b)
{
    Edges a;
    Edges b;
    find_edges(luma_a, &a);
    find_edges(luma_b, &b);
    const Cell shift = find_shift(&a, &b);
    EdgeSums sum = {0, FAINT_PICTURE};
    for (Cell block = {0, 0}; block.y < SKETCH_HEIGHT; block.y += BLOCK_HEIGHT) {
        for (block.x = 0; block.x < SKETCH_WIDTH; block.x += BLOCK_WIDTH) {
            const Cell moved = {block.x + shift.x, block.y + shift.y};
            if (!is_inside(moved) ||
                is_burnt_out(block_brightness(luma_a, block), block_brightness(luma_b, moved)))
                continue;
            const EdgeSums best = fit_block(&a, block, &b, moved);
            sum.unmatched += best.unmatched;
            sum.total += best.total;
        }
    }
    return (Change){
        {[CHANGE_SHAPE] = (uint8_t)share(sum), [CHANGE_TRAVEL] = (uint8_t)(abs(shift.x) + abs(shift.y))}};
}

/* Fills the histogram. Returns the number of pairs of equal cells, which dimming or clipping raises. */
static int count_levels(const uint8_t *luma, int counts[256])
{
    int crowding = 0;
    for (int i = 0; i < CELLS; i++)
        crowding += counts[luma[i]]++;
    return crowding;
}

/* Histogram matching: each level goes to the one that has the same rank in the histogram `wanted`. */
static void relight(const uint8_t *luma, const int counts[256], const int wanted[256], uint8_t *relit)
{
    uint8_t map[256];
    int darker = 0;
    int target = 0;
    int up_to_target = wanted[0];
    for (int level = 0; level < 256; level++) {
        while (target < 255 && up_to_target <= darker + counts[level] / 2)
            up_to_target += wanted[++target];
        map[level] = (uint8_t)target;
        darker += counts[level];
    }
    for (int i = 0; i < CELLS; i++)
        relit[i] = map[luma[i]];
}

/* Levels that have merged cannot be parted again, so the less crowded picture is the one that is relit. */
static Change compare_relit(const uint8_t *a, const uint8_t *b)
{
    int counts_a[256] = {0};
    int counts_b[256] = {0};
    uint8_t relit[CELLS];
    if (count_levels(a, counts_a) < count_levels(b, counts_b)) {
        relight(a, counts_a, counts_b, relit);
        return compare_luma(relit, b);
    }
    relight(b, counts_b, counts_a, relit);
    return compare_luma(a, relit);
}

static int tint_change(const Sketch *a, const Sketch *b)
{
    int sum = 0;
    for (int i = 0; i < TINT_WIDTH * TINT_HEIGHT; i++)
        sum += abs(a->tint[0][i] - b->tint[0][i]) + abs(a->tint[1][i] - b->tint[1][i]);
    return sum / (2 * TINT_WIDTH * TINT_HEIGHT);
}

Change sketch_compare(const Sketch *a, const Sketch *b)
{
    const Change plain = compare_luma(a->luma, b->luma);
    const Change relit = compare_relit(a->luma, b->luma);
    Change change = relit.of[CHANGE_SHAPE] < plain.of[CHANGE_SHAPE] ? relit : plain;
    change.of[CHANGE_TINT] = (uint8_t)tint_change(a, b);
    return change;
}
