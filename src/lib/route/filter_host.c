/* The filter of the CPU routes. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "frame/steps.h"
#include "route/filter_backend.h"

typedef struct {
    FrameBuffers frame;
    uint8_t *slot_bytes;   /* each slot's source and result */
    MotionVector *vectors; /* each slot's if they are given */
    uint8_t *previous_luma;
    Half *head;
    MotionSearch *search;
} HostFilter;

typedef struct {
    void (*step)(Frame frame, int y);
    Frame frame;
} RowJob;

static void run_row(void *context, size_t item, int worker)
{
    (void)worker;
    const RowJob *job = context;
    job->step(job->frame, (int)item);
}

static void run_rows(const Filter *filter, void (*step)(Frame frame, int y), int rows)
{
    const HostFilter *host = filter->state;
    RowJob job = {step, &host->frame};
    pool_run(filter->route->pool, (size_t)rows, run_row, &job);
}

/* NULL for no bytes, and after a failure. */
static void *reserve(size_t count, size_t size, bool *has_failed, Error *error)
{
    if (size == 0 || *has_failed)
        return NULL;
    void *block = memory_new(count, size, error);
    *has_failed = !block;
    return block;
}

static bool host_open(Filter *filter, Error *error)
{
    if (filter->network && filter->look.noise == NOISE_NATIVE)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "native noise needs the tensor route");
    HostFilter *host = filter->state = memory_new(1, sizeof *host, error);
    if (!host)
        return false;
    const FilterSizes *sizes = &filter->sizes;
    const size_t slots = (size_t)filter->slot_count;
    const bool is_given = filter->look.history == HISTORY_GIVEN;
    bool has_failed = false;
    host->slot_bytes = reserve(2 * slots, sizes->picture, &has_failed, error);
    host->vectors = reserve(is_given ? slots : 1, sizes->vectors, &has_failed, error);
    host->previous_luma = reserve(1, sizes->luma, &has_failed, error);
    host->head = reserve(1, sizes->head, &has_failed, error);
    host->frame = (FrameBuffers){.setup = filter->setup, .head = host->head};
    host->frame.luma = reserve(1, sizes->luma, &has_failed, error);
    host->frame.history = reserve(1, sizes->history, &has_failed, error);
    host->frame.scratch = reserve(1, sizes->scratch, &has_failed, error);
    host->frame.features = reserve(1, sizes->features, &has_failed, error);
    if (has_failed)
        return false;
    for (size_t slot = 0; slot < slots; slot++) {
        uint8_t *bytes = host->slot_bytes + 2 * slot * sizes->picture;
        filter->slots[slot] =
            (FilterSlot){filter_picture(filter, bytes), filter_picture(filter, bytes + sizes->picture),
                         is_given ? host->vectors + slot * sizes->vectors / sizeof *host->vectors : NULL};
    }
    if (!sizes->luma)
        return true;
    host->search = motion_open(filter->format.width, filter->format.height, error);
    return host->search != NULL;
}

static void host_close(Filter *filter)
{
    HostFilter *host = filter->state;
    if (!host)
        return;
    motion_close(host->search);
    free(host->frame.features);
    free(host->frame.scratch);
    free(host->frame.history);
    free(host->frame.luma);
    free(host->head);
    free(host->previous_luma);
    free(host->vectors);
    free(host->slot_bytes);
    free(host);
}

static void follow_motion(const Filter *filter, int past)
{
    HostFilter *host = filter->state;
    uint8_t *stale = host->previous_luma;
    host->previous_luma = host->frame.luma;
    host->frame.luma = stale;
    run_rows(filter, step_luma, filter->format.height);
    if (past == PAST_MOVED)
        motion_estimate(host->search, filter->route->pool, host->frame.luma, host->previous_luma,
                        host->vectors);
}

static bool run_pass(const Filter *filter, FilterPass pass, Error *error)
{
    HostFilter *host = filter->state;
    host->frame.past = pass.past;
    host->frame.is_last = pass.is_last;
    if (filter->network) {
        run_rows(filter, step_features, filter->setup.field_height);
        if (!network_run(filter->network, host->frame.features, host->head, NULL, error))
            return false;
    }
    run_rows(filter, step_compose, filter->format.height);
    if (pass.is_last && filter->format.chroma_shift_x + filter->format.chroma_shift_y > 0)
        run_rows(filter, step_chroma, filter->setup.down.size);
    return true;
}

static bool host_submit(Filter *filter, int slot, const FrameWork *work, Error *error)
{
    const double start = clock_seconds();
    HostFilter *host = filter->state;
    const FilterSlot *held = &filter->slots[slot];
    host->frame.setup.seed = work->seed;
    host->frame.source = held->source;
    host->frame.result = held->result;
    host->frame.vectors = held->vectors ? held->vectors : host->vectors;
    if (host->search)
        follow_motion(filter, work->past);
    for (int i = 0; i <= work->warmup; i++)
        if (!run_pass(filter, work_pass(work, i), error))
            return false;
    filter->times.compute += clock_seconds() - start;
    return true;
}

static bool host_read_network(Filter *filter, Half *features, Half *head, Error *error)
{
    (void)error;
    const HostFilter *host = filter->state;
    memcpy(features, host->frame.features, filter->sizes.features);
    memcpy(head, host->head, filter->sizes.head);
    return true;
}

static bool host_save_state(Filter *filter, uint8_t *history, uint8_t *luma, Error *error)
{
    (void)error;
    const HostFilter *host = filter->state;
    memcpy(history, host->frame.history, filter->sizes.history);
    if (host->search)
        memcpy(luma, host->frame.luma, filter->sizes.luma);
    return true;
}

static bool host_load_state(Filter *filter, const uint8_t *history, const uint8_t *luma, Error *error)
{
    (void)error;
    const HostFilter *host = filter->state;
    memcpy(host->frame.history, history, filter->sizes.history);
    if (host->search)
        memcpy(host->frame.luma, luma, filter->sizes.luma);
    return true;
}

const FilterBackend host_filter = {
    .open = host_open,
    .close = host_close,
    .submit = host_submit,
    .read_network = host_read_network,
    .save_state = host_save_state,
    .load_state = host_load_state,
};
