/* Holds the shaders to the reference route's steps. */
#include <stdlib.h>

#include "base/memory.h"
#include "route/reference/steps.h"
#include "route/vulkan/shader/shader.h"

typedef struct {
    Gpu *gpu;
    Pool *pool;
    Plan plan;
    GpuNetwork ends;
    ShaderProgram program;
} ShaderCheck;

/* Every tensor lives to the end, so that one submission is enough. */
static bool prepare(ShaderCheck *check, const Half *features, Error *error)
{
    Gpu *gpu = check->gpu;
    Plan *plan = &check->plan;
    for (int i = 0; i < plan->tensor_count; i++) {
        plan->tensors[i].first_step = 0;
        plan->tensors[i].last_step = plan->step_count;
    }
    check->pool = pool_open(1, error);
    return check->pool && gpu_network_open_ends(&check->ends, gpu, plan, error) &&
           shader_program_open(&check->program, gpu, plan, &check->ends, error) &&
           gpu_upload(gpu, gpu_whole(&check->ends.features), features, error);
}

static bool run_shaders(const ShaderDevice *device, const ShaderWeights *weights,
                        const ShaderProgram *program, Error *error)
{
    GpuCommands *commands = gpu_commands_begin(device->gpu, GPU_QUEUE_COMPUTE, error);
    if (!commands)
        return false;
    for (int i = 0; i < program->launch_count; i++) {
        shader_record(device, weights, &program->launches[i], commands);
        gpu_barrier(commands);
    }
    const bool ok = gpu_commands_end(commands, error) && gpu_run(commands, error);
    gpu_commands_close(commands);
    return ok;
}

static bool compare_tensor(const ShaderCheck *check, const Step *step, int index, const void *expected,
                           Error *error)
{
    if (index == NO_TENSOR)
        return true;
    const uint32_t *wanted = expected;
    uint32_t *words = shader_read_tensor(&check->program, check->gpu, index, error);
    const size_t count = tensor_bytes(&check->plan.tensors[index]) / sizeof *words;
    bool ok = words;
    for (size_t i = 0; ok && i < count; i++) {
        if (words[i] == wanted[i])
            continue;
        char label[48];
        step_describe(&check->plan, step, label, sizeof label);
        ok = FAIL_WITH(error, STATUS_UNAVAILABLE, "word %zu of '%s' is %08x, and plain C has %08x", i, label,
                       words[i], wanted[i]);
    }
    free(words);
    return ok;
}

static bool compare_step(void *context, const Step *step, const StepTensors *tensors, Error *error)
{
    const ShaderCheck *check = context;
    return reference_step(check->pool, ARITHMETIC_ADA, step, tensors, error) &&
           compare_tensor(check, step, step->out_raw, tensors->out_raw, error) &&
           compare_tensor(check, step, step->out, tensors->out, error);
}

bool shader_compare(const ShaderDevice *device, const ShaderWeights *weights, const Plan *plan,
                    const Half *features, Error *error)
{
    ShaderCheck *check = memory_new(1, sizeof *check, error);
    if (!check)
        return false;
    check->gpu = device->gpu;
    check->plan = *plan;
    HostPlan *host = host_plan_open(plan, compare_step, check, error);
    Half *head = host ? memory_new(tensor_bytes(&plan->tensors[plan->head]), 1, error) : NULL;
    const bool ok = head && prepare(check, features, error) &&
                    run_shaders(device, weights, &check->program, error) &&
                    host_plan_run(host, features, head, NULL, error);
    free(head);
    host_plan_close(host);
    shader_program_close(&check->program, device->gpu);
    gpu_network_close_ends(&check->ends, device->gpu);
    pool_close(check->pool);
    free(check);
    return ok;
}
