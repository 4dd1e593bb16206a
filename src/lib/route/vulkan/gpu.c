/* Opens a device and its queues. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "route/vulkan/gpu_private.h"

enum { MAX_FAMILIES = 32 };

/* Copies go to a family that does nothing else, if there is one: its engines run beside the shaders. */
static bool choose_queues(Gpu *gpu, Error *error)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    gpu->list->vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical.handle, &count, families);
    uint32_t compute = 0;
    while (compute < count && !(families[compute].queueFlags & VK_QUEUE_COMPUTE_BIT))
        compute++;
    if (compute == count)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "the device has no compute queue");
    for (int i = 0; i < QUEUE_COUNT; i++)
        gpu->queues[i] = (DeviceQueue){.family = compute, .clock_bits = families[compute].timestampValidBits};
    /*
     * NVIDIA's driver gives two queues of the graphics family turns, but runs those of the compute family
     * side by side. On an H200 the latter also go from one submission to the next soonest, so PTX runs there.
     */
    for (uint32_t i = compute + 1; i < count; i++) {
        if ((families[i].queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) != VK_QUEUE_COMPUTE_BIT)
            continue;
        DeviceQueue queue = {.family = i, .clock_bits = families[i].timestampValidBits};
        if (gpu_has_addresses(gpu_info(gpu)) && families[i].queueCount > 1) {
            gpu->queues[GPU_QUEUE_COMPUTE] = queue;
            queue.index = 1;
        }
        gpu->queues[GPU_QUEUE_BESIDE] = queue;
        break;
    }

    const VkQueueFlags harmless = VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT;
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & ~harmless) != VK_QUEUE_TRANSFER_BIT)
            continue;
        DeviceQueue queue = {.family = i, .clock_bits = families[i].timestampValidBits, .only_copies = true};
        gpu->queues[GPU_QUEUE_UPLOAD] = queue;
        queue.index = families[i].queueCount > 1;
        gpu->queues[GPU_QUEUE_DOWNLOAD] = queue;
        break;
    }
    return true;
}

static void list_families(Gpu *gpu)
{
    for (int i = 0; i < QUEUE_COUNT; i++) {
        uint32_t listed = 0;
        while (listed < gpu->family_count && gpu->families[listed] != gpu->queues[i].family)
            listed++;
        if (listed == gpu->family_count)
            gpu->families[gpu->family_count++] = gpu->queues[i].family;
    }
}

static uint32_t queues_in_family(const Gpu *gpu, uint32_t family)
{
    uint32_t count = 0;
    for (const DeviceQueue *queue = gpu->queues; queue < gpu->queues + QUEUE_COUNT; queue++)
        if (queue->family == family && queue->index >= count)
            count = queue->index + 1;
    return count;
}

static bool create_device(Gpu *gpu, Error *error)
{
    const GpuInfo *info = gpu_info(gpu);
    const float priorities[] = {0.5F, 0.5F};
    VkDeviceQueueCreateInfo queues[QUEUE_COUNT];
    list_families(gpu);
    for (uint32_t i = 0; i < gpu->family_count; i++)
        queues[i] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = gpu->families[i],
                                              .queueCount = queues_in_family(gpu, gpu->families[i]),
                                              .pQueuePriorities = priorities};

    NewerFeatures launch = {KERNEL_LAUNCH_FEATURES_TYPE, .enabled = VK_TRUE};
    NewerFeatures matrices = {MATRIX_FEATURES_TYPE, .enabled = VK_TRUE};
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroups = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT, &matrices, VK_TRUE, VK_TRUE};
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .hostQueryReset = VK_TRUE,
        .timelineSemaphore = VK_TRUE,
        .bufferDeviceAddress = gpu_has_addresses(info),
        .shaderFloat16 = info->has_halves,
        .vulkanMemoryModel = info->matrix.m != 0,
    };
    const char *extensions[2] = {0};
    uint32_t extension_count = 0;
    if (info->matrix.m) {
        features.pNext = &subgroups;
        extensions[extension_count++] = MATRIX_EXTENSION;
        extensions[extension_count++] = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
    } else if (info->has_kernel_launch) {
        features.pNext = &launch;
        extensions[extension_count++] = KERNEL_LAUNCH_EXTENSION;
    } else if (info->has_binary_import) {
        extensions[extension_count++] = VK_NVX_BINARY_IMPORT_EXTENSION_NAME;
    }
    const VkDeviceCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = gpu->family_count,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VkDevice device = VK_NULL_HANDLE;
    if (!GPU_CALL(error, gpu->list, vkCreateDevice, gpu->physical.handle, &create, NULL, &device)) {
        if (gpu_has_addresses(info))
            error_prefix(error, "launching PTX needs the kernel module nvidia_uvm");
        return false;
    }
    gpu->device = device;
#define LOAD(name) gpu->name = (PFN_##name)gpu_function(gpu, #name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
    for (int i = 0; i < QUEUE_COUNT; i++)
        gpu->vkGetDeviceQueue(device, gpu->queues[i].family, gpu->queues[i].index, &gpu->queues[i].handle);
    return true;
}

static void keep_only(GpuInfo *info, GpuUse use)
{
    info->has_binary_import &= use == GPU_FOR_PTX;
    info->has_kernel_launch &= use == GPU_FOR_PTX;
    info->has_halves &= use == GPU_FOR_HALVES || use == GPU_FOR_MATRICES;
    if (use != GPU_FOR_MATRICES)
        info->matrix = (MatrixShape){0};
}

bool gpu_check_version(const GpuInfo *info, Error *error)
{
    return info->properties.apiVersion >= VK_API_VERSION_1_2 ||
           FAIL_WITH(error, STATUS_UNAVAILABLE, "the driver is older than Vulkan 1.2");
}

Gpu *gpu_open(const GpuList *list, int index, GpuUse use, const Log *log, Error *error)
{
    const double start = clock_seconds();
    const GpuInfo *info = gpu_list_info(list, index, error);
    if (!info || !gpu_check_version(info, error))
        return NULL;
    Gpu *gpu = memory_new(1, sizeof *gpu, error);
    if (!gpu)
        return NULL;
    gpu->list = list;
    gpu->physical = list->devices[index];
    keep_only(&gpu->physical.info, use);
    gpu->queue_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (!choose_queues(gpu, error) || !create_device(gpu, error)) {
        gpu_close(gpu);
        return NULL;
    }
    log_print(log, LOG_DETAIL, "opened device %d, %s (%s), in %.0f ms; copies %s", index,
              info->properties.deviceName, info->driver, (clock_seconds() - start) * 1e3,
              gpu->queues[GPU_QUEUE_UPLOAD].only_copies ? "run beside the shaders"
                                                        : "share the shaders' queue");
    return gpu;
}

void gpu_close(Gpu *gpu)
{
    if (!gpu)
        return;
    if (gpu->device) {
        gpu_drain(gpu);
        gpu_commands_close(gpu->copier);
        gpu_buffer_close(gpu, &gpu->staging);
        gpu_timeline_close(gpu, gpu->last_part.timeline);
        gpu->vkDestroyDevice(gpu->device, NULL);
    }
    pthread_mutex_destroy(&gpu->queue_lock);
    free(gpu);
}

const GpuInfo *gpu_info(const Gpu *gpu)
{
    return &gpu->physical.info;
}

VkDevice gpu_device(const Gpu *gpu)
{
    return gpu->device;
}

PFN_vkVoidFunction gpu_function(const Gpu *gpu, const char *name)
{
    return gpu->list->vkGetDeviceProcAddr(gpu->device, name);
}
