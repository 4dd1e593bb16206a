/* The tensor route on a real card: every half through its functions, and extreme weights on odd fields. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli/terminal.h"
#include "route/vulkan/tensor/probe.h"
#include "route/vulkan/tensor/tensor.h"
#include "tests/support/duel.h"
#include "tests/support/gpu.h"

static bool run_on_card(const Model *model, const Geometry *geometry, const Half *features, Half *head,
                        const TensorObserver *observer, Error *error)
{
    const Log log = terminal_log("tensor_gpu", LOG_WARNING);
    Device *device = device_open(ANY_DEVICE, 0, &log, error);
    Route *route = device ? route_open(device, &(RouteRequest){.kind = ROUTE_TENSOR}, model, error) : NULL;
    Network *network =
        route ? network_open(route, geometry, observer ? PLAN_ALL_TENSORS : PLAN_HEAD_ONLY, error) : NULL;
    const bool ok = network && network_run(network, features, head, observer, error);
    network_close(network);
    route_close(route);
    device_close(device);
    return ok;
}

/* Skips on a card that is not meant to give the cpu route's bytes. */
static Gpu *open_card(void)
{
    Gpu *gpu = test_gpu_open();
    Arithmetic arithmetic = ARITHMETIC_ADA;
    if (tensor_kernels.obstacle(gpu_info(gpu)) ||
        (tensor_self_test(gpu, 1, &arithmetic, &(Error){0}) && arithmetic != ARITHMETIC_ADA)) {
        gpu_close(gpu);
        skip();
    }
    return gpu;
}

static void whole_self_test(void **state)
{
    (void)state;
    Gpu *gpu = open_card();
    Error error = {0};
    Arithmetic arithmetic = ARITHMETIC_BLACKWELL;
    const bool ok = tensor_self_test(gpu, PROBE_ALL_ROUNDS, &arithmetic, &error);
    gpu_close(gpu);
    if (!ok)
        fail_msg("%s", error.message);
    assert_int_equal(arithmetic, ARITHMETIC_ADA);
}

static void extreme_weights_and_odd_fields(void **state)
{
    (void)state;
    static const Size fields[] = {{16, 48}, {208, 144}, {1168, 272}, {336, 656}};
    /* An open device keeps the driver awake between the duels. */
    Gpu *gpu = open_card();
    for (uint32_t round = 0; round < 12; round++)
        duel(run_on_card, (Duel){fields[round % 4], round / 2 ? round : 0, round == 6, round % 3 != 0});
    gpu_close(gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(whole_self_test),
                                       cmocka_unit_test(extreme_weights_and_odd_fields)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
