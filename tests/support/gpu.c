#include "tests/support/gpu.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <cmocka.h>

static const Log quiet = {0};

static const char layer_settings[] =
    "khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT\n"
    "khronos_validation.disables = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT\n"
    "khronos_validation.report_flags = error,warn,perf\n"
    "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK\n";

/* The layer reads its settings only from a file. This one has no name, and children inherit it. */
static bool enable_layer(void)
{
    if (!dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY))
        return false;
    const int file = memfd_create("vk_layer_settings", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return dprintf(file, "%s", layer_settings) > 0 && !setenv("VK_LAYER_SETTINGS_PATH", path, 1) &&
           !setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 1);
}

bool test_validate_vulkan(void)
{
    if (getenv("VK_LAYER_SETTINGS_PATH"))
        return true;
    Error error = {0};
    GpuList *list = gpu_list_open(&quiet, &error);
    if (!list)
        return false;
    const bool is_software = gpu_is_software(gpu_list_info(list, 0, &error));
    gpu_list_close(list);
    if (is_software && !enable_layer()) {
        fputs("the tests need the Vulkan validation layer (Debian: vulkan-validationlayers)\n", stderr);
        exit(EXIT_FAILURE);
    }
    return true;
}

void test_require_vulkan(void)
{
    if (!test_validate_vulkan())
        skip();
}

const GpuList *test_gpu_list(void)
{
    static GpuList *list; /* a Gpu borrows it, so it stays until the program ends */
    test_require_vulkan();
    Error error = {0};
    if (!list)
        list = gpu_list_open(&quiet, &error);
    if (!list)
        fail_msg("%s", error.message);
    return list;
}

Gpu *test_gpu_open(void)
{
    Error error = {0};
    Gpu *gpu = gpu_open(test_gpu_list(), 0, GPU_FOR_PTX, &quiet, &error);
    if (!gpu)
        fail_msg("%s", error.message);
    return gpu;
}
