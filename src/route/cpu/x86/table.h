/* The vector kernels, written once over vector.h. Included by one file for each width. */
#ifndef NR_ROUTE_CPU_X86_TABLE_H
#define NR_ROUTE_CPU_X86_TABLE_H

#include "route/cpu/x86/multiply.h"
#include "route/cpu/x86/multiply_halves.h"
#include "route/cpu/x86/rows.h"
#include "route/cpu/x86/transpose.h"

static const CpuKernels vector_kernels = {
    .name = VECTOR_NAME,
    .load_codes = load_codes,
    .load_halves = load_halves,
    .store_codes = store_codes,
    .store_halves = store_halves,
    .multiply = multiply,
    .multiply_halves = multiply_halves,
    .quantize = quantize_rows,
    .activate = activate,
    .decode = decode,
    .add = add,
    .scale = scale,
    .scale_add = scale_add,
    .divide = divide,
    .unit = unit,
    .exp_window = exp_window_rows,
    .exp_global = exp_global_rows,
    .sum64 = sum64_rows,
};

#endif
