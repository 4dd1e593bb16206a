/*
 * A libvulkan.so.1 that passes a software device off as an integrated GPU without 16-bit floats. It forwards
 * to the loader that $REAL_VULKAN names. $DISGUISE adds one fault that real drivers have:
 *
 *     few-buffers    it binds only 8 buffers to a shader
 *     no-uvm         it lists NVIDIA's extension for PTX, and cannot open a device with it
 *     late-failure   it opens, and then refuses the frame steps' pipelines
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

enum { FEW_BUFFERS = 8 };

PFN_vkVoidFunction find_for_instance(VkInstance instance, const char *name) __asm__("vkGetInstanceProcAddr");

static VkInstance known_instance; /* the calls that stand in for the loader's are not given it */

static bool has_fault(const char *name)
{
    const char *chosen = getenv("DISGUISE");
    return chosen && !strcmp(chosen, name);
}

static PFN_vkVoidFunction find_real(const char *name)
{
    void *loader = dlopen(getenv("REAL_VULKAN"), RTLD_NOW | RTLD_LOCAL);
    return ((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr"))(known_instance, name);
}

#define REAL(name) ((PFN_##name)find_real(#name))

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    REAL(vkGetPhysicalDeviceProperties)(device, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    properties->vendorID = properties->deviceID = 0;
    if (has_fault("few-buffers"))
        properties->limits.maxPerStageDescriptorStorageBuffers = FEW_BUFFERS;
}

static void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *features)
{
    REAL(vkGetPhysicalDeviceFeatures2)(device, features);
    VkPhysicalDeviceVulkan12Features *core12 = features->pNext;
    if (core12 && core12->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)
        core12->shaderFloat16 = VK_FALSE;
}

static VkResult list_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                VkExtensionProperties *all)
{
    const VkResult result = REAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, all);
    if (all && has_fault("no-uvm"))
        snprintf(all->extensionName, sizeof all->extensionName, VK_NVX_BINARY_IMPORT_EXTENSION_NAME);
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *create,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    if (create->enabledExtensionCount && has_fault("no-uvm"))
        return VK_ERROR_INITIALIZATION_FAILED;
    return REAL(vkCreateDevice)(physical, create, allocator, device);
}

static VkResult create_set_layout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *create,
                                  const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *layout)
{
    if (create->bindingCount > FEW_BUFFERS && has_fault("late-failure"))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return REAL(vkCreateDescriptorSetLayout)(device, create, allocator, layout);
}

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name)
{
    if (!strcmp(name, "vkCreateDescriptorSetLayout"))
        return (PFN_vkVoidFunction)create_set_layout;
    return REAL(vkGetDeviceProcAddr)(device, name);
}

PFN_vkVoidFunction find_for_instance(VkInstance instance, const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } stand_ins[] = {
        {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties},
        {"vkGetPhysicalDeviceFeatures2", (PFN_vkVoidFunction)get_features},
        {"vkEnumerateDeviceExtensionProperties", (PFN_vkVoidFunction)list_extensions},
        {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)find_for_device},
    };
    known_instance = instance;
    for (size_t place = 0; place < sizeof stand_ins / sizeof *stand_ins; place++)
        if (!strcmp(name, stand_ins[place].name))
            return stand_ins[place].function;
    return find_real(name);
}
