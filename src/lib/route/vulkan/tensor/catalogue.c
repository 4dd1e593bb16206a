/* Finds a kernel's entry and its launch bounds in the text of the embedded PTX. */
#include "route/vulkan/tensor/catalogue.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const KernelShape kernel_shapes[KERNEL_COUNT] = {
    [KERNEL_PROBE] = {"probe_arithmetic", 0},  [KERNEL_CLEAR] = {"clear_counters", 0},
    [KERNEL_NOISE] = {"native_noise", 0},      [KERNEL_PRE] = {"narrow_pre", 0},
    [KERNEL_NARROW] = {"narrow_plain", 0},     [KERNEL_NARROW_MERGE] = {"narrow_merge", 0},
    [KERNEL_POST] = {"narrow_post", 0},        [KERNEL_EXPERTS_64] = {"experts_64", 1},
    [KERNEL_EXPERTS_128] = {"experts_128", 1}, [KERNEL_EXPERTS_256] = {"experts_256", 1},
    [KERNEL_SLICED] = {"sliced_blocks", 8},    [KERNEL_VIT] = {"vit_blocks", 24},
};

/* Moves `module` on to the one that has the kernel. The build embeds every kernel for every generation. */
static const char *find_entry(const char **module, Kernel kernel)
{
    char heading[64];
    snprintf(heading, sizeof heading, ".entry %s(", kernel_shapes[kernel].name);
    const char *entry = NULL;
    for (entry = strstr(*module, heading); !entry; entry = strstr(*module, heading))
        *module += strlen(*module) + 1;
    return entry;
}

const char *module_with_kernel(const char *modules, Kernel kernel)
{
    find_entry(&modules, kernel);
    return modules;
}

uint32_t kernel_warpgroups(const char *modules, Kernel kernel)
{
    static const char directive[] = ".maxntid";
    const char *bounds = strstr(find_entry(&modules, kernel), directive);
    assert(bounds);
    return (uint32_t)strtoul(bounds + strlen(directive), NULL, 10) / WARPGROUP;
}
