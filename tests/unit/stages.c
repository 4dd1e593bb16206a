/* The order in which the cpu route's threads may take the tiles of a block's stages. */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "route/cpu/work.h"

enum { THREADS = 4, MAX_TILES = 200, COLUMNS = 256, GRAIN = HEAD_CHANNELS, CELLS = COLUMNS / GRAIN };

/* Each cell becomes one more than the least of those that its tile reads. They are plain ints, for TSan. */
typedef struct Layer {
    const struct Layer *before;
    int tiles;
    bool reads_neighbours;
    int cells[MAX_TILES][CELLS];
} Layer;

static Span neighbours(const void *job, int tile)
{
    const int first = tile ? tile - 1 : 0;
    return (Span){first, at_most(tile + 2, ((const Layer *)job)->tiles) - first};
}

static void count_depth(const CpuKernels *kernels, const void *job, int tile, Span columns)
{
    (void)kernels;
    Layer *layer = (Layer *)job;
    const Span read = layer->reads_neighbours ? neighbours(job, tile) : (Span){tile, 1};
    int least = layer->before ? MAX_TILE_STAGES : 0;
    for (int t = read.first; layer->before && t < read.first + read.count; t++)
        for (int cell = 0; cell < CELLS; cell++)
            least = at_most(layer->before->cells[t][cell], least);
    /* Lets the other threads get ahead, even on one core. */
    if (columns.first == 0)
        sched_yield();
    for (int cell = columns.first / GRAIN; cell < (columns.first + columns.count) / GRAIN; cell++)
        layer->cells[tile][cell] += least + 1;
}

static void run_layers(Pool *pool, int tiles)
{
    enum { WINDOWS = 3 };
    Layer layers[MAX_TILE_STAGES];
    TileStage stages[MAX_TILE_STAGES];
    for (int s = 0; s < MAX_TILE_STAGES; s++) {
        layers[s] = (Layer){.before = s ? &layers[s - 1] : NULL,
                            .tiles = tiles,
                            .reads_neighbours = s == WINDOWS || s == WINDOWS + 1};
        stages[s] = (TileStage){.task = count_depth, .job = &layers[s], .tiles = tiles, .columns = COLUMNS};
    }
    stages[WINDOWS].width = GRAIN;
    stages[WINDOWS].reads = stages[WINDOWS].written_by = neighbours;
    run_stages(&(CpuEngine){.pool = pool}, stages, MAX_TILE_STAGES);
    for (int s = 0; s < MAX_TILE_STAGES; s++)
        for (int tile = 0; tile < tiles; tile++)
            for (int cell = 0; cell < CELLS; cell++)
                assert_int_equal(layers[s].cells[tile][cell], s + 1);
}

static void each_span_runs_once_and_after_its_inputs(void **state)
{
    (void)state;
    Error error = {0};
    Pool *pool = pool_open(THREADS, &error);
    assert_non_null(pool);
    for (int round = 0; round < 40; round++)
        run_layers(pool, round % 10 + 1);
    run_layers(pool, 128);
    run_layers(pool, MAX_TILES);
    pool_close(pool);
}

static void expect_within(int index, Span span, int count)
{
    assert_in_range(index, span.first, span.first + span.count - 1);
    assert_in_range(span.first + span.count, 1, count);
}

static void check_windows(const Attention *attention)
{
    const TileStage stage = window_attention_stage(attention);
    const Size size = attention->size;
    const int tokens = size.width * size.height;
    const int across = (size.width - attention->origin_x + WINDOW_SIDE - 1) / WINDOW_SIDE;
    for (int token = 0; token < tokens; token++) {
        const int window = (token / size.width - attention->origin_y) / WINDOW_SIDE * across +
                           (token % size.width - attention->origin_x) / WINDOW_SIDE;
        expect_within(token / TILE_LANES, stage.reads(attention, window), tile_count(tokens));
        expect_within(window, stage.written_by(attention, token / TILE_LANES), stage.tiles);
    }
}

static void windows_and_tiles_that_share_a_token_wait_for_each_other(void **state)
{
    (void)state;
    const BlockWeights weights = {.channels = HEAD_CHANNELS};
    for (int width = 4; width <= 76; width += 4)
        for (int height = 4; height <= 28; height += 4)
            for (int phase = 0; phase < 4; phase++)
                check_windows(&(Attention){.weights = &weights,
                                           .size = {width, height},
                                           .origin_x = phase % 2 * -4,
                                           .origin_y = phase / 2 * -4});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_span_runs_once_and_after_its_inputs),
        cmocka_unit_test(windows_and_tiles_that_share_a_token_wait_for_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
