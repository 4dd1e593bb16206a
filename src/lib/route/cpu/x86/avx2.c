/* The vector kernels, compiled for AVX2 with FMA and F16C. */
#include "route/cpu/table.h"

#ifdef __x86_64__
#include "route/cpu/x86/multiply.h"
#include "route/cpu/x86/multiply_halves.h"
#include "route/cpu/x86/rows.h"
#include "route/cpu/x86/transpose.h"

void cpu_kernels_avx2(CpuKernels *kernels)
{
    *kernels = KERNEL_TABLE("AVX2");
}
#endif
