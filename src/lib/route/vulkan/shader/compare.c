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
} Comparison;

/* Every tensor lives to the end, so that one submission is enough. */
static bool prepare(Comparison *comparison, const Half *features, Error *error)
{
    Gpu *gpu = comparison->gpu;
    Plan *plan = &comparison->plan;
    for (int i = 0; i < plan->tensor_count; i++) {
        plan->tensors[i].first_step = 0;
        plan->tensors[i].last_step = plan->step_count;
    }
    comparison->pool = pool_open(1, error);
    return comparison->pool && gpu_network_open_ends(&comparison->ends, gpu, plan, error) &&
           shader_program_open(&comparison->program, gpu, plan, &comparison->ends, error) &&
           gpu_upload(gpu, gpu_whole(&comparison->ends.features), features, error);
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

static bool compare_tensor(const Comparison *comparison, const Step *step, int index, const void *expected,
                           Error *error)
{
    if (index == NO_TENSOR)
        return true;
    const uint32_t *wanted = expected;
    uint32_t *words = shader_read_tensor(&comparison->program, comparison->gpu, index, error);
    const size_t count = tensor_bytes(&comparison->plan.tensors[index]) / sizeof *words;
    bool ok = words;
    for (size_t i = 0; ok && i < count; i++) {
        if (words[i] == wanted[i])
            continue;
        char label[48];
        step_describe(&comparison->plan, step, label, sizeof label);
        ok = FAIL_WITH(error, STATUS_UNAVAILABLE, "word %zu of '%s' is %08x, and plain C has %08x", i, label,
                       words[i], wanted[i]);
    }
    free(words);
    return ok;
}

static bool compare_step(void *context, const Step *step, const StepTensors *tensors, Error *error)
{
    const Comparison *comparison = context;
    return reference_step(comparison->pool, ARITHMETIC_ADA, step, tensors, error) &&
           compare_tensor(comparison, step, step->out_raw, tensors->out_raw, error) &&
           compare_tensor(comparison, step, step->out, tensors->out, error);
}

bool shader_compare(const ShaderDevice *device, const ShaderWeights *weights, const Plan *plan,
                    const Half *features, Error *error)
{
    Comparison *comparison = memory_new(1, sizeof *comparison, error);
    if (!comparison)
        return false;
    comparison->gpu = device->gpu;
    comparison->plan = *plan;
    HostPlan *host = host_plan_open(plan, compare_step, comparison, error);
    Half *head = host ? memory_new(tensor_bytes(&plan->tensors[plan->head]), 1, error) : NULL;
    const bool ok = head && prepare(comparison, features, error) &&
                    run_shaders(device, weights, &comparison->program, error) &&
                    host_plan_run(host, features, head, NULL, error);
    free(head);
    host_plan_close(host);
    shader_program_close(&comparison->program, device->gpu);
    gpu_network_close_ends(&comparison->ends, device->gpu);
    pool_close(comparison->pool);
    free(comparison);
    return ok;
}
