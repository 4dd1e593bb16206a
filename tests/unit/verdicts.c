/* The comparisons behind parity and diff, on the real graph's shapes but without running it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "check/fixture/fixture_writer.h"
#include "check/fixture/replay.h"
#include "check/fixture/verdicts.h"
#include "tests/support/scratch.h"

enum { E4M3_ONE = 0x38, BOUNDARIES = 75 };

typedef struct {
    Plan plan;
    Fixture *fixture;
    uint8_t *ones; /* what every tensor holds */
    FILE *sink;
} Bench;

static void write_fixture(const Bench *bench, Error *error)
{
    const Plan *plan = &bench->plan;
    FixtureWriter *writer = fixture_writer_open("fixture", plan, 0, error);
    assert_non_null(writer);
    for (const Tensor *tensor = plan->tensors; tensor < plan->tensors + plan->tensor_count; tensor++)
        assert_true(!replay_shows(plan, tensor) || fixture_writer_add(writer, tensor, bench->ones, error));
    assert_true(fixture_writer_commit(writer, error));
    fixture_writer_close(writer);
}

static int open_bench(void **state)
{
    Error error = {0};
    Geometry geometry;
    Model *model = model_synthesize(71, 1, 0, &error);
    Bench *bench = *state = memory_new(1, sizeof *bench, &error);
    assert_true(model && bench && geometry_init(&geometry, 64, 64, &error) && !scratch_enter(state));
    plan_build(&bench->plan, model, &geometry, PLAN_ALL_TENSORS);
    model_close(model); /* only the shapes are used */
    const size_t largest = tensor_bytes(&bench->plan.tensors[bench->plan.features]);
    bench->ones = memory_new(largest, 1, &error);
    bench->sink = tmpfile();
    memset(bench->ones, E4M3_ONE, largest);
    write_fixture(bench, &error);
    bench->fixture = fixture_open("fixture", &error);
    return bench->fixture && fixture_match_plan(bench->fixture, &bench->plan, &error) ? 0 : -1;
}

static int close_bench(void **state)
{
    Bench *bench = *state;
    fixture_close(bench->fixture);
    fclose(bench->sink);
    free(bench->ones);
    free(bench);
    return scratch_leave(state);
}

static bool passes(const Bench *bench, const Tensor *tensor, Error *error)
{
    Verdicts verdicts = {.file = bench->sink, .labels = {"expected", "got"}};
    assert_true(verdicts_add(&verdicts, fixture_find(bench->fixture, tensor->name), bench->ones, error));
    return verdicts_finish(&verdicts, error);
}

static void assert_flip_is_found(const Bench *bench, const Tensor *tensor, int x, int y, int channel, int bit)
{
    Error error = {0};
    char wanted[128];
    uint8_t *byte = &bench->ones[(y * tensor->size.width + x) * tensor->channels + channel];
    *byte ^= (uint8_t)(1 << bit);
    assert_false(passes(bench, tensor, &error));
    snprintf(wanted, sizeof wanted, "%s at x %d, y %d, channel %d: expected 1 (0x38), got ", tensor->name, x,
             y, channel);
    assert_message(&error, wanted);
    snprintf(wanted, sizeof wanted, "(0x%02x)", *byte);
    assert_message(&error, wanted);
    *byte = E4M3_ONE;
}

static void one_flipped_bit_fails_any_boundary(void **state)
{
    const Bench *bench = *state;
    int count = 0;
    for (int i = 0; i < bench->plan.tensor_count; i++) {
        const Tensor *tensor = &bench->plan.tensors[i];
        const Size size = tensor->size;
        Error error = {0};
        if (!tensor->is_boundary)
            continue;
        assert_true(passes(bench, tensor, &error));
        assert_flip_is_found(bench, tensor, i * 7 % size.width, i * 3 % size.height, i % tensor->channels,
                             i % 8);
        assert_flip_is_found(bench, tensor, size.width - 1, size.height - 1, tensor->channels - 1, 0);
        count++;
    }
    assert_int_equal(count, BOUNDARIES);
}

static void an_instrumented_head_must_equal_the_fused_one(void **state)
{
    static const char *const labels[2] = {"fused", "instrumented"};
    const Plan *plan = &((const Bench *)*state)->plan;
    const size_t count = size_area(plan->geometry.field) * OUTPUT_LANES;
    Error error = {0};
    Half *heads = memory_new(2 * count, sizeof *heads, &error);
    assert_true(heads_agree(plan, heads, heads + count, labels, &error));
    heads[2 * count - 1] = HALF_SIGN;
    assert_false(heads_agree(plan, heads, heads + count, labels, &error));
    assert_message(&error, "x 335, y 319, channel 3: fused 0 (0x00000000), instrumented -0 (0x80000000)");
    free(heads);
}

static Comparison compare_pixel(SampleKind kind, bool has_alpha, const void *a, const void *b)
{
    return samples_compare(&(SampleShape){kind, {1, 1}, RGBA_CHANNELS, has_alpha, kind == SAMPLES_U8}, a, b);
}

static void each_kind_of_difference_gets_its_verdict(void **state)
{
    (void)state;
    static const struct {
        SampleKind kind;
        uint8_t a[RGBA_CHANNELS], b[RGBA_CHANNELS];
        Verdict verdict;
        size_t first;
    } cases[] = {
        {SAMPLES_E4M3, {0, 0, 1, 0}, {0, 0x80, 1, 0}, VERDICT_ZERO_SIGNS, 1},
        {SAMPLES_E4M3, {0, 0, 1, 0}, {0, 0x80, 2, 0}, VERDICT_MISMATCH, 2},
        {SAMPLES_E4M3, {0x7f, 0, 0, 0}, {0xff, 0, 0, 0}, VERDICT_MISMATCH, 0},
        {SAMPLES_E4M3, {0, 0, 0, 0x7f}, {0, 0, 0, 0}, VERDICT_MISMATCH, 3},
        {SAMPLES_U8, {9, 9, 9, 0}, {9, 9, 9, 255}, VERDICT_EXACT, 0},
        {SAMPLES_U8, {9, 9, 9, 0}, {9, 8, 10, 0}, VERDICT_ONE_CODE, 1},
        {SAMPLES_U8, {9, 9, 9, 0}, {9, 8, 11, 0}, VERDICT_MISMATCH, 2},
        {SAMPLES_U8, {0, 0, 0, 0}, {255, 0x80, 0, 0}, VERDICT_MISMATCH, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Comparison comparison =
            compare_pixel(cases[i].kind, cases[i].kind == SAMPLES_U8, cases[i].a, cases[i].b);
        assert_int_equal(comparison.verdict, cases[i].verdict);
        assert_int_equal(comparison.first, cases[i].first);
    }
    const float base[] = {0, 1, NAN, 0};
    assert_int_equal(compare_pixel(SAMPLES_F32, true, base, (float[]){0, 1, NAN, 1}).verdict, VERDICT_EXACT);
    assert_int_equal(compare_pixel(SAMPLES_F32, false, base, (float[]){0, 1, NAN, 1}).verdict,
                     VERDICT_MISMATCH);
    assert_int_equal(compare_pixel(SAMPLES_F32, true, base, (float[]){-0.0F, 1, NAN, 0}).verdict,
                     VERDICT_ZERO_SIGNS);
    assert_int_equal(compare_pixel(SAMPLES_F32, true, base, (float[]){0, 2, NAN, 0}).verdict,
                     VERDICT_MISMATCH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_flipped_bit_fails_any_boundary),
        cmocka_unit_test(an_instrumented_head_must_equal_the_fused_one),
        cmocka_unit_test(each_kind_of_difference_gets_its_verdict),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
