/* A plan's launches and tensors on the device. */
#include "route/vulkan/fast/fast.h"

size_t fast_program_place(FastProgram *program, bool keeps_all)
{
    for (int slot = 0; keeps_all && slot < program->slot_count; slot++)
        program->slots[slot].last = program->launch_count;
    return arena_place(program->slots, program->slot_count);
}

bool fast_program_open(FastProgram *program, FastDevice *device, size_t size, const GpuNetwork *ends,
                       Error *error)
{
    program->ends = ends;
    for (FastLaunch *launch = program->launches; launch < program->launches + program->launch_count; launch++)
        launch->pipeline = fast_device_want(device, &launch->variant);
    return fast_device_compile(device, error) &&
           gpu_buffer_open(device->gpu, &program->arena, size, GPU_MEMORY_DEVICE, error);
}

void fast_program_close(FastProgram *program, Gpu *gpu)
{
    gpu_buffer_close(gpu, &program->arena);
}

GpuRange fast_slot_range(const FastProgram *program, int slot)
{
    if (slot == program->plan->features)
        return gpu_whole(&program->ends->features);
    if (slot == program->plan->head)
        return gpu_whole(&program->ends->head);
    return (GpuRange){&program->arena, program->slots[slot].offset, program->slots[slot].size};
}

void fast_record(const FastProgram *program, const FastWeights *weights, int index, GpuCommands *commands)
{
    const FastLaunch *launch = &program->launches[index];
    const int *slots = launch->slots;
    const GpuRange block = gpu_whole(&weights->blocks[launch->step->weights - weights->model->blocks]);
    const int written = slots[slots[FAST_RESULT] == NO_TENSOR ? FAST_EXTRA : FAST_RESULT];
    GpuRange ranges[FAST_BINDINGS];
    /* A binding that goes unused must still be valid. */
    for (int binding = 0; binding < FAST_BINDINGS; binding++) {
        if (slots[binding] != NO_TENSOR)
            ranges[binding] = fast_slot_range(program, slots[binding]);
        else
            ranges[binding] = binding < FAST_RESULT ? block : fast_slot_range(program, written);
    }
    gpu_dispatch(commands, launch->pipeline->shader, ranges, &launch->parameters, launch->groups[0],
                 launch->groups[1], launch->groups[2]);
}
