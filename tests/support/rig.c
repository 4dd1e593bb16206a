#include "tests/support/rig.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "cli/terminal.h"

static Rig *rig_of(const Network *network)
{
    return (Rig *)((char *)network->route->traits - offsetof(Rig, traits));
}

static size_t field_bytes(const Network *network, int lanes)
{
    return size_area(network->plan.geometry.field) * (size_t)lanes * sizeof(Half);
}

static bool open_network(Network *network, Error *error)
{
    Gpu *gpu = rig_of(network)->gpu_route.gpu;
    GpuNetwork *state = network->state = memory_new(1, sizeof *state, error);
    return state && (!gpu || (gpu_buffer_open(gpu, &state->features, field_bytes(network, FEATURE_LANES),
                                              GPU_MEMORY_DEVICE, error) &&
                              gpu_buffer_open(gpu, &state->head, field_bytes(network, OUTPUT_LANES),
                                              GPU_MEMORY_DEVICE, error)));
}

static void close_network(Network *network)
{
    Gpu *gpu = rig_of(network)->gpu_route.gpu;
    GpuNetwork *state = network->state;
    if (gpu && state) {
        gpu_buffer_close(gpu, &state->features);
        gpu_buffer_close(gpu, &state->head);
    }
    free(state);
}

static bool run_network(Network *network, const Half *features, Half *head, const TensorObserver *observer,
                        Error *error)
{
    (void)features;
    (void)observer;
    (void)error;
    rig_of(network)->network_runs++;
    memcpy(head, rig_of(network)->head, field_bytes(network, OUTPUT_LANES));
    return true;
}

static const Backend rig_backend = {
    .network_open = open_network, .network_close = close_network, .run = run_network};

Rig *rig_open(Gpu *gpu, const PictureFormat *format, const Look *look, int slot_count)
{
    return rig_open_for(SIGNAL_DISPLAY, gpu, format, look, slot_count);
}

Rig *rig_open_for(Signal signal, Gpu *gpu, const PictureFormat *format, const Look *look, int slot_count)
{
    return rig_open_passes(gpu, format, &(RigPasses){1, {*look}, {signal}}, slot_count);
}

Rig *rig_open_passes(Gpu *gpu, const PictureFormat *format, const RigPasses *passes, int slot_count)
{
    Error error = {0};
    Rig *rig = memory_new(1, sizeof *rig, &error);
    assert_non_null(rig);
    rig->gpu_route = (GpuRoute){.gpu = gpu, .kernels = &rig->kernels};
    rig->traits = (RouteTraits){.backend = &rig_backend, .runner = gpu ? &vulkan_runner : &host_runner};
    const Log log = terminal_log("rig", LOG_ERROR);
    rig->device = device_open(ANY_DEVICE, 0, &log, &error);
    assert_non_null(rig->device);
    for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
        rig->models[signal] =
            (Model){.blend_scale = half_from_double(RIG_BLEND_SCALE), .signal = (Signal)signal};
        rig->routes[signal] =
            (Route){&rig->traits, rig->device, &rig->models[signal], .state = &rig->gpu_route};
    }
    RunnerRequest request = {*format, slot_count, .pass_count = passes->count, .keeps_networks = true};
    for (int pass = 0; pass < passes->count; pass++)
        request.passes[pass] = (PassRequest){&rig->routes[passes->signals[pass]], passes->looks[pass]};
    rig->runner = runner_open(&request, &error);
    assert_string_equal(error.message, "");
    for (int pass = 0; pass < passes->count; pass++)
        if (runner_buffer_size(rig->runner, pass, RUNNER_HEAD) > rig->head_bytes)
            rig->head_bytes = runner_buffer_size(rig->runner, pass, RUNNER_HEAD);
    rig->head = memory_new(rig->head_bytes, 1, &error);
    assert_non_null(rig->head);
    rig_send_head(rig);
    return rig;
}

void rig_close(Rig *rig)
{
    runner_close(rig->runner);
    device_close(rig->device);
    free(rig->head);
    free(rig);
}

void rig_send_head(Rig *rig)
{
    for (int pass = 0; rig->gpu_route.gpu && pass < rig->runner->pass_count; pass++)
        assert_true(runner_write(rig->runner, pass, RUNNER_HEAD, rig->head, &(Error){0}));
}

void rig_run(Rig *rig, int64_t index, bool reset)
{
    Error error = {0};
    if (!runner_submit(rig->runner, 0, &(FrameControl){index, reset}, &error) ||
        !runner_wait(rig->runner, 0, &error))
        fail_msg("%s", error.message);
}

static uint8_t *sample_address(const PictureFormat *format, const Picture *picture, int plane, int x, int y)
{
    return picture->planes[plane] + y * picture->strides[plane] + (ptrdiff_t)x * picture_sample_bytes(format);
}

uint32_t get_sample(const PictureFormat *format, const Picture *picture, int plane, int x, int y)
{
    uint32_t value = 0;
    memcpy(&value, sample_address(format, picture, plane, x, y), (size_t)picture_sample_bytes(format));
    return value;
}

void set_sample(const PictureFormat *format, const Picture *picture, int plane, int x, int y, uint32_t value)
{
    memcpy(sample_address(format, picture, plane, x, y), &value, (size_t)picture_sample_bytes(format));
}

void assert_pictures_equal(const PictureFormat *format, const Picture *a, const Picture *b)
{
    for (int plane = 0; plane < picture_plane_count(format); plane++)
        for (int y = 0; y < picture_plane_height(format, plane); y++)
            for (int x = 0; x < picture_plane_width(format, plane); x++)
                if (get_sample(format, a, plane, x, y) != get_sample(format, b, plane, x, y))
                    fail_msg("plane %d at %d,%d: %#x and %#x", plane, x, y,
                             get_sample(format, a, plane, x, y), get_sample(format, b, plane, x, y));
}
