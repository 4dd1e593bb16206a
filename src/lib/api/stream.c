/* The public functions of NrFilter. They check their arguments, and copy frames into and out of a Filter. */
#include <stdlib.h>
#include <string.h>

#include "api/call.h"
#include "api/host_format.h"
#include "api/host_masks.h"
#include "api/options.h"
#include "api/saved_state.h"
#include "base/memory.h"
#include "filter/chain_models.h"
#include "filter/model_notes.h"

struct NrFilter {
    Filter *core;
    HostFormat format;
    FilterOptions options;
    NrFilterInfo info;
    RouteInfo route; /* holds the text of `info`, which outlasts a route */
    HostMasks masks;
    uint8_t *alphas;                  /* one for each slot; NULL for a layout without alpha */
    int64_t next_sent, next_received; /* indices */
    bool has_ended;
    Error failure; /* what left the filter unusable */
};

static bool check_options(const FilterOptions *options, Error *error)
{
    if (options->exact && options->chain.look.noise == NOISE_NATIVE)
        return FAIL_WITH(error, STATUS_USAGE,
                         "exact needs portable noise: native noise differs between machines");
    return chain_check(&options->chain, "", error);
}

static bool open_core(NrFilter *filter, Device *shared_device, Model *shared_model, const NrOptions *options,
                      Error *error)
{
    const Chain *chain = &filter->options.chain;
    const ModelsRequest later = {
        .chain = chain, .threads = options->values.compute.threads, .log = &options->log};
    Model *models[MAX_PASSES] = {shared_model ? model_retain(shared_model)
                                              : options_open_model(options, error)};
    Device *device = NULL;
    if (models[0] && chain_models_open(models, &later, error))
        device = shared_device ? device_retain(shared_device) : options_open_device(options, error);
    if (device)
        filter->core = filter_open(device, models, &filter->format.picture, &filter->options, error);
    if (filter->core)
        log_model_notes(models, chain, "", &options->log);
    device_close(device);
    chain_models_close(models);
    return filter->core != NULL;
}

static void describe_filter(NrFilter *filter)
{
    const RouteInfo *route = &filter->route;
    filter->route = *filter_route_info(filter->core);
    filter->info = (NrFilterInfo){route_name(route->kind), route->device, arithmetic_name(route->arithmetic),
                                  filter_look_ahead(filter->core), filter_keeps_history(filter->core)};
}

static bool start_filter(NrFilter *filter, Device *device, Model *model, const NrFormat *format,
                         const NrOptions *options, Error *error)
{
    filter->options = options->values;
    if (!host_format_init(&filter->format, format, error) || !check_options(&filter->options, error) ||
        !host_masks_init(&filter->masks, &filter->options.chain, error) ||
        !open_core(filter, device, model, options, error))
        return false;
    /* These texts are not ours to keep. */
    filter->options.compute.model = filter->options.compute.cache = NULL;
    memset((void *)filter->options.chain.later_models, 0, sizeof filter->options.chain.later_models);
    describe_filter(filter);
    const size_t alpha_size = host_alpha_size(&filter->format);
    if (alpha_size == 0)
        return true;
    filter->alphas = memory_new((size_t)filter_slot_count(filter->core), alpha_size, error);
    return filter->alphas != NULL;
}

NrStatus nr_filter_open(NrFilter **filter, NrDevice *device, NrModel *model, const NrFormat *format,
                        const NrOptions *options, NrError *error)
{
    if (!filter)
        return api_refuse(error, "nr_filter_open: there is no place for the filter");
    ApiCall call;
    api_begin(&call);
    const NrOptions chosen = options_or_defaults(options);
    *filter = memory_new(1, sizeof **filter, &call.error);
    if (*filter && !start_filter(*filter, device, model, format, &chosen, &call.error))
        nr_filter_close(filter);
    return api_end(&call, *filter != NULL, NR_OK, error);
}

void nr_filter_close(NrFilter **filter)
{
    if (!filter || !*filter)
        return;
    ApiCall call;
    api_begin(&call);
    filter_close((*filter)->core);
    host_masks_clear(&(*filter)->masks);
    free((*filter)->alphas);
    free(*filter);
    *filter = NULL;
    api_end(&call, true, NR_OK, NULL);
}

const NrFilterInfo *nr_filter_info(const NrFilter *filter)
{
    return filter ? &filter->info : NULL;
}

/* Fails as the call did that left the filter unusable. */
static bool check_usable(const NrFilter *filter, Error *error)
{
    if (!filter)
        return FAIL_WITH(error, STATUS_USAGE, "the filter is NULL");
    *error = filter->failure;
    return error->status == STATUS_OK;
}

/* For a failure that leaves the history unknown. */
static bool give_up(NrFilter *filter, const Error *error)
{
    filter->failure = *error;
    return false;
}

/* `number` counts as FilterCounts do. */
static uint8_t *alpha_of(const NrFilter *filter, int64_t number)
{
    if (!filter->alphas)
        return NULL;
    return filter->alphas +
           (size_t)(number % filter_slot_count(filter->core)) * host_alpha_size(&filter->format);
}

/* A GPU starts each frame at once. The CPU would keep the sender waiting, so it starts when asked. */
static bool start_on_gpu(NrFilter *filter, Error *error)
{
    if (!route_is_on_gpu(filter_route_info(filter->core)->kind))
        return true;
    const FilterCounts counts = filter_counts(filter->core);
    for (int64_t number = counts.started; number < counts.ready; number++)
        if (!filter_start(filter->core, error))
            return give_up(filter, error);
    return true;
}

NrStatus nr_filter_set_mask(NrFilter *filter, const char *name, const NrFormat *format,
                            const NrFrame *picture, NrError *error)
{
    ApiCall call;
    api_begin(&call);
    const bool ok = check_usable(filter, &call.error) &&
                    host_masks_set(&filter->masks, filter->core, name, format, picture, &call.error);
    return api_end(&call, ok, NR_OK, error);
}

static bool send_frame(NrFilter *filter, const NrFrame *frame, NrStatus *status, Error *error)
{
    if (!frame) {
        filter->has_ended = true;
        filter_end(filter->core);
        return start_on_gpu(filter, error);
    }
    if (filter->has_ended)
        return FAIL_WITH(error, STATUS_USAGE, "the stream has ended; nr_filter_restart starts another");
    if (!host_frame_check(&filter->format, frame, error) || !host_masks_check_set(&filter->masks, error))
        return false;
    if (frame->flags & ~(uint32_t)(NR_FRAME_RESET | NR_FRAME_CUT))
        return FAIL_WITH(error, STATUS_USAGE, "the frame has the unknown flags %#x", (unsigned)frame->flags);
    const FilterCounts counts = filter_counts(filter->core);
    if (counts.sent - counts.received == filter_slot_count(filter->core)) {
        *status = NR_AGAIN;
        return true;
    }
    host_frame_read(&filter->format, frame, &filter_lend(filter->core)->source,
                    alpha_of(filter, counts.sent));
    filter_send(filter->core,
                (FrameFacts){.index = filter->next_sent++, .reset = frame->flags & NR_FRAME_RESET});
    return start_on_gpu(filter, error);
}

NrStatus nr_filter_send(NrFilter *filter, const NrFrame *frame, NrError *error)
{
    ApiCall call;
    api_begin(&call);
    NrStatus status = NR_OK;
    const bool ok = check_usable(filter, &call.error) && send_frame(filter, frame, &status, &call.error);
    return api_end(&call, ok, status, error);
}

static bool receive_frame(NrFilter *filter, NrFrame *result, NrStatus *status, Error *error)
{
    if (!result)
        return FAIL_WITH(error, STATUS_USAGE, "the frame for the result is NULL");
    if (!host_frame_check(&filter->format, result, error))
        return false;
    const FilterCounts counts = filter_counts(filter->core);
    if (counts.received == counts.ready) {
        *status = filter->has_ended ? NR_END : NR_AGAIN;
        return true;
    }
    if (counts.received == counts.started && !filter_start(filter->core, error))
        return give_up(filter, error);
    FrameFacts facts;
    const FrameSlot *slot = filter_receive(filter->core, &facts, error);
    if (!slot)
        return give_up(filter, error);
    host_frame_write(&filter->format, result, &slot->result, alpha_of(filter, counts.received));
    result->index = facts.index;
    result->flags = (facts.reset ? NR_FRAME_RESET : 0) | (facts.is_cut ? NR_FRAME_CUT : 0);
    filter->next_received = facts.index + 1;
    return true;
}

NrStatus nr_filter_receive(NrFilter *filter, NrFrame *result, NrError *error)
{
    ApiCall call;
    api_begin(&call);
    NrStatus status = NR_OK;
    const bool ok = check_usable(filter, &call.error) && receive_frame(filter, result, &status, &call.error);
    return api_end(&call, ok, status, error);
}

/* `history` is NULL, or a state for filter_load_state. */
static bool restart(NrFilter *filter, int64_t index, const uint8_t *history, Error *error)
{
    if (!filter_restart(filter->core, error) || (history && !filter_load_state(filter->core, history, error)))
        return give_up(filter, error);
    filter->next_sent = filter->next_received = index;
    filter->has_ended = false;
    return true;
}

NrStatus nr_filter_restart(NrFilter *filter, int64_t index, NrError *error)
{
    ApiCall call;
    api_begin(&call);
    const bool ok = check_usable(filter, &call.error) && api_check_index(index, &call.error) &&
                    restart(filter, index, NULL, &call.error);
    return api_end(&call, ok, NR_OK, error);
}

size_t nr_filter_state_size(const NrFilter *filter)
{
    return filter ? saved_state_size(filter->core) : 0;
}

static StateOwner as_owner(const NrFilter *filter)
{
    return (StateOwner){filter->core, &filter->format.picture, &filter->options};
}

static bool save(const NrFilter *filter, void *state, size_t size, Error *error)
{
    if (!state || size < saved_state_size(filter->core))
        return FAIL_WITH(error, STATUS_USAGE, "the state needs %zu bytes of room",
                         saved_state_size(filter->core));
    const FilterCounts counts = filter_counts(filter->core);
    if (counts.received < counts.ready)
        return FAIL_WITH(error, STATUS_USAGE, "results are waiting; receive them before saving the state");
    const StateOwner owner = as_owner(filter);
    return saved_state_write(&owner, filter->next_received, state, error);
}

NrStatus nr_filter_save(NrFilter *filter, void *state, size_t size, NrError *error)
{
    ApiCall call;
    api_begin(&call);
    const bool ok = check_usable(filter, &call.error) && save(filter, state, size, &call.error);
    return api_end(&call, ok, NR_OK, error);
}

/* Takes the route and the models that the state needs. */
static bool adapt_to(NrFilter *filter, const SavedState *saved, Error *error)
{
    if (!saved->needs_exact_route && !saved->needs_models)
        return true;
    FilterOptions options = filter->options;
    options.exact |= saved->needs_exact_route ||
                     (options.compute.route == ROUTE_AUTO && filter->route.arithmetic == ARITHMETIC_ADA);
    if (!filter_reopen(filter->core, saved->models, &options, error))
        return false;
    describe_filter(filter);
    return true;
}

static bool restore(NrFilter *filter, const void *state, size_t size, Error *error)
{
    if (!state)
        return FAIL_WITH(error, STATUS_USAGE, "the state is NULL");
    const StateOwner owner = as_owner(filter);
    SavedState saved = {0};
    const bool ok = saved_state_read(&owner, state, size, &saved, error) && adapt_to(filter, &saved, error) &&
                    restart(filter, saved.next_index, saved.history, error);
    chain_models_close(saved.models);
    return ok;
}

NrStatus nr_filter_restore(NrFilter *filter, const void *state, size_t size, int64_t *next_index,
                           NrError *error)
{
    ApiCall call;
    api_begin(&call);
    const bool ok = check_usable(filter, &call.error) && restore(filter, state, size, &call.error);
    if (ok && next_index)
        *next_index = filter->next_sent;
    return api_end(&call, ok, NR_OK, error);
}
