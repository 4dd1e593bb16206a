/* The shader route, as the back end sees it. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "route/vulkan/shader/shader.h"

typedef struct {
    ShaderDevice device;
    ShaderWeights weights;
} ShaderRoute;

static ShaderRoute *route_of(const Network *network)
{
    return ((GpuRoute *)network->route->state)->state;
}

static ShaderProgram *program_of(const Network *network)
{
    return ((GpuNetwork *)network->state)->state;
}

static bool open_and_test(ShaderDevice *device, Gpu *gpu, bool uses_fma, const Log *log, Error *error)
{
    const double start = clock_seconds();
    if (!shader_device_open(device, gpu, (ShaderVariant){uses_fma, gpu_is_software(gpu_info(gpu))}, error))
        return false;
    const double loaded = clock_seconds();
    if (!shader_self_test(device, error))
        return false;
    log_print(log, LOG_DETAIL, "loaded the shaders in %.0f ms; they passed the self-test in %.1f ms",
              (loaded - start) * 1e3, (clock_seconds() - loaded) * 1e3);
    return true;
}

/* The faster form of the inner product, if this driver's compiler leaves it exact; else the strict one. */
static bool open_exact_shaders(ShaderDevice *device, Gpu *gpu, const Log *log, Error *error)
{
    Error cause = {0};
    if (open_and_test(device, gpu, true, log, &cause))
        return true;
    if (cause.status != STATUS_UNAVAILABLE) {
        *error = cause;
        return false;
    }
    log_print(log, LOG_DETAIL, "trying the shaders without fma, since %s", cause.message);
    shader_device_close(device);
    return open_and_test(device, gpu, false, log, error);
}

static bool self_test(Gpu *gpu, Arithmetic *arithmetic, Error *error)
{
    ShaderDevice device = {0};
    const bool ok = open_exact_shaders(&device, gpu, &(Log){.level = LOG_ERROR}, error);
    shader_device_close(&device);
    *arithmetic = ARITHMETIC_ADA;
    return ok;
}

static bool open_route(Route *route, Error *error)
{
    GpuRoute *common = route->state;
    ShaderRoute *state = common->state = memory_new(1, sizeof *state, error);
    route->info.arithmetic = ARITHMETIC_ADA;
    return state && open_exact_shaders(&state->device, common->gpu, &route->device->log, error) &&
           shader_weights_open(&state->weights, common->gpu, route->model, error);
}

static void close_route(Route *route)
{
    const GpuRoute *common = route->state;
    ShaderRoute *state = common->state;
    if (!state)
        return;
    shader_weights_close(&state->weights, common->gpu);
    shader_device_close(&state->device);
    free(state);
}

static size_t memory_needed(const Model *model, const Plan *plan)
{
    return shader_weights_size(model) + shader_program_size(plan);
}

static bool open_network(Network *network, Error *error)
{
    GpuNetwork *common = network->state;
    ShaderProgram *program = common->state = memory_new(1, sizeof *program, error);
    if (!program ||
        !shader_program_open(program, route_of(network)->device.gpu, &network->plan, common, error))
        return false;
    common->launch_count = program->launch_count;
    common->submission_flop = SUBMISSION_FLOP;
    network->memory += memory_needed(network->route->model, &network->plan);
    return true;
}

static void close_network(Network *network)
{
    ShaderProgram *program = program_of(network);
    if (program)
        shader_program_close(program, route_of(network)->device.gpu);
    free(program);
}

static void record(Network *network, int launch, GpuCommands *commands)
{
    const ShaderRoute *route = route_of(network);
    shader_record(&route->device, &route->weights, &program_of(network)->launches[launch], commands);
}

static void describe(const Network *network, int index, ProfileRow *row)
{
    const ShaderLaunch *launch = &program_of(network)->launches[index];
    const int used = snprintf(row->name, sizeof row->name, "%s: ", launch->name);
    step_describe(&network->plan, launch->step, row->name + used, sizeof row->name - (size_t)used);
    row->flop = launch->flop;
}

static bool show(const Network *network, int index, const TensorObserver *observer, Error *error)
{
    const Plan *plan = &network->plan;
    if (index == NO_TENSOR || index == plan->head || !plan->tensors[index].name[0])
        return true;
    void *bytes = shader_read_tensor(program_of(network), route_of(network)->device.gpu, index, error);
    const bool ok = bytes && observer->see(observer->context, &plan->tensors[index], bytes, error);
    free(bytes);
    return ok;
}

static bool observe(Network *network, int launch, const TensorObserver *observer, Error *error)
{
    const ShaderProgram *program = program_of(network);
    const Step *step = program->launches[launch].step;
    if (launch + 1 < program->launch_count && program->launches[launch + 1].step == step)
        return true;
    return show(network, step->out, observer, error) && show(network, step->out_raw, observer, error);
}

const GpuKernels shader_kernels = {
    .use = GPU_FOR_SHADERS,
    .self_test = self_test,
    .open = open_route,
    .close = close_route,
    .memory_needed = memory_needed,
    .network_open = open_network,
    .network_close = close_network,
    .record = record,
    .describe = describe,
    .observe = observe,
};
