/*
 * fast-compile: has the best device's driver compile every kernel of the matrix and half routes, and runs
 * none. It is for a driver without its card; docs/hardware.md has the command for AMD's.
 */
#include <stdio.h>

#include "route/vulkan/fast/fast.h"

static bool compile_all(const GpuList *list, TileKind tiles, const Plan *plan, Error *error)
{
    static FastProgram program;
    Gpu *gpu =
        gpu_open(list, 0, tiles == TILES_IN_PAIRS ? GPU_FOR_HALVES : GPU_FOR_MATRICES, &(Log){0}, error);
    if (!gpu)
        return false;
    FastDevice device = {
        .gpu = gpu, .pool = pool_open(1, error), .style = fast_style_plain(gpu_info(gpu), tiles)};
    bool ok = device.pool && (device.style.shape.m || FAIL(error, "the device has no cooperative matrices"));
    program = (FastProgram){0};
    if (ok)
        fast_list_launches(&program, plan, &device.style);
    for (const FastLaunch *launch = program.launches; ok && launch < program.launches + program.launch_count;
         launch++) {
        const int known = device.pipeline_count;
        fast_device_want(&device, &launch->variant);
        ok = fast_device_compile(&device, error);
        if (device.pipeline_count > known)
            fprintf(stderr, "compiled %s: %s, %d cells\n", tiles == TILES_IN_PAIRS ? "half" : "matrix",
                    launch->name, launch->variant.cells);
    }
    fast_device_close(&device);
    pool_close(device.pool);
    return ok; /* the Gpu stays open: closing waits for its queues, which crashes a driver without a card */
}

int main(void)
{
    static Plan plan;
    Error error = {0};
    Geometry geometry;
    GpuList *list = gpu_list_open(&(Log){0}, &error);
    Model *model = list ? model_synthesize(31, 1, 0, &error) : NULL;
    bool ok = model && geometry_init(&geometry, 1, 1, &error);
    if (ok)
        plan_build(&plan, model, &geometry, PLAN_HEAD_ONLY);
    ok = ok && compile_all(list, TILES_WITH_FLOAT_SUMS, &plan, &error) &&
         compile_all(list, TILES_IN_PAIRS, &plan, &error);
    if (!ok)
        fprintf(stderr, "fast-compile: %s\n", error.message);
    model_close(model);
    return !ok;
}
