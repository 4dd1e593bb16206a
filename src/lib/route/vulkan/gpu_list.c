/* Opens the Vulkan loader and finds out what its devices can do. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "route/vulkan/gpu_private.h"

typedef struct {
    bool binary_import, kernel_launch, sm_builtins, memory_budget, matrices, subgroup_size;
} Extensions;

static const char *result_text(VkResult result)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "the Vulkan driver is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "the GPU is out of memory";
    case VK_ERROR_DEVICE_LOST:
        return "the GPU was lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "no working Vulkan driver is installed";
    default:
        return "the Vulkan driver reports a failure";
    }
}

bool gpu_succeeded(VkResult result, const char *call, Error *error)
{
    return result >= VK_SUCCESS ||
           FAIL_WITH(error, STATUS_UNAVAILABLE, "%s (%s returned %d)", result_text(result), call, result);
}

static bool create_instance(GpuList *list, Error *error)
{
    list->loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    PFN_vkGetInstanceProcAddr find =
        list->loader ? (PFN_vkGetInstanceProcAddr)dlsym(list->loader, "vkGetInstanceProcAddr") : NULL;
    if (!find)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "no Vulkan loader (Debian: libvulkan1): %s", dlerror());

    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "nrfilter",
        .apiVersion = VK_API_VERSION_1_2,
    };
    const VkInstanceCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    const struct {
        DECLARE_FUNCTION(vkCreateInstance)
    } loader = {(PFN_vkCreateInstance)find(NULL, "vkCreateInstance")};
    VkInstance instance = VK_NULL_HANDLE;
    if (!GPU_CALL(error, &loader, vkCreateInstance, &create, NULL, &instance))
        return false;
    list->instance = instance;
    list->find = find;
#define LOAD(name) list->name = (PFN_##name)find(instance, #name);
    INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
    return true;
}

static bool find_extensions(const GpuList *list, VkPhysicalDevice device, Extensions *found, Error *error)
{
    uint32_t count = 0;
    if (!GPU_CALL(error, list, vkEnumerateDeviceExtensionProperties, device, NULL, &count, NULL))
        return false;
    VkExtensionProperties *all = memory_new(count, sizeof *all, error);
    const bool ok =
        all && GPU_CALL(error, list, vkEnumerateDeviceExtensionProperties, device, NULL, &count, all);
    for (uint32_t i = 0; ok && i < count; i++) {
        const char *name = all[i].extensionName;
        found->binary_import |= !strcmp(name, VK_NVX_BINARY_IMPORT_EXTENSION_NAME);
        found->kernel_launch |= !strcmp(name, KERNEL_LAUNCH_EXTENSION);
        found->matrices |= !strcmp(name, MATRIX_EXTENSION);
        found->subgroup_size |= !strcmp(name, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
        found->sm_builtins |= !strcmp(name, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
        found->memory_budget |= !strcmp(name, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    }
    free(all);
    return ok;
}

static void read_properties(const GpuList *list, ListedDevice *device, const Extensions *extensions)
{
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV sm = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV,
    };
    VkPhysicalDeviceVulkan11Properties core11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
        .pNext = extensions->sm_builtins ? &sm : NULL,
    };
    VkPhysicalDeviceVulkan12Properties core12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
        .pNext = &core11,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &core12,
    };
    list->vkGetPhysicalDeviceProperties2(device->handle, &properties);
    GpuInfo *info = &device->info;
    snprintf(info->driver, sizeof info->driver, "%s %s", core12.driverName, core12.driverInfo);
    memcpy(info->uuid, core11.deviceUUID, sizeof info->uuid);
    info->max_allocation =
        core11.maxMemoryAllocationSize < SIZE_MAX ? core11.maxMemoryAllocationSize : SIZE_MAX;
    info->keeps_half_subnormals =
        core12.shaderDenormPreserveFloat16 &&
        core12.denormBehaviorIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    info->multiprocessors = (int)sm.shaderSMCount;
    info->warps_per_multiprocessor = (int)sm.shaderWarpsPerSM;
}

static void read_features(const GpuList *list, ListedDevice *device, const Extensions *extensions)
{
    VkPhysicalDeviceVulkan12Features core12 = {.sType =
                                                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &core12};
    list->vkGetPhysicalDeviceFeatures2(device->handle, &features);
    device->info.has_halves = core12.shaderFloat16;
    if (core12.shaderFloat16 && core12.vulkanMemoryModel && extensions->matrices && extensions->subgroup_size)
        device->info.matrix = gpu_find_matrix_shape(list, device->handle);
    device->info.has_binary_import = core12.bufferDeviceAddress && extensions->binary_import;
    device->info.has_kernel_launch =
        core12.bufferDeviceAddress && extensions->kernel_launch && !extensions->binary_import;
}

static void read_memory(const GpuList *list, ListedDevice *device, const Extensions *extensions)
{
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT,
    };
    VkPhysicalDeviceMemoryProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
        .pNext = extensions->memory_budget ? &budget : NULL,
    };
    list->vkGetPhysicalDeviceMemoryProperties2(device->handle, &properties);
    device->memory = properties.memoryProperties;
    for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &device->memory.memoryHeaps[i];
        const VkDeviceSize size = extensions->memory_budget ? budget.heapBudget[i] : heap->size;
        if (heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT &&
            size > budget.heapUsage[i] + device->info.free_memory)
            device->info.free_memory = size - budget.heapUsage[i];
    }
}

static bool describe(const GpuList *list, ListedDevice *device, Error *error)
{
    list->vkGetPhysicalDeviceProperties(device->handle, &device->info.properties);
    if (device->info.properties.apiVersion < VK_API_VERSION_1_2) {
        snprintf(device->info.driver, sizeof device->info.driver, "an old driver");
        return true;
    }
    Extensions extensions = {0};
    if (!find_extensions(list, device->handle, &extensions, error))
        return false;
    read_properties(list, device, &extensions);
    read_features(list, device, &extensions);
    read_memory(list, device, &extensions);
    return true;
}

/* Lower is better. */
static int rank(const GpuInfo *info)
{
    if (info->properties.apiVersion < VK_API_VERSION_1_2)
        return 3;
    if (gpu_is_software(info))
        return 2;
    return info->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0 : 1;
}

static bool find_devices(GpuList *list, Error *error)
{
    VkPhysicalDevice handles[MAX_GPUS];
    uint32_t count = MAX_GPUS;
    /* The loader also reports a failure when its drivers all lack their hardware. */
    if (list->vkEnumeratePhysicalDevices(list->instance, &count, handles) < VK_SUCCESS || !count)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "no Vulkan device was found");
    list->devices = memory_new(count, sizeof *list->devices, error);
    if (!list->devices)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ListedDevice device = {.handle = handles[i]};
        if (!describe(list, &device, error))
            return false;
        int place = list->count++;
        for (; place > 0 && rank(&list->devices[place - 1].info) > rank(&device.info); place--)
            list->devices[place] = list->devices[place - 1];
        list->devices[place] = device;
    }
    return true;
}

GpuList *gpu_list_open(const Log *log, Error *error)
{
    const double start = clock_seconds();
    GpuList *list = memory_new(1, sizeof *list, error);
    if (!list || !create_instance(list, error) || !find_devices(list, error)) {
        gpu_list_close(list);
        return NULL;
    }
    log_print(log, LOG_DETAIL, "created the Vulkan instance in %.0f ms", (clock_seconds() - start) * 1e3);
    return list;
}

void gpu_list_close(GpuList *list)
{
    if (!list)
        return;
    if (list->instance)
        list->vkDestroyInstance(list->instance, NULL);
    if (list->loader)
        dlclose(list->loader);
    free(list->devices);
    free(list);
}

int gpu_list_count(const GpuList *list)
{
    return list->count;
}

const GpuInfo *gpu_list_info(const GpuList *list, int index, Error *error)
{
    if (index >= 0 && index < list->count)
        return &list->devices[index].info;
    error_set(error, STATUS_UNAVAILABLE, "there is no device %d; the last that 'nrtool devices' lists is %d",
              index, list->count - 1);
    return NULL;
}
