/* frame/steps.h as shaders, with the same bits, and the device memory that they work in. */
#ifndef NR_ROUTE_VULKAN_FRAME_STEPS_H
#define NR_ROUTE_VULKAN_FRAME_STEPS_H

#include "route/runner_backend.h"
#include "route/vulkan/gpu.h"

/* No device asks for more of a binding's offset. */
enum { BINDING_ALIGNMENT = 256 };

/* The most that any of our shaders binds. */
enum { FRAME_STEP_BUFFERS = 14 };

typedef enum { FRAME_LUMA, FRAME_FEATURES, FRAME_COMPOSE, FRAME_CHROMA, FRAME_STEP_COUNT } FrameStep;

typedef struct {
    Gpu *gpu;
    const Runner *runner;
    GpuShader *shaders[FRAME_STEP_COUNT]; /* NULL for the steps that this runner does without */
    GpuBuffer luma, previous_luma, vectors, scratch, history, placeholder;
    int history_part_bits, band_rows;
} GpuSteps;

/* What belongs to one frame. The result replaces the source in `picture`. */
typedef struct {
    GpuRange setup, picture;
    GpuRange vectors; /* GpuSteps' own, unless they are given */
} GpuFrame;

/* Without its constants. */
GpuShaderSource gpu_step_source(FrameStep step);

/* `steps` starts zeroed, and is closed after a failure too. Borrows the runner. */
bool gpu_steps_open(GpuSteps *steps, Gpu *gpu, const Runner *runner, Error *error);
void gpu_steps_close(GpuSteps *steps);

/* Ends with a barrier. Records nothing for a step that the runner does without. */
void gpu_steps_record(const GpuSteps *steps, FrameStep step, const GpuFrame *frame, RunnerPass pass,
                      GpuCommands *commands);

#endif
