/* Submitting and waiting. */
#include "route/vulkan/gpu_private.h"

/*
 * Intel's i915 cancels work that has not finished 20 s after it was submitted, even if it only stood in the
 * queue, and tells no one. So no more than this many parts of split commands are ever outstanding.
 */
enum { MOST_OUTSTANDING_PARTS = 8 };

enum { MAX_WAITS = 8, PATIENCE_NANOSECONDS = 500 * 1000 * 1000 };

bool gpu_timeline_open(Gpu *gpu, VkSemaphore *timeline, Error *error)
{
    const VkSemaphoreTypeCreateInfo type = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
    };
    const VkSemaphoreCreateInfo create = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    return GPU_CALL(error, gpu, vkCreateSemaphore, gpu->device, &create, NULL, timeline);
}

void gpu_timeline_close(Gpu *gpu, VkSemaphore timeline)
{
    if (timeline)
        gpu->vkDestroySemaphore(gpu->device, timeline, NULL);
}

/* One failure ends all submitting, since later work could wait for ever for what the failed work signals. */
static bool submit(Gpu *gpu, const DeviceQueue *queue, const VkSubmitInfo *batch, Error *error)
{
    pthread_mutex_lock(&gpu->queue_lock);
    VkResult result = (VkResult)atomic_load(&gpu->failure);
    if (result == VK_SUCCESS)
        result = gpu->vkQueueSubmit(queue->handle, batch ? 1 : 0, batch, VK_NULL_HANDLE);
    atomic_store(&gpu->failure, result);
    pthread_mutex_unlock(&gpu->queue_lock);
    return gpu_succeeded(result, "vkQueueSubmit", error);
}

static bool wait_for_room(Gpu *gpu, Error *error)
{
    const GpuPoint last = gpu->last_part;
    if (!last.timeline)
        return gpu_timeline_open(gpu, &gpu->last_part.timeline, error);
    return last.value < MOST_OUTSTANDING_PARTS ||
           gpu_wait(gpu, (GpuPoint){last.timeline, last.value + 1 - MOST_OUTSTANDING_PARTS}, error);
}

bool gpu_submit(GpuCommands *commands, const GpuPoint *waits, int wait_count, GpuPoint signal, Error *error)
{
    Gpu *gpu = commands->gpu;
    if (wait_count > MAX_WAITS)
        return FAIL(error, "a submission waits for more than %d timelines", MAX_WAITS);
    VkSemaphore timelines[MAX_WAITS];
    uint64_t values[MAX_WAITS];
    VkPipelineStageFlags stages[MAX_WAITS];
    uint32_t count = 0;
    for (int i = 0; i < wait_count; i++) {
        timelines[count] = waits[i].timeline;
        values[count] = waits[i].value;
        stages[count] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        count += waits[i].timeline != VK_NULL_HANDLE;
    }
    /* By the host, since the command for it keeps an H200 waiting for tens of microseconds. */
    for (int i = 0; i < commands->mark_pool_count; i++)
        gpu->vkResetQueryPool(gpu->device, commands->mark_pools[i], 0, POOL_MARKS);

    for (int part = 0; part < commands->part_count; part++) {
        GpuPoint point = signal;
        if (part + 1 == commands->parts_to_milestone) {
            commands->milestone.value++;
            point = commands->milestone;
        } else if (part < commands->part_count - 1) {
            if (!wait_for_room(gpu, error))
                return false;
            gpu->last_part.value++;
            point = gpu->last_part;
        }
        const VkTimelineSemaphoreSubmitInfo points = {
            .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
            .waitSemaphoreValueCount = part == 0 ? count : 0,
            .pWaitSemaphoreValues = values,
            .signalSemaphoreValueCount = point.timeline != VK_NULL_HANDLE,
            .pSignalSemaphoreValues = &point.value,
        };
        const VkSubmitInfo batch = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
            .pNext = &points,
            .waitSemaphoreCount = points.waitSemaphoreValueCount,
            .pWaitSemaphores = timelines,
            .pWaitDstStageMask = stages,
            .commandBufferCount = 1,
            .pCommandBuffers = &commands->parts[part],
            .signalSemaphoreCount = points.signalSemaphoreValueCount,
            .pSignalSemaphores = &point.timeline,
        };
        if (!submit(gpu, commands->queue, &batch, error))
            return false;
    }
    return true;
}

GpuPoint gpu_last_milestone(const GpuCommands *commands)
{
    return commands->milestone;
}

/* Drivers show a lost device in three ways: the wait fails, it never ends, or every timeline jumps to its
 * top. */
bool gpu_wait(Gpu *gpu, GpuPoint point, Error *error)
{
    const VkSemaphoreWaitInfo wait = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &point.timeline,
        .pValues = &point.value,
    };
    VkResult result = VK_SUCCESS;
    while ((result = gpu->vkWaitSemaphores(gpu->device, &wait, PATIENCE_NANOSECONDS)) == VK_TIMEOUT)
        if (!submit(gpu, &gpu->queues[GPU_QUEUE_COMPUTE], NULL, error))
            return false;
    uint64_t value = 0;
    return gpu_succeeded(result, "vkWaitSemaphores", error) &&
           GPU_CALL(error, gpu, vkGetSemaphoreCounterValue, gpu->device, point.timeline, &value) &&
           (value != UINT64_MAX || FAIL_WITH(error, STATUS_UNAVAILABLE, "the GPU was lost"));
}

bool gpu_run(GpuCommands *commands, Error *error)
{
    commands->last_run.value++;
    return gpu_submit(commands, NULL, 0, commands->last_run, error) &&
           gpu_wait(commands->gpu, commands->last_run, error);
}

void gpu_drain(Gpu *gpu)
{
    pthread_mutex_lock(&gpu->queue_lock);
    gpu->vkDeviceWaitIdle(gpu->device); /* fails only when nothing runs any more */
    pthread_mutex_unlock(&gpu->queue_lock);
}
