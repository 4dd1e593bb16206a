/* The Hopper kernels and their schedule, run on the host over emulated instructions. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "route/vulkan/tensor/probe.h"
#include "tests/emulator/instructions.h"
#include "tests/support/duel.h"
#include "tests/support/machine.h"
#include "tests/support/scratch.h"

/* Memory starts as NaN codes, which show wherever a kernel reads what none has written. */
static Address allocate(void *context, size_t size)
{
    (void)context;
    void *bytes = memory_new(size, 1, &(Error){0});
    assert_non_null(bytes);
    return (uintptr_t)memset(bytes, 0x7f, size);
}

static void release(void *context, Address memory)
{
    (void)context;
    free(global_bytes(memory, 1));
}

static void upload(void *context, Address to, const void *from, size_t size)
{
    (void)context;
    memcpy(global_bytes(to, 1), from, size);
}

static void download(void *context, Address from, void *to, size_t size)
{
    (void)context;
    memcpy(to, global_bytes(from, 1), size);
}

static void launch(void *context, const KernelLaunch *kernel)
{
    (void)context;
    emulate_launch(kernel);
}

static bool emulate(const Model *model, const Geometry *geometry, const Half *features, Half *head,
                    const TensorObserver *observer, Error *error)
{
    static const Machine emulator = {NULL, 1, allocate, release, upload, download, launch};
    MachineNetwork *network = machine_network_open(&emulator, model, geometry,
                                                   observer ? PLAN_ALL_TENSORS : PLAN_HEAD_ONLY, features);
    const bool ok = machine_network_run(network, head, observer, error);
    machine_network_close(network);
    return ok;
}

/* The sanitizers cannot follow the emulator from stack to stack. */
static void skip_if_sanitized(void)
{
    const char *sanitizer = getenv("SANITIZE");
    if (sanitizer && *sanitizer)
        skip();
}

static void self_test_passes_and_sees_one_wrong_bit(void **state)
{
    (void)state;
    skip_if_sanitized();
    Error error = {0};
    Arithmetic arithmetic = ARITHMETIC_BLACKWELL;
    uint8_t *bytes = memory_new(probe_size(PROBE_ALL_ROUNDS), 1, &error);
    const KernelLaunch probe = probe_prepare(bytes, PROBE_ALL_ROUNDS, (uintptr_t)bytes);
    emulate_launch(&probe);
    if (!probe_judge(bytes, PROBE_ALL_ROUNDS, &arithmetic, &error))
        fail_msg("%s", error.message);
    assert_int_equal(arithmetic, ARITHMETIC_ADA);

    ProbeRound *round = (ProbeRound *)(bytes + probe_size(0));
    round->results[PROBE_EXP_GLOBAL][7] ^= 1;
    assert_false(probe_judge(bytes, 1, &arithmetic, &error));
    assert_message(&error, "1 scalar functions");
    round->sums[5] ^= 1;
    assert_false(probe_judge(bytes, 1, &arithmetic, &error));
    assert_message(&error, "1 differ from the ada");
    free(bytes);
}

static void fused_network(void **state)
{
    (void)state;
    skip_if_sanitized();
    duel(emulate, (Duel){.field = {48, 16}});
    duel(emulate, (Duel){.field = {16, 32}, .has_dead_up = true});
}

static void every_tensor_with_extreme_weights(void **state)
{
    (void)state;
    skip_if_sanitized();
    duel(emulate, (Duel){.field = {16, 48}, .oddity = 1, .is_observed = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(self_test_passes_and_sees_one_wrong_bit),
        cmocka_unit_test(every_tensor_with_extreme_weights),
        cmocka_unit_test(fused_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
