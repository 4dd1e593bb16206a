/* frame/motion.h as shaders, with the same bits. */
#ifndef NR_ROUTE_VULKAN_MOTION_H
#define NR_ROUTE_VULKAN_MOTION_H

#include "route/vulkan/gpu.h"

typedef struct GpuMotion GpuMotion;

GpuMotion *gpu_motion_open(Gpu *gpu, int width, int height, Error *error);
void gpu_motion_close(GpuMotion *motion);

/* Has barriers between its own dispatches, but not around them. May be recorded any number of times. */
void gpu_motion_record(GpuMotion *motion, GpuCommands *commands, GpuRange luma, GpuRange previous_luma,
                       GpuRange vectors);

#endif
