/* Compute pipelines whose bindings are all storage buffers. */
#include <stdlib.h>

#include "base/memory.h"
#include "route/vulkan/gpu_private.h"

static bool create_layouts(const Gpu *gpu, GpuShader *shader, Error *error)
{
    const uint32_t limit = gpu_info(gpu)->properties.limits.maxPerStageDescriptorStorageBuffers;
    if (shader->buffer_count > MAX_BINDINGS || shader->buffer_count > limit)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "the device cannot bind %u buffers to one shader",
                         shader->buffer_count);
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    for (uint32_t i = 0; i < shader->buffer_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = shader->buffer_count,
        .pBindings = bindings,
    };
    const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, shader->push_size};
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &shader->set_layout,
        .pushConstantRangeCount = shader->push_size ? 1 : 0,
        .pPushConstantRanges = &push,
    };
    return GPU_CALL(error, gpu, vkCreateDescriptorSetLayout, gpu->device, &set, NULL, &shader->set_layout) &&
           GPU_CALL(error, gpu, vkCreatePipelineLayout, gpu->device, &layout, NULL, &shader->layout);
}

static bool create_pipeline(const Gpu *gpu, GpuShader *shader, const GpuShaderSource *source,
                            VkShaderModule module, Error *error)
{
    const uint32_t count = (uint32_t)source->constant_count;
    VkSpecializationMapEntry *entries = memory_new(count, sizeof *entries, error);
    if (!entries)
        return false;
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    const VkSpecializationInfo constants = {count, entries, count * sizeof(uint32_t), source->constants};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroups = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
        .requiredSubgroupSize = (uint32_t)source->subgroup_size,
    };
    const VkComputePipelineCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.pNext = source->subgroup_size ? &subgroups : NULL,
        .stage.flags =
            source->subgroup_size ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT : 0,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.module = module,
        .stage.pName = "main",
        .stage.pSpecializationInfo = count ? &constants : NULL,
        .layout = shader->layout,
    };
    const bool ok = GPU_CALL(error, gpu, vkCreateComputePipelines, gpu->device, VK_NULL_HANDLE, 1, &create,
                             NULL, &shader->pipeline);
    free(entries);
    return ok;
}

static bool compile(const Gpu *gpu, GpuShader *shader, const GpuShaderSource *source, Error *error)
{
    const VkShaderModuleCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = source->code_size,
        .pCode = source->code,
    };
    VkShaderModule module = VK_NULL_HANDLE;
    if (!GPU_CALL(error, gpu, vkCreateShaderModule, gpu->device, &create, NULL, &module))
        return false;
    const bool ok = create_pipeline(gpu, shader, source, module, error);
    gpu->vkDestroyShaderModule(gpu->device, module, NULL);
    return ok;
}

GpuShader *gpu_shader_open(Gpu *gpu, const GpuShaderSource *source, Error *error)
{
    GpuShader *shader = memory_new(1, sizeof *shader, error);
    if (!shader)
        return NULL;
    shader->buffer_count = (uint32_t)source->buffer_count;
    shader->push_size = (uint32_t)source->push_size;
    if (!create_layouts(gpu, shader, error) || !compile(gpu, shader, source, error)) {
        gpu_shader_close(gpu, shader);
        return NULL;
    }
    return shader;
}

void gpu_shader_close(Gpu *gpu, GpuShader *shader)
{
    if (!shader)
        return;
    gpu->vkDestroyPipeline(gpu->device, shader->pipeline, NULL);
    gpu->vkDestroyPipelineLayout(gpu->device, shader->layout, NULL);
    gpu->vkDestroyDescriptorSetLayout(gpu->device, shader->set_layout, NULL);
    free(shader);
}
