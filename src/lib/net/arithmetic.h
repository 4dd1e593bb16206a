/* The network's number formats and roundings in plain C: the definition that every route must equal. */
#ifndef NR_NET_ARITHMETIC_H
#define NR_NET_ARITHMETIC_H

#include <stdint.h>

#include "base/half.h"

typedef uint8_t E4m3;

/* How a generation of tensor cores adds up a matrix product. */
typedef enum { ARITHMETIC_ADA, ARITHMETIC_BLACKWELL } Arithmetic;

const char *arithmetic_name(Arithmetic arithmetic);

Half half_add(Half a, Half b);
Half half_mul(Half a, Half b);
Half half_fma(Half a, Half b, Half c);
Half half_rcp(Half x);
Half half_rsqrt(Half x);

Half e4m3_to_half(E4m3 code);
E4m3 quantize(Half value);

E4m3 activation(Half x);
Half exp_window(Half score);
Half exp_global(Half score);
void unit_vector(const Half v[32], Half result[32]);
Half sum64(const Half e[64]);

/* One column of a matrix product. `length` is a multiple of 32 for dot_e4m3 and of 16 for dot_half. */
Half dot_e4m3(Arithmetic arithmetic, const E4m3 *a, const E4m3 *w, int length, Half seed);
Half dot_half(Arithmetic arithmetic, const Half *a, const Half *w, int length);

enum { FACTOR_RUN = 32 };

/* Operands taken apart once, for a row or column that enters many products. */
typedef struct {
    float value[FACTOR_RUN];
    int16_t exponent[FACTOR_RUN];
} Factors;

/* Fills `length / FACTOR_RUN` runs. dot_factors on them equals dot_e4m3 on the codes. */
void factors_from_e4m3(const E4m3 *codes, int length, Factors *runs);
Half dot_factors(Arithmetic arithmetic, const Factors *a, const Factors *w, int length, Half seed);

#endif
