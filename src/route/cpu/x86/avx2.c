#include "route/cpu/kernels.h"

#ifdef __x86_64__
#include "route/cpu/x86/table.h"

void cpu_kernels_avx2(CpuKernels *kernels)
{
    *kernels = vector_kernels;
}
#endif
