/* The compiled shaders. */
#include <string.h>

#include "base/memory.h"
#include "route/vulkan/shader/shader.h"

static const uint32_t product_code[] = {
#include "shaders/network/product.inc"
};
static const uint32_t attention_code[] = {
#include "shaders/network/attention.inc"
};
static const uint32_t pointwise_code[] = {
#include "shaders/network/pointwise.inc"
};

bool shader_device_open(ShaderDevice *device, Gpu *gpu, ShaderVariant variant, Error *error)
{
    GpuShaderSource sources[SHADER_KERNEL_COUNT] = {
        [KERNEL_PRODUCT] = {.code = product_code, .code_size = sizeof product_code},
        [KERNEL_ATTENTION] = {.code = attention_code, .code_size = sizeof attention_code},
        [KERNEL_POINTWISE] = {.code = pointwise_code, .code_size = sizeof pointwise_code},
    };
    const uint32_t constants[] = {variant.uses_fma, variant.stages_codes};
    device->gpu = gpu;
    for (int i = 0; i < SHADER_KERNEL_COUNT; i++) {
        sources[i].buffer_count = BIND_COUNT;
        sources[i].push_size = sizeof(struct ShaderParameters);
        sources[i].constants = constants;
        sources[i].constant_count = COUNT_OF(constants);
        device->shaders[i] = gpu_shader_open(gpu, &sources[i], error);
        if (!device->shaders[i])
            return false;
    }
    return true;
}

void shader_device_close(ShaderDevice *device)
{
    for (int i = 0; i < SHADER_KERNEL_COUNT; i++)
        gpu_shader_close(device->gpu, device->shaders[i]);
    *device = (ShaderDevice){0};
}

void shader_record(const ShaderDevice *device, const ShaderWeights *weights, const ShaderLaunch *launch,
                   GpuCommands *commands)
{
    GpuRange ranges[BIND_COUNT];
    memcpy(ranges, launch->ranges, sizeof ranges);
    ranges[BIND_WEIGHTS] = gpu_whole(&weights->blocks[launch->step->weights - weights->model->blocks]);
    /* A binding that goes unused must still be valid. */
    const GpuRange result = ranges[launch->parameters.writes_codes ? BIND_CODES : BIND_HALVES];
    for (int i = 0; i < BIND_COUNT; i++)
        if (!ranges[i].buffer)
            ranges[i] = i < BIND_CODES ? ranges[BIND_WEIGHTS] : result;
    gpu_dispatch(commands, device->shaders[launch->kernel], ranges, &launch->parameters,
                 (uint32_t)launch->groups_x, (uint32_t)launch->groups_y, 1);
}
