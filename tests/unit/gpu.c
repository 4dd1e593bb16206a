/* The Vulkan layer under the routes. Faults are staged by swapping entries of its function table. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "route/vulkan/gpu_private.h"
#include "tests/support/gpu.h"
#include "tests/support/scratch.h"

static GpuBuffer open_buffer(Gpu *gpu, size_t size, GpuMemory memory)
{
    GpuBuffer buffer;
    assert_true(gpu_buffer_open(gpu, &buffer, size, memory, &(Error){0}));
    return buffer;
}

static void expect_unavailable(const Error *error, const char *text)
{
    assert_int_equal(error->status, STATUS_UNAVAILABLE);
    assert_message(error, text);
}

static void bytes_survive_a_round_trip(void **state)
{
    (void)state;
    enum { COUNT = 5 << 20 | 3, OFFSET = 12 };
    Error error = {0};
    Gpu *gpu = test_gpu_open();
    uint32_t *words = memory_new(2 * (size_t)COUNT, sizeof *words, &error);
    for (uint32_t i = 0; i < COUNT; i++)
        words[i] = i * 0x9e3779b9;
    GpuBuffer buffer = open_buffer(gpu, COUNT * sizeof *words + OFFSET, GPU_MEMORY_DEVICE);
    const GpuRange range = {&buffer, OFFSET, COUNT * sizeof *words};
    assert_true(gpu_upload(gpu, range, words, &error));
    assert_true(gpu_download(gpu, range, words + COUNT, &error));
    assert_memory_equal(words, words + COUNT, range.size);
    free(words);
    gpu_buffer_close(gpu, &buffer);
    gpu_close(gpu);
}

static void timelines_order_the_three_queues(void **state)
{
    (void)state;
    enum { SIZE = 1 << 20, MARKS = POOL_MARKS + 2 };
    static const GpuQueue queues[] = {GPU_QUEUE_UPLOAD, GPU_QUEUE_COMPUTE, GPU_QUEUE_DOWNLOAD};
    Error error = {0};
    Gpu *gpu = test_gpu_open();
    GpuBuffer buffers[] = {
        open_buffer(gpu, SIZE, GPU_MEMORY_UPLOAD), open_buffer(gpu, SIZE, GPU_MEMORY_DEVICE),
        open_buffer(gpu, SIZE, GPU_MEMORY_DEVICE), open_buffer(gpu, SIZE, GPU_MEMORY_DOWNLOAD)};
    GpuCommands *commands[3];
    for (int i = 0; i < 3; i++) {
        commands[i] = gpu_commands_begin(gpu, queues[i], &error);
        assert_int_equal(gpu_mark_time(commands[i]), 0);
        gpu_copy(commands[i], gpu_whole(&buffers[i]), gpu_whole(&buffers[i + 1]));
        gpu_split(commands[i]);
        gpu_full_barrier(commands[i]);
        for (int mark = 1; mark < MARKS; mark++)
            assert_int_equal(gpu_mark_time(commands[i]), mark);
        assert_true(gpu_commands_end(commands[i], &error));
    }
    GpuPoint point = {0};
    assert_true(gpu_timeline_open(gpu, &point.timeline, &error));
    for (int round = 1; round <= 3; round++) {
        memset(buffers[0].mapped, round, SIZE);
        for (int i = 0; i < 3; i++, point.value++)
            assert_true(
                gpu_submit(commands[i], &point, 1, (GpuPoint){point.timeline, point.value + 1}, &error));
        assert_true(gpu_wait(gpu, point, &error));
        assert_memory_equal(buffers[0].mapped, buffers[3].mapped, SIZE);
        for (int i = 0; i < 3; i++) {
            double times[MARKS];
            assert_true(gpu_read_times(commands[i], MARKS, times, &error));
            assert_true(times[0] == 0 && times[MARKS - 1] >= times[1] && times[MARKS - 1] < 1e4);
            assert_true(times[MARKS - 1] > 0 || !commands[i]->queue->clock_bits);
        }
    }
    for (int i = 0; i < 3; i++)
        gpu_commands_close(commands[i]);
    for (int i = 0; i < 4; i++)
        gpu_buffer_close(gpu, &buffers[i]);
    gpu_timeline_close(gpu, point.timeline);
    gpu_close(gpu);
}

static void a_milestone_orders_another_queue(void **state)
{
    (void)state;
    enum { SIZE = 1 << 20 };
    Error error = {0};
    Gpu *gpu = test_gpu_open();
    GpuBuffer from = open_buffer(gpu, SIZE, GPU_MEMORY_UPLOAD);
    GpuBuffer between = open_buffer(gpu, SIZE, GPU_MEMORY_DEVICE);
    GpuBuffer to = open_buffer(gpu, SIZE, GPU_MEMORY_DOWNLOAD);
    GpuCommands *first = gpu_commands_begin(gpu, GPU_QUEUE_COMPUTE, &error);
    gpu_split(first);
    gpu_copy(first, gpu_whole(&from), gpu_whole(&between));
    gpu_full_barrier(first);
    gpu_set_milestone(first);
    GpuCommands *second = gpu_commands_begin(gpu, GPU_QUEUE_BESIDE, &error);
    gpu_copy(second, gpu_whole(&between), gpu_whole(&to));
    gpu_full_barrier(second);
    assert_true(gpu_commands_end(first, &error) && gpu_commands_end(second, &error));
    assert_false(gpu_last_milestone(second).timeline);

    GpuPoint done = {0};
    assert_true(gpu_timeline_open(gpu, &done.timeline, &error));
    for (done.value = 1; done.value <= 3; done.value++) {
        memset(from.mapped, (int)done.value, SIZE);
        assert_true(gpu_submit(first, NULL, 0, (GpuPoint){0}, &error));
        const GpuPoint milestone = gpu_last_milestone(first);
        assert_int_equal(milestone.value, done.value);
        assert_true(gpu_submit(second, &milestone, 1, done, &error) && gpu_wait(gpu, done, &error));
        assert_memory_equal(from.mapped, to.mapped, SIZE);
    }
    gpu_drain(gpu);
    gpu_timeline_close(gpu, done.timeline);
    gpu_commands_close(second);
    gpu_commands_close(first);
    gpu_buffer_close(gpu, &to);
    gpu_buffer_close(gpu, &between);
    gpu_buffer_close(gpu, &from);
    gpu_close(gpu);
}

static void a_missing_barrier_ends_a_test(void **state)
{
    (void)state;
    test_require_vulkan();
    if (!getenv("VK_INSTANCE_LAYERS"))
        skip();
    const pid_t child = fork();
    if (child == 0) {
        close(STDOUT_FILENO);
        Gpu *gpu = test_gpu_open();
        const GpuBuffer a = open_buffer(gpu, 64, GPU_MEMORY_DEVICE);
        const GpuBuffer b = open_buffer(gpu, 64, GPU_MEMORY_DEVICE);
        GpuCommands *commands = gpu_commands_begin(gpu, GPU_QUEUE_COMPUTE, &(Error){0});
        gpu_copy(commands, gpu_whole(&a), gpu_whole(&b));
        gpu_copy(commands, gpu_whole(&b), gpu_whole(&a));
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTRAP);
}

static VkResult no_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    (void)device, (void)info, (void)allocator, (void)memory;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static void too_little_memory_is_named(void **state)
{
    (void)state;
    Error error = {0};
    Gpu *gpu = test_gpu_open();
    GpuBuffer buffer;
    gpu->physical.info.max_allocation = 4 << 20;
    assert_false(gpu_buffer_open(gpu, &buffer, 5 << 20, GPU_MEMORY_DEVICE, &error));
    expect_unavailable(&error, "5 MiB are needed in one piece");
    gpu->vkAllocateMemory = no_memory;
    assert_false(gpu_buffer_open(gpu, &buffer, 3 << 20, GPU_MEMORY_DEVICE, &error));
    expect_unavailable(&error, "allocating 3 MiB: the GPU is out of memory");
    gpu_close(gpu);
}

/* Takes work and never does it, and admits the loss only when asked. */
static VkResult lose_device(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    (void)queue, (void)batches, (void)fence;
    return count ? VK_SUCCESS : VK_ERROR_DEVICE_LOST;
}

static void a_lost_device_ends_the_wait(void **state)
{
    (void)state;
    Error error = {0};
    Gpu *gpu = test_gpu_open();
    GpuCommands *commands = gpu_commands_begin(gpu, GPU_QUEUE_COMPUTE, &error);
    assert_true(gpu_commands_end(commands, &error));
    gpu->vkQueueSubmit = lose_device;
    assert_false(gpu_run(commands, &error));
    expect_unavailable(&error, "the GPU was lost");
    assert_false(gpu_submit(commands, NULL, 0, (GpuPoint){0}, &error));
    gpu_commands_close(commands);
    gpu_close(gpu);
}

static void a_device_past_the_last_is_refused(void **state)
{
    (void)state;
    Error error = {0};
    test_require_vulkan();
    assert_null(gpu_open(test_gpu_list(), 99, GPU_FOR_SHADERS, &(Log){0}, &error));
    expect_unavailable(&error, "there is no device 99");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_barrier_ends_a_test),
        cmocka_unit_test(bytes_survive_a_round_trip),
        cmocka_unit_test(timelines_order_the_three_queues),
        cmocka_unit_test(a_milestone_orders_another_queue),
        cmocka_unit_test(too_little_memory_is_named),
        cmocka_unit_test(a_lost_device_ends_the_wait),
        cmocka_unit_test(a_device_past_the_last_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
