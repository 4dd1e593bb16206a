/*
 * The runner of the GPU routes. Frame n is uploaded, searched for motion, computed and downloaded on four
 * queues, and each moves its own timeline to n. The search needs no history, so it runs beside the frame
 * before, from the launch on that can best share the device. Every slot has its commands recorded in advance;
 * the seed travels with the picture.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "route/vulkan/frame_steps.h"
#include "route/vulkan/kernels.h"
#include "route/vulkan/motion.h"

enum { PAST_KINDS = 3, SETUP_ROOM = 2 * BINDING_ALIGNMENT, PICTURE_OFFSET = MAX_PASSES * SETUP_ROOM };
_Static_assert(sizeof(Setup) <= SETUP_ROOM && offsetof(Setup, seed) == 0, "a setup starts with the seed");

/* A run is timed at its start, and then at its end or, for the log, after each part of each pass. */
enum { PART_LUMA, PART_MOTION, PART_FEATURES, PART_NETWORK, PART_COMPOSE, PART_CHROMA, PART_COUNT };
enum { SEARCH_PARTS = PART_FEATURES, PASS_PARTS = PART_COUNT - SEARCH_PARTS };
enum { MOST_MARKS = 1 + MAX_PASSES * PASS_PARTS };

typedef struct {
    GpuBuffer input, on_device; /* each pass's Setup, the picture, any given vectors, and any masks */
    GpuBuffer output;
    GpuCommands *upload, *download;
    GpuCommands *runs[PAST_KINDS][2];  /* by a FrameRun's members; NULL for those that never happen */
    GpuCommands *searches[PAST_KINDS]; /* likewise */
    int vector_set;
    FrameWork work;
    uint64_t pending; /* the frame's number on the timelines, or 0 once it has been waited for */
} Slot;

typedef struct {
    Gpu *gpu;
    GpuSteps steps;
    GpuMotion *motion;
    Slot *slots;
    VkSemaphore uploaded, searched, computed, downloaded;
    uint64_t submitted;
    uint64_t last_readers[VECTOR_SETS]; /* the frame that last had each set */
    GpuPoint room_to_search;            /* in the latest frame, if its network names one */
    bool times_parts;                   /* each mark makes the device wait */
    double part_sums[PART_COUNT];       /* over the frames that took the usual run */
    int64_t timed_frames;
} GpuRunner;

static GpuCommands **run_commands(Slot *slot, FrameRun run)
{
    return &slot->runs[run.past][run.is_last];
}

static size_t aligned(size_t offset)
{
    return (offset + BINDING_ALIGNMENT - 1) / BINDING_ALIGNMENT * BINDING_ALIGNMENT;
}

static size_t given_vectors_offset(const Runner *runner)
{
    return aligned(PICTURE_OFFSET + runner->sizes.picture);
}

static size_t masks_offset(const Runner *runner)
{
    return aligned(given_vectors_offset(runner) + runner->sizes.given_vectors);
}

static GpuFrame slot_frame(const Runner *runner, const Slot *slot)
{
    const GpuRunner *self = runner->state;
    const GpuRange given = {&slot->on_device, given_vectors_offset(runner), runner->sizes.given_vectors};
    GpuFrame frame = {.picture = {&slot->on_device, PICTURE_OFFSET, runner->sizes.picture},
                      .masks = {&slot->on_device, masks_offset(runner), runner->masks.bytes},
                      .vectors = given.size ? given : gpu_whole(&self->steps.vectors[slot->vector_set])};
    for (size_t pass = 0; pass < MAX_PASSES; pass++)
        frame.setups[pass] = (GpuRange){&slot->on_device, pass * SETUP_ROOM, sizeof(Setup)};
    return frame;
}

static void record_network(const RunnerPass *pass, GpuRange setup, bool is_shared, GpuCommands *commands)
{
    if (pass->look.noise == NOISE_NATIVE) {
        const GpuRoute *route = pass->route->state;
        const GpuNetwork *network = pass->network->state;
        const Size field = {pass->setup.field_width, pass->setup.field_height};
        const GpuRange seed = {setup.buffer, setup.offset, sizeof pass->setup.seed};
        route->kernels->record_native_noise(pass->route, field, seed, gpu_whole(&network->features),
                                            commands);
        gpu_barrier(commands);
    }
    if (is_shared)
        gpu_record_network_to_share(pass->network, commands);
    else
        gpu_record_network(pass->network, commands);
    gpu_barrier(commands);
}

/* Only a frame's last run is timed, since the others may be in the queue several times at once. */
static void end_part(const GpuRunner *self, FrameRun run, GpuCommands *commands)
{
    if (self->times_parts && run.is_last)
        gpu_mark_time(commands);
}

/* It ends with a barrier, which is what orders it before the next. */
static void record_pass(const Runner *runner, int pass, const GpuFrame *frame, FrameRun run,
                        GpuCommands *commands)
{
    const GpuRunner *self = runner->state;
    const GpuSteps *steps = &self->steps;
    gpu_steps_record(steps, pass, FRAME_SHRINK, frame, run, commands);
    gpu_steps_record(steps, pass, FRAME_FEATURES, frame, run, commands);
    end_part(self, run, commands);
    if (runner->passes[pass].network)
        record_network(&runner->passes[pass], frame->setups[pass],
                       pass == 0 && run.is_last && runner_finds_motion(runner), commands);
    end_part(self, run, commands);
    gpu_steps_record(steps, pass, FRAME_COMPOSE_VIEW, frame, run, commands);
    gpu_steps_record(steps, pass, FRAME_COMPOSE, frame, run, commands);
    end_part(self, run, commands);
    if (run.is_last)
        gpu_steps_record(steps, pass, FRAME_CHROMA, frame, run, commands);
    end_part(self, run, commands);
}

static bool record_run(const Runner *runner, Slot *slot, FrameRun run, Error *error)
{
    const GpuRunner *self = runner->state;
    if (*run_commands(slot, run))
        return true;
    GpuCommands *commands = *run_commands(slot, run) =
        gpu_commands_begin(self->gpu, GPU_QUEUE_COMPUTE, error);
    if (!commands)
        return false;
    const GpuFrame frame = slot_frame(runner, slot);
    if (run.is_last)
        gpu_mark_time(commands);
    for (int pass = 0; pass < runner->pass_count; pass++) {
        /* A route that keeps its submissions short counts the work of only one network. */
        if (pass > 0 && ((const GpuNetwork *)runner->passes[pass].network->state)->submission_flop > 0)
            gpu_split(commands);
        record_pass(runner, pass, &frame, run, commands);
    }
    if (!self->times_parts && run.is_last)
        gpu_mark_time(commands);
    return gpu_commands_end(commands, error);
}

static bool record_search(const Runner *runner, Slot *slot, int past, Error *error)
{
    const GpuRunner *self = runner->state;
    if (!runner_finds_motion(runner))
        return true;
    GpuCommands *commands = slot->searches[past] = gpu_commands_begin(self->gpu, GPU_QUEUE_BESIDE, error);
    if (!commands)
        return false;
    const GpuSteps *steps = &self->steps;
    const GpuFrame frame = slot_frame(runner, slot);
    const FrameRun run = {past, true};
    end_part(self, run, commands);
    gpu_steps_record(steps, 0, FRAME_LUMA, &frame, run, commands);
    end_part(self, run, commands);
    if (past == PAST_MOVED) {
        gpu_motion_record(self->motion, commands, gpu_whole(&steps->luma), gpu_whole(&steps->previous_luma),
                          frame.vectors);
        gpu_barrier(commands);
    }
    end_part(self, run, commands);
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
    const FrameWork reset = {.past = PAST_NONE, .warmup = runner->passes[0].look.warmup};
    return record_copy(self->gpu, GPU_QUEUE_UPLOAD, gpu_whole(&slot->input), gpu_whole(&slot->on_device),
                       &slot->upload, error) &&
           record_copy(self->gpu, GPU_QUEUE_DOWNLOAD, slot_frame(runner, slot).picture,
                       gpu_whole(&slot->output), &slot->download, error) &&
           record_search(runner, slot, PAST_NONE, error) && record_search(runner, slot, PAST_MOVED, error) &&
           record_run(runner, slot, (FrameRun){runner_usual_past(runner), true}, error) &&
           record_run(runner, slot, work_run(&reset, 0), error) &&
           record_run(runner, slot, work_run(&reset, reset.warmup > 0 ? 1 : 0), error) &&
           record_run(runner, slot, work_run(&reset, reset.warmup), error);
}

static bool open_slot(Runner *runner, int index, Error *error)
{
    const GpuRunner *self = runner->state;
    Slot *slot = &self->slots[index];
    slot->vector_set = index % VECTOR_SETS;
    const size_t size = masks_offset(runner) + runner->masks.bytes;
    if (!gpu_buffer_open(self->gpu, &slot->input, size, GPU_MEMORY_UPLOAD, error) ||
        !gpu_buffer_open(self->gpu, &slot->on_device, size, GPU_MEMORY_DEVICE, error) ||
        !gpu_buffer_open(self->gpu, &slot->output, runner->sizes.picture, GPU_MEMORY_DOWNLOAD, error))
        return false;
    uint8_t *input = slot->input.mapped;
    for (int pass = 0; pass < runner->pass_count; pass++)
        memcpy(input + (ptrdiff_t)pass * SETUP_ROOM, &runner->passes[pass].setup, sizeof(Setup));
    runner->slots[index] = (FrameSlot){
        runner_picture(runner, input + PICTURE_OFFSET), runner_picture(runner, slot->output.mapped),
        runner->sizes.given_vectors ? (MotionVector *)(input + given_vectors_offset(runner)) : NULL,
        runner->masks.bytes ? input + masks_offset(runner) : NULL};
    return record_slot(runner, slot, error);
}

static void close_slot(Gpu *gpu, Slot *slot)
{
    for (int past = 0; past < PAST_KINDS; past++) {
        gpu_commands_close(slot->runs[past][0]);
        gpu_commands_close(slot->runs[past][1]);
        gpu_commands_close(slot->searches[past]);
    }
    gpu_commands_close(slot->download);
    gpu_commands_close(slot->upload);
    gpu_buffer_close(gpu, &slot->output);
    gpu_buffer_close(gpu, &slot->on_device);
    gpu_buffer_close(gpu, &slot->input);
}

static bool open_runner(Runner *runner, Error *error)
{
    const GpuRoute *route = runner->passes[0].route->state;
    GpuRunner *self = runner->state = memory_new(1, sizeof *self, error);
    if (!self)
        return false;
    self->gpu = route->gpu;
    self->times_parts = runner->passes[0].route->device->log.level >= LOG_DETAIL;
    self->slots = memory_new((size_t)runner->slot_count, sizeof *self->slots, error);
    if (!self->slots || !gpu_steps_open(&self->steps, self->gpu, runner, error) ||
        !gpu_timeline_open(self->gpu, &self->uploaded, error) ||
        !gpu_timeline_open(self->gpu, &self->searched, error) ||
        !gpu_timeline_open(self->gpu, &self->computed, error) ||
        !gpu_timeline_open(self->gpu, &self->downloaded, error))
        return false;
    if (runner_finds_motion(runner)) {
        const Setup *setup = &runner->passes[0].setup;
        self->motion = gpu_motion_open(self->gpu, setup->motion_width, setup->motion_height, error);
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
    double parts[PART_COUNT];
    for (int part = 0; part < PART_COUNT; part++)
        parts[part] = self->part_sums[part] / (double)self->timed_frames;
    log_print(
        log, LOG_DETAIL,
        "GPU ms a frame: luma %.3f, motion %.3f, features %.3f, network %.3f, compose %.3f, chroma %.3f",
        parts[PART_LUMA], parts[PART_MOTION], parts[PART_FEATURES], parts[PART_NETWORK], parts[PART_COMPOSE],
        parts[PART_CHROMA]);
}

static void close_runner(Runner *runner)
{
    GpuRunner *self = runner->state;
    if (!self)
        return;
    gpu_drain(self->gpu);
    if (self->timed_frames > 0)
        report_parts(self, &runner->passes[0].route->device->log);
    for (int slot = 0; self->slots && slot < runner->slot_count; slot++)
        close_slot(self->gpu, &self->slots[slot]);
    gpu_motion_close(self->motion);
    gpu_timeline_close(self->gpu, self->downloaded);
    gpu_timeline_close(self->gpu, self->computed);
    gpu_timeline_close(self->gpu, self->searched);
    gpu_timeline_close(self->gpu, self->uploaded);
    gpu_steps_close(&self->steps);
    free(self->slots);
    free(self);
}

/* Moves `ready` from the upload on to the search. */
static bool submit_search(GpuRunner *self, const Slot *slot, GpuPoint *ready, Error *error)
{
    const GpuPoint waits[] = {
        *ready, {self->computed, self->last_readers[slot->vector_set]}, self->room_to_search};
    self->last_readers[slot->vector_set] = slot->pending;
    *ready = (GpuPoint){self->searched, slot->pending};
    return gpu_submit(slot->searches[slot->work.past], waits, COUNT_OF(waits), *ready, error);
}

static bool submit(Runner *runner, int index, const FrameWork *work, Error *error)
{
    GpuRunner *self = runner->state;
    Slot *slot = &self->slots[index];
    slot->work = *work;
    slot->pending = ++self->submitted;
    for (int pass = 0; pass < runner->pass_count; pass++) {
        const uint32_t seed = runner->passes[pass].setup.seed + work->index;
        memcpy((uint8_t *)slot->input.mapped + (ptrdiff_t)pass * SETUP_ROOM, &seed, sizeof seed);
    }
    self->steps.newest_vectors = slot->vector_set;
    GpuPoint ready = {self->uploaded, slot->pending};
    const GpuPoint computed = {self->computed, slot->pending};
    if (!gpu_submit(slot->upload, NULL, 0, ready, error) ||
        (slot->searches[work->past] && !submit_search(self, slot, &ready, error)))
        return false;
    for (int i = 0; i <= work->warmup; i++) {
        const FrameRun run = work_run(work, i);
        if (!gpu_submit(*run_commands(slot, run), &ready, 1, run.is_last ? computed : (GpuPoint){0}, error))
            return false;
    }
    self->room_to_search = gpu_last_milestone(*run_commands(slot, work_run(work, work->warmup)));
    return gpu_submit(slot->download, &computed, 1, (GpuPoint){self->downloaded, slot->pending}, error);
}

static void add_parts(double *sums, const double *marks, int count)
{
    for (int part = 0; part < count; part++)
        sums[part] += marks[part + 1] - marks[part];
}

static bool add_times(Runner *runner, Slot *slot, Error *error)
{
    GpuRunner *self = runner->state;
    const FrameWork *work = &slot->work;
    double upload[2];
    double download[2];
    double marks[MOST_MARKS];
    const int parts = self->times_parts ? runner->pass_count * PASS_PARTS : 1;
    if (!gpu_read_times(slot->upload, 2, upload, error) ||
        !gpu_read_times(slot->download, 2, download, error) ||
        !gpu_read_times(*run_commands(slot, work_run(work, work->warmup)), 1 + parts, marks, error))
        return false;
    runner->times.upload += upload[1] * 1e-3;
    runner->times.download += download[1] * 1e-3;
    runner->times.compute += marks[parts] * 1e-3 * (work->warmup + 1);
    if (!self->times_parts || work->past != runner_usual_past(runner))
        return true;
    for (int first = 0; first < parts; first += PASS_PARTS)
        add_parts(self->part_sums + SEARCH_PARTS, marks + first, PASS_PARTS);
    self->timed_frames++;
    GpuCommands *search = slot->searches[work->past];
    if (search && !gpu_read_times(search, 1 + SEARCH_PARTS, marks, error))
        return false;
    add_parts(self->part_sums, marks, search ? SEARCH_PARTS : 0);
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

static bool read_buffer(Runner *runner, int pass, RunnerBuffer buffer, void *bytes, Error *error)
{
    const GpuRunner *self = runner->state;
    return gpu_download(self->gpu, gpu_steps_buffer(&self->steps, pass, buffer), bytes, error);
}

static bool write_buffer(Runner *runner, int pass, RunnerBuffer buffer, const void *bytes, Error *error)
{
    const GpuRunner *self = runner->state;
    return gpu_upload(self->gpu, gpu_steps_buffer(&self->steps, pass, buffer), bytes, error);
}

const RunnerBackend vulkan_runner = {
    .open = open_runner,
    .close = close_runner,
    .submit = submit,
    .wait = wait_for,
    .read = read_buffer,
    .write = write_buffer,
};
