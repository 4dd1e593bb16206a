#include "route/vulkan/gpu_share.h"

#include <stdlib.h>

#include "base/memory.h"

typedef struct {
    Gpu *gpu; /* NULL while it has no users */
    int users;
} SharedGpu;

typedef struct GpuShare {
    GpuList *list;
    int members;
    SharedGpu gpus[MAX_GPUS * GPU_USE_COUNT];
} GpuShare;

const GpuList *gpu_share_join(Device *device, Error *error)
{
    if (!device->gpus) {
        GpuShare *share = memory_new(1, sizeof *share, error);
        GpuList *list = share ? gpu_list_open(&device->log, error) : NULL;
        if (!list) {
            free(share);
            return NULL;
        }
        share->list = list;
        device->gpus = share;
    }
    device->gpus->members++;
    return device->gpus->list;
}

const GpuList *gpu_share_list(const Device *device)
{
    return device->gpus->list;
}

void gpu_share_leave(Device *device)
{
    if (--device->gpus->members > 0)
        return;
    gpu_list_close(device->gpus->list);
    free(device->gpus);
    device->gpus = NULL;
}

Gpu *gpu_share_take(Device *device, int index, GpuUse use, Error *error)
{
    SharedGpu *shared = &device->gpus->gpus[index * GPU_USE_COUNT + use];
    if (!shared->gpu)
        shared->gpu = gpu_open(device->gpus->list, index, use, &device->log, error);
    if (shared->gpu)
        shared->users++;
    return shared->gpu;
}

void gpu_share_return(Device *device, const Gpu *gpu)
{
    for (SharedGpu *shared = device->gpus->gpus; shared < device->gpus->gpus + COUNT_OF(device->gpus->gpus);
         shared++) {
        if (shared->gpu == gpu && --shared->users == 0) {
            gpu_close(shared->gpu);
            shared->gpu = NULL;
        }
    }
}
