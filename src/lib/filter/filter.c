#include "filter/filter.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "filter/chain_models.h"
#include "filter/routes.h"
#include "frame/cuts.h"

/* What the filter knows of the frame in a slot. */
typedef struct {
    FrameFacts facts;
    CutMemory cut_memory; /* the detector's, just after this frame's verdict */
    int64_t masks_edition;
} HeldFrame;

struct Filter {
    Device *device;
    Model *models[MAX_PASSES];
    RunnerRequest request;
    Runner *runner;
    char models_label[MODELS_LABEL_SIZE];
    HeldFrame *frames; /* the n-th frame that is sent has the slot n % slot_count */

    /* Each step's own. */
    _Atomic int64_t sent, ready;
    uint8_t *masks;        /* as a slot holds them */
    int64_t masks_edition; /* rises with each change, so that a still mask is copied to each slot only once */
    CutDetector detector;  /* with a threshold of 0 it is not used */
    _Atomic int64_t started;
    bool has_state;
    _Atomic int64_t received;
    CutMemory received_cut_memory;
};

static int slot_of(const Filter *filter, int64_t number)
{
    return (int)(number % filter->request.slot_count);
}

static bool finds_cuts(const Filter *filter)
{
    return filter->detector.threshold > 0;
}

static bool open_runner(Filter *filter, const FilterOptions *options, Error *error)
{
    pthread_mutex_lock(&filter->device->lock);
    filter->runner = routes_open_runner(filter->device, filter->models, options, &filter->request, error);
    pthread_mutex_unlock(&filter->device->lock);
    if (!filter->runner || !runner_masks(filter->runner)->bytes)
        return filter->runner != NULL;
    filter->masks = memory_new(runner_masks(filter->runner)->bytes, 1, error);
    filter->masks_edition = 1;
    return filter->masks != NULL;
}

Filter *filter_open(Device *device, Model *const models[MAX_PASSES], const PictureFormat *format,
                    const FilterOptions *options, Error *error)
{
    Filter *filter = memory_new(1, sizeof *filter, error);
    if (!filter)
        return NULL;
    filter->device = device_retain(device);
    for (int link = 0; link < chain_length(&options->chain); link++)
        filter->models[link] = model_retain(models[link]);
    filter->request.format = *format;
    filter->detector.threshold = options->scene_cut;
    const int fewest_slots = filter_look_ahead(filter) + 1;
    filter->request.slot_count = options->queue_depth > fewest_slots ? options->queue_depth : fewest_slots;
    filter->frames = memory_new((size_t)filter->request.slot_count, sizeof *filter->frames, error);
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
    routes_return(filter->device, &filter->request);
    pthread_mutex_unlock(&filter->device->lock);
    device_close(filter->device);
    chain_models_close(filter->models);
    free(filter->masks);
    free(filter->frames);
    free(filter);
}

const RunnerRequest *filter_passes(const Filter *filter)
{
    return &filter->request;
}

const RunnerMasks *filter_masks(const Filter *filter)
{
    return runner_masks(filter->runner);
}

const RouteInfo *filter_route_info(const Filter *filter)
{
    return route_info(filter->request.passes[0].route);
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
    return filter->request.slot_count;
}

FilterCounts filter_counts(const Filter *filter)
{
    return (FilterCounts){filter->sent, filter->ready, filter->started, filter->received};
}

bool filter_identify(Filter *filter, Identity *identity, Error *error)
{
    if (!chain_models_label(filter->models, filter->models_label, error))
        return false;
    identity->frame_version = FRAME_VERSION;
    identity->model = filter->models_label;
    identity->arithmetic = arithmetic_name(filter_route_info(filter)->arithmetic);
    identity->noise = filter->request.passes[0].look.noise == NOISE_NATIVE ? "native" : "portable";
    return true;
}

const FrameSlot *filter_lend(const Filter *filter)
{
    assert(filter->sent - filter->received < filter->request.slot_count);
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

bool filter_set_mask(Filter *filter, NamedMask mask, const MaskPicture *picture, bool *is_black, Error *error)
{
    const RunnerMasks *masks = filter_masks(filter);
    *is_black = false;
    filter->masks_edition += masks->count > 0;
    for (const RunnerMask *entry = masks->entries; entry < masks->entries + masks->count; entry++) {
        if (entry->kind != mask.kind || strcmp(entry->name, mask.name) != 0)
            continue;
        uint8_t *bytes = filter->masks + entry->offset;
        if (!mask_convert(picture, mask.kind, entry->size, bytes, error))
            return false;
        *is_black = memory_is_zero(bytes, mask_bytes(mask.kind, entry->size));
    }
    return true;
}

void filter_send(Filter *filter, FrameFacts facts)
{
    const FrameSlot *slot = filter_lend(filter);
    HeldFrame *frame = &filter->frames[slot_of(filter, filter->sent)];
    frame->facts = facts;
    if (frame->masks_edition != filter->masks_edition)
        memcpy(slot->masks, filter->masks, filter_masks(filter)->bytes);
    frame->masks_edition = filter->masks_edition;
    if (finds_cuts(filter))
        cuts_push(&filter->detector, &filter->request.format, &slot->source);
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

bool filter_models_for(const Filter *filter, const char *begun_with, Model *models[MAX_PASSES], Error *error)
{
    for (int link = 0; link < MAX_PASSES && filter->models[link]; link++)
        models[link] = model_retain(filter->models[link]);
    return chain_models_keep_to(models, begun_with, error);
}

bool filter_reopen(Filter *filter, Model *const models[MAX_PASSES], const FilterOptions *options,
                   Error *error)
{
    RunnerRequest request = {.format = filter->request.format, .slot_count = filter->request.slot_count};
    pthread_mutex_lock(&filter->device->lock);
    Runner *runner = routes_open_runner(filter->device, models, options, &request, error);
    runner_close(runner ? filter->runner : NULL);
    routes_return(filter->device, runner ? &filter->request : &request);
    pthread_mutex_unlock(&filter->device->lock);
    if (!runner)
        return false;
    chain_models_close(filter->models);
    for (int link = 0; link < MAX_PASSES && models[link]; link++)
        filter->models[link] = model_retain(models[link]);
    filter->runner = runner;
    filter->request = request;
    filter->masks_edition += filter->masks != NULL;
    filter->received = filter->started; /* those frames went with their runner */
    return filter_restart(filter, error);
}

RunnerTimes filter_times(const Filter *filter)
{
    return runner_times(filter->runner);
}

bool filter_read(Filter *filter, int pass, RunnerBuffer buffer, void *bytes, Error *error)
{
    pthread_mutex_lock(&filter->device->lock);
    const bool ok = !filter->has_state || runner_read(filter->runner, pass, buffer, bytes, error);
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
