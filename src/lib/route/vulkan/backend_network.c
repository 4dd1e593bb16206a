/* Records, runs and times a network's launches, whichever kernels they belong to. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "route/vulkan/backend.h"

typedef enum { MARK_NOTHING, MARK_ENDS, MARK_LAUNCHES } Marks;

static GpuRoute *route_of(const Network *network)
{
    return network->route->state;
}

bool vulkan_check_memory(const GpuInfo *info, const GpuKernels *kernels, const Model *model, const Plan *plan,
                         size_t spare, Error *error)
{
    const size_t features = tensor_bytes(&plan->tensors[plan->features]);
    const size_t needed =
        kernels->memory_needed(model, plan) + spare + features + tensor_bytes(&plan->tensors[plan->head]);
    if (needed > info->free_memory)
        return FAIL_WITH(error, STATUS_UNAVAILABLE,
                         "too little GPU memory: %zu MiB are needed, and %zu are free", needed >> 20,
                         info->free_memory >> 20);
    return gpu_check_allocation(info, features, error);
}

bool gpu_network_open_ends(GpuNetwork *network, Gpu *gpu, const Plan *plan, Error *error)
{
    const Tensor *tensors = plan->tensors;
    return gpu_buffer_open(gpu, &network->features, tensor_bytes(&tensors[plan->features]), GPU_MEMORY_DEVICE,
                           error) &&
           gpu_buffer_open(gpu, &network->head, tensor_bytes(&tensors[plan->head]), GPU_MEMORY_DEVICE, error);
}

void gpu_network_close_ends(GpuNetwork *network, Gpu *gpu)
{
    gpu_buffer_close(gpu, &network->features);
    gpu_buffer_close(gpu, &network->head);
}

bool vulkan_network_open(Network *network, Error *error)
{
    const GpuRoute *route = route_of(network);
    const Plan *plan = &network->plan;
    if (network->scope == PLAN_ALL_TENSORS && !route->kernels->observe)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "the %s route has no tensors to show",
                         network->route->traits->name);
    if (!vulkan_check_memory(gpu_info(route->gpu), route->kernels, network->route->model, plan, 0, error))
        return false;
    GpuNetwork *state = network->state = memory_new(1, sizeof *state, error);
    if (!state || !gpu_network_open_ends(state, route->gpu, plan, error))
        return false;
    network->memory = state->features.size + state->head.size;
    return route->kernels->network_open(network, error);
}

void vulkan_network_close(Network *network)
{
    const GpuRoute *route = route_of(network);
    GpuNetwork *state = network->state;
    if (!state)
        return;
    gpu_drain(route->gpu);
    route->kernels->network_close(network);
    gpu_network_close_ends(state, route->gpu);
    free(state);
}

static void record_launches(Network *network, int first, int end, bool marks_each, GpuCommands *commands)
{
    const GpuKernels *kernels = route_of(network)->kernels;
    const double limit = ((GpuNetwork *)network->state)->submission_flop;
    double submitted = 0;
    for (int launch = first; launch < end; launch++) {
        ProfileRow row = {0};
        kernels->describe(network, launch, &row);
        if (limit > 0 && submitted > 0 && submitted + row.flop > limit) {
            gpu_split(commands);
            submitted = 0;
        }
        submitted += row.flop;
        if (launch > first)
            gpu_barrier(commands);
        kernels->record(network, launch, commands);
        if (marks_each)
            gpu_mark_time(commands);
    }
}

void gpu_record_network(Network *network, GpuCommands *commands)
{
    record_launches(network, 0, ((GpuNetwork *)network->state)->launch_count, false, commands);
}

void gpu_record_network_to_share(Network *network, GpuCommands *commands)
{
    const GpuNetwork *state = network->state;
    if (state->first_sharing > 0) {
        record_launches(network, 0, state->first_sharing, false, commands);
        gpu_barrier(commands);
        gpu_set_milestone(commands);
    }
    record_launches(network, state->first_sharing, state->launch_count, false, commands);
}

static GpuCommands *record(Network *network, int first, int end, Marks marks, Error *error)
{
    GpuCommands *commands = gpu_commands_begin(route_of(network)->gpu, GPU_QUEUE_COMPUTE, error);
    if (!commands)
        return NULL;
    gpu_barrier(commands);
    if (marks != MARK_NOTHING)
        gpu_mark_time(commands);
    record_launches(network, first, end, marks == MARK_LAUNCHES, commands);
    if (marks == MARK_ENDS)
        gpu_mark_time(commands);
    if (gpu_commands_end(commands, error))
        return commands;
    gpu_commands_close(commands);
    return NULL;
}

static bool run_launches(Network *network, int first, int end, Error *error)
{
    GpuCommands *commands = record(network, first, end, MARK_NOTHING, error);
    const bool ok = commands && gpu_run(commands, error);
    gpu_commands_close(commands);
    return ok;
}

bool vulkan_run(Network *network, const Half *features, Half *head, const TensorObserver *observer,
                Error *error)
{
    const GpuRoute *route = route_of(network);
    const GpuNetwork *state = network->state;
    if (!gpu_upload(route->gpu, gpu_whole(&state->features), features, error))
        return false;
    if (!observer)
        return run_launches(network, 0, state->launch_count, error) &&
               gpu_download(route->gpu, gpu_whole(&state->head), head, error);
    for (int launch = 0; launch < state->launch_count; launch++)
        if (!run_launches(network, launch, launch + 1, error) ||
            !route->kernels->observe(network, launch, observer, error))
            return false;
    return gpu_download(route->gpu, gpu_whole(&state->head), head, error) &&
           observer->see(observer->context, &network->plan.tensors[network->plan.head], head, error);
}

/* An idle GPU's clock is low, and one run may be over before it has risen. */
static bool run_for_a_second(GpuCommands *commands, Error *error)
{
    const double end = clock_seconds() + 1;
    bool ok = true;
    while (ok && clock_seconds() < end)
        ok = gpu_run(commands, error);
    return ok;
}

/* The whole network with marks, on these features, ready to be timed. */
static GpuCommands *warm_up(Network *network, const Half *features, Marks marks, Error *error)
{
    Gpu *gpu = route_of(network)->gpu;
    const GpuNetwork *state = network->state;
    if (!gpu_info(gpu)->properties.limits.timestampComputeAndGraphics) {
        error_set(error, STATUS_UNAVAILABLE, "the device has no clock to time shaders by");
        return NULL;
    }
    GpuCommands *commands = record(network, 0, state->launch_count, marks, error);
    if (commands && gpu_upload(gpu, gpu_whole(&state->features), features, error) &&
        run_for_a_second(commands, error))
        return commands;
    gpu_commands_close(commands);
    return NULL;
}

bool vulkan_time(Network *network, const Half *features, int runs, double *milliseconds, Error *error)
{
    GpuCommands *commands = warm_up(network, features, MARK_ENDS, error);
    bool ok = commands;
    for (int run = 0; ok && run < runs; run++) {
        double ends[2] = {0};
        ok = gpu_run(commands, error) && gpu_read_times(commands, 2, ends, error);
        milliseconds[run] = ends[1];
    }
    gpu_commands_close(commands);
    return ok;
}

ProfileRow *vulkan_profile(Network *network, const Half *features, int *row_count, Error *error)
{
    const int count = ((GpuNetwork *)network->state)->launch_count;
    ProfileRow *rows = memory_new((size_t)count, sizeof *rows, error);
    double *times = rows ? memory_new((size_t)count + 1, sizeof *times, error) : NULL;
    GpuCommands *commands = times ? warm_up(network, features, MARK_LAUNCHES, error) : NULL;
    if (commands && gpu_run(commands, error) && gpu_read_times(commands, count + 1, times, error)) {
        for (int launch = 0; launch < count; launch++) {
            route_of(network)->kernels->describe(network, launch, &rows[launch]);
            rows[launch].milliseconds = times[launch + 1] - times[launch];
        }
        *row_count = count;
    } else {
        free(rows);
        rows = NULL;
    }
    gpu_commands_close(commands);
    free(times);
    return rows;
}

bool vulkan_native_noise(Route *route, Size field, uint32_t seed, Half *features, Error *error)
{
    const GpuRoute *state = route->state;
    Gpu *gpu = state->gpu;
    GpuBuffer lanes = {0};
    GpuBuffer seed_word = {0};
    GpuCommands *commands = gpu_commands_begin(gpu, GPU_QUEUE_COMPUTE, error);
    bool ok = commands &&
              gpu_buffer_open(gpu, &lanes, size_area(field) * FEATURE_LANES * sizeof(Half), GPU_MEMORY_DEVICE,
                              error) &&
              gpu_buffer_open(gpu, &seed_word, sizeof seed, GPU_MEMORY_DEVICE, error) &&
              gpu_upload(gpu, gpu_whole(&lanes), features, error) &&
              gpu_upload(gpu, gpu_whole(&seed_word), &seed, error);
    if (ok)
        state->kernels->record_native_noise(route, field, gpu_whole(&seed_word), gpu_whole(&lanes), commands);
    ok = ok && gpu_commands_end(commands, error) && gpu_run(commands, error) &&
         gpu_download(gpu, gpu_whole(&lanes), features, error);
    gpu_commands_close(commands);
    gpu_buffer_close(gpu, &seed_word);
    gpu_buffer_close(gpu, &lanes);
    return ok;
}
