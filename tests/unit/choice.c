/* How ROUTE_AUTO ranks routes, and keeps its timings. */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/output_file.h"
#include "route/ranking.h"
#include "route/timing.h"
#include "tests/support/gpu.h"
#include "tests/support/scratch.h"

/* A route on a made-up machine. With a time of 0 it does not work. */
typedef struct {
    RouteKind kind;
    int gpu;
    double milliseconds;
} Fact;

typedef struct {
    const Fact *facts;
    Ranking ranking;
    int timings;
} Machine;

static bool look_up_time(void *context, Contender *contender)
{
    Machine *machine = context;
    machine->timings++;
    contender->milliseconds = machine->facts[contender - machine->ranking.contenders].milliseconds;
    return contender->milliseconds > 0;
}

/* `order` is like "half:0 cpu". `first_timings` are those needed for the first choice. */
static void assert_order(const Fact *facts, size_t count, const char *order, int first_timings)
{
    Machine machine = {facts, {.count = (int)count, .time = look_up_time, .context = &machine}, 0};
    for (size_t place = 0; place < count; place++)
        machine.ranking.contenders[place] = (Contender){.kind = facts[place].kind, .gpu = facts[place].gpu};
    char text[256] = "";
    for (const Contender *next; (next = ranking_next(&machine.ranking));) {
        const size_t used = strlen(text);
        if (!used)
            assert_int_equal(machine.timings, first_timings);
        snprintf(text + used, sizeof text - used, next->gpu == ANY_DEVICE ? " %s" : " %s:%d",
                 route_name(next->kind), next->gpu);
    }
    assert_string_equal(text + 1, order);
}

static void tensor_or_a_lone_route_needs_no_timing(void **state)
{
    (void)state;
    const Fact card[] = {
        {ROUTE_TENSOR, 0, 1}, {ROUTE_MATRIX, 0, 2}, {ROUTE_SHADER, 0, 9}, {ROUTE_CPU, ANY_DEVICE, 50}};
    assert_order(card, COUNT_OF(card), "tensor:0 matrix:0 shader:0 cpu", 0);
    assert_order(card + 3, 1, "cpu", 0);
}

static void slow_matrices_lose_to_halves(void **state)
{
    (void)state;
    const Fact card[] = {
        {ROUTE_MATRIX, 0, 8}, {ROUTE_HALF, 0, 5}, {ROUTE_SHADER, 0, 30}, {ROUTE_CPU, ANY_DEVICE, 50}};
    assert_order(card, COUNT_OF(card), "half:0 matrix:0 shader:0 cpu", 3);
}

static void a_weak_gpu_loses_to_the_cpu(void **state)
{
    (void)state;
    const Fact laptop[] = {
        {ROUTE_MATRIX, 0, 0}, {ROUTE_HALF, 0, 70}, {ROUTE_SHADER, 0, 300}, {ROUTE_CPU, ANY_DEVICE, 50}};
    assert_order(laptop, COUNT_OF(laptop), "cpu half:0 shader:0", 3);
    assert_order(laptop + 2, 2, "cpu shader:0", 2);
}

static void a_card_that_fails_falls_to_the_cpu_before_a_weak_gpu(void **state)
{
    (void)state;
    const Fact both[] = {{ROUTE_HALF, 0, 2}, {ROUTE_HALF, 1, 70}, {ROUTE_CPU, ANY_DEVICE, 50}};
    assert_order(both, COUNT_OF(both), "half:0 cpu half:1", 2);
}

static void overwrite_only_timing(const char *text)
{
    glob_t found;
    assert_int_equal(glob("deep/cache/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    assert_true(file_write(found.gl_pathv[0], OUTPUT_OVERWRITE, text, strlen(text), &(Error){0}));
    globfree(&found);
}

static void timings_are_kept_for_their_hardware(void **state)
{
    (void)state;
    Error error = {0};
    Device *device = device_open(ANY_DEVICE, 0, &(Log){0}, &error);
    const RouteRequest request = {.kind = ROUTE_CPU, .cache = "deep/cache"};
    double time = 0;
    assert_true(route_time(device, &request, "one driver", &time, &error) && time > 1);
    overwrite_only_timing("{\"format\": \"nrfilter-tim");
    assert_true(route_time(device, &request, "one driver", &time, &error) && time > 1);
    overwrite_only_timing("{\"format\": \"nrfilter-timing\", \"version\": 1, \"milliseconds\": 0.25}");
    assert_true(route_time(device, &request, "one driver", &time, &error) && time == 0.25);
    assert_true(route_time(device, &request, "another driver", &time, &error) && time > 1);
    device_close(device);
}

static void print_line(void *context, NrLogLevel level, const char *line)
{
    (void)context;
    (void)level;
    puts(line);
}

static void without_tensor_a_discrete_gpu_takes_a_fast_route(void **state)
{
    (void)state;
    Error error = {0};
    if (gpu_list_info(test_gpu_list(), 0, &error)->properties.deviceType !=
        VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        skip();
    Device *device = device_open(ANY_DEVICE, 0, &(Log){.level = LOG_NOTE, .write = print_line}, &error);
    Model *model = model_open("builtin@2", NULL, 0, &(Log){0}, &error);
    for (int allows_fast = 0; allows_fast <= 1; allows_fast++) {
        const RouteRequest request = {
            .passed_over = 1 << ROUTE_TENSOR, .cache = "timings", .allows_fast = allows_fast};
        Route *route = route_open(device, &request, model, &error);
        assert_non_null(route);
        assert_int_equal(route_is_fast(route_info(route)->kind), allows_fast);
        route_close(route);
    }
    model_close(model);
    device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensor_or_a_lone_route_needs_no_timing),
        cmocka_unit_test(slow_matrices_lose_to_halves),
        cmocka_unit_test(a_weak_gpu_loses_to_the_cpu),
        cmocka_unit_test(a_card_that_fails_falls_to_the_cpu_before_a_weak_gpu),
        cmocka_unit_test(timings_are_kept_for_their_hardware),
        cmocka_unit_test(without_tensor_a_discrete_gpu_takes_a_fast_route),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
