#include "route/cpu/kernels.h"

#ifdef __x86_64__
#define VECTOR_AVX512
#include "route/cpu/x86/table.h"

void cpu_kernels_avx512(CpuKernels *kernels)
{
    *kernels = vector_kernels;
}
#endif
