/* A Vulkan device as the routes use it: buffers, compute shaders, and commands that are recorded once. */
#ifndef NR_ROUTE_VULKAN_GPU_H
#define NR_ROUTE_VULKAN_GPU_H

#include <stddef.h>
#include <stdint.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include "base/error.h"
#include "base/log.h"

/* Waiting, and submitting commands that were not split, are safe from any thread; all else belongs to one at
 * a time. */
typedef struct Gpu Gpu;

/* A cooperative matrix product of halves, M x K times K x N, by a subgroup of `threads`. */
typedef struct {
    int m, n, k, threads;
} MatrixShape;

/* What a device is opened for. A driver can fail on an extension that it lists, so none is enabled in vain.
 */
typedef enum { GPU_FOR_SHADERS, GPU_FOR_HALVES, GPU_FOR_MATRICES, GPU_FOR_PTX, GPU_USE_COUNT } GpuUse;

/* In a list, what the device offers. Of an open Gpu, what has been enabled. */
typedef struct {
    VkPhysicalDeviceProperties properties;
    char driver[2 * VK_MAX_DRIVER_INFO_SIZE]; /* its name and version */
    uint8_t uuid[VK_UUID_SIZE];
    size_t max_allocation;
    size_t free_memory;     /* when the device was opened */
    bool has_binary_import; /* VK_NVX_binary_import is enabled, and buffers have addresses */
    bool has_kernel_launch; /* likewise VK_NV_cuda_kernel_launch */
    bool has_halves, keeps_half_subnormals;
    MatrixShape
        matrix; /* the best that suits the fast kernels, with sums of halves and of floats; else zero */
    int multiprocessors; /* from VK_NV_shader_sm_builtins; else 0 */
    int warps_per_multiprocessor;
} GpuInfo;

static inline bool gpu_is_software(const GpuInfo *info)
{
    return info->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

enum { MAX_GPUS = 64 };

/* The Vulkan loader and its devices, of which there are from 1 to MAX_GPUS. They are sorted best first. */
typedef struct GpuList GpuList;

/* Here and below, failures of the loader or the device have STATUS_UNAVAILABLE. */
GpuList *gpu_list_open(const Log *log, Error *error);
void gpu_list_close(GpuList *list);
int gpu_list_count(const GpuList *list);

/* Fails if there is no such device. */
const GpuInfo *gpu_list_info(const GpuList *list, int index, Error *error);

/* Fails for a driver that is too old. Its `info` has only `properties` and `driver`. */
bool gpu_check_version(const GpuInfo *info, Error *error);

/* Borrows the list. */
Gpu *gpu_open(const GpuList *list, int index, GpuUse use, const Log *log, Error *error);
void gpu_close(Gpu *gpu);
const GpuInfo *gpu_info(const Gpu *gpu);

/* For extensions' own calls. */
VkDevice gpu_device(const Gpu *gpu);
PFN_vkVoidFunction gpu_function(const Gpu *gpu, const char *name);

/* Every Vulkan call that returns a result goes through this. */
#define GPU_CALL(error, table, function, ...) gpu_succeeded((table)->function(__VA_ARGS__), #function, error)
bool gpu_succeeded(VkResult result, const char *call, Error *error);

/* Buffers */

typedef enum { GPU_MEMORY_DEVICE, GPU_MEMORY_UPLOAD, GPU_MEMORY_DOWNLOAD } GpuMemory;

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    size_t size;
    void *mapped;     /* coherent; NULL for GPU_MEMORY_DEVICE */
    uint64_t address; /* 0 on a device that cannot launch PTX */
} GpuBuffer;

typedef struct {
    const GpuBuffer *buffer;
    size_t offset, size;
} GpuRange;

static inline GpuRange gpu_whole(const GpuBuffer *buffer)
{
    return (GpuRange){buffer, 0, buffer->size};
}

/* Fails if the device allows no buffer of this size. */
bool gpu_check_allocation(const GpuInfo *info, size_t size, Error *error);

bool gpu_buffer_open(Gpu *gpu, GpuBuffer *buffer, size_t size, GpuMemory memory, Error *error);
void gpu_buffer_close(Gpu *gpu, GpuBuffer *buffer); /* accepts a zeroed one */

/* Blocking copies, ordered after all earlier work of GPU_QUEUE_COMPUTE. Not for the per-frame path. */
bool gpu_upload(Gpu *gpu, GpuRange to, const void *from, Error *error);
bool gpu_download(Gpu *gpu, GpuRange from, void *to, Error *error);

/* Shaders */

typedef struct GpuShader GpuShader;

typedef struct {
    const uint32_t *code;
    size_t code_size; /* in bytes */
    int buffer_count; /* storage buffers at bindings 0, 1, ... of set 0 */
    size_t push_size;
    const uint32_t *constants; /* specialisation constants 0, 1, ... */
    int constant_count;
    int subgroup_size; /* if not 0, every subgroup is full and of this size; needs GPU_FOR_MATRICES */
} GpuShaderSource;

GpuShader *gpu_shader_open(Gpu *gpu, const GpuShaderSource *source, Error *error);
void gpu_shader_close(Gpu *gpu, GpuShader *shader);

/* Commands */

/*
 * A device with too few queues serves several of these with one. Buffers are shared by all of them.
 * GPU_QUEUE_BESIDE takes shaders that fill what GPU_QUEUE_COMPUTE leaves idle.
 */
typedef enum { GPU_QUEUE_COMPUTE, GPU_QUEUE_BESIDE, GPU_QUEUE_UPLOAD, GPU_QUEUE_DOWNLOAD } GpuQueue;

/* Recording functions keep their first failure, and gpu_commands_end reports it. */
typedef struct GpuCommands GpuCommands;

/* The commands may be submitted any number of times, and if they have no marks, also while they run. */
GpuCommands *gpu_commands_begin(Gpu *gpu, GpuQueue queue, Error *error);
bool gpu_commands_end(GpuCommands *commands, Error *error);
void gpu_commands_close(GpuCommands *commands);
VkCommandBuffer gpu_commands_handle(GpuCommands *commands);

void gpu_dispatch(GpuCommands *commands, const GpuShader *shader, const GpuRange *buffers, const void *push,
                  uint32_t groups_x, uint32_t groups_y, uint32_t groups_z);
void gpu_copy(GpuCommands *commands, GpuRange from, GpuRange to);

/* Orders dispatches and launches after earlier ones. Copies are not covered. */
void gpu_barrier(GpuCommands *commands);

/* Also orders copies and the host's reads, which costs tens of microseconds. */
void gpu_full_barrier(GpuCommands *commands);

/* What follows goes in a submission of its own, to keep each short of a desktop's watchdog. */
void gpu_split(GpuCommands *commands);

/* Likewise, but so that other queues can wait for what came before: see gpu_last_milestone. At most once. */
void gpu_set_milestone(GpuCommands *commands);

/*
 * Marks a time once all earlier commands are done. Returns the mark's number, counted from 0.
 * Commands that have marks must finish before they are submitted again.
 */
int gpu_mark_time(GpuCommands *commands);

/* Milliseconds from mark 0 to each of the first `count` marks, in the last finished submission.
 * They are all 0 on a queue that has no clock. */
bool gpu_read_times(GpuCommands *commands, int count, double *milliseconds, Error *error);

/* Timelines */

typedef struct {
    VkSemaphore timeline;
    uint64_t value;
} GpuPoint;

bool gpu_timeline_open(Gpu *gpu, VkSemaphore *timeline, Error *error);
void gpu_timeline_close(Gpu *gpu, VkSemaphore timeline);

/* Points without a timeline are left out. Commands that were split may wait here for earlier parts. */
bool gpu_submit(GpuCommands *commands, const GpuPoint *waits, int wait_count, GpuPoint signal, Error *error);

/* That of the commands' latest submission. It has no timeline if they have no milestone. */
GpuPoint gpu_last_milestone(const GpuCommands *commands);

/* Fails, and never hangs, if the device is lost or any submission has failed. */
bool gpu_wait(Gpu *gpu, GpuPoint point, Error *error);

/* For destructors: returns once nothing that was submitted still runs. */
void gpu_drain(Gpu *gpu);

/* Submits and waits. */
bool gpu_run(GpuCommands *commands, Error *error);

#endif
