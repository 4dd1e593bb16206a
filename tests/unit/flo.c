#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

#include "base/output_file.h"
#include "frame/flo.h"
#include "tests/support/scratch.h"

/* Wider than one read. */
enum { WIDTH = 2100, HEIGHT = 2 };

typedef struct {
    char magic[4];
    int32_t width, height;
    float flow[HEIGHT][WIDTH][2];
    char extra;
} Flo;

enum { FLO_SIZE = offsetof(Flo, extra) };

static Flo still_flow(void)
{
    return (Flo){.magic = {'P', 'I', 'E', 'H'}, .width = WIDTH, .height = HEIGHT};
}

/* What becomes of this flow at the top left pixel. */
static MotionVector read_first(float x, float y)
{
    Error error = {0};
    MotionVector vectors[HEIGHT * WIDTH];
    Flo flo = still_flow();
    flo.flow[0][0][0] = x;
    flo.flow[0][0][1] = y;
    assert_true(flo_parse(&flo, FLO_SIZE, WIDTH, HEIGHT, vectors, &error));
    return vectors[0];
}

static void flow_rounds_to_sixteenths(void **state)
{
    (void)state;
    assert_int_equal(read_first(2.3F, 0).x, 37);
    assert_int_equal(read_first(0, -0.3F).y, -5);
    assert_int_equal(read_first(-0.5F, 1.5F).x, -8);
    assert_int_equal(read_first(2047, 0).x, 2047 * 16);
}

static void unusable_flow_has_no_past(void **state)
{
    (void)state;
    const float values[] = {NAN, INFINITY, -INFINITY, 1e10F, -0.6F, 2048, -2048};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        assert_int_equal(read_first(values[i], 0).x, MOTION_NO_PAST);
        assert_int_equal(read_first(0, values[i]).x, MOTION_NO_PAST);
    }
    assert_int_equal(read_first(0, 1.6F).x, MOTION_NO_PAST);
}

static void files_are_read_or_named(void **state)
{
    (void)state;
    Error error = {0};
    MotionVector vectors[HEIGHT * WIDTH];
    assert_false(flo_read("a.flo", WIDTH, HEIGHT, vectors, &error));
    assert_message(&error, "a.flo: No such file");
    assert_false(flo_read(".", WIDTH, HEIGHT, vectors, &error));
    assert_message(&error, "Is a directory");
    Flo flo = still_flow();
    flo.flow[1][WIDTH - 1][0] = -3;
    flo.flow[1][WIDTH - 1][1] = -1;
    assert_true(file_write("a.flo", 0, &flo, FLO_SIZE, &error));
    assert_true(flo_read("a.flo", WIDTH, HEIGHT, vectors, &error));
    assert_memory_equal(&vectors[HEIGHT * WIDTH - 2], ((MotionVector[]){{0, 0}, {-48, -16}}),
                        2 * sizeof *vectors);
}

static void assert_refused(const Flo *flo, size_t size, const char *cause)
{
    Error error = {0};
    MotionVector vectors[HEIGHT * WIDTH];
    assert_false(flo_parse(flo, size, WIDTH, HEIGHT, vectors, &error));
    assert_message(&error, cause);
}

static void bad_files_are_refused(void **state)
{
    (void)state;
    Flo flo = still_flow();
    assert_refused(&flo, 0, "cut short");
    assert_refused(&flo, 11, "cut short");
    assert_refused(&flo, FLO_SIZE - 1, "cut short");
    assert_refused(&flo, FLO_SIZE + 1, "goes on after");
    flo.width = HEIGHT;
    flo.height = WIDTH;
    assert_refused(&flo, FLO_SIZE, "the flow is 2x2100, but the picture is 2100x2");
    flo.magic[0] = 'p';
    assert_refused(&flo, FLO_SIZE, "not a Middlebury");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flow_rounds_to_sixteenths),
        cmocka_unit_test(unusable_flow_has_no_past),
        SCRATCH_TEST(files_are_read_or_named),
        cmocka_unit_test(bad_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
