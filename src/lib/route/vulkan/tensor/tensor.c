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
    Verdict verdict;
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

/* Vulkan does not tell the generation, but the PCI numbers rise with it. Only Hopper's lie among Ampere's. */
static bool predates_fp8(const VkPhysicalDeviceProperties *properties)
{
    enum { NVIDIA = 0x10de, HOPPER_FAMILY = 0x23, FIRST_ADA_FAMILY = 0x26 };
    const uint32_t family = properties->deviceID >> 8;
    return properties->vendorID == NVIDIA && family < FIRST_ADA_FAMILY && family != HOPPER_FAMILY;
}

static const char *obstacle(const GpuInfo *info)
{
    if (!info->has_binary_import && !info->has_kernel_launch)
        return "it cannot launch PTX, which takes an NVIDIA card and NVIDIA's driver";
    if (predates_fp8(&info->properties))
        return "it has no FP8 tensor cores, which came with the RTX 40";
    return info->multiprocessors ? NULL : "its driver does not say how many multiprocessors it has";
}

/* The caller frees the results. */
static void *run_probe(Gpu *gpu, const Launcher *launcher, int rounds, Error *error)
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
         gpu_run(commands, error) && gpu_download(gpu, gpu_whole(&buffer), bytes, error);
    gpu_commands_close(commands);
    gpu_buffer_close(gpu, &buffer);
    if (ok)
        return bytes;
    free(bytes);
    return NULL;
}

static bool judge_card(Gpu *gpu, const Launcher *launcher, int rounds, Verdict *verdict, Error *error)
{
    void *results = run_probe(gpu, launcher, rounds, error);
    const bool ok = results && probe_judge(results, rounds, verdict, error);
    free(results);
    return ok;
}

bool tensor_self_test(Gpu *gpu, int rounds, Arithmetic *arithmetic, Error *error)
{
    Verdict verdict = {0};
    Launcher *launcher = launcher_open(gpu, error);
    const bool ok = launcher && judge_card(gpu, launcher, rounds, &verdict, error);
    launcher_close(launcher);
    *arithmetic = verdict.arithmetic;
    return ok;
}

static bool self_test(Gpu *gpu, Arithmetic *arithmetic, Error *error)
{
    return tensor_self_test(gpu, 1, arithmetic, error);
}

static void report(Gpu *gpu, FILE *file)
{
    const GpuInfo *info = gpu_info(gpu);
    fprintf(file, "    PCI %04x:%04x, %d multiprocessors of %d warps, %s\n", info->properties.vendorID,
            info->properties.deviceID, info->multiprocessors, info->warps_per_multiprocessor,
            info->has_binary_import ? "VK_NVX_binary_import" : "VK_NV_cuda_kernel_launch");
    Error error = {0};
    Launcher *launcher = launcher_open(gpu, &error);
    void *results = launcher ? run_probe(gpu, launcher, PROBE_ALL_ROUNDS, &error) : NULL;
    if (results)
        probe_report(file, results, PROBE_ALL_ROUNDS);
    else
        fprintf(file, "    %s\n", error.message);
    free(results);
    launcher_close(launcher);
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
    if (!state->launcher || !judge_card(state->gpu, state->launcher, 1, &state->verdict, error))
        return false;
    route->info.arithmetic = state->verdict.arithmetic;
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
    schedule_build(&schedule, &(ScheduleRequest){plan, PLAN_HEAD_ONLY, &packed, hopper_modules,
                                                 ARITHMETIC_ADA, 1, false});
    return packed.size + schedule.arena_size;
}

/* A launch at 32 channels waits for its slowest multiprocessor. A chain's other blocks take a late one's
 * items. */
static int first_chain(const Schedule *schedule)
{
    for (int index = 0; index < schedule->launch_count; index++)
        if (kernel_takes_chain(schedule->launches[index].launch.kernel))
            return index;
    return 0;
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
    schedule_build(schedule, &(ScheduleRequest){&network->plan, network->scope, &route->packed,
                                                launcher_modules(route->launcher), route->verdict.arithmetic,
                                                (uint32_t)gpu_info(route->gpu)->multiprocessors,
                                                route->verdict.has_exact_half_product});
    for (int index = 0; index < schedule->launch_count; index++)
        if (!launcher_load(route->launcher, schedule->launches[index].launch.kernel, error))
            return false;
    if (!gpu_buffer_open(route->gpu, &state->arena, schedule->arena_size, GPU_MEMORY_DEVICE, error))
        return false;
    schedule_bind(schedule, &(Bases){route->weights.address, state->arena.address,
                                     gpu_network->features.address, gpu_network->head.address});
    gpu_network->launch_count = schedule->launch_count;
    gpu_network->first_sharing = first_chain(schedule);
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
    .report = report,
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
