/* What a launch of a schedule has computed, for captures and profiles. */
#ifndef NR_ROUTE_VULKAN_TENSOR_INSPECT_H
#define NR_ROUTE_VULKAN_TENSOR_INSPECT_H

#include "route/vulkan/tensor/schedule.h"

/* Copies bytes out of the arena. */
typedef bool ArenaReader(void *context, size_t offset, size_t size, void *to, Error *error);

/* With PLAN_ALL_TENSORS: shows the named tensors that `launch` has just written, but not the head. */
bool schedule_observe(const Schedule *schedule, int launch, ArenaReader *read, void *context,
                      const TensorObserver *observer, Error *error);

void schedule_describe(const Schedule *schedule, int launch, ProfileRow *row);

#endif
