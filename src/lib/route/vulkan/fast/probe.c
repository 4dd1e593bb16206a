/*
 * Vulkan hides which thread holds which element of a matrix. Loading one that counts its own elements shows
 * it, and may allow two shortcuts. The self-test then checks them, and the plain way stands behind both.
 */
#include <string.h>

#include "route/vulkan/fast/fast.h"

enum { MOST_THREADS = 64 };

typedef struct {
    uint32_t value, unused[3];
} ProbeWord;

/* The elements that one thread holds, each as row * 16 + column. */
typedef struct {
    ProbeWord length, places[PROBE_PLACES];
} Holding;

typedef struct {
    Holding sum, left, right;
} ThreadReport;

static bool run_probe(FastDevice *device, GpuBuffer *counting, GpuBuffer *reports, Error *error)
{
    Gpu *gpu = device->gpu;
    const FastPipeline *probe = fast_device_want(device, &(FastVariant){FAST_PROBE, .teams = 1, .bands = 1});
    if (!fast_device_compile(device, error) ||
        !gpu_buffer_open(gpu, counting, CELL_HALVES * sizeof(Half), GPU_MEMORY_UPLOAD, error) ||
        !gpu_buffer_open(gpu, reports, MOST_THREADS * sizeof(ThreadReport), GPU_MEMORY_DOWNLOAD, error))
        return false;
    for (int place = 0; place < CELL_HALVES; place++)
        ((Half *)counting->mapped)[place] = half_from_double(place);
    memset(reports->mapped, 0, reports->size);
    GpuRange ranges[FAST_BINDINGS];
    for (int binding = 0; binding < FAST_BINDINGS; binding++)
        ranges[binding] = gpu_whole(binding == FAST_RESULT ? reports : counting);
    GpuCommands *commands = gpu_commands_begin(gpu, GPU_QUEUE_COMPUTE, error);
    if (!commands)
        return false;
    gpu_dispatch(commands, probe->shader, ranges, &(struct FastParameters){0}, 1, 1, 1);
    gpu_full_barrier(commands);
    const bool ok = gpu_commands_end(commands, error) && gpu_run(commands, error);
    gpu_commands_close(commands);
    return ok;
}

static bool sums_are_held_as_factors(const MatrixShape *shape, const ThreadReport *reports)
{
    for (const ThreadReport *report = reports; report < reports + shape->threads; report++)
        if (report->sum.length.value > PROBE_PLACES ||
            memcmp(&report->sum, &report->left, sizeof(Holding)) != 0)
            return false;
    return shape->n == shape->k;
}

/* Stores the weights so that each thread reads its elements as one piece. */
static void order_by_lane(FastStyle *style, const ThreadReport *reports)
{
    const MatrixShape *shape = &style->shape;
    style->lane_weights =
        reports->right.length.value == PIECE_HALVES && shape->threads * PIECE_HALVES == shape->k * shape->n;
    if (!style->lane_weights)
        return;
    uint8_t *next = style->order;
    for (int column = 0; column < CELL_SIDE; column += shape->n)
        for (int row = 0; row < CELL_SIDE; row += shape->k)
            for (int lane = 0; lane < shape->threads; lane++)
                for (int element = 0; element < PIECE_HALVES; element++)
                    *next++ =
                        (uint8_t)(row * CELL_SIDE + column + (int)reports[lane].right.places[element].value);
}

bool fast_probe(FastDevice *device, Error *error)
{
    FastStyle *style = &device->style;
    if (style->shape.threads > MOST_THREADS)
        return true;
    GpuBuffer counting = {0};
    GpuBuffer reports = {0};
    const bool ok = run_probe(device, &counting, &reports, error);
    if (ok) {
        style->chains = sums_are_held_as_factors(&style->shape, reports.mapped);
        order_by_lane(style, reports.mapped);
    }
    gpu_buffer_close(device->gpu, &counting);
    gpu_buffer_close(device->gpu, &reports);
    fast_device_close(device);
    return ok;
}
