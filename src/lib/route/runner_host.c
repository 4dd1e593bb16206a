/* The runner of the CPU routes. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "frame/steps.h"
#include "route/runner_backend.h"

typedef struct {
    FrameBuffers frame;
    uint8_t *slot_bytes;   /* each slot's source and result */
    MotionVector *vectors; /* each slot's if they are given */
    uint8_t *previous_luma;
    Half *head;
    MotionSearch *search;
} HostRunner;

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

static void run_rows(const Runner *runner, void (*step)(Frame frame, int y), int rows)
{
    const HostRunner *host = runner->state;
    RowJob job = {step, &host->frame};
    pool_run(runner->route->device->pool, (size_t)rows, run_row, &job);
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

static bool host_open(Runner *runner, Error *error)
{
    HostRunner *host = runner->state = memory_new(1, sizeof *host, error);
    if (!host)
        return false;
    const RunnerSizes *sizes = &runner->sizes;
    const size_t slots = (size_t)runner->slot_count;
    const bool is_given = runner->look.history == HISTORY_GIVEN;
    bool has_failed = false;
    host->slot_bytes = reserve(2 * slots, sizes->picture, &has_failed, error);
    host->vectors = reserve(is_given ? slots : 1, sizes->vectors, &has_failed, error);
    host->previous_luma = reserve(1, sizes->luma, &has_failed, error);
    host->head = reserve(1, sizes->head, &has_failed, error);
    host->frame = (FrameBuffers){.setup = runner->setup, .head = host->head};
    host->frame.luma = reserve(1, sizes->luma, &has_failed, error);
    host->frame.history = reserve(1, sizes->history, &has_failed, error);
    host->frame.scratch = reserve(1, sizes->scratch, &has_failed, error);
    host->frame.features = reserve(1, sizes->features, &has_failed, error);
    if (has_failed)
        return false;
    for (size_t slot = 0; slot < slots; slot++) {
        uint8_t *bytes = host->slot_bytes + 2 * slot * sizes->picture;
        runner->slots[slot] =
            (FrameSlot){runner_picture(runner, bytes), runner_picture(runner, bytes + sizes->picture),
                        is_given ? host->vectors + slot * sizes->vectors / sizeof *host->vectors : NULL};
    }
    if (!sizes->luma)
        return true;
    host->search = motion_open(runner->format.width, runner->format.height, error);
    return host->search != NULL;
}

static void host_close(Runner *runner)
{
    HostRunner *host = runner->state;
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

static void follow_motion(const Runner *runner, int past)
{
    HostRunner *host = runner->state;
    uint8_t *stale = host->previous_luma;
    host->previous_luma = host->frame.luma;
    host->frame.luma = stale;
    run_rows(runner, step_luma, runner->format.height);
    if (past == PAST_MOVED)
        motion_estimate(host->search, runner->route->device->pool, host->frame.luma, host->previous_luma,
                        host->vectors);
}

static bool run_pass(const Runner *runner, RunnerPass pass, Error *error)
{
    HostRunner *host = runner->state;
    host->frame.past = pass.past;
    host->frame.is_last = pass.is_last;
    if (runner->network) {
        run_rows(runner, step_features, runner->setup.field_height);
        if (!network_run(runner->network, host->frame.features, host->head, NULL, error))
            return false;
    }
    run_rows(runner, step_compose, runner->format.height);
    if (pass.is_last && runner->format.chroma_shift_x + runner->format.chroma_shift_y > 0)
        run_rows(runner, step_chroma, runner->setup.down.size);
    return true;
}

static bool host_submit(Runner *runner, int slot, const FrameWork *work, Error *error)
{
    const double start = clock_seconds();
    HostRunner *host = runner->state;
    const FrameSlot *held = &runner->slots[slot];
    host->frame.setup.seed = work->seed;
    host->frame.source = held->source;
    host->frame.result = held->result;
    host->frame.vectors = held->vectors ? held->vectors : host->vectors;
    if (host->search)
        follow_motion(runner, work->past);
    for (int i = 0; i <= work->warmup; i++)
        if (!run_pass(runner, work_pass(work, i), error))
            return false;
    runner->times.compute += clock_seconds() - start;
    return true;
}

static bool host_read_network(Runner *runner, Half *features, Half *head, Error *error)
{
    (void)error;
    const HostRunner *host = runner->state;
    memcpy(features, host->frame.features, runner->sizes.features);
    memcpy(head, host->head, runner->sizes.head);
    return true;
}

static bool host_read_motion(Runner *runner, MotionVector *vectors, Error *error)
{
    (void)error;
    const HostRunner *host = runner->state;
    memcpy(vectors, host->vectors, runner->sizes.vectors);
    return true;
}

static bool host_save_state(Runner *runner, uint8_t *history, uint8_t *luma, Error *error)
{
    (void)error;
    const HostRunner *host = runner->state;
    memcpy(history, host->frame.history, runner->sizes.history);
    if (host->search)
        memcpy(luma, host->frame.luma, runner->sizes.luma);
    return true;
}

static bool host_load_state(Runner *runner, const uint8_t *history, const uint8_t *luma, Error *error)
{
    (void)error;
    const HostRunner *host = runner->state;
    memcpy(host->frame.history, history, runner->sizes.history);
    if (host->search)
        memcpy(host->frame.luma, luma, runner->sizes.luma);
    return true;
}

const RunnerBackend host_runner = {
    .open = host_open,
    .close = host_close,
    .submit = host_submit,
    .read_network = host_read_network,
    .read_motion = host_read_motion,
    .save_state = host_save_state,
    .load_state = host_load_state,
};
