/* The half of vulkan_backend that runs networks. */
#ifndef NR_ROUTE_VULKAN_BACKEND_H
#define NR_ROUTE_VULKAN_BACKEND_H

#include "route/vulkan/kernels.h"

/* Fails with STATUS_UNAVAILABLE if the weights and tensors of this plan, and `spare` bytes, would not fit the
 * device. */
bool vulkan_check_memory(const GpuInfo *info, const GpuKernels *kernels, const Model *model, const Plan *plan,
                         size_t spare, Error *error);

/* As in Backend. */
bool vulkan_native_noise(Route *route, Size field, uint32_t seed, Half *features, Error *error);
bool vulkan_network_open(Network *network, Error *error);
void vulkan_network_close(Network *network);
bool vulkan_run(Network *network, const Half *features, Half *head, const TensorObserver *observer,
                Error *error);
bool vulkan_time(Network *network, const Half *features, int runs, double *milliseconds, Error *error);
ProfileRow *vulkan_profile(Network *network, const Half *features, int *row_count, Error *error);

#endif
