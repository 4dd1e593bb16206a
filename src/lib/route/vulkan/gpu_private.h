/* Shared by the gpu*.c files alone. */
#ifndef NR_ROUTE_VULKAN_GPU_PRIVATE_H
#define NR_ROUTE_VULKAN_GPU_PRIVATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "route/vulkan/gpu.h"

#define INSTANCE_FUNCTIONS(X)               \
    X(vkDestroyInstance)                    \
    X(vkCreateDevice)                       \
    X(vkEnumerateDeviceExtensionProperties) \
    X(vkEnumeratePhysicalDevices)           \
    X(vkGetDeviceProcAddr)                  \
    X(vkGetPhysicalDeviceFeatures2)         \
    X(vkGetPhysicalDeviceMemoryProperties2) \
    X(vkGetPhysicalDeviceProperties)        \
    X(vkGetPhysicalDeviceProperties2)       \
    X(vkGetPhysicalDeviceQueueFamilyProperties)

#define DEVICE_FUNCTIONS(X)          \
    X(vkAllocateCommandBuffers)      \
    X(vkAllocateDescriptorSets)      \
    X(vkAllocateMemory)              \
    X(vkBeginCommandBuffer)          \
    X(vkBindBufferMemory)            \
    X(vkCmdBindDescriptorSets)       \
    X(vkCmdBindPipeline)             \
    X(vkCmdCopyBuffer)               \
    X(vkCmdDispatch)                 \
    X(vkCmdPipelineBarrier)          \
    X(vkCmdPushConstants)            \
    X(vkCmdWriteTimestamp)           \
    X(vkCreateBuffer)                \
    X(vkCreateCommandPool)           \
    X(vkCreateComputePipelines)      \
    X(vkCreateDescriptorPool)        \
    X(vkCreateDescriptorSetLayout)   \
    X(vkCreatePipelineLayout)        \
    X(vkCreateQueryPool)             \
    X(vkCreateSemaphore)             \
    X(vkCreateShaderModule)          \
    X(vkDestroyBuffer)               \
    X(vkDestroyCommandPool)          \
    X(vkDestroyDescriptorPool)       \
    X(vkDestroyDescriptorSetLayout)  \
    X(vkDestroyDevice)               \
    X(vkDestroyPipeline)             \
    X(vkDestroyPipelineLayout)       \
    X(vkDestroyQueryPool)            \
    X(vkDestroySemaphore)            \
    X(vkDestroyShaderModule)         \
    X(vkDeviceWaitIdle)              \
    X(vkEndCommandBuffer)            \
    X(vkFreeMemory)                  \
    X(vkGetBufferDeviceAddress)      \
    X(vkGetBufferMemoryRequirements) \
    X(vkGetDeviceQueue)              \
    X(vkGetQueryPoolResults)         \
    X(vkGetSemaphoreCounterValue)    \
    X(vkMapMemory)                   \
    X(vkQueueSubmit)                 \
    X(vkResetCommandPool)            \
    X(vkResetQueryPool)              \
    X(vkUpdateDescriptorSets)        \
    X(vkWaitSemaphores)

#define DECLARE_FUNCTION(name) PFN_##name name;

/* Debian 12's headers are older than these extensions. */
#define KERNEL_LAUNCH_EXTENSION "VK_NV_cuda_kernel_launch"
#define MATRIX_EXTENSION "VK_KHR_cooperative_matrix"

enum {
    KERNEL_LAUNCH_FEATURES_TYPE = 1000307003,
    MATRIX_FEATURES_TYPE = 1000506000,
    MATRIX_PROPERTIES_TYPE = 1000506001
};

/* The features of either. We need only the first of each. */
typedef struct {
    uint32_t type;
    void *next;
    VkBool32 enabled, second;
} NewerFeatures;

enum { QUEUE_COUNT = GPU_QUEUE_DOWNLOAD + 1, MAX_BINDINGS = 20, POOL_MARKS = 512 };

typedef struct {
    VkPhysicalDevice handle;
    GpuInfo info;
    VkPhysicalDeviceMemoryProperties memory;
} ListedDevice;

struct GpuList {
    void *loader;
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
    ListedDevice *devices;
    int count;
    INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
};

typedef struct {
    VkQueue handle;
    uint32_t family, index;
    uint32_t clock_bits;
    bool only_copies;
} DeviceQueue;

struct Gpu {
    const GpuList *list;
    ListedDevice physical;
    VkDevice device;
    DeviceQueue queues[QUEUE_COUNT];
    uint32_t families[QUEUE_COUNT], family_count; /* those of the queues, each once */
    pthread_mutex_t queue_lock;
    atomic_int failure; /* the VkResult of a failed submission */
    GpuPoint last_part; /* of split commands; see gpu_submit */
    GpuBuffer staging;  /* these two serve the blocking copies */
    GpuCommands *copier;
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)
};

struct GpuShader {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    uint32_t buffer_count, push_size;
};

struct GpuCommands {
    Gpu *gpu;
    const DeviceQueue *queue;
    Error error; /* the first failure while recording */
    VkCommandPool pool;
    VkCommandBuffer *parts; /* one for each submission */
    int part_count;
    VkDescriptorPool *set_pools;
    int set_pool_count, sets_left;
    VkQueryPool *mark_pools;
    int mark_pool_count, mark_count;
    GpuPoint last_run;
    GpuPoint milestone;
    int parts_to_milestone; /* 0 if there is none */
};

/* Empties commands that have one part, and no dispatches or marks. It is far quicker than making new ones. */
bool gpu_commands_restart(GpuCommands *commands, Error *error);

/* gpu_matrix.c: for a device that lists MATRIX_EXTENSION and the one for the size of subgroups. */
MatrixShape gpu_find_matrix_shape(const GpuList *list, VkPhysicalDevice device);

static inline bool gpu_has_addresses(const GpuInfo *info)
{
    return info->has_binary_import || info->has_kernel_launch;
}

#endif
