/* The tensor route: puts weights and schedules on a Vulkan device. */
#include "route/vulkan/tensor/tensor.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "route/vulkan/tensor/inspect.h"
#include "route/vulkan/tensor/launcher.h"
#include "route/vulkan/tensor/probe.h"

/* What the exact form of wgmma sustains on one of Hopper's multiprocessors: 960 TFLOP/s over 132. */
static const double hopper_flop_per_millisecond = 960e9 / 132;

typedef struct {
    Gpu *gpu;
    Launcher *launcher;
    PackedWeights packed;
    GpuBuffer weights;
} TensorRoute;

typedef struct {
    const TensorRoute *route;
    Schedule schedule;
    GpuBuffer arena;
} TensorNetwork;

static TensorRoute *route_of(const Route *route)
{
    return ((GpuRoute *)route->state)->state;
}

static TensorNetwork *network_of(const Network *network)
{
    return ((GpuNetwork *)network->state)->state;
}

static const char *obstacle(const GpuInfo *info)
{
    if (!info->has_binary_import && !info->has_kernel_launch)
        return "it cannot launch PTX, which takes an NVIDIA card and NVIDIA's driver";
    return info->multiprocessors ? NULL : "its driver does not say how many multiprocessors it has";
}

static bool run_probe(Gpu *gpu, const Launcher *launcher, int rounds, Arithmetic *arithmetic, Error *error)
{
    GpuBuffer buffer = {0};
    void *bytes = memory_new(probe_size(rounds), 1, error);
    GpuCommands *commands = bytes ? gpu_commands_begin(gpu, GPU_QUEUE_COMPUTE, error) : NULL;
    bool ok = commands && gpu_buffer_open(gpu, &buffer, probe_size(rounds), GPU_MEMORY_DEVICE, error);
    if (ok) {
        const KernelLaunch launch = probe_prepare(bytes, rounds, buffer.address);
        launcher_record(launcher, commands, &launch);
    }
    ok = ok && gpu_commands_end(commands, error) && gpu_upload(gpu, gpu_whole(&buffer), bytes, error) &&
         gpu_run(commands, error) && gpu_download(gpu, gpu_whole(&buffer), bytes, error) &&
         probe_judge(bytes, rounds, arithmetic, error);
    gpu_commands_close(commands);
    gpu_buffer_close(gpu, &buffer);
    free(bytes);
    return ok;
}

bool tensor_self_test(Gpu *gpu, int rounds, Arithmetic *arithmetic, Error *error)
{
    Launcher *launcher = launcher_open(gpu, error);
    const bool ok = launcher && run_probe(gpu, launcher, rounds, arithmetic, error);
    launcher_close(launcher);
    return ok;
}

static bool self_test(Gpu *gpu, Arithmetic *arithmetic, Error *error)
{
    return tensor_self_test(gpu, 1, arithmetic, error);
}

/* Packs straight into the staging buffer, which saves a pass over 150 MB. */
static bool upload_weights(TensorRoute *state, Pool *pool, Error *error)
{
    GpuBuffer staging = {0};
    GpuCommands *commands = gpu_commands_begin(state->gpu, GPU_QUEUE_COMPUTE, error);
    bool ok = commands &&
              gpu_buffer_open(state->gpu, &state->weights, state->packed.size, GPU_MEMORY_DEVICE, error) &&
              gpu_buffer_open(state->gpu, &staging, state->packed.size, GPU_MEMORY_UPLOAD, error);
    if (ok) {
        weights_pack(&state->packed, pool, staging.mapped);
        gpu_copy(commands, gpu_whole(&staging), gpu_whole(&state->weights));
        gpu_full_barrier(commands);
    }
    ok = ok && gpu_commands_end(commands, error) && gpu_run(commands, error);
    gpu_commands_close(commands);
    gpu_buffer_close(state->gpu, &staging);
    return ok;
}

static bool open_route(Route *route, Error *error)
{
    GpuRoute *gpu_route = route->state;
    TensorRoute *state = gpu_route->state = memory_new(1, sizeof *state, error);
    if (!state)
        return false;
    state->gpu = gpu_route->gpu;
    state->launcher = launcher_open(state->gpu, error);
    weights_lay_out(&state->packed, route->model);
    const double start = clock_seconds();
    if (!state->launcher || !run_probe(state->gpu, state->launcher, 1, &route->info.arithmetic, error))
        return false;
    log_print(&route->device->log, LOG_DETAIL, "the tensor kernels passed the self-test in %.1f ms",
              1e3 * (clock_seconds() - start));
    return launcher_load(state->launcher, KERNEL_NOISE, error) &&
           upload_weights(state, route->device->pool, error);
}

static void close_route(Route *route)
{
    TensorRoute *state = route_of(route);
    if (!state)
        return;
    gpu_buffer_close(state->gpu, &state->weights);
    launcher_close(state->launcher);
    free(state);
}

static size_t memory_needed(const Model *model, const Plan *plan)
{
    PackedWeights packed;
    Schedule schedule;
    weights_lay_out(&packed, model);
    schedule_build(&schedule,
                   &(ScheduleRequest){plan, PLAN_HEAD_ONLY, &packed, hopper_modules, ARITHMETIC_ADA, 1});
    return packed.size + schedule.arena_size;
}

static bool open_network(Network *network, Error *error)
{
    const TensorRoute *route = route_of(network->route);
    GpuNetwork *gpu_network = network->state;
    TensorNetwork *state = gpu_network->state = memory_new(1, sizeof *state, error);
    if (!state)
        return false;
    state->route = route;
    Schedule *schedule = &state->schedule;
    schedule_build(schedule,
                   &(ScheduleRequest){&network->plan, network->scope, &route->packed,
                                      launcher_modules(route->launcher), network->route->info.arithmetic,
                                      (uint32_t)gpu_info(route->gpu)->multiprocessors});
    for (int index = 0; index < schedule->launch_count; index++)
        if (!launcher_load(route->launcher, schedule->launches[index].launch.kernel, error))
            return false;
    if (!gpu_buffer_open(route->gpu, &state->arena, schedule->arena_size, GPU_MEMORY_DEVICE, error))
        return false;
    schedule_bind(schedule, &(Bases){route->weights.address, state->arena.address,
                                     gpu_network->features.address, gpu_network->head.address});
    gpu_network->launch_count = schedule->launch_count;
    network->memory += route->weights.size + state->arena.size;
    return gpu_upload(route->gpu, (GpuRange){&state->arena, schedule->phases_offset, sizeof schedule->phases},
                      schedule->phases, error);
}

static void close_network(Network *network)
{
    TensorNetwork *state = network_of(network);
    if (state)
        gpu_buffer_close(state->route->gpu, &state->arena);
    free(state);
}

static void record(Network *network, int launch, GpuCommands *commands)
{
    const TensorNetwork *state = network_of(network);
    launcher_record(state->route->launcher, commands, &state->schedule.launches[launch].launch);
}

static void describe(const Network *network, int launch, ProfileRow *row)
{
    const TensorNetwork *state = network_of(network);
    schedule_describe(&state->schedule, launch, row);
    if (state->schedule.request.modules == hopper_modules)
        row->floor_milliseconds =
            row->flop / (hopper_flop_per_millisecond * state->schedule.request.multiprocessors);
}

static bool read_arena(void *context, size_t offset, size_t size, void *to, Error *error)
{
    const TensorNetwork *state = context;
    return gpu_download(state->route->gpu, (GpuRange){&state->arena, offset, size}, to, error);
}

static bool observe(Network *network, int launch, const TensorObserver *observer, Error *error)
{
    TensorNetwork *state = network_of(network);
    return schedule_observe(&state->schedule, launch, read_arena, state, observer, error);
}

static void record_native_noise(Route *route, Size field, GpuRange seed, GpuRange features,
                                GpuCommands *commands)
{
    const NativeNoise noise = {features.buffer->address + features.offset, seed.buffer->address + seed.offset,
                               (uint32_t)field.width, (uint32_t)size_area(field)};
    launcher_record(route_of(route)->launcher, commands,
                    &(KernelLaunch){KERNEL_NOISE, noise.pixels / PLAIN_THREADS + 1, PLAIN_THREADS,
                                    .argument.noise = noise});
}

const GpuKernels tensor_kernels = {
    .use = GPU_FOR_PTX,
    .obstacle = obstacle,
    .self_test = self_test,
    .open = open_route,
    .close = close_route,
    .memory_needed = memory_needed,
    .network_open = open_network,
    .network_close = close_network,
    .record = record,
    .describe = describe,
    .observe = observe,
    .record_native_noise = record_native_noise,
};
