#include "route/runner.h"

#include <stdlib.h>

#include "base/memory.h"
#include "route/runner_backend.h"

enum { ROW_ALIGNMENT = 64 };

static bool open_network(Runner *runner, Error *error)
{
    if (runner->look.noise == NOISE_NATIVE && !route_check_native_noise(runner->route->traits, error))
        return false;
    /* Auto-mask would hide the structure from a model that reads only its plain lane. */
    if ((runner->route->model->lanes_read & (STRUCTURE_LANE | AUTO_MASK_LANES)) == STRUCTURE_LANE)
        runner->look.auto_mask = false;
    Geometry geometry;
    if (!geometry_init(&geometry, runner->format.width, runner->format.height, error))
        return false;
    setup_network(&runner->setup, geometry.field.width, geometry.field.height, &runner->look,
                  runner->route->model->blend_scale);
    runner->network = network_open(runner->route, &geometry, PLAN_HEAD_ONLY, error);
    return runner->network != NULL;
}

static void measure(Runner *runner)
{
    const PictureFormat *format = &runner->format;
    RunnerSizes *sizes = &runner->sizes;
    for (int plane = 0; plane < picture_plane_count(format); plane++) {
        const size_t row = (size_t)picture_plane_width(format, plane) * (size_t)picture_sample_bytes(format);
        sizes->plane_offsets[plane] = sizes->picture;
        sizes->strides[plane] = (row + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
        sizes->picture += sizes->strides[plane] * (size_t)picture_plane_height(format, plane);
    }
    const size_t pixels = (size_t)format->width * (size_t)format->height;
    const size_t field = (size_t)runner->setup.field_width * (size_t)runner->setup.field_height;
    if (runner_steady_past(runner) == PAST_MOVED)
        sizes->vectors = pixels * sizeof(MotionVector);
    if (runner->look.history == HISTORY_MOTION)
        sizes->luma = (size_t)luma_stride(format->width) * (size_t)format->height;
    if (runner->look.history != HISTORY_OFF)
        sizes->history = pixels * sizeof(Texel);
    sizes->scratch = pixels * sizeof(Texel);
    sizes->features = field * FEATURE_LANES * sizeof(Half);
    sizes->head = field * OUTPUT_LANES * sizeof(Half);
}

static bool start(Runner *runner, Error *error)
{
    Look *look = &runner->look;
    const bool has_network = look->intensity != 0;
    const Signal signal = has_network ? runner->route->model->signal : SIGNAL_DISPLAY;
    if (!has_network)
        look->history = HISTORY_OFF;
    if (look->history == HISTORY_OFF)
        look->warmup = 0;
    if (!setup_init(&runner->setup, &runner->format, look, signal, error) ||
        (has_network && !open_network(runner, error)))
        return false;
    measure(runner);
    runner->slots = memory_new((size_t)runner->slot_count, sizeof *runner->slots, error);
    return runner->slots && runner->backend->open(runner, error);
}

Runner *runner_open(Route *route, const PictureFormat *format, const Look *look, int slot_count, Error *error)
{
    Runner *runner = memory_new(1, sizeof *runner, error);
    if (!runner)
        return NULL;
    *runner = (Runner){.backend = route->traits->runner,
                       .route = route,
                       .format = *format,
                       .look = *look,
                       .slot_count = slot_count};
    if (start(runner, error))
        return runner;
    runner_close(runner);
    return NULL;
}

void runner_close(Runner *runner)
{
    if (!runner)
        return;
    runner->backend->close(runner);
    network_close(runner->network);
    free(runner->slots);
    free(runner);
}

Picture runner_picture(const Runner *runner, uint8_t *bytes)
{
    Picture picture = {0};
    for (int plane = 0; plane < picture_plane_count(&runner->format); plane++) {
        picture.planes[plane] = bytes + runner->sizes.plane_offsets[plane];
        picture.strides[plane] = (ptrdiff_t)runner->sizes.strides[plane];
    }
    return picture;
}

int runner_steady_past(const Runner *runner)
{
    if (runner->look.history == HISTORY_OFF)
        return PAST_NONE;
    return runner->look.history == HISTORY_STATIC ? PAST_IN_PLACE : PAST_MOVED;
}

const FrameSlot *runner_slot(const Runner *runner, int slot)
{
    return &runner->slots[slot];
}

bool runner_submit(Runner *runner, int slot, const FrameControl *control, Error *error)
{
    const FrameWork work = {.past = control->reset ? PAST_NONE : runner_steady_past(runner),
                            .warmup = control->reset ? runner->look.warmup : 0,
                            .seed = runner->look.seed + (uint32_t)control->index};
    return runner->backend->submit(runner, slot, &work, error);
}

bool runner_wait(Runner *runner, int slot, Error *error)
{
    return !runner->backend->wait || runner->backend->wait(runner, slot, error);
}

RunnerTimes runner_times(const Runner *runner)
{
    return runner->times;
}

bool runner_read_network(Runner *runner, Half *features, Half *head, Error *error)
{
    if (!runner->network)
        return FAIL(error, "the network does not run with intensity 0");
    return runner->backend->read_network(runner, features, head, error);
}

bool runner_read_motion(Runner *runner, MotionVector *vectors, Error *error)
{
    return runner->look.history != HISTORY_MOTION || runner->backend->read_motion(runner, vectors, error);
}

size_t runner_state_size(const Runner *runner)
{
    return runner->sizes.history + runner->sizes.luma;
}

bool runner_save_state(Runner *runner, void *state, Error *error)
{
    uint8_t *bytes = state;
    return !runner->sizes.history ||
           runner->backend->save_state(runner, bytes, bytes + runner->sizes.history, error);
}

bool runner_load_state(Runner *runner, const void *state, Error *error)
{
    const uint8_t *bytes = state;
    return !runner->sizes.history ||
           runner->backend->load_state(runner, bytes, bytes + runner->sizes.history, error);
}
