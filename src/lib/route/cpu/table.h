/* Every set of kernels gives its functions the same names, so none can leave a member out. */
#ifndef NR_ROUTE_CPU_TABLE_H
#define NR_ROUTE_CPU_TABLE_H

#include "route/cpu/kernels.h"

#define KERNEL_TABLE(label)                                                                                \
    (CpuKernels)                                                                                           \
    {                                                                                                      \
        .name = (label), .load_codes = load_codes, .load_halves = load_halves, .store_codes = store_codes, \
        .store_halves = store_halves, .multiply = multiply, .multiply_halves = multiply_halves,            \
        .quantize = quantize_rows, .activate = activate, .decode = decode, .add = add, .scale = scale,     \
        .scale_add = scale_add, .divide = divide, .unit = unit, .exp_window = exp_window_rows,             \
        .exp_global = exp_global_rows, .sum64 = sum64_rows,                                                \
    }

#endif
