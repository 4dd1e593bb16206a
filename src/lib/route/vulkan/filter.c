/*
 * The filter of the GPU routes. Frame n is uploaded, computed and downloaded on three queues, and each moves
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
    GpuCommands *passes[PAST_KINDS][2]; /* by a FilterPass's members; NULL for those that never run */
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
} GpuFilter;

static GpuCommands **pass_commands(Slot *slot, FilterPass pass)
{
    return &slot->passes[pass.past][pass.is_last];
}

static size_t given_vectors_offset(const Filter *filter)
{
    return (PICTURE_OFFSET + filter->sizes.picture + BINDING_ALIGNMENT - 1) / BINDING_ALIGNMENT *
           BINDING_ALIGNMENT;
}

static GpuFrame slot_frame(const Filter *filter, const Slot *slot)
{
    const GpuFilter *self = filter->state;
    const GpuRange given = {&slot->on_device, given_vectors_offset(filter), filter->sizes.vectors};
    return (GpuFrame){{&slot->on_device, 0, sizeof(Setup)},
                      {&slot->on_device, PICTURE_OFFSET, filter->sizes.picture},
                      filter->look.history == HISTORY_GIVEN ? given : gpu_whole(&self->steps.vectors)};
}

static void record_network(const Filter *filter, const GpuFrame *frame, GpuCommands *commands)
{
    if (filter->look.noise == NOISE_NATIVE) {
        const GpuRoute *route = filter->route->state;
        const GpuNetwork *network = filter->network->state;
        const Size field = {filter->setup.field_width, filter->setup.field_height};
        const GpuRange seed = {frame->setup.buffer, frame->setup.offset, sizeof filter->setup.seed};
        route->kernels->record_native_noise(filter->route, field, seed, gpu_whole(&network->features),
                                            commands);
        gpu_barrier(commands);
    }
    gpu_record_network(filter->network, commands);
    gpu_barrier(commands);
}

/* It ends with a barrier, which is what orders it before the next. */
static bool record_pass(const Filter *filter, Slot *slot, FilterPass pass, Error *error)
{
    const GpuFilter *self = filter->state;
    const GpuSteps *steps = &self->steps;
    if (*pass_commands(slot, pass))
        return true;
    GpuCommands *commands = *pass_commands(slot, pass) =
        gpu_commands_begin(self->gpu, GPU_QUEUE_COMPUTE, error);
    if (!commands)
        return false;
    const GpuFrame frame = slot_frame(filter, slot);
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
    if (filter->network)
        record_network(filter, &frame, commands);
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

static bool record_slot(const Filter *filter, Slot *slot, Error *error)
{
    const GpuFilter *self = filter->state;
    const FrameWork reset = {.past = PAST_NONE, .warmup = filter->look.warmup};
    return record_copy(self->gpu, GPU_QUEUE_UPLOAD, gpu_whole(&slot->input), gpu_whole(&slot->on_device),
                       &slot->upload, error) &&
           record_copy(self->gpu, GPU_QUEUE_DOWNLOAD, slot_frame(filter, slot).picture,
                       gpu_whole(&slot->output), &slot->download, error) &&
           record_pass(filter, slot, (FilterPass){filter_steady_past(filter), true}, error) &&
           record_pass(filter, slot, work_pass(&reset, 0), error) &&
           record_pass(filter, slot, work_pass(&reset, reset.warmup > 0 ? 1 : 0), error) &&
           record_pass(filter, slot, work_pass(&reset, reset.warmup), error);
}

static bool open_slot(Filter *filter, int index, Error *error)
{
    const GpuFilter *self = filter->state;
    Slot *slot = &self->slots[index];
    const bool is_given = filter->look.history == HISTORY_GIVEN;
    const size_t size = given_vectors_offset(filter) + (is_given ? filter->sizes.vectors : 0);
    if (!gpu_buffer_open(self->gpu, &slot->input, size, GPU_MEMORY_UPLOAD, error) ||
        !gpu_buffer_open(self->gpu, &slot->on_device, size, GPU_MEMORY_DEVICE, error) ||
        !gpu_buffer_open(self->gpu, &slot->output, filter->sizes.picture, GPU_MEMORY_DOWNLOAD, error))
        return false;
    uint8_t *input = slot->input.mapped;
    memcpy(input, &filter->setup, sizeof filter->setup);
    filter->slots[index] = (FilterSlot){
        filter_picture(filter, input + PICTURE_OFFSET), filter_picture(filter, slot->output.mapped),
        is_given ? (MotionVector *)(input + given_vectors_offset(filter)) : NULL};
    return record_slot(filter, slot, error);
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

static bool open_filter(Filter *filter, Error *error)
{
    const GpuRoute *route = filter->route->state;
    if (filter->network && filter->look.noise == NOISE_NATIVE && !route->kernels->record_native_noise)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "native noise needs the tensor route");
    GpuFilter *self = filter->state = memory_new(1, sizeof *self, error);
    if (!self)
        return false;
    self->gpu = route->gpu;
    self->slots = memory_new((size_t)filter->slot_count, sizeof *self->slots, error);
    if (!self->slots || !gpu_steps_open(&self->steps, self->gpu, filter, error) ||
        !gpu_timeline_open(self->gpu, &self->uploaded, error) ||
        !gpu_timeline_open(self->gpu, &self->computed, error) ||
        !gpu_timeline_open(self->gpu, &self->downloaded, error))
        return false;
    if (filter->look.history == HISTORY_MOTION) {
        self->motion = gpu_motion_open(self->gpu, filter->format.width, filter->format.height, error);
        if (!self->motion)
            return false;
    }
    for (int slot = 0; slot < filter->slot_count; slot++)
        if (!open_slot(filter, slot, error))
            return false;
    return true;
}

static void report_parts(const GpuFilter *self, const Log *log)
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

static void close_filter(Filter *filter)
{
    GpuFilter *self = filter->state;
    if (!self)
        return;
    gpu_drain(self->gpu);
    if (self->timed_frames > 0)
        report_parts(self, filter->route->log);
    for (int slot = 0; self->slots && slot < filter->slot_count; slot++)
        close_slot(self->gpu, &self->slots[slot]);
    gpu_motion_close(self->motion);
    gpu_timeline_close(self->gpu, self->downloaded);
    gpu_timeline_close(self->gpu, self->computed);
    gpu_timeline_close(self->gpu, self->uploaded);
    gpu_steps_close(&self->steps);
    free(self->slots);
    free(self);
}

static bool submit(Filter *filter, int index, const FrameWork *work, Error *error)
{
    GpuFilter *self = filter->state;
    Slot *slot = &self->slots[index];
    slot->work = *work;
    slot->pending = ++self->submitted;
    memcpy(slot->input.mapped, &work->seed, sizeof work->seed);
    const GpuPoint uploaded = {self->uploaded, slot->pending};
    const GpuPoint computed = {self->computed, slot->pending};
    if (!gpu_submit(slot->upload, NULL, 0, uploaded, error))
        return false;
    for (int i = 0; i <= work->warmup; i++) {
        const FilterPass pass = work_pass(work, i);
        if (!gpu_submit(*pass_commands(slot, pass), &uploaded, 1, pass.is_last ? computed : (GpuPoint){0},
                        error))
            return false;
    }
    return gpu_submit(slot->download, &computed, 1, (GpuPoint){self->downloaded, slot->pending}, error);
}

static bool add_times(Filter *filter, Slot *slot, Error *error)
{
    GpuFilter *self = filter->state;
    const FrameWork *work = &slot->work;
    double upload[2];
    double download[2];
    double marks[MARK_COUNT];
    if (!gpu_read_times(slot->upload, 2, upload, error) ||
        !gpu_read_times(slot->download, 2, download, error) ||
        !gpu_read_times(*pass_commands(slot, work_pass(work, work->warmup)), MARK_COUNT, marks, error))
        return false;
    filter->times.upload += upload[1] * 1e-3;
    filter->times.download += download[1] * 1e-3;
    filter->times.compute += marks[MARK_COUNT - 1] * 1e-3 * (work->warmup + 1);
    if (work->past == filter_steady_past(filter)) {
        for (int mark = 0; mark < MARK_COUNT; mark++)
            self->mark_sums[mark] += marks[mark];
        self->timed_frames++;
    }
    return true;
}

static bool wait_for(Filter *filter, int index, Error *error)
{
    const GpuFilter *self = filter->state;
    Slot *slot = &self->slots[index];
    const GpuPoint downloaded = {self->downloaded, slot->pending};
    slot->pending = 0;
    return downloaded.value == 0 ||
           (gpu_wait(self->gpu, downloaded, error) && add_times(filter, slot, error));
}

static bool read_network(Filter *filter, Half *features, Half *head, Error *error)
{
    const GpuFilter *self = filter->state;
    const GpuNetwork *network = filter->network->state;
    return gpu_download(self->gpu, (GpuRange){&network->features, 0, filter->sizes.features}, features,
                        error) &&
           gpu_download(self->gpu, (GpuRange){&network->head, 0, filter->sizes.head}, head, error);
}

static bool save_state(Filter *filter, uint8_t *history, uint8_t *luma, Error *error)
{
    const GpuFilter *self = filter->state;
    return gpu_download(self->gpu, gpu_whole(&self->steps.history), history, error) &&
           (!self->motion || gpu_download(self->gpu, gpu_whole(&self->steps.luma), luma, error));
}

static bool load_state(Filter *filter, const uint8_t *history, const uint8_t *luma, Error *error)
{
    const GpuFilter *self = filter->state;
    return gpu_upload(self->gpu, gpu_whole(&self->steps.history), history, error) &&
           (!self->motion || gpu_upload(self->gpu, gpu_whole(&self->steps.luma), luma, error));
}

const FilterBackend vulkan_filter = {
    .open = open_filter,
    .close = close_filter,
    .submit = submit,
    .wait = wait_for,
    .read_network = read_network,
    .save_state = save_state,
    .load_state = load_state,
};
