/* Queries lie in a tile's lanes. Keys and values take the part of weights, 64 tokens at a time. */
#include "route/cpu/work.h"

enum { RUN_BYTES = WINDOW_TOKENS * HEAD_CHANNELS };

/* Puts 32 codes in fragment order, as the first 32 rows of column `n`. Pairs of rows stay together. */
static inline void place_column(uint8_t *fragments, int n, const E4m3 *codes)
{
    typedef uint16_t Pairs __attribute__((vector_size(16)));
    uint8_t *column = fragments + (n / 16 * 512 + n % 8 * 64 + n % 16 / 8 * 8);
    Pairs rows[2];
    memcpy(rows, codes, sizeof rows);
#pragma GCC unroll 2
    for (int round = 0; round < 2; round++) {
        const Pairs a = rows[0];
        const Pairs b = rows[1];
        rows[0] = (Pairs){a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]};
        rows[1] = (Pairs){a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]};
    }
#pragma GCC unroll 4
    for (size_t quad = 0; quad < 4; quad++)
        memcpy(column + quad * 16, (const uint8_t *)rows + quad * 8, 8);
}

/* scores[key] = dot(queries, key, scores[key]) */
static void add_scores(const CpuKernels *kernels, HalfRow *scores, Start start, const CodeRow *queries,
                       int lanes, Values head, const CpuTile *keys)
{
    static const E4m3 zeros[HEAD_CHANNELS];
    uint8_t fragments[RUN_BYTES];
    for (int j = 0; j < WINDOW_TOKENS; j++) {
        const int token = keys->token[j];
        place_column(fragments, j,
                     token == NO_TOKEN ? zeros : head.codes.bytes + (size_t)token * head.codes.stride + KEY);
    }
    kernels->multiply(scores, start, queries, &(Panel){fragments, 0, HEAD_CHANNELS, WINDOW_TOKENS}, lanes);
}

/* sums = dot(Q(shares), values, sums) */
static void add_values(const CpuKernels *kernels, HalfRow *sums, Start start, const HalfRow *shares,
                       int lanes, Values head, const CpuTile *keys)
{
    CodeRow values[HEAD_CHANNELS];
    uint8_t fragments[RUN_BYTES];
    kernels->load_codes(values, HEAD_CHANNELS, values_from(head, 0, VALUE).codes, keys);
    for (int c = 0; c < HEAD_CHANNELS; c++) {
        place_column(fragments, c, values[c].lane);
        place_column(fragments + RUN_BYTES / 2, c, values[c].lane + FACTOR_RUN);
    }
    CodeRow codes[WINDOW_TOKENS];
    kernels->quantize(codes, shares, WINDOW_TOKENS);
    kernels->multiply(sums, start, codes, &(Panel){fragments, RUN_BYTES / 2, WINDOW_TOKENS, HEAD_CHANNELS},
                      lanes);
}

static int windows_along(int length, int origin)
{
    return (length - origin + WINDOW_SIDE - 1) / WINDOW_SIDE;
}

/* Returns the number of lanes up to the last that holds a token. */
static int tile_of_window(CpuTile *tile, int index, const Attention *attention)
{
    const Size size = attention->size;
    const int across = windows_along(size.width, attention->origin_x);
    const int left = attention->origin_x + index % across * WINDOW_SIDE;
    const int top = attention->origin_y + index / across * WINDOW_SIDE;
    int lanes = 0;
    for (int t = 0; t < WINDOW_TOKENS; t++) {
        const int x = left + t / 16 % 2 * 4 + t % 4;
        const int y = top + t / 32 * 4 + t / 4 % 4;
        const bool is_inside = x >= 0 && x < size.width && y >= 0 && y < size.height;
        tile->token[t] = is_inside ? y * size.width + x : NO_TOKEN;
        lanes = is_inside ? t + 1 : lanes;
    }
    return lanes;
}

static void window_task(const CpuKernels *kernels, const void *job, int index, Span channels)
{
    const Attention *attention = job;
    const Values head = values_from(attention->heads, 0, 3 * channels.first);
    const Half *prior =
        attention->weights->prior + (size_t)(channels.first / HEAD_CHANNELS) * WINDOW_TOKENS * WINDOW_TOKENS;
    CpuTile tile;
    HalfRow scores[WINDOW_TOKENS];
    tile_in_order(&tile, 0, WINDOW_TOKENS);
    values_load(kernels, scores, WINDOW_TOKENS, values_of(NULL, prior, WINDOW_TOKENS), &tile);

    const int lanes = tile_of_window(&tile, index, attention);
    CodeRow queries[HEAD_CHANNELS];
    HalfRow total;
    kernels->load_codes(queries, HEAD_CHANNELS, head.codes, &tile);
    add_scores(kernels, scores, FROM_SEED, queries, lanes, head, &tile);
    kernels->exp_window(scores);
    kernels->sum64(&total, scores);
    kernels->divide(scores, &total, WINDOW_TOKENS);

    HalfRow sums[HEAD_CHANNELS];
    add_values(kernels, sums, FROM_ZERO, scores, lanes, head, &tile);
    values_store(kernels, sums, HEAD_CHANNELS, values_from(attention->output, 0, channels.first), &tile);
}

static Span tiles_under_window(const void *job, int window)
{
    const Attention *attention = job;
    const Size size = attention->size;
    const int top =
        attention->origin_y + window / windows_along(size.width, attention->origin_x) * WINDOW_SIDE;
    const int first = (top < 0 ? 0 : top) * size.width / TILE_LANES;
    return (Span){first, tile_count(at_most(top + WINDOW_SIDE, size.height) * size.width) - first};
}

static Span windows_over_tile(const void *job, int tile)
{
    const Attention *attention = job;
    const Size size = attention->size;
    const int across = windows_along(size.width, attention->origin_x);
    const int top = tile * TILE_LANES / size.width;
    const int bottom = at_most(((tile + 1) * TILE_LANES - 1) / size.width + 1, size.height);
    const int first = (top - attention->origin_y) / WINDOW_SIDE * across;
    return (Span){first, windows_along(bottom, attention->origin_y) * across - first};
}

TileStage window_attention_stage(const Attention *attention)
{
    return (TileStage){.task = window_task,
                       .job = attention,
                       .tiles = windows_along(attention->size.width, attention->origin_x) *
                                windows_along(attention->size.height, attention->origin_y),
                       .columns = attention->weights->channels,
                       .width = HEAD_CHANNELS,
                       .reads = tiles_under_window,
                       .written_by = windows_over_tile};
}

/* The tokens that fill up the last tile have zero keys, so each has added exp_global(0) to the total. */
static void subtract_padding(const CpuKernels *kernels, HalfRow *total, int tokens)
{
    const Half share = half_mul(exp_global(0), half_from_double(tile_count(tokens) * TILE_LANES - tokens));
    HalfRow terms;
    for (int t = 0; t < TILE_LANES; t++)
        terms.lane[t] = share ^ HALF_SIGN;
    kernels->add(total, &terms, 1);
}

static void global_task(const CpuKernels *kernels, const void *job, int index, Span channels)
{
    const Attention *attention = job;
    const Values head = values_from(attention->heads, 0, 3 * channels.first);
    const int tokens = (int)size_area(attention->size);
    CpuTile tile;
    CodeRow queries[HEAD_CHANNELS];
    const int lanes = tile_in_order(&tile, index, tokens);
    kernels->load_codes(queries, HEAD_CHANNELS, head.codes, &tile);

    HalfRow total = {0};
    HalfRow sums[HEAD_CHANNELS] = {0};
    for (int run = 0; run < tile_count(tokens); run++) {
        CpuTile keys;
        HalfRow scores[WINDOW_TOKENS];
        HalfRow run_total;
        tile_in_order(&keys, run, tokens);
        add_scores(kernels, scores, FROM_ZERO, queries, lanes, head, &keys);
        kernels->exp_global(scores);
        kernels->sum64(&run_total, scores);
        kernels->add(&total, &run_total, 1);
        add_values(kernels, sums, FROM_PRODUCT, scores, lanes, head, &keys);
    }
    subtract_padding(kernels, &total, tokens);
    kernels->divide(sums, &total, HEAD_CHANNELS);
    values_store(kernels, sums, HEAD_CHANNELS, values_from(attention->output, 0, channels.first), &tile);
}

static Span all_tiles(const void *job, int tile)
{
    (void)tile;
    const Attention *attention = job;
    return (Span){0, tile_count((int)size_area(attention->size))};
}

TileStage global_attention_stage(const Attention *attention)
{
    return (TileStage){.task = global_task,
                       .job = attention,
                       .tiles = all_tiles(attention, 0).count,
                       .columns = attention->weights->channels,
                       .width = HEAD_CHANNELS,
                       .reads = all_tiles};
}
