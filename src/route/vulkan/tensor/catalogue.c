#include "route/vulkan/tensor/catalogue.h"

#include <stdio.h>
#include <string.h>

const KernelShape kernel_shapes[KERNEL_COUNT] = {
    [KERNEL_PROBE] = {"probe_arithmetic", WARPGROUP, 1, false},
    [KERNEL_CLEAR] = {"clear_counters", PLAIN_THREADS, 1, false},
    [KERNEL_NOISE] = {"native_noise", PLAIN_THREADS, 1, false},
    [KERNEL_PRE] = {"narrow_pre", (NARROW_GROUPS * WARPGROUP), NARROW_BLOCKS, false},
    [KERNEL_NARROW] = {"narrow_plain", (NARROW_GROUPS * WARPGROUP), NARROW_BLOCKS, false},
    [KERNEL_NARROW_MERGE] = {"narrow_merge", (NARROW_GROUPS * WARPGROUP), NARROW_BLOCKS, false},
    [KERNEL_POST] = {"narrow_post", (NARROW_GROUPS * WARPGROUP), NARROW_BLOCKS, false},
    [KERNEL_EXPERTS_64] = {"experts_64", (EXPERTS64_GROUPS * WARPGROUP), EXPERTS64_BLOCKS, true},
    [KERNEL_EXPERTS_128] = {"experts_128", (EXPERTS128_GROUPS * WARPGROUP), EXPERTS128_BLOCKS, true},
    [KERNEL_EXPERTS_256] = {"experts_256", (EXPERTS256_GROUPS * WARPGROUP), EXPERTS256_BLOCKS, true},
    [KERNEL_SLICED] = {"sliced_blocks", (WIDE_GROUPS * WARPGROUP), WIDE_BLOCKS, true},
    [KERNEL_VIT] = {"vit_blocks", (WIDE_GROUPS * WARPGROUP), WIDE_BLOCKS, true},
};

const char *module_with_kernel(const char *modules, Kernel kernel)
{
    char entry[64];
    snprintf(entry, sizeof entry, ".entry %s(", kernel_shapes[kernel].name);
    while (*modules && !strstr(modules, entry))
        modules += strlen(modules) + 1;
    return modules;
}
