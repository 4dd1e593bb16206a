/* The tensor route, beyond what kernels.h asks of it. */
#ifndef NR_ROUTE_VULKAN_TENSOR_TENSOR_H
#define NR_ROUTE_VULKAN_TENSOR_TENSOR_H

#include "route/vulkan/kernels.h"

/* The start-up self-test, with up to PROBE_ALL_ROUNDS rounds. */
bool tensor_self_test(Gpu *gpu, int rounds, Arithmetic *arithmetic, Error *error);

#endif
