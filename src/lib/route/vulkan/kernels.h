/* What the GPU routes supply: kernels that take a plan's features to its head. */
#ifndef NR_ROUTE_VULKAN_KERNELS_H
#define NR_ROUTE_VULKAN_KERNELS_H

#include "route/backend.h"
#include "route/vulkan/gpu.h"

/* The `state` of a Route on vulkan_backend. */
typedef struct {
    Gpu *gpu;
    const GpuKernels *kernels;
    void *state; /* the kernels' own: modules and weights */
} GpuRoute;

/* The `state` of a Network on vulkan_backend. The back end owns the two buffers; kernels never write
 * `features`. */
typedef struct {
    GpuBuffer features;     /* halves, [field][FEATURE_LANES] */
    GpuBuffer head;         /* halves, [field][OUTPUT_LANES] */
    int launch_count;       /* set by the kernels */
    double submission_flop; /* likewise: the most work for one submission, or 0 for no limit */
    int first_sharing;      /* likewise: the first launch that another queue's work hardly delays, or 0 */
    void *state;            /* the kernels' own: tensors and launches */
} GpuNetwork;

/* The two buffers alone. */
bool gpu_network_open_ends(GpuNetwork *network, Gpu *gpu, const Plan *plan, Error *error);
void gpu_network_close_ends(GpuNetwork *network, Gpu *gpu);

/* The close functions are called after a failed open too. */
struct GpuKernels {
    GpuUse use;

    /* Why the device cannot run these kernels, or NULL if it is worth trying. May itself be NULL. */
    const char *(*obstacle)(const GpuInfo *info);

    /*
     * Runs the start-up self-test alone. Fails with STATUS_UNAVAILABLE if the device has neither
     * arithmetic.
     */
    bool (*self_test)(Gpu *gpu, Arithmetic *arithmetic, Error *error);

    /* Prints what we need to know of a card that we do not have, whether or not it passes. May be NULL. */
    void (*report)(Gpu *gpu, FILE *file);

    /* Passes the self-test, sets `route->info.arithmetic` and uploads the weights. */
    bool (*open)(Route *route, Error *error);
    void (*close)(Route *route);

    /* Device memory for the weights and for this plan's tensors, less the features and the head. */
    size_t (*memory_needed)(const Model *model, const Plan *plan);

    /* Adds its own bytes to `network->memory`. */
    bool (*network_open)(Network *network, Error *error);
    void (*network_close)(Network *network);

    /* Records one launch. The caller puts a gpu_barrier between launches. */
    void (*record)(Network *network, int launch, GpuCommands *commands);

    /* Fills all of the row but `milliseconds`. */
    void (*describe)(const Network *network, int launch, ProfileRow *row);

    /*
     * With PLAN_ALL_TENSORS, once `launch` has run and before the next one does: shows the observer the named
     * tensors that it completed. The head is the caller's to show. NULL for kernels that take only
     * PLAN_HEAD_ONLY.
     */
    bool (*observe)(Network *network, int launch, const TensorObserver *observer, Error *error);

    /* Overwrites lanes 0 to 2, with the 32-bit seed that `seed` holds when the commands run. NULL if it
     * cannot. */
    void (*record_native_noise)(Route *route, Size field, GpuRange seed, GpuRange features,
                                GpuCommands *commands);
};

/* Records every launch of a network on vulkan_backend, with barriers between them but not around them. */
void gpu_record_network(Network *network, GpuCommands *commands);

/* The same, with a milestone before the launch `first_sharing`, if the network has one. */
void gpu_record_network_to_share(Network *network, GpuCommands *commands);

#endif
