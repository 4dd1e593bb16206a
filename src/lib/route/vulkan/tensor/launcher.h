/* Loads PTX and records its launches, through VK_NVX_binary_import or VK_NV_cuda_kernel_launch. */
#ifndef NR_ROUTE_VULKAN_TENSOR_LAUNCHER_H
#define NR_ROUTE_VULKAN_TENSOR_LAUNCHER_H

#include "route/vulkan/gpu.h"
#include "route/vulkan/tensor/catalogue.h"

typedef struct Launcher Launcher;

/* Takes Hopper's kernels where the driver accepts them, and else Ada's. KERNEL_PROBE is then loaded. */
Launcher *launcher_open(Gpu *gpu, Error *error);
void launcher_close(Launcher *launcher);
const char *launcher_modules(const Launcher *launcher);

/* The driver compiles a kernel's module the first time that it sees it, and keeps that on disk. */
bool launcher_load(Launcher *launcher, Kernel kernel, Error *error);

/* The kernel must be loaded. */
void launcher_record(const Launcher *launcher, GpuCommands *commands, const KernelLaunch *launch);

#endif
