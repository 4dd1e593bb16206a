/* What all the reference steps share: one token's matrix product, and storing its result. */
#include "route/reference/work.h"

#include <assert.h>

void work_dot(const StepWork *work, const E4m3 *a, const Columns *matrices, int index, const Half *seed,
              int part, Half *result)
{
    const int rows = matrices->source->rows;
    const int columns = matrices->source->columns;
    const int length = part ? part : rows;
    assert(rows <= MAX_HIDDEN && rows % length == 0);
    Factors row[MAX_HIDDEN / FACTOR_RUN];
    factors_from_e4m3(a, rows, row);
    for (int n = 0; n < columns; n++) {
        const Factors *column =
            matrices->factors + (size_t)(index * columns + n) * (size_t)(rows / FACTOR_RUN);
        Half sum = dot_factors(work->arithmetic, row, column, length, seed ? seed[n] : 0);
        for (int k = length; k < rows; k += length)
            sum = half_add(
                sum, dot_factors(work->arithmetic, row + k / FACTOR_RUN, column + k / FACTOR_RUN, length, 0));
        result[n] = sum;
    }
}

void work_store(const StepWork *work, size_t token, int channels, const Half *result)
{
    const size_t first = token * (size_t)channels;
    for (int c = 0; c < channels; c++) {
        if (work->tensors->out)
            work->tensors->out[first + c] = quantize(result[c]);
        if (work->tensors->out_raw)
            work->tensors->out_raw[first + c] = result[c];
    }
}
