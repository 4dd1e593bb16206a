#include "route/vulkan/tensor/catalogue.h"

#include <stdio.h>
#include <string.h>

const KernelShape kernel_shapes[KERNEL_COUNT] = {
    [KERNEL_PROBE] = {"probe_arithmetic", 1, 0},
    [KERNEL_CLEAR] = {"clear_counters", PLAIN_THREADS / WARPGROUP, 0},
    [KERNEL_NOISE] = {"native_noise", PLAIN_THREADS / WARPGROUP, 0},
    [KERNEL_PRE] = {"narrow_pre", NARROW_GROUPS, 0},
    [KERNEL_NARROW] = {"narrow_plain", NARROW_GROUPS, 0},
    [KERNEL_NARROW_MERGE] = {"narrow_merge", NARROW_GROUPS, 0},
    [KERNEL_POST] = {"narrow_post", NARROW_GROUPS, 0},
    [KERNEL_EXPERTS_64] = {"experts_64", CHAIN_GROUPS, 1},
    [KERNEL_EXPERTS_128] = {"experts_128", CHAIN_GROUPS, 1},
    [KERNEL_EXPERTS_256] = {"experts_256", WIDEST_EXPERTS_GROUPS, 1},
    [KERNEL_SLICED] = {"sliced_blocks", CHAIN_GROUPS, 8},
    [KERNEL_VIT] = {"vit_blocks", CHAIN_GROUPS, 24},
};

const char *module_with_kernel(const char *modules, Kernel kernel)
{
    char entry[64];
    snprintf(entry, sizeof entry, ".entry %s(", kernel_shapes[kernel].name);
    while (*modules && !strstr(modules, entry))
        modules += strlen(modules) + 1;
    return modules;
}
