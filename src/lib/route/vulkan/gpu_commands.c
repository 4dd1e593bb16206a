/* Recording. After a failure nothing more is recorded, but the last command buffer stays open. */
#include <stdlib.h>

#include "base/memory.h"
#include "route/vulkan/gpu_private.h"

enum { POOL_SETS = 256 };

static const VkCommandBufferBeginInfo reusable = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
    .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
};

static bool has_failed(const GpuCommands *commands)
{
    return commands->error.status != STATUS_OK;
}

static bool begin_part(GpuCommands *commands, Error *error)
{
    const Gpu *gpu = commands->gpu;
    VkCommandBuffer *parts = (VkCommandBuffer *)memory_resize(
        (void *)commands->parts, (size_t)commands->part_count + 1, sizeof(VkCommandBuffer), error);
    if (!parts)
        return false;
    commands->parts = parts;
    const VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = commands->pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1,
    };
    VkCommandBuffer *part = &parts[commands->part_count];
    if (!GPU_CALL(error, gpu, vkAllocateCommandBuffers, gpu->device, &allocation, part) ||
        !GPU_CALL(error, gpu, vkBeginCommandBuffer, *part, &reusable))
        return false;
    commands->part_count++;
    return true;
}

GpuCommands *gpu_commands_begin(Gpu *gpu, GpuQueue queue, Error *error)
{
    GpuCommands *commands = memory_new(1, sizeof *commands, error);
    if (!commands)
        return NULL;
    commands->gpu = gpu;
    commands->queue = &gpu->queues[queue];
    const VkCommandPoolCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = commands->queue->family,
    };
    if (!GPU_CALL(error, gpu, vkCreateCommandPool, gpu->device, &create, NULL, &commands->pool) ||
        !gpu_timeline_open(gpu, &commands->last_run.timeline, error) || !begin_part(commands, error)) {
        gpu_commands_close(commands);
        return NULL;
    }
    return commands;
}

bool gpu_commands_restart(GpuCommands *commands, Error *error)
{
    const Gpu *gpu = commands->gpu;
    return GPU_CALL(error, gpu, vkResetCommandPool, gpu->device, commands->pool, 0) &&
           GPU_CALL(error, gpu, vkBeginCommandBuffer, gpu_commands_handle(commands), &reusable);
}

bool gpu_commands_end(GpuCommands *commands, Error *error)
{
    if (has_failed(commands)) {
        *error = commands->error;
        return false;
    }
    return GPU_CALL(error, commands->gpu, vkEndCommandBuffer, gpu_commands_handle(commands));
}

void gpu_commands_close(GpuCommands *commands)
{
    if (!commands)
        return;
    Gpu *gpu = commands->gpu;
    if (atomic_load(&gpu->failure))
        gpu_drain(gpu); /* the parts before the one that failed may still run */
    gpu->vkDestroyCommandPool(gpu->device, commands->pool, NULL);
    for (int i = 0; i < commands->set_pool_count; i++)
        gpu->vkDestroyDescriptorPool(gpu->device, commands->set_pools[i], NULL);
    for (int i = 0; i < commands->mark_pool_count; i++)
        gpu->vkDestroyQueryPool(gpu->device, commands->mark_pools[i], NULL);
    gpu_timeline_close(gpu, commands->last_run.timeline);
    gpu_timeline_close(gpu, commands->milestone.timeline);
    free((void *)commands->parts);
    free((void *)commands->set_pools);
    free((void *)commands->mark_pools);
    free(commands);
}

VkCommandBuffer gpu_commands_handle(GpuCommands *commands)
{
    return commands->parts[commands->part_count - 1];
}

void gpu_split(GpuCommands *commands)
{
    VkCommandBuffer finished = gpu_commands_handle(commands);
    if (!has_failed(commands) && begin_part(commands, &commands->error))
        GPU_CALL(&commands->error, commands->gpu, vkEndCommandBuffer, finished);
}

void gpu_set_milestone(GpuCommands *commands)
{
    commands->parts_to_milestone = commands->part_count;
    if (!has_failed(commands) &&
        gpu_timeline_open(commands->gpu, &commands->milestone.timeline, &commands->error))
        gpu_split(commands);
}

static bool add_set_pool(GpuCommands *commands, Error *error)
{
    const Gpu *gpu = commands->gpu;
    VkDescriptorPool *pools = (VkDescriptorPool *)memory_resize(
        (void *)commands->set_pools, (size_t)commands->set_pool_count + 1, sizeof(VkDescriptorPool), error);
    if (!pools)
        return false;
    commands->set_pools = pools;
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, POOL_SETS * MAX_BINDINGS};
    const VkDescriptorPoolCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = POOL_SETS,
        .poolSizeCount = 1,
        .pPoolSizes = &size,
    };
    if (!GPU_CALL(error, gpu, vkCreateDescriptorPool, gpu->device, &create, NULL,
                  &pools[commands->set_pool_count]))
        return false;
    commands->set_pool_count++;
    commands->sets_left = POOL_SETS;
    return true;
}

static bool bind_buffers(GpuCommands *commands, const GpuShader *shader, const GpuRange *buffers,
                         Error *error)
{
    const Gpu *gpu = commands->gpu;
    if (!commands->sets_left && !add_set_pool(commands, error))
        return false;
    const VkDescriptorSetAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = commands->set_pools[commands->set_pool_count - 1],
        .descriptorSetCount = 1,
        .pSetLayouts = &shader->set_layout,
    };
    VkDescriptorSet set = VK_NULL_HANDLE;
    if (!GPU_CALL(error, gpu, vkAllocateDescriptorSets, gpu->device, &allocation, &set))
        return false;
    commands->sets_left--;

    const size_t limit = gpu_info(gpu)->properties.limits.maxStorageBufferRange;
    for (uint32_t i = 0; i < shader->buffer_count; i++) {
        if (buffers[i].size > limit)
            return FAIL_WITH(error, STATUS_UNAVAILABLE,
                             "a shader needs a buffer of %zu KiB, and the device allows %zu",
                             buffers[i].size >> 10, limit >> 10);
        const VkDescriptorBufferInfo range = {buffers[i].buffer->handle, buffers[i].offset, buffers[i].size};
        const VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &range,
        };
        gpu->vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    }
    gpu->vkCmdBindDescriptorSets(gpu_commands_handle(commands), VK_PIPELINE_BIND_POINT_COMPUTE,
                                 shader->layout, 0, 1, &set, 0, NULL);
    return true;
}

void gpu_dispatch(GpuCommands *commands, const GpuShader *shader, const GpuRange *buffers, const void *push,
                  uint32_t groups_x, uint32_t groups_y, uint32_t groups_z)
{
    const Gpu *gpu = commands->gpu;
    const uint32_t *limits = gpu_info(gpu)->properties.limits.maxComputeWorkGroupCount;
    if (has_failed(commands) || !bind_buffers(commands, shader, buffers, &commands->error))
        return;
    if (groups_x > limits[0] || groups_y > limits[1] || groups_z > limits[2]) {
        error_set(&commands->error, STATUS_UNAVAILABLE, "the device cannot dispatch %ux%ux%u workgroups",
                  groups_x, groups_y, groups_z);
        return;
    }
    VkCommandBuffer handle = gpu_commands_handle(commands);
    gpu->vkCmdBindPipeline(handle, VK_PIPELINE_BIND_POINT_COMPUTE, shader->pipeline);
    if (shader->push_size)
        gpu->vkCmdPushConstants(handle, shader->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, shader->push_size,
                                push);
    gpu->vkCmdDispatch(handle, groups_x, groups_y, groups_z);
}

void gpu_copy(GpuCommands *commands, GpuRange from, GpuRange to)
{
    const VkBufferCopy region = {from.offset, to.offset, from.size};
    commands->gpu->vkCmdCopyBuffer(gpu_commands_handle(commands), from.buffer->handle, to.buffer->handle, 1,
                                   &region);
}

void gpu_barrier(GpuCommands *commands)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
    };
    commands->gpu->vkCmdPipelineBarrier(gpu_commands_handle(commands), VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0,
                                        NULL);
}

void gpu_full_barrier(GpuCommands *commands)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    commands->gpu->vkCmdPipelineBarrier(gpu_commands_handle(commands), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                        &barrier, 0, NULL, 0, NULL);
}

static bool add_mark_pool(GpuCommands *commands, Error *error)
{
    const Gpu *gpu = commands->gpu;
    VkQueryPool *pools = (VkQueryPool *)memory_resize(
        (void *)commands->mark_pools, (size_t)commands->mark_pool_count + 1, sizeof(VkQueryPool), error);
    if (!pools)
        return false;
    commands->mark_pools = pools;
    const VkQueryPoolCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = POOL_MARKS,
    };
    VkQueryPool *pool = &pools[commands->mark_pool_count];
    if (!GPU_CALL(error, gpu, vkCreateQueryPool, gpu->device, &create, NULL, pool))
        return false;
    commands->mark_pool_count++;
    return true;
}

int gpu_mark_time(GpuCommands *commands)
{
    const int mark = commands->mark_count++;
    if (commands->queue->clock_bits && !has_failed(commands) &&
        (mark % POOL_MARKS || add_mark_pool(commands, &commands->error)))
        commands->gpu->vkCmdWriteTimestamp(
            gpu_commands_handle(commands), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
            commands->mark_pools[mark / POOL_MARKS], (uint32_t)mark % POOL_MARKS);
    return mark;
}

bool gpu_read_times(GpuCommands *commands, int count, double *milliseconds, Error *error)
{
    const Gpu *gpu = commands->gpu;
    const uint32_t bits = commands->queue->clock_bits;
    const uint64_t mask = bits < 64 ? (1ULL << bits) - 1 : UINT64_MAX;
    const double period = gpu_info(gpu)->properties.limits.timestampPeriod * 1e-6;
    uint64_t start = 0;
    for (int mark = 0; mark < count; mark++) {
        uint64_t ticks = start;
        if (bits && !GPU_CALL(error, gpu, vkGetQueryPoolResults, gpu->device,
                              commands->mark_pools[mark / POOL_MARKS], (uint32_t)mark % POOL_MARKS, 1,
                              sizeof ticks, &ticks, sizeof ticks, VK_QUERY_RESULT_64_BIT))
            return false;
        if (mark == 0)
            start = ticks;
        milliseconds[mark] = (double)((ticks - start) & mask) * period;
    }
    return true;
}
