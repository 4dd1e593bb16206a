/* Keeps the driver's modules and functions for the kernels, loading each when it is first needed. */
#include "route/vulkan/tensor/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { HOPPER_WARPS = 64 };

/* The two extensions' calls and structures differ only in name. Debian 12's headers lack the second's. */
typedef struct {
    const char *create_module, *create_function, *destroy_module, *destroy_function, *launch;
    VkStructureType module_type, function_type, launch_type;
} Extension;

static const Extension binary_import = {"vkCreateCuModuleNVX",
                                        "vkCreateCuFunctionNVX",
                                        "vkDestroyCuModuleNVX",
                                        "vkDestroyCuFunctionNVX",
                                        "vkCmdCuLaunchKernelNVX",
                                        VK_STRUCTURE_TYPE_CU_MODULE_CREATE_INFO_NVX,
                                        VK_STRUCTURE_TYPE_CU_FUNCTION_CREATE_INFO_NVX,
                                        VK_STRUCTURE_TYPE_CU_LAUNCH_INFO_NVX};

static const Extension kernel_launch = {"vkCreateCudaModuleNV",
                                        "vkCreateCudaFunctionNV",
                                        "vkDestroyCudaModuleNV",
                                        "vkDestroyCudaFunctionNV",
                                        "vkCmdCudaLaunchKernelNV",
                                        1000307000,
                                        1000307001,
                                        1000307002};

struct Launcher {
    VkDevice device;
    const Extension *extension;
    PFN_vkCreateCuModuleNVX create_module;
    PFN_vkCreateCuFunctionNVX create_function;
    PFN_vkDestroyCuModuleNVX destroy_module;
    PFN_vkDestroyCuFunctionNVX destroy_function;
    PFN_vkCmdCuLaunchKernelNVX launch;
    const char *generation;
    int module_count;
    const char *texts[KERNEL_COUNT];
    VkCuModuleNVX modules[KERNEL_COUNT];
    VkCuFunctionNVX functions[KERNEL_COUNT];
};

static bool load_module(Launcher *launcher, const char *text, VkCuModuleNVX *module, Error *error)
{
    int index = 0;
    while (index < launcher->module_count && launcher->texts[index] != text)
        index++;
    if (index == launcher->module_count) {
        const VkCuModuleCreateInfoNVX info = {launcher->extension->module_type, NULL, strlen(text) + 1, text};
        if (!gpu_succeeded(launcher->create_module(launcher->device, &info, NULL, &launcher->modules[index]),
                           launcher->extension->create_module, error))
            return false;
        launcher->texts[launcher->module_count++] = text;
    }
    *module = launcher->modules[index];
    return true;
}

bool launcher_load(Launcher *launcher, Kernel kernel, Error *error)
{
    VkCuFunctionCreateInfoNVX info = {.sType = launcher->extension->function_type,
                                      .pName = kernel_shapes[kernel].name};
    return launcher->functions[kernel] ||
           (load_module(launcher, module_with_kernel(launcher->generation, kernel), &info.module, error) &&
            gpu_succeeded(
                launcher->create_function(launcher->device, &info, NULL, &launcher->functions[kernel]),
                launcher->extension->create_function, error));
}

Launcher *launcher_open(Gpu *gpu, Error *error)
{
    Launcher *launcher = memory_new(1, sizeof *launcher, error);
    if (!launcher)
        return NULL;
    const Extension *extension = gpu_info(gpu)->has_binary_import ? &binary_import : &kernel_launch;
    *launcher = (Launcher){gpu_device(gpu),
                           extension,
                           (PFN_vkCreateCuModuleNVX)gpu_function(gpu, extension->create_module),
                           (PFN_vkCreateCuFunctionNVX)gpu_function(gpu, extension->create_function),
                           (PFN_vkDestroyCuModuleNVX)gpu_function(gpu, extension->destroy_module),
                           (PFN_vkDestroyCuFunctionNVX)gpu_function(gpu, extension->destroy_function),
                           (PFN_vkCmdCuLaunchKernelNVX)gpu_function(gpu, extension->launch),
                           .generation = hopper_modules};
    /* Vulkan does not tell the generation, but the driver refuses a module that is not for its card. */
    if (gpu_info(gpu)->warps_per_multiprocessor == HOPPER_WARPS &&
        launcher_load(launcher, KERNEL_PROBE, &(Error){0}))
        return launcher;
    launcher->generation = ada_modules;
    if (launcher_load(launcher, KERNEL_PROBE, error))
        return launcher;
    error_prefix(error,
                 "the driver refuses the FP8 kernels, which need an RTX 40, a Hopper card or later, and "
                 "driver 570 or later");
    launcher_close(launcher);
    return NULL;
}

void launcher_close(Launcher *launcher)
{
    if (!launcher)
        return;
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (launcher->functions[kernel])
            launcher->destroy_function(launcher->device, launcher->functions[kernel], NULL);
    for (int index = 0; index < launcher->module_count; index++)
        launcher->destroy_module(launcher->device, launcher->modules[index], NULL);
    free(launcher);
}

const char *launcher_modules(const Launcher *launcher)
{
    return launcher->generation;
}

void launcher_record(const Launcher *launcher, GpuCommands *commands, const KernelLaunch *launch)
{
    const void *const arguments[] = {&launch->argument};
    const VkCuLaunchInfoNVX info = {.sType = launcher->extension->launch_type,
                                    .function = launcher->functions[launch->kernel],
                                    .gridDimX = launch->blocks,
                                    .gridDimY = 1,
                                    .gridDimZ = 1,
                                    .blockDimX = launch->threads,
                                    .blockDimY = 1,
                                    .blockDimZ = 1,
                                    .paramCount = COUNT_OF(arguments),
                                    .pParams = arguments};
    launcher->launch(gpu_commands_handle(commands), &info);
}
