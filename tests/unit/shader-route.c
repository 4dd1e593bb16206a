/* The shader route as a whole, through route.h, under the validation layer. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "check/device/digests.h"
#include "route/synthetic.h"
#include "route/vulkan/gpu_private.h"
#include "route/vulkan/kernels.h"
#include "tests/support/gpu.h"
#include "tests/support/scratch.h"

static const Log quiet = {0};

typedef struct {
    Model *whole;
    BlockWeights end_blocks[2];
    Model ends; /* the first and last blocks alone */
    Device *device;
    Route *route;
    Network *network;
    Half *features, *head;
} Rig;

static const Geometry tiny = {.picture = {16, 16}, .field = {16, 16}, .levels = {{8, 8}}};

static void open_network(Rig *rig, RouteKind kind, const Model *model, const Geometry *geometry,
                         PlanScope scope)
{
    test_require_vulkan();
    Error error = {0};
    rig->route = route_open(rig->device, &(RouteRequest){.kind = kind}, model, &error);
    assert_string_equal(error.message, "");
    rig->network = network_open(rig->route, geometry, scope, &error);
    rig->features = synthetic_features_new(geometry, 1, &error);
    rig->head = memory_new(size_area(geometry->field) * OUTPUT_LANES, sizeof(Half), &error);
    assert_string_equal(error.message, "");
}

static int close_network(void **state)
{
    Rig *rig = *state;
    network_close(rig->network);
    route_close(rig->route);
    free(rig->features);
    free(rig->head);
    rig->network = NULL;
    rig->route = NULL;
    rig->features = rig->head = NULL;
    return 0;
}

static bool check_digest(void *vectors, const Tensor *tensor, const void *bytes, Error *error)
{
    char hex[DIGEST_HEX_SIZE];
    char got[64];
    char wanted[64];
    assert_true(tensor_digest(tensor, bytes, hex, error));
    snprintf(got, sizeof got, "%s %s\n", tensor->name, hex);
    assert_non_null(fgets(wanted, sizeof wanted, vectors));
    assert_string_equal(got, wanted);
    return true;
}

/* Half the work of `nrtool digests`, which runs the network twice; tests/long/digests.sh has that. */
static void digests_of_31_blocks(void **state)
{
    Rig *rig = *state;
    const char *sanitizer = getenv("SANITIZE");
    if (sanitizer && sanitizer[0])
        skip();
    Error error = {0};
    Geometry geometry;
    assert_true(geometry_init(&geometry, 64, 64, &error));
    open_network(rig, ROUTE_SHADER, rig->whole, &geometry, PLAN_ALL_TENSORS);
    char *path =
        memory_printf(&error, "%s/tests/vectors/31-64x64.txt", getenv("SOURCE") ? getenv("SOURCE") : ".");
    FILE *vectors = fopen(path, "r");
    free(path);
    if (!vectors) {
        fail_msg("SOURCE must name the source folder");
        return;
    }
    const Plan *plan = network_plan(rig->network);
    check_digest(vectors, &plan->tensors[plan->features], rig->features, &error);
    assert_true(network_run(rig->network, rig->features, rig->head, &(TensorObserver){check_digest, vectors},
                            &error));
    assert_int_equal(fgetc(vectors), EOF);
    fclose(vectors);
}

static void a_run_split_into_submissions_gives_the_same_head(void **state)
{
    Rig *rig = *state;
    Error error = {0};
    Half expected[16 * 16 * OUTPUT_LANES];
    open_network(rig, ROUTE_REFERENCE, &rig->ends, &tiny, PLAN_HEAD_ONLY);
    assert_true(network_run(rig->network, rig->features, expected, NULL, &error));
    close_network(state);

    open_network(rig, ROUTE_SHADER, &rig->ends, &tiny, PLAN_HEAD_ONLY);
    ((GpuNetwork *)rig->network->state)->submission_flop = plan_flop(network_plan(rig->network)) / 4;
    GpuCommands *commands =
        gpu_commands_begin(((GpuRoute *)rig->route->state)->gpu, GPU_QUEUE_COMPUTE, &error);
    gpu_record_network(rig->network, commands);
    assert_in_range(commands->part_count, 4, 6);
    gpu_commands_close(commands);
    assert_true(network_run(rig->network, rig->features, rig->head, NULL, &error));
    assert_memory_equal(rig->head, expected, sizeof expected);
}

static void times_and_profile(void **state)
{
    Rig *rig = *state;
    Error error = {0};
    open_network(rig, ROUTE_SHADER, &rig->ends, &tiny, PLAN_HEAD_ONLY);
    double times[2] = {0};
    assert_true(network_time(rig->network, rig->features, 2, times, &error));
    assert_true(times[0] > 0 && times[1] > 0);
    int count = 0;
    ProfileRow *rows = network_profile(rig->network, rig->features, &count, &error);
    assert_non_null(rows);
    ProfileRow total = {0};
    for (int i = 0; i < count; i++) {
        total.flop += rows[i].flop;
        total.milliseconds += rows[i].milliseconds;
    }
    free(rows);
    assert_true(total.milliseconds > 0);
    assert_float_equal(total.flop / plan_flop(network_plan(rig->network)), 1, 1e-6);
}

static VkResult report_loss(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    (void)queue, (void)count, (void)batches, (void)fence;
    return VK_ERROR_DEVICE_LOST;
}

static void a_lost_device_fails_the_run(void **state)
{
    Rig *rig = *state;
    Error error = {0};
    open_network(rig, ROUTE_SHADER, &rig->ends, &tiny, PLAN_HEAD_ONLY);
    ((GpuRoute *)rig->route->state)->gpu->vkQueueSubmit = report_loss;
    assert_false(network_run(rig->network, rig->features, rig->head, NULL, &error));
    assert_int_equal(error.status, STATUS_UNAVAILABLE);
    assert_message(&error, "the GPU was lost");
}

static int open_rig(void **state)
{
    Error error = {0};
    Rig *rig = *state = memory_new(1, sizeof *rig, &error);
    if (!rig)
        return 1;
    rig->whole = model_synthesize(31, 1, 0, &error);
    rig->device = device_open(ANY_DEVICE, 0, &quiet, &error);
    if (!rig->whole || !rig->device)
        return 1;
    rig->end_blocks[0] = rig->whole->blocks[0];
    rig->end_blocks[1] = rig->whole->blocks[rig->whole->block_count - 1];
    rig->ends = *rig->whole;
    rig->ends.block_count = 2;
    rig->ends.blocks = rig->end_blocks;
    return 0;
}

static int close_rig(void **state)
{
    Rig *rig = *state;
    if (rig) {
        device_close(rig->device);
        model_close(rig->whole);
    }
    free(rig);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_run_split_into_submissions_gives_the_same_head, close_network),
        cmocka_unit_test_teardown(times_and_profile, close_network),
        cmocka_unit_test_teardown(a_lost_device_fails_the_run, close_network),
        cmocka_unit_test_teardown(digests_of_31_blocks, close_network),
    };
    return cmocka_run_group_tests(tests, open_rig, close_rig);
}
