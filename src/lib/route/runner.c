#include "route/runner.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "frame/mask.h"
#include "net/trim.h"
#include "route/runner_backend.h"

enum { ROW_ALIGNMENT = 64 };

static size_t aligned(size_t size)
{
    return (size + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

static Size picture_size(const Runner *runner)
{
    return (Size){runner->format.width, runner->format.height};
}

static Size view_size(const RunnerPass *pass)
{
    return (Size){pass->setup.view_width, pass->setup.view_height};
}

static bool open_network(Runner *runner, int number, bool keeps_network, Error *error)
{
    RunnerPass *pass = &runner->passes[number];
    if (pass->look.noise == NOISE_NATIVE && !route_check_native_noise(pass->route->traits, error))
        return false;
    /* Auto-mask would hide the structure from a model that reads only its plain lane. */
    if ((pass->route->model->lanes_read & (STRUCTURE_LANE | AUTO_MASK_LANES)) == STRUCTURE_LANE)
        pass->look.auto_mask = false;
    Geometry geometry;
    if (!geometry_init(&geometry, pass->setup.view_width, pass->setup.view_height, error))
        return false;
    /* A GPU would gain little, and its kernels are proven only on whole fields. */
    if (!keeps_network && !pass->route->traits->is_on_gpu)
        geometry_trim(&geometry, pass->route->model);
    setup_network(&pass->setup, geometry.field.width, geometry.field.height, &pass->look,
                  pass->route->model->blend_scale);
    for (const RunnerPass *other = runner->passes; !keeps_network && other < pass; other++) {
        if (other->route == pass->route && size_equal(view_size(other), geometry.picture)) {
            pass->network = other->network;
            pass->network_owner = other->network_owner;
            return true;
        }
    }
    pass->network = network_open(pass->route, &geometry, PLAN_HEAD_ONLY, error);
    return pass->network != NULL;
}

bool request_follows_unclamped(const RunnerRequest *request, int number)
{
    for (int earlier = 0; earlier < number; earlier++)
        if (request->passes[earlier].route->model->signal == SIGNAL_UNCLAMPED)
            return true;
    return request->follows_unclamped;
}

static bool open_pass(Runner *runner, const RunnerRequest *request, int number, Error *error)
{
    RunnerPass *pass = &runner->passes[number];
    *pass = (RunnerPass){request->passes[number].route, .network_owner = number,
                         .look = request->passes[number].look};
    Look *look = &pass->look;
    const bool has_network = look->intensity != 0;
    assert(has_network || request->pass_count == 1);
    if (!has_network) {
        look->history = HISTORY_OFF;
        look->network_scale = 1;
        look->masks[MASK_PLAIN] = look->masks[MASK_CONTROL] = NULL;
    }
    if (look->history == HISTORY_OFF)
        look->warmup = 0;
    const Signal signal = has_network ? pass->route->model->signal : SIGNAL_DISPLAY;
    if (!setup_init(&pass->setup, &runner->format, look, signal, error) ||
        (has_network && !open_network(runner, number, request->keeps_networks, error)))
        return false;
    pass->setup.variant.follows_a_pass = number > 0 || request->follows_a_pass;
    pass->setup.variant.hands_on = number + 1 < request->pass_count || request->hands_on;
    const bool has_changed_excess =
        request_follows_unclamped(request, number) && runner->format.planes != PLANES_RGB;
    pass->setup.earlier_headroom = has_changed_excess ? HEADROOM : pass->setup.grade.headroom;
    if (look->history == HISTORY_GIVEN)
        setup_motion(&pass->setup,
                     request->given_motion.width ? request->given_motion : picture_size(runner));
    else if (look->history == HISTORY_MOTION)
        setup_motion(&pass->setup, view_size(&runner->passes[0]));
    return true;
}

static size_t vector_bytes(const Setup *setup)
{
    return size_area((Size){setup->motion_width, setup->motion_height}) * sizeof(MotionVector);
}

static void measure_pass(RunnerPass *pass, Size picture)
{
    const Setup *setup = &pass->setup;
    const size_t layer = size_area(view_size(pass)) * sizeof(Texel);
    const size_t field = size_area((Size){setup->field_width, setup->field_height});
    const size_t carried = size_area(picture) * 3 * sizeof(float);
    if (pass->look.history == HISTORY_MOTION) {
        pass->bytes[RUNNER_LUMA] = size_area((Size){luma_stride(setup->motion_width), setup->motion_height});
        pass->bytes[RUNNER_VECTORS] = vector_bytes(setup);
    }
    pass->bytes[RUNNER_HISTORY] = setup->keeps_history ? layer * (size_t)history_layers(setup->variant) : 0;
    pass->bytes[RUNNER_EARLIER] = setup->variant.follows_a_pass ? carried : 0;
    pass->bytes[RUNNER_HANDED_ON] = setup->variant.hands_on ? carried : 0;
    pass->bytes[RUNNER_FEATURES] = field * FEATURE_LANES * sizeof(Half);
    pass->bytes[RUNNER_HEAD] = field * OUTPUT_LANES * sizeof(Half);
    pass->scratch_bytes = layer * (size_t)scratch_layers(setup->variant);
}

static void measure(Runner *runner)
{
    const PictureFormat *format = &runner->format;
    RunnerSizes *sizes = &runner->sizes;
    for (int plane = 0; plane < picture_plane_count(format); plane++) {
        sizes->plane_offsets[plane] = sizes->picture;
        sizes->strides[plane] =
            aligned((size_t)picture_plane_width(format, plane) * (size_t)picture_sample_bytes(format));
        sizes->picture += sizes->strides[plane] * (size_t)picture_plane_height(format, plane);
    }
    for (RunnerPass *pass = runner->passes; pass < runner->passes + runner->pass_count; pass++) {
        measure_pass(pass, picture_size(runner));
        sizes->scratch = pass->scratch_bytes > sizes->scratch ? pass->scratch_bytes : sizes->scratch;
    }
    const RunnerPass *last = &runner->passes[runner->pass_count - 1];
    if (last->look.history == HISTORY_GIVEN)
        sizes->given_vectors = vector_bytes(&last->setup);
    if (format->chroma_shift_x + format->chroma_shift_y == 0)
        return;
    /* Where the scratch is only the past, each pixel's chroma can take the place of its own past. */
    sizes->chroma = size_area(picture_size(runner)) * sizeof(Texel);
    sizes->chroma_offset = scratch_layers(last->setup.variant) == 1 ? 0 : last->scratch_bytes;
    if (sizes->chroma_offset + sizes->chroma > sizes->scratch)
        sizes->scratch = sizes->chroma_offset + sizes->chroma;
}

static const RunnerMask *find_or_add_mask(RunnerMasks *masks, MaskKind kind, const char *name, Size size)
{
    RunnerMask *mask = masks->entries;
    for (; mask < masks->entries + masks->count; mask++)
        if (mask->kind == kind && !strcmp(mask->name, name) && size_equal(mask->size, size))
            return mask;
    *mask = (RunnerMask){kind, name, size, masks->bytes};
    masks->count++;
    masks->bytes += aligned(mask_bytes(kind, size));
    return mask;
}

static void place_masks(Runner *runner)
{
    for (int number = 0; number < runner->pass_count; number++) {
        const RunnerPass *pass = &runner->passes[number];
        for (MaskKind kind = 0; kind < MASK_KINDS; kind++)
            if (pass->look.masks[kind])
                runner->masks.of_pass[number][kind] =
                    find_or_add_mask(&runner->masks, kind, pass->look.masks[kind],
                                     mask_size(kind, &pass->look, picture_size(runner)));
    }
}

static bool start(Runner *runner, const RunnerRequest *request, Error *error)
{
    while (runner->pass_count < request->pass_count)
        if (!open_pass(runner, request, runner->pass_count++, error))
            return false;
    measure(runner);
    place_masks(runner);
    runner->slots = memory_new((size_t)runner->slot_count, sizeof *runner->slots, error);
    return runner->slots && runner->backend->open(runner, error);
}

Runner *runner_open(const RunnerRequest *request, Error *error)
{
    Runner *runner = memory_new(1, sizeof *runner, error);
    if (!runner)
        return NULL;
    runner->backend = request->passes[0].route->traits->runner;
    runner->format = request->format;
    runner->slot_count = request->slot_count;
    if (start(runner, request, error))
        return runner;
    runner_close(runner);
    return NULL;
}

void runner_close(Runner *runner)
{
    if (!runner)
        return;
    runner->backend->close(runner);
    for (int number = 0; number < runner->pass_count; number++)
        if (runner->passes[number].network_owner == number)
            network_close(runner->passes[number].network);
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

int runner_usual_past(const Runner *runner)
{
    const History history = runner->passes[0].look.history;
    if (history == HISTORY_OFF)
        return PAST_NONE;
    return history == HISTORY_STATIC ? PAST_IN_PLACE : PAST_MOVED;
}

const RunnerMasks *runner_masks(const Runner *runner)
{
    return &runner->masks;
}

const FrameSlot *runner_slot(const Runner *runner, int slot)
{
    return &runner->slots[slot];
}

bool runner_submit(Runner *runner, int slot, const FrameControl *control, Error *error)
{
    const FrameWork work = {.past = control->reset ? PAST_NONE : runner_usual_past(runner),
                            .warmup = control->reset ? runner->passes[0].look.warmup : 0,
                            .index = (uint32_t)control->index};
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

size_t runner_buffer_size(const Runner *runner, int pass, RunnerBuffer buffer)
{
    return runner->passes[pass].bytes[buffer];
}

bool runner_read(Runner *runner, int pass, RunnerBuffer buffer, void *bytes, Error *error)
{
    return !runner_buffer_size(runner, pass, buffer) ||
           runner->backend->read(runner, pass, buffer, bytes, error);
}

bool runner_write(Runner *runner, int pass, RunnerBuffer buffer, const void *bytes, Error *error)
{
    return !runner_buffer_size(runner, pass, buffer) ||
           runner->backend->write(runner, pass, buffer, bytes, error);
}

/* Where a pass's history starts in a state. The luma comes where that of one more pass would. */
static size_t state_offset(const Runner *runner, int pass)
{
    size_t offset = 0;
    for (int before = 0; before < pass; before++)
        offset += runner_buffer_size(runner, before, RUNNER_HISTORY);
    return offset;
}

size_t runner_state_size(const Runner *runner)
{
    return state_offset(runner, runner->pass_count) + runner_buffer_size(runner, 0, RUNNER_LUMA);
}

bool runner_save_state(Runner *runner, void *state, Error *error)
{
    uint8_t *bytes = state;
    for (int pass = 0; pass < runner->pass_count; pass++)
        if (!runner_read(runner, pass, RUNNER_HISTORY, bytes + state_offset(runner, pass), error))
            return false;
    return runner_read(runner, 0, RUNNER_LUMA, bytes + state_offset(runner, runner->pass_count), error);
}

bool runner_load_state(Runner *runner, const void *state, Error *error)
{
    const uint8_t *bytes = state;
    for (int pass = 0; pass < runner->pass_count; pass++)
        if (!runner_write(runner, pass, RUNNER_HISTORY, bytes + state_offset(runner, pass), error))
            return false;
    return runner_write(runner, 0, RUNNER_LUMA, bytes + state_offset(runner, runner->pass_count), error);
}
