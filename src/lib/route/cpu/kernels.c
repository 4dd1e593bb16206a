/* Finds which instructions this processor has, and chooses the kernels for them. */
#include "route/cpu/kernels.h"

#ifdef __x86_64__
#include <cpuid.h>

/* Older versions of clang do not know "f16c" in __builtin_cpu_supports. */
static bool has_f16c(void)
{
    unsigned registers[4];
    return __get_cpuid(1, &registers[0], &registers[1], &registers[2], &registers[3]) &&
           registers[2] & bit_F16C;
}
#endif

CpuLevel cpu_level(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c())
        return __builtin_cpu_supports("avx512bw") ? CPU_AVX512 : CPU_AVX2;
#endif
    return CPU_PLAIN;
}

void cpu_kernels_init(CpuKernels *kernels, CpuLevel level)
{
    if (level == CPU_PLAIN)
        cpu_kernels_plain(kernels);
#ifdef __x86_64__
    if (level == CPU_AVX2)
        cpu_kernels_avx2(kernels);
    if (level == CPU_AVX512)
        cpu_kernels_avx512(kernels);
#endif
}
