#include "tests/support/duel.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "cli/terminal.h"
#include "route/synthetic.h"
#include "tests/support/extremes.h"

enum { SYNTHETIC_BLOCKS = 31, FIRST_DROPPED = 13, DROPPED = 6, MAX_REPLACED = 512 };

typedef struct {
    Draws draws;
    void *replaced[MAX_REPLACED];
    int replaced_count;
    void *expected[MAX_TENSORS];
    int seen, compared;
} Arena;

static void *allocate(size_t size)
{
    void *bytes = memory_new(size, 1, &(Error){0});
    assert_non_null(bytes);
    return bytes;
}

static void *replacement(Arena *arena, size_t size)
{
    return arena->replaced[arena->replaced_count++] = allocate(size);
}

static size_t matrix_bytes(const Matrix *matrix)
{
    return (size_t)matrix->count * (size_t)matrix->rows * (size_t)matrix->columns;
}

static void upset_matrix(Arena *arena, Matrix *matrix)
{
    if (!matrix->bytes || draws_next(&arena->draws) % 4)
        return;
    E4m3 *codes = replacement(arena, matrix_bytes(matrix));
    draw_codes(&arena->draws, draw_spread(&arena->draws), codes, matrix_bytes(matrix));
    matrix->bytes = codes;
}

static void upset_halves(Arena *arena, const Half **halves, int count)
{
    if (!*halves || draws_next(&arena->draws) % 4)
        return;
    Half *drawn = replacement(arena, (size_t)count * sizeof *drawn);
    draw_halves(&arena->draws, draw_spread(&arena->draws), drawn, (size_t)count);
    *halves = drawn;
}

static void upset_block(Arena *arena, BlockWeights *block)
{
    Matrix *const matrices[] = {&block->w0,  &block->w1,   &block->w2, &block->w3,
                                &block->qkv, &block->proj, &block->up, &block->down};
    const Half **const scales[] = {&block->ffn_scale, &block->attn_scale, &block->skip_scale,
                                   &block->up_scale};
    const int heads = block->channels / HEAD_CHANNELS;
    for (size_t i = 0; i < COUNT_OF(matrices); i++)
        upset_matrix(arena, matrices[i]);
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        upset_halves(arena, scales[i], block->channels);
    upset_halves(arena, &block->prior, heads * WINDOW_TOKENS * WINDOW_TOKENS);
    upset_halves(arena, &block->temperature, heads);
    upset_halves(arena, &block->adapter, FEATURE_LANES * HEAD_CHANNELS);
    upset_halves(arena, &block->head, HEAD_CHANNELS * OUTPUT_LANES);
}

static Geometry geometry_of(Size field)
{
    Geometry geometry = {.picture = field, .field = field};
    for (int level = 0; level < LEVEL_COUNT; level++)
        field = geometry.levels[level] = (Size){(field.width + 7) / 8 * 4, (field.height + 7) / 8 * 4};
    return geometry;
}

static bool keep(void *context, const Tensor *tensor, const void *bytes, Error *error)
{
    (void)error;
    Arena *arena = context;
    arena->expected[arena->seen++] = memcpy(allocate(tensor_bytes(tensor)), bytes, tensor_bytes(tensor));
    return true;
}

static bool compare(void *context, const Tensor *tensor, const void *bytes, Error *error)
{
    Arena *arena = context;
    const uint8_t *expected = arena->expected[arena->compared++];
    const size_t token_bytes = tensor_bytes(tensor) / size_area(tensor->size);
    for (size_t i = 0; i < tensor_bytes(tensor); i++)
        if (((const uint8_t *)bytes)[i] != expected[i])
            return FAIL(error, "%s at x %zu, y %zu, byte %zu: 0x%02x and not 0x%02x", tensor->name,
                        i / token_bytes % (size_t)tensor->size.width,
                        i / token_bytes / (size_t)tensor->size.width, i % token_bytes,
                        ((const uint8_t *)bytes)[i], expected[i]);
    return true;
}

static void compare_runs(Contender *contender, const Model *model, Duel terms, Arena *arena)
{
    Error error = {0};
    const Log log = terminal_log("duel", LOG_WARNING);
    const Geometry geometry = geometry_of(terms.field);
    Half *features = synthetic_features_new(&geometry, 1, &error);
    Half *head = allocate(size_area(terms.field) * OUTPUT_LANES * sizeof *head);
    Device *device = device_open(ANY_DEVICE, 0, &log, &error);
    assert_non_null(device);
    Route *route = route_open(device, &(RouteRequest){.kind = ROUTE_CPU}, model, &error);
    assert_true(features && route);
    for (int y = 0; terms.oddity && y < terms.field.height; y += 5)
        draw_halves(&arena->draws, draw_spread(&arena->draws),
                    features + y * terms.field.width * FEATURE_LANES, 9 * FEATURE_LANES);

    Network *network = network_open(route, &geometry, PLAN_ALL_TENSORS, &error);
    assert_true(network && network_run(network, features, head, &(TensorObserver){keep, arena}, &error));
    memset(head, 0xff, size_area(terms.field) * OUTPUT_LANES * sizeof *head);
    bool ok = contender(model, &geometry, features, head,
                        terms.is_observed ? &(TensorObserver){compare, arena} : NULL, &error);
    if (ok && !terms.is_observed) {
        arena->compared = arena->seen - 1;
        ok = compare(arena, &network_plan(network)->tensors[network_plan(network)->head], head, &error);
    }
    network_close(network);
    route_close(route);
    device_close(device);
    free(head);
    free(features);
    if (!ok)
        fail_msg("%dx%d, oddity %u: %s", terms.field.width, terms.field.height, terms.oddity, error.message);
    assert_int_equal(arena->compared, arena->seen);
}

void duel(Contender *contender, Duel terms)
{
    Arena arena = {.draws = draws_start(terms.oddity * 0x9e3779b9U)};
    Model *synthetic = model_synthesize(SYNTHETIC_BLOCKS, 1, 0, &(Error){0});
    assert_non_null(synthetic);
    BlockWeights blocks[SYNTHETIC_BLOCKS - DROPPED];
    Model model = *synthetic;
    model.blocks = blocks;
    model.block_count = COUNT_OF(blocks);
    for (int i = 0; i < model.block_count; i++) {
        blocks[i] = synthetic->blocks[i < FIRST_DROPPED ? i : i + DROPPED];
        if (terms.oddity)
            upset_block(&arena, &blocks[i]);
        if (terms.has_dead_up && blocks[i].up.columns == 2 * HEAD_CHANNELS)
            blocks[i].up.bytes = replacement(&arena, matrix_bytes(&blocks[i].up));
    }
    compare_runs(contender, &model, terms, &arena);
    while (arena.replaced_count)
        free(arena.replaced[--arena.replaced_count]);
    while (arena.seen)
        free(arena.expected[--arena.seen]);
    model_close(synthetic);
}
