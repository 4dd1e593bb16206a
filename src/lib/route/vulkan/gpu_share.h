/* The GPUs that a Device's routes have open. Routes on the same GPU share one Vulkan device. */
#ifndef NR_ROUTE_VULKAN_GPU_SHARE_H
#define NR_ROUTE_VULKAN_GPU_SHARE_H

#include "route/device.h"
#include "route/vulkan/gpu.h"

/* The first to join loads Vulkan, and the last to leave unloads it. The list lasts until then. */
const GpuList *gpu_share_join(Device *device, Error *error);
const GpuList *gpu_share_list(const Device *device); /* for one who has joined */
void gpu_share_leave(Device *device);

/* Likewise for the GPU at this place in the list, between joining and leaving. */
Gpu *gpu_share_take(Device *device, int index, GpuUse use, Error *error);
void gpu_share_return(Device *device, const Gpu *gpu);

#endif
