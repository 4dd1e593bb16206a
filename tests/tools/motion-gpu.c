/* motion-gpu WIDTH HEIGHT: checks that the motion shaders give the bits of the C, and prints their time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/terminal.h"
#include "frame/motion.h"
#include "route/vulkan/motion.h"
#include "tests/support/scene.h"

enum { GPU_RUNS = 50 };

typedef struct {
    int width, height;
    size_t luma_size, vector_count;
    uint8_t *luma[2];
    MotionVector *wanted, *got;
    Pool *pool;
    MotionSearch *search;
    Gpu *gpu;
    GpuBuffer gpu_luma[2], gpu_vectors;
    GpuMotion *motion;
    GpuCommands *commands;
} Trial;

/* Quarters that pan cleanly, stand still in noise, move fast in a flash, and flicker at full contrast. */
static void film(const Trial *trial, uint32_t frame)
{
    const Camera cameras[4] = {
        {.scene = 1, .finest = 3, .x = 2.3 * frame, .y = -1.6 * frame, .gain = 1},
        {.scene = 2, .finest = 8, .gain = 0.3, .noise = 25, .noise_seed = frame},
        {.scene = 3, .finest = 5, .x = trial->width * -0.09 * frame, .gain = 1, .lift = 30 * frame},
        {.scene = 4 + frame, .finest = 2, .gain = 1000, .lift = -128000},
    };
    const int stride = luma_stride(trial->width);
    const int columns[3] = {0, trial->width / 2, stride};
    const int rows[3] = {0, trial->height / 2, trial->height};
    for (int i = 0; i < 4; i++)
        camera_film(&cameras[i], columns[i % 2 + 1] - columns[i % 2], rows[i / 2 + 1] - rows[i / 2], stride,
                    trial->luma[frame] + (ptrdiff_t)rows[i / 2] * stride + columns[i % 2]);
}

static bool run_cpu(Trial *trial, Error *error)
{
    trial->luma[0] = memory_new(trial->luma_size, 1, error);
    trial->luma[1] = memory_new(trial->luma_size, 1, error);
    trial->wanted = memory_new(trial->vector_count, sizeof(MotionVector), error);
    trial->got = memory_new(trial->vector_count, sizeof(MotionVector), error);
    trial->pool = pool_open(0, error);
    trial->search = motion_open(trial->width, trial->height, error);
    if (!trial->luma[0] || !trial->luma[1] || !trial->wanted || !trial->got || !trial->pool || !trial->search)
        return false;
    film(trial, 0);
    film(trial, 1);
    motion_estimate(trial->search, trial->pool, trial->luma[1], trial->luma[0], trial->wanted);
    return true;
}

static bool record(Trial *trial, Error *error)
{
    for (int i = 0; i < 2; i++) {
        if (!gpu_buffer_open(trial->gpu, &trial->gpu_luma[i], trial->luma_size, GPU_MEMORY_DEVICE, error) ||
            !gpu_upload(trial->gpu, gpu_whole(&trial->gpu_luma[i]), trial->luma[i], error))
            return false;
    }
    trial->motion = gpu_motion_open(trial->gpu, trial->width, trial->height, error);
    trial->commands = gpu_commands_begin(trial->gpu, GPU_QUEUE_COMPUTE, error);
    if (!trial->motion || !trial->commands ||
        !gpu_buffer_open(trial->gpu, &trial->gpu_vectors, trial->vector_count * sizeof(MotionVector),
                         GPU_MEMORY_DEVICE, error))
        return false;
    gpu_full_barrier(trial->commands);
    gpu_mark_time(trial->commands);
    gpu_motion_record(trial->motion, trial->commands, gpu_whole(&trial->gpu_luma[1]),
                      gpu_whole(&trial->gpu_luma[0]), gpu_whole(&trial->gpu_vectors));
    gpu_mark_time(trial->commands);
    return gpu_commands_end(trial->commands, error);
}

static bool run_gpu(const Trial *trial, double *milliseconds, Error *error)
{
    const int runs = gpu_is_software(gpu_info(trial->gpu)) ? 1 : GPU_RUNS;
    for (int run = 0; run < runs; run++) {
        double marks[2];
        if (!gpu_run(trial->commands, error) || !gpu_read_times(trial->commands, 2, marks, error))
            return false;
        *milliseconds = fmin(*milliseconds, marks[1]);
    }
    return gpu_download(trial->gpu, gpu_whole(&trial->gpu_vectors), trial->got, error);
}

static bool compare(const Trial *trial, Error *error)
{
    for (size_t i = 0; i < trial->vector_count; i++) {
        const MotionVector got = trial->got[i];
        const MotionVector wanted = trial->wanted[i];
        if (got.x != wanted.x || got.y != wanted.y)
            return FAIL(error, "at %zu,%zu the shaders give %d,%d and the C %d,%d", i % (size_t)trial->width,
                        i / (size_t)trial->width, got.x, got.y, wanted.x, wanted.y);
    }
    return true;
}

static void trial_close(Trial *trial)
{
    gpu_commands_close(trial->commands);
    gpu_motion_close(trial->motion);
    gpu_buffer_close(trial->gpu, &trial->gpu_vectors);
    for (int i = 0; i < 2; i++) {
        gpu_buffer_close(trial->gpu, &trial->gpu_luma[i]);
        free(trial->luma[i]);
    }
    gpu_close(trial->gpu);
    motion_close(trial->search);
    pool_close(trial->pool);
    free(trial->wanted);
    free(trial->got);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: motion-gpu WIDTH HEIGHT\n", stderr);
        return STATUS_USAGE;
    }
    const Log log = terminal_log("motion-gpu", LOG_WARNING);
    Error error = {0};
    Trial trial = {.width = (int)strtol(argv[1], NULL, 10), .height = (int)strtol(argv[2], NULL, 10)};
    trial.luma_size = (size_t)luma_stride(trial.width) * (size_t)trial.height;
    trial.vector_count = (size_t)trial.width * (size_t)trial.height;
    GpuList *list = gpu_list_open(&log, &error);
    trial.gpu = list ? gpu_open(list, 0, GPU_FOR_SHADERS, &log, &error) : NULL;
    double milliseconds = INFINITY;
    if (trial.gpu && run_cpu(&trial, &error) && record(&trial, &error) &&
        run_gpu(&trial, &milliseconds, &error) && compare(&trial, &error))
        printf("%dx%d: equal; %.3f ms on %s\n", trial.width, trial.height, milliseconds,
               gpu_info(trial.gpu)->properties.deviceName);
    else
        log_print(&log, LOG_ERROR, "%s", error.message);
    trial_close(&trial);
    gpu_list_close(list);
    return exit_status(error.status);
}
