/* The matrix and half routes, as the back end sees them. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "route/vulkan/fast/fast.h"

enum { NVIDIA_VENDOR = 0x10de, SHARED_BYTES = 32 << 10, MOST_GROUP_THREADS = 256 };

/* A tenth of a second or so on the slowest device of each kind, far short of any watchdog. */
static const double DISCRETE_SUBMISSION_FLOP = 256e9;
static const double INTEGRATED_SUBMISSION_FLOP = 32e9;

typedef struct {
    FastDevice device;
    FastWeights weights;
} FastRoute;

static FastRoute *route_of(const Network *network)
{
    return ((GpuRoute *)network->route->state)->state;
}

static FastProgram *program_of(const Network *network)
{
    return ((GpuNetwork *)network->state)->state;
}

static const char *half_obstacle(const GpuInfo *info)
{
    const VkPhysicalDeviceLimits *limits = &info->properties.limits;
    if (!info->has_halves)
        return "it has no 16-bit floats";
    if (limits->maxComputeSharedMemorySize < SHARED_BYTES ||
        limits->maxComputeWorkGroupInvocations < MOST_GROUP_THREADS)
        return "its workgroups are too small";
    return NULL;
}

static const char *matrix_obstacle(const GpuInfo *info)
{
    return info->matrix.m ? half_obstacle(info) : "it has no cooperative matrices of 16-bit floats";
}

static bool pass_self_test(FastDevice *device, const Log *log, Error *error)
{
    const FastStyle *style = &device->style;
    const double start = clock_seconds();
    if (!fast_self_test(device, &(Log){0}, error))
        return false;
    if (style->tiles != TILES_IN_PAIRS)
        log_print(log, LOG_DETAIL,
                  "matrices of %dx%dx%d on %d threads; sums of %s; results go on %s; weights load %s",
                  style->shape.m, style->shape.n, style->shape.k, style->shape.threads,
                  style->tiles == TILES_WITH_HALF_SUMS ? "halves" : "floats",
                  style->chains ? "in registers" : "through shared memory",
                  style->lane_weights ? "by thread" : "by matrix");
    log_print(log, LOG_DETAIL, "the kernels passed the self-test in %.0f ms",
              (clock_seconds() - start) * 1e3);
    return true;
}

/* NVIDIA's consumer cards add halves twice as fast as floats, and round them well. Others gain nothing by it.
 */
static TileKind choose_tiles(const GpuInfo *info)
{
    if (!info->matrix.m)
        return TILES_IN_PAIRS;
    return info->properties.vendorID == NVIDIA_VENDOR ? TILES_WITH_HALF_SUMS : TILES_WITH_FLOAT_SUMS;
}

/* The Gpu has matrices only if it was opened for them. */
static bool open_tested_device(FastDevice *device, Gpu *gpu, Pool *pool, const Log *log, Error *error)
{
    const FastStyle plain = fast_style_plain(gpu_info(gpu), choose_tiles(gpu_info(gpu)));
    *device = (FastDevice){.gpu = gpu, .pool = pool, .style = plain};
    if (plain.tiles != TILES_IN_PAIRS && !fast_probe(device, error))
        return false;
    if (pass_self_test(device, log, error))
        return true;
    if (error->status != STATUS_UNAVAILABLE || !(device->style.chains || device->style.lane_weights))
        return false;
    log_print(log, LOG_DETAIL, "trying the matrices without shortcuts, since %s", error->message);
    fast_device_close(device);
    device->style = plain;
    return pass_self_test(device, log, error);
}

static bool self_test(Gpu *gpu, Arithmetic *arithmetic, Error *error)
{
    FastDevice device = {0};
    Pool *pool = pool_open(0, error);
    const bool ok = pool && open_tested_device(&device, gpu, pool, &(Log){.level = LOG_ERROR}, error);
    fast_device_close(&device);
    pool_close(pool);
    *arithmetic = ARITHMETIC_FAST;
    return ok;
}

static bool open_route(Route *route, Error *error)
{
    GpuRoute *common = route->state;
    FastRoute *state = common->state = memory_new(1, sizeof *state, error);
    Pool *pool = route->device->pool;
    route->info.arithmetic = ARITHMETIC_FAST;
    Geometry any;
    if (!state || !geometry_init(&any, 1, 1, error))
        return false;
    Plan plan;
    plan_build(&plan, route->model, &any, PLAN_HEAD_ONLY);
    return open_tested_device(&state->device, common->gpu, pool, &route->device->log, error) &&
           fast_weights_open(&state->weights, &state->device, route->model, &plan, error);
}

static void close_route(Route *route)
{
    const GpuRoute *common = route->state;
    FastRoute *state = common->state;
    if (!state)
        return;
    fast_weights_close(&state->weights, common->gpu);
    fast_device_close(&state->device);
    free(state);
}

/* For the style that fuses least, and so needs most. */
static size_t memory_needed(const Model *model, const Plan *plan)
{
    (void)model;
    FastProgram *program = memory_new(1, sizeof *program, &(Error){0});
    size_t size = fast_weights_size(plan);
    if (program) { /* else the opening that follows will fail too, and say why */
        const FastStyle style = fast_style_plain(&(GpuInfo){0}, TILES_IN_PAIRS);
        fast_list_launches(program, plan, &style);
        size += fast_program_place(program, false);
    }
    free(program);
    return size;
}

static bool open_network(Network *network, Error *error)
{
    GpuNetwork *common = network->state;
    FastDevice *device = &route_of(network)->device;
    FastProgram *program = common->state = memory_new(1, sizeof *program, error);
    if (!program)
        return false;
    fast_list_launches(program, &network->plan, &device->style);
    const size_t size = fast_program_place(program, false);
    const bool is_discrete =
        gpu_info(device->gpu)->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    common->launch_count = program->launch_count;
    common->submission_flop = is_discrete ? DISCRETE_SUBMISSION_FLOP : INTEGRATED_SUBMISSION_FLOP;
    network->memory += fast_weights_size(&network->plan) + size;
    return fast_program_open(program, device, size, common, error);
}

static void close_network(Network *network)
{
    FastProgram *program = program_of(network);
    if (program)
        fast_program_close(program, route_of(network)->device.gpu);
    free(program);
}

static void record(Network *network, int launch, GpuCommands *commands)
{
    fast_record(program_of(network), &route_of(network)->weights, launch, commands);
}

static void describe(const Network *network, int index, ProfileRow *row)
{
    const FastLaunch *launch = &program_of(network)->launches[index];
    const int used = snprintf(row->name, sizeof row->name, "%s: ", launch->name);
    step_describe(&network->plan, launch->step, row->name + used, sizeof row->name - (size_t)used);
    row->flop = launch->flop;
}

#define FAST_FUNCTIONS                                                                                \
    .self_test = self_test, .open = open_route, .close = close_route, .memory_needed = memory_needed, \
    .network_open = open_network, .network_close = close_network, .record = record, .describe = describe

const GpuKernels matrix_kernels = {.use = GPU_FOR_MATRICES, .obstacle = matrix_obstacle, FAST_FUNCTIONS};
const GpuKernels half_kernels = {.use = GPU_FOR_HALVES, .obstacle = half_obstacle, FAST_FUNCTIONS};
