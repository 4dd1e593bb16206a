/*
 * The runner of the GPU routes. Frame n is uploaded, computed and downloaded on three queues, and each moves
 * its own timeline to n. Every slot has its commands recorded in advance; the seed travels with the picture.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "route/vulkan/frame_steps.h"
#include "route/vulkan/kernels.h"
#include "route/vulkan/motion.h"

enum { PAST_KINDS = 3, PICTURE_OFFSET = 2 * BINDING_ALIGNMENT };
_Static_assert(sizeof(Setup) <= PICTURE_OFFSET && offsetof(Setup, seed) == 0, "a slot starts with the seed");

/* A pass is timed at its start, and then after each part. */
enum { AFTER_LUMA = 1, AFTER_MOTION, AFTER_FEATURES, AFTER_NETWORK, AFTER_COMPOSE, AFTER_CHROMA, MARK_COUNT };

typedef struct {
    GpuBuffer input, on_device; /* the Setup, the picture, and any given vectors */
    GpuBuffer output;
    GpuCommands *upload, *download;
    GpuCommands *passes[PAST_KINDS][2]; /* by a RunnerPass's members; NULL for those that never run */
    FrameWork work;
    uint64_t pending; /* the frame's number on the timelines, or 0 once it has been waited for */
} Slot;

typedef struct {
    Gpu *gpu;
    GpuSteps steps;
    GpuMotion *motion;
    Slot *slots;
    VkSemaphore uploaded, computed, downloaded;
    uint64_t submitted;
    double mark_sums[MARK_COUNT]; /* over the frames that took the usual pass */
    int64_t timed_frames;
} GpuRunner;

static GpuCommands **pass_commands(Slot *slot, RunnerPass pass)
{
    return &slot->passes[pass.past][pass.is_last];
}

static size_t given_vectors_offset(const Runner *runner)
{
    return (PICTURE_OFFSET + runner->sizes.picture + BINDING_ALIGNMENT - 1) / BINDING_ALIGNMENT *
           BINDING_ALIGNMENT;
}

static GpuFrame slot_frame(const Runner *runner, const Slot *slot)
{
    const GpuRunner *self = runner->state;
    const GpuRange given = {&slot->on_device, given_vectors_offset(runner), runner->sizes.vectors};
    return (GpuFrame){{&slot->on_device, 0, sizeof(Setup)},
                      {&slot->on_device, PICTURE_OFFSET, runner->sizes.picture},
                      runner->look.history == HISTORY_GIVEN ? given : gpu_whole(&self->steps.vectors)};
}

static void record_network(const Runner *runner, const GpuFrame *frame, GpuCommands *commands)
{
    if (runner->look.noise == NOISE_NATIVE) {
        const GpuRoute *route = runner->route->state;
        const GpuNetwork *network = runner->network->state;
        const Size field = {runner->setup.field_width, runner->setup.field_height};
        const GpuRange seed = {frame->setup.buffer, frame->setup.offset, sizeof runner->setup.seed};
        route->kernels->record_native_noise(runner->route, field, seed, gpu_whole(&network->features),
                                            commands);
        gpu_barrier(commands);
    }
    gpu_record_network(runner->network, commands);
    gpu_barrier(commands);
}

/* It ends with a barrier, which is what orders it before the next. */
static bool record_pass(const Runner *runner, Slot *slot, RunnerPass pass, Error *error)
{
    const GpuRunner *self = runner->state;
    const GpuSteps *steps = &self->steps;
    if (*pass_commands(slot, pass))
        return true;
    GpuCommands *commands = *pass_commands(slot, pass) =
        gpu_commands_begin(self->gpu, GPU_QUEUE_COMPUTE, error);
    if (!commands)
        return false;
    const GpuFrame frame = slot_frame(runner, slot);
    gpu_mark_time(commands);
    if (pass.past != PAST_IN_PLACE)
        gpu_steps_record(steps, FRAME_LUMA, &frame, pass, commands);
    gpu_mark_time(commands);
    if (self->motion && pass.past == PAST_MOVED) {
        gpu_motion_record(self->motion, commands, gpu_whole(&steps->luma), gpu_whole(&steps->previous_luma),
                          frame.vectors);
        gpu_barrier(commands);
    }
    gpu_mark_time(commands);
    gpu_steps_record(steps, FRAME_FEATURES, &frame, pass, commands);
    gpu_mark_time(commands);
    if (runner->network)
        record_network(runner, &frame, commands);
    gpu_mark_time(commands);
    gpu_steps_record(steps, FRAME_COMPOSE, &frame, pass, commands);
    gpu_mark_time(commands);
    if (pass.is_last)
        gpu_steps_record(steps, FRAME_CHROMA, &frame, pass, commands);
    gpu_mark_time(commands);
    return gpu_commands_end(commands, error);
}

static bool record_copy(Gpu *gpu, GpuQueue queue, GpuRange from, GpuRange to, GpuCommands **commands,
                        Error *error)
{
    *commands = gpu_commands_begin(gpu, queue, error);
    if (!*commands)
        return false;
    gpu_mark_time(*commands);
    gpu_copy(*commands, from, to);
    gpu_mark_time(*commands);
    if (queue == GPU_QUEUE_DOWNLOAD)
        gpu_full_barrier(*commands);
    return gpu_commands_end(*commands, error);
}

static bool record_slot(const Runner *runner, Slot *slot, Error *error)
{
    const GpuRunner *self = runner->state;
    const FrameWork reset = {.past = PAST_NONE, .warmup = runner->look.warmup};
    return record_copy(self->gpu, GPU_QUEUE_UPLOAD, gpu_whole(&slot->input), gpu_whole(&slot->on_device),
                       &slot->upload, error) &&
           record_copy(self->gpu, GPU_QUEUE_DOWNLOAD, slot_frame(runner, slot).picture,
                       gpu_whole(&slot->output), &slot->download, error) &&
           record_pass(runner, slot, (RunnerPass){runner_steady_past(runner), true}, error) &&
           record_pass(runner, slot, work_pass(&reset, 0), error) &&
           record_pass(runner, slot, work_pass(&reset, reset.warmup > 0 ? 1 : 0), error) &&
           record_pass(runner, slot, work_pass(&reset, reset.warmup), error);
}

static bool open_slot(Runner *runner, int index, Error *error)
{
    const GpuRunner *self = runner->state;
    Slot *slot = &self->slots[index];
    const bool is_given = runner->look.history == HISTORY_GIVEN;
    const size_t size = given_vectors_offset(runner) + (is_given ? runner->sizes.vectors : 0);
    if (!gpu_buffer_open(self->gpu, &slot->input, size, GPU_MEMORY_UPLOAD, error) ||
        !gpu_buffer_open(self->gpu, &slot->on_device, size, GPU_MEMORY_DEVICE, error) ||
        !gpu_buffer_open(self->gpu, &slot->output, runner->sizes.picture, GPU_MEMORY_DOWNLOAD, error))
        return false;
    uint8_t *input = slot->input.mapped;
    memcpy(input, &runner->setup, sizeof runner->setup);
    runner->slots[index] = (FrameSlot){
        runner_picture(runner, input + PICTURE_OFFSET), runner_picture(runner, slot->output.mapped),
        is_given ? (MotionVector *)(input + given_vectors_offset(runner)) : NULL};
    return record_slot(runner, slot, error);
}

static void close_slot(Gpu *gpu, Slot *slot)
{
    for (int past = 0; past < PAST_KINDS; past++) {
        gpu_commands_close(slot->passes[past][0]);
        gpu_commands_close(slot->passes[past][1]);
    }
    gpu_commands_close(slot->download);
    gpu_commands_close(slot->upload);
    gpu_buffer_close(gpu, &slot->output);
    gpu_buffer_close(gpu, &slot->on_device);
    gpu_buffer_close(gpu, &slot->input);
}

static bool open_runner(Runner *runner, Error *error)
{
    const GpuRoute *route = runner->route->state;
    GpuRunner *self = runner->state = memory_new(1, sizeof *self, error);
    if (!self)
        return false;
    self->gpu = route->gpu;
    self->slots = memory_new((size_t)runner->slot_count, sizeof *self->slots, error);
    if (!self->slots || !gpu_steps_open(&self->steps, self->gpu, runner, error) ||
        !gpu_timeline_open(self->gpu, &self->uploaded, error) ||
        !gpu_timeline_open(self->gpu, &self->computed, error) ||
        !gpu_timeline_open(self->gpu, &self->downloaded, error))
        return false;
    if (runner->look.history == HISTORY_MOTION) {
        self->motion = gpu_motion_open(self->gpu, runner->format.width, runner->format.height, error);
        if (!self->motion)
            return false;
    }
    for (int slot = 0; slot < runner->slot_count; slot++)
        if (!open_slot(runner, slot, error))
            return false;
    return true;
}

static void report_parts(const GpuRunner *self, const Log *log)
{
    double parts[MARK_COUNT];
    for (int mark = 1; mark < MARK_COUNT; mark++)
        parts[mark] = (self->mark_sums[mark] - self->mark_sums[mark - 1]) / (double)self->timed_frames;
    log_print(
        log, LOG_DETAIL,
        "GPU ms a frame: luma %.3f, motion %.3f, features %.3f, network %.3f, compose %.3f, chroma %.3f",
        parts[AFTER_LUMA], parts[AFTER_MOTION], parts[AFTER_FEATURES], parts[AFTER_NETWORK],
        parts[AFTER_COMPOSE], parts[AFTER_CHROMA]);
}

static void close_runner(Runner *runner)
{
    GpuRunner *self = runner->state;
    if (!self)
        return;
    gpu_drain(self->gpu);
    if (self->timed_frames > 0)
        report_parts(self, &runner->route->device->log);
    for (int slot = 0; self->slots && slot < runner->slot_count; slot++)
        close_slot(self->gpu, &self->slots[slot]);
    gpu_motion_close(self->motion);
    gpu_timeline_close(self->gpu, self->downloaded);
    gpu_timeline_close(self->gpu, self->computed);
    gpu_timeline_close(self->gpu, self->uploaded);
    gpu_steps_close(&self->steps);
    free(self->slots);
    free(self);
}

static bool submit(Runner *runner, int index, const FrameWork *work, Error *error)
{
    GpuRunner *self = runner->state;
    Slot *slot = &self->slots[index];
    slot->work = *work;
    slot->pending = ++self->submitted;
    memcpy(slot->input.mapped, &work->seed, sizeof work->seed);
    const GpuPoint uploaded = {self->uploaded, slot->pending};
    const GpuPoint computed = {self->computed, slot->pending};
    if (!gpu_submit(slot->upload, NULL, 0, uploaded, error))
        return false;
    for (int i = 0; i <= work->warmup; i++) {
        const RunnerPass pass = work_pass(work, i);
        if (!gpu_submit(*pass_commands(slot, pass), &uploaded, 1, pass.is_last ? computed : (GpuPoint){0},
                        error))
            return false;
    }
    return gpu_submit(slot->download, &computed, 1, (GpuPoint){self->downloaded, slot->pending}, error);
}

static bool add_times(Runner *runner, Slot *slot, Error *error)
{
    GpuRunner *self = runner->state;
    const FrameWork *work = &slot->work;
    double upload[2];
    double download[2];
    double marks[MARK_COUNT];
    if (!gpu_read_times(slot->upload, 2, upload, error) ||
        !gpu_read_times(slot->download, 2, download, error) ||
        !gpu_read_times(*pass_commands(slot, work_pass(work, work->warmup)), MARK_COUNT, marks, error))
        return false;
    runner->times.upload += upload[1] * 1e-3;
    runner->times.download += download[1] * 1e-3;
    runner->times.compute += marks[MARK_COUNT - 1] * 1e-3 * (work->warmup + 1);
    if (work->past == runner_steady_past(runner)) {
        for (int mark = 0; mark < MARK_COUNT; mark++)
            self->mark_sums[mark] += marks[mark];
        self->timed_frames++;
    }
    return true;
}

static bool wait_for(Runner *runner, int index, Error *error)
{
    const GpuRunner *self = runner->state;
    Slot *slot = &self->slots[index];
    const GpuPoint downloaded = {self->downloaded, slot->pending};
    slot->pending = 0;
    return downloaded.value == 0 ||
           (gpu_wait(self->gpu, downloaded, error) && add_times(runner, slot, error));
}

static bool read_network(Runner *runner, Half *features, Half *head, Error *error)
{
    const GpuRunner *self = runner->state;
    const GpuNetwork *network = runner->network->state;
    return gpu_download(self->gpu, (GpuRange){&network->features, 0, runner->sizes.features}, features,
                        error) &&
           gpu_download(self->gpu, (GpuRange){&network->head, 0, runner->sizes.head}, head, error);
}

static bool read_motion(Runner *runner, MotionVector *vectors, Error *error)
{
    const GpuRunner *self = runner->state;
    return gpu_download(self->gpu, (GpuRange){&self->steps.vectors, 0, runner->sizes.vectors}, vectors,
                        error);
}

static bool save_state(Runner *runner, uint8_t *history, uint8_t *luma, Error *error)
{
    const GpuRunner *self = runner->state;
    return gpu_download(self->gpu, gpu_whole(&self->steps.history), history, error) &&
           (!self->motion || gpu_download(self->gpu, gpu_whole(&self->steps.luma), luma, error));
}

static bool load_state(Runner *runner, const uint8_t *history, const uint8_t *luma, Error *error)
{
    const GpuRunner *self = runner->state;
    return gpu_upload(self->gpu, gpu_whole(&self->steps.history), history, error) &&
           (!self->motion || gpu_upload(self->gpu, gpu_whole(&self->steps.luma), luma, error));
}

const RunnerBackend vulkan_runner = {
    .open = open_runner,
    .close = close_runner,
    .submit = submit,
    .wait = wait_for,
    .read_network = read_network,
    .read_motion = read_motion,
    .save_state = save_state,
    .load_state = load_state,
};
