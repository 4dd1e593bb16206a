/* The vector code of the frame steps gives the bits of the plain C, on seeded formats, looks and buffers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "frame/history.h"
#include "frame/tuned.h"
#include "frame/usual.h"
#include "tests/support/extremes.h"

enum { MOST_WIDTH = 112, MOST_HEIGHT = 8, PIXELS = MOST_WIDTH * MOST_HEIGHT, TRIALS = 96 };

typedef struct {
    uint16_t source[3][PIXELS], result[3][PIXELS];
    uint8_t luma[2 * PIXELS];
    Texel history[PIXELS], scratch[PIXELS];
    MotionVector vectors[PIXELS];
    Half features[PIXELS * FEATURE_LANES], head[PIXELS * OUTPUT_LANES];
} Memory;

static int below(Draws *draws, int limit)
{
    return (int)((draws_next(draws) >> 8) % (uint32_t)limit);
}

/* Many are so dark that their halves are subnormal. */
static float draw_unit(Draws *draws)
{
    return round_unit((float)below(draws, 1100) / 1024 * two_to(below(draws, 2) ? 0 : -below(draws, 24)));
}

static void fill_memory(Memory *memory, Draws *draws, int depth)
{
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        for (int plane = 0; plane < 3; plane++)
            memory->source[plane][pixel] = (uint16_t)below(draws, depth == 8 ? 1 << 16 : 1 << depth);
        const float red = draw_unit(draws);
        const float green = draw_unit(draws);
        memory->history[pixel] = pack_colour(rgb(red, green, draw_unit(draws)));
        memory->vectors[pixel].x = (int16_t)(below(draws, 20) ? below(draws, 200) - 100 : MOTION_NO_PAST);
        memory->vectors[pixel].y = (int16_t)(below(draws, 60) - 30);
    }
    draw_halves(draws, SPREAD_TYPICAL, memory->head, COUNT_OF(memory->head));
    for (size_t lane = 0; lane < COUNT_OF(memory->head); lane += 7)
        memory->head[lane] = (Half)below(draws, 1 << 16);
}

static Setup draw_setup(Draws *draws, int depth)
{
    PictureFormat format = {.planes = PLANES_YUV,
                            .depth = depth,
                            .chroma_shift_x = 1,
                            .chroma_shift_y = 1,
                            .luma_red = 0.2126,
                            .luma_blue = 0.0722};
    format.width = below(draws, 3) ? 32 + below(draws, MOST_WIDTH - 32) : 64;
    format.height = 1 + below(draws, MOST_HEIGHT);
    format.chroma_site_x = below(draws, 4);
    format.chroma_site_y = below(draws, 4);
    format.full_range = below(draws, 2);
    Look look = look_defaults();
    look.seed = draws_next(draws);
    look.history = below(draws, 4) ? HISTORY_MOTION : HISTORY_OFF;
    Setup setup;
    assert_true(setup_init(&setup, &format, &look, (Signal)below(draws, SIGNAL_COUNT), &(Error){0}));
    setup_network(&setup, MOST_WIDTH, MOST_HEIGHT, &look, half_from_double(0.9));
    setup_motion(&setup, (Size){format.width, format.height});
    if (below(draws, 2))
        setup.grade = (Grade){below(draws, 2), 1.1F, 0.3F, 0.8F, 0.7F, 0.6F, 1.2F, 0, setup.grade.headroom};
    return setup;
}

static FrameBuffers frame_in(Memory *memory, const Setup *setup, int trial)
{
    FrameBuffers frame = {*setup,
                          .past = setup->keeps_history ? trial % 3 : PAST_NONE,
                          .is_last = trial % 5 > 0,
                          .chroma = memory->scratch,
                          .luma = memory->luma,
                          .history = memory->history,
                          .scratch = memory->scratch,
                          .vectors = memory->vectors,
                          .features = memory->features,
                          .head = memory->head};
    for (int plane = 0; plane < 3; plane++) {
        frame.source.planes[plane] = (uint8_t *)memory->source[plane];
        frame.result.planes[plane] = (uint8_t *)memory->result[plane];
        frame.source.strides[plane] = frame.result.strides[plane] = sizeof(uint16_t[MOST_WIDTH]);
    }
    return frame;
}

static void each_step_gives_the_plain_bits(void **state)
{
    (void)state;
    if (!can_run_tuned())
        skip();
    Memory *memories = memory_new(2, sizeof *memories, &(Error){0});
    assert_non_null(memories);
    Draws draws = draws_start(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        const int depth = (int[]){8, 10, 8, 16}[trial % 4];
        const Setup setup = draw_setup(&draws, depth);
        fill_memory(memories, &draws, depth);
        memories[1] = memories[0];
        const FrameBuffers plain = frame_in(&memories[0], &setup, trial);
        const FrameBuffers usual = frame_in(&memories[1], &setup, trial);
        for (FrameStep step = 0; step < FRAME_STEP_COUNT; step++) {
            for (int y = 0; y < step_size(&setup, step).height; y++) {
                step_finish_row(&plain, step, 0, y);
                const int done = usual_run_row(&usual, step, y);
                assert_true(done > 0);
                step_finish_row(&usual, step, done, y);
            }
            assert_memory_equal(&memories[0], &memories[1], sizeof *memories);
        }
    }
    free(memories);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_step_gives_the_plain_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
