/* The vector kernels, compiled for AVX-512 F and BW. */
#include "route/cpu/table.h"

#ifdef __x86_64__
#define VECTOR_AVX512
#include "route/cpu/x86/multiply.h"
#include "route/cpu/x86/multiply_halves.h"
#include "route/cpu/x86/rows.h"
#include "route/cpu/x86/transpose.h"

void cpu_kernels_avx512(CpuKernels *kernels)
{
    *kernels = KERNEL_TABLE("AVX-512");
}
#endif
