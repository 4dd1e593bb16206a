#include "filter/filter.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "frame/cuts.h"

/* What the filter knows of the frame in a slot. */
typedef struct {
    FrameFacts facts;
    CutMemory cut_memory; /* the detector's, just after this frame's verdict */
} HeldFrame;

struct Filter {
    Device *device;
    Model *model;
    Route *route;
    Runner *runner;
    PictureFormat format;
    Look look;
    char model_hash[SHA256_HEX_SIZE];
    int slot_count;
    HeldFrame *frames; /* the n-th frame that is sent has the slot n % slot_count */

    /* Each step's own. */
    _Atomic int64_t sent, ready;
    CutDetector detector; /* with a threshold of 0 it is not used */
    _Atomic int64_t started;
    bool has_state;
    _Atomic int64_t received;
    CutMemory received_cut_memory;
};

static int slot_of(const Filter *filter, int64_t number)
{
    return (int)(number % filter->slot_count);
}

static bool finds_cuts(const Filter *filter)
{
    return filter->detector.threshold > 0;
}

/* A route that opens may still fail on this picture, as for want of memory. ROUTE_AUTO then takes the next.
 */
static bool open_on_some_route(Filter *filter, RouteRequest *request, Error *error)
{
    for (;;) {
        filter->route = device_take_route(filter->device, request, filter->model, error);
        if (!filter->route)
            return false;
        filter->runner =
            runner_open(filter->route, &filter->format, &filter->look, filter->slot_count, error);
        const RouteKind kind = route_info(filter->route)->kind;
        if (filter->runner || request->kind != ROUTE_AUTO || !route_is_on_gpu(kind) ||
            error->status != STATUS_UNAVAILABLE)
            return filter->runner != NULL;
        request->passed_over |= 1U << kind;
        if (!route_candidates(filter->device, request, (RouteKind[ROUTE_COUNT]){0}))
            return false;
        log_print(&filter->device->log, LOG_NOTE, "passing over the %s route: %s", route_name(kind),
                  error->message);
        device_return_route(filter->device, filter->route);
    }
}

static bool open_runner(Filter *filter, const FilterOptions *options, Error *error)
{
    Geometry geometry;
    if (!geometry_init(&geometry, filter->format.width, filter->format.height, error))
        return false;
    /* Without the network, a fast route would only take longer to start. */
    const bool gains_nothing = options->look.intensity == 0 && options->compute.route == ROUTE_AUTO;
    RouteRequest request = {.kind = options->compute.route,
                            .cache = options->compute.cache,
                            .allows_fast = !options->exact && !options->needs_exact_route && !gains_nothing,
                            .cpu_level = options->compute.cpu_level,
                            .needs_native_noise = options->look.noise == NOISE_NATIVE,
                            .needs_arithmetic = options->exact,
                            .arithmetic = ARITHMETIC_ADA,
                            .geometry = &geometry};
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = open_on_some_route(filter, &request, error);
    pthread_mutex_unlock(&filter->device->lock);
    return ok;
}

Filter *filter_open(Device *device, Model *model, const PictureFormat *format, const FilterOptions *options,
                    Error *error)
{
    Filter *filter = memory_new(1, sizeof *filter, error);
    if (!filter)
        return NULL;
    filter->device = device_retain(device);
    filter->model = model_retain(model);
    filter->format = *format;
    filter->look = options->look;
    filter->detector.threshold = options->scene_cut;
    const int fewest_slots = filter_look_ahead(filter) + 1;
    filter->slot_count = options->queue_depth > fewest_slots ? options->queue_depth : fewest_slots;
    filter->frames = memory_new((size_t)filter->slot_count, sizeof *filter->frames, error);
    if (filter->frames && open_runner(filter, options, error))
        return filter;
    filter_close(filter);
    return NULL;
}

void filter_close(Filter *filter)
{
    if (!filter)
        return;
    pthread_mutex_lock(&filter->device->lock);
    runner_close(filter->runner);
    device_return_route(filter->device, filter->route);
    pthread_mutex_unlock(&filter->device->lock);
    device_close(filter->device);
    model_close(filter->model);
    free(filter->frames);
    free(filter);
}

Route *filter_route(const Filter *filter)
{
    return filter->route;
}

bool filter_keeps_history(const Filter *filter)
{
    return runner_state_size(filter->runner) > 0;
}

int filter_look_ahead(const Filter *filter)
{
    return finds_cuts(filter) ? CUTS_LOOK_AHEAD : 0;
}

int filter_slot_count(const Filter *filter)
{
    return filter->slot_count;
}

FilterCounts filter_counts(const Filter *filter)
{
    return (FilterCounts){filter->sent, filter->ready, filter->started, filter->received};
}

bool filter_identify(Filter *filter, Identity *identity, Error *error)
{
    if (!model_hash(filter->model, filter->model_hash, error))
        return false;
    identity->frame_version = FRAME_VERSION;
    identity->model = filter->model_hash;
    identity->arithmetic = arithmetic_name(route_info(filter->route)->arithmetic);
    identity->noise = filter->look.noise == NOISE_NATIVE ? "native" : "portable";
    return true;
}

const FrameSlot *filter_lend(const Filter *filter)
{
    assert(filter->sent - filter->received < filter->slot_count);
    return runner_slot(filter->runner, slot_of(filter, filter->sent));
}

static void take_verdicts(Filter *filter, bool ended)
{
    while (filter->ready < filter->sent) {
        HeldFrame *frame = &filter->frames[slot_of(filter, filter->ready)];
        if (finds_cuts(filter)) {
            const CutVerdict verdict = cuts_next(&filter->detector, ended);
            if (verdict == CUT_PENDING)
                return;
            frame->facts.is_cut |= verdict == CUT_YES;
            frame->cut_memory = filter->detector.memory;
        }
        filter->ready++;
    }
}

void filter_send(Filter *filter, FrameFacts facts)
{
    const FrameSlot *slot = filter_lend(filter);
    filter->frames[slot_of(filter, filter->sent)].facts = facts;
    if (finds_cuts(filter))
        cuts_push(&filter->detector, &filter->format, &slot->source);
    filter->sent++;
    take_verdicts(filter, false);
}

void filter_end(Filter *filter)
{
    take_verdicts(filter, true);
}

bool filter_start(Filter *filter, Error *error)
{
    assert(filter->started < filter->ready);
    const int slot = slot_of(filter, filter->started);
    FrameFacts *facts = &filter->frames[slot].facts;
    facts->reset |= facts->is_cut || !filter->has_state;
    filter->has_state = true;
    filter->started++;
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = runner_submit(filter->runner, slot, &(FrameControl){facts->index, facts->reset}, error);
    pthread_mutex_unlock(&filter->device->lock);
    return ok;
}

const FrameSlot *filter_receive(Filter *filter, FrameFacts *facts, Error *error)
{
    assert(filter->received < filter->started);
    const int slot = slot_of(filter, filter->received);
    if (!runner_wait(filter->runner, slot, error))
        return NULL;
    *facts = filter->frames[slot].facts;
    filter->received_cut_memory = filter->frames[slot].cut_memory;
    filter->received++;
    return runner_slot(filter->runner, slot);
}

bool filter_restart(Filter *filter, Error *error)
{
    for (FrameFacts dropped; filter->received < filter->started;)
        if (!filter_receive(filter, &dropped, error))
            return false;
    filter->ready = filter->started = filter->received = filter->sent;
    filter->detector = (CutDetector){.threshold = filter->detector.threshold};
    filter->has_state = false;
    return true;
}

bool filter_peek_history(Filter *filter, void *history, Error *error)
{
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = !filter->has_state || runner_save_state(filter->runner, history, error);
    pthread_mutex_unlock(&filter->device->lock);
    return ok;
}

RunnerTimes filter_times(const Filter *filter)
{
    return runner_times(filter->runner);
}

bool filter_read_network(Filter *filter, Half *features, Half *head, Error *error)
{
    assert(filter->received == filter->started);
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = runner_read_network(filter->runner, features, head, error);
    pthread_mutex_unlock(&filter->device->lock);
    return ok;
}

bool filter_read_motion(Filter *filter, MotionVector *vectors, Error *error)
{
    assert(filter->received == filter->started);
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = runner_read_motion(filter->runner, vectors, error);
    pthread_mutex_unlock(&filter->device->lock);
    return ok;
}

size_t filter_state_size(const Filter *filter)
{
    return runner_state_size(filter->runner) + sizeof(CutMemory);
}

bool filter_has_state(const Filter *filter)
{
    return filter->has_state;
}

bool filter_save_state(Filter *filter, void *state, Error *error)
{
    assert(filter->received == filter->started);
    memcpy((uint8_t *)state + runner_state_size(filter->runner), &filter->received_cut_memory,
           sizeof(CutMemory));
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = runner_save_state(filter->runner, state, error);
    pthread_mutex_unlock(&filter->device->lock);
    return ok;
}

bool filter_load_state(Filter *filter, const void *state, Error *error)
{
    assert(filter->received == filter->sent);
    memcpy(&filter->received_cut_memory, (const uint8_t *)state + runner_state_size(filter->runner),
           sizeof(CutMemory));
    filter->detector.memory = filter->received_cut_memory;
    filter->has_state = true;
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = runner_load_state(filter->runner, state, error);
    pthread_mutex_unlock(&filter->device->lock);
    return ok;
}
