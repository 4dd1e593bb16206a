/* Vulkan for tests. */
#ifndef NR_TESTS_SUPPORT_GPU_H
#define NR_TESTS_SUPPORT_GPU_H

#include "route/vulkan/gpu.h"

/*
 * Returns false if there is no Vulkan device. If the best one is in software, this process and its children
 * use the validation layer from now on, with synchronisation checks: any message goes to stdout and raises
 * SIGTRAP. Exits if that layer is not installed.
 */
bool test_validate_vulkan(void);

/* Inside a cmocka test: the same, and skips the test if there is no device. */
void test_require_vulkan(void);

/* Inside a cmocka test: the same, and opens the best device. */
Gpu *test_gpu_open(void);
const GpuList *test_gpu_list(void);

#endif
