/* Which vector instructions the cpu route uses. Every level gives the same bytes. */
#ifndef NR_ROUTE_CPU_LEVEL_H
#define NR_ROUTE_CPU_LEVEL_H

/* CPU_BEST is only for requests, where it stands for cpu_level(). The names are as an option takes them. */
typedef enum { CPU_BEST, CPU_PLAIN, CPU_AVX2, CPU_AVX512 } CpuLevel;
#define CPU_LEVEL_NAMES "auto|plain|avx2|avx512"

/* The highest level that this machine runs; it runs the lower ones too. */
CpuLevel cpu_level(void);

#endif
