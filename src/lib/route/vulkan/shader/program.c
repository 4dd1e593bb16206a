/* A plan's buffers on the device. */
#include <assert.h>
#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "route/vulkan/shader/shader.h"

/* The least range that Vulkan promises. Larger bands would be no faster. */
enum { BAND_RANGE = 128 << 20 };

static int largest_homeless(const ShaderProgram *program)
{
    const Plan *plan = program->plan;
    int largest = NO_TENSOR;
    for (int i = 0; i < plan->tensor_count; i++)
        if (!program->homes[i] &&
            (largest == NO_TENSOR || tensor_bytes(&plan->tensors[i]) > tensor_bytes(&plan->tensors[largest])))
            largest = i;
    return largest;
}

static bool is_taken(const ShaderProgram *program, const GpuBuffer *buffer, const Tensor *tensor)
{
    for (int i = 0; i < program->plan->tensor_count; i++) {
        const Tensor *other = &program->plan->tensors[i];
        if (program->homes[i] == buffer && other->first_step <= tensor->last_step &&
            tensor->first_step <= other->last_step)
            return true;
    }
    return false;
}

/* Tensors take turns in whole buffers, since one arena could be more than a device allocates at once. */
static void size_buffers(ShaderProgram *program, const GpuNetwork *ends)
{
    const Plan *plan = program->plan;
    program->homes[plan->features] = &ends->features;
    program->homes[plan->head] = &ends->head;
    for (int index; (index = largest_homeless(program)) != NO_TENSOR;) {
        GpuBuffer *buffer = &program->buffers[SCRATCH_COUNT];
        while (is_taken(program, buffer, &plan->tensors[index]))
            buffer++;
        assert(buffer < program->buffers + COUNT_OF(program->buffers));
        if (!buffer->size)
            buffer->size = tensor_bytes(&plan->tensors[index]);
        program->homes[index] = buffer;
    }
    shader_program_list_launches(program);
}

size_t shader_program_size(const Plan *plan)
{
    const GpuNetwork ends = {0};
    ShaderProgram program = {.plan = plan, .max_range = BAND_RANGE, .max_groups = INT_MAX};
    size_buffers(&program, &ends);
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(program.buffers); i++)
        size += program.buffers[i].size;
    return size;
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

bool shader_program_open(ShaderProgram *program, Gpu *gpu, const Plan *plan, const GpuNetwork *ends,
                         Error *error)
{
    const GpuInfo *info = gpu_info(gpu);
    const VkPhysicalDeviceLimits *limits = &info->properties.limits;
    program->plan = plan;
    program->max_range = at_most(at_most(limits->maxStorageBufferRange, info->max_allocation), BAND_RANGE);
    program->max_groups = (int)at_most(limits->maxComputeWorkGroupCount[1], INT_MAX);
    size_buffers(program, ends);
    program->launches = memory_new((size_t)program->launch_count, sizeof *program->launches, error);
    if (!program->launches)
        return false;
    shader_program_list_launches(program);
    for (GpuBuffer *buffer = program->buffers; buffer < program->buffers + COUNT_OF(program->buffers);
         buffer++)
        if (buffer->size && !gpu_buffer_open(gpu, buffer, buffer->size, GPU_MEMORY_DEVICE, error))
            return false;
    return true;
}

void shader_program_close(ShaderProgram *program, Gpu *gpu)
{
    for (size_t i = 0; i < COUNT_OF(program->buffers); i++)
        gpu_buffer_close(gpu, &program->buffers[i]);
    free(program->launches);
}

void *shader_read_tensor(const ShaderProgram *program, Gpu *gpu, int tensor, Error *error)
{
    const GpuRange range = {program->homes[tensor], 0, tensor_bytes(&program->plan->tensors[tensor])};
    void *bytes = memory_new(range.size, 1, error);
    if (bytes && gpu_download(gpu, range, bytes, error))
        return bytes;
    free(bytes);
    return NULL;
}
