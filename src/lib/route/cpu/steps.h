/* Each step of a plan on the CPU route's kernels. */
#ifndef NR_ROUTE_CPU_STEPS_H
#define NR_ROUTE_CPU_STEPS_H

#include "base/pool.h"
#include "route/cpu/kernels.h"
#include "route/host.h"

/* Enough work to share among many threads, while what its stages hand on still fits in the caches. */
enum { CPU_BAND_ELEMENTS = 1 << 20 };

typedef struct {
    CpuKernels kernels;
    Pool *pool;
    size_t band_elements; /* a window block runs in bands of about so many tokens times channels */
    uint8_t *workspace;
} CpuEngine;

/* The workspace that the step needs, for a result of this size. */
size_t cpu_workspace_bytes(const CpuEngine *engine, const Step *step, Size size);

/* Like reference_step, in the ada arithmetic. */
void cpu_step(const CpuEngine *engine, const Step *step, const StepTensors *tensors);

#endif
