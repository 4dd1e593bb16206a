/* The network's number formats and roundings in plain C: the definition that every route must equal. */
#ifndef NR_BASE_ARITHMETIC_H
#define NR_BASE_ARITHMETIC_H

#include <stdint.h>

#include "base/half.h"

typedef uint8_t E4m3;

/*
 * How a matrix product is added up: as a generation of tensor cores does it, or as the device likes. That
 * last has no definition, so the functions here do not take it.
 */
typedef enum { ARITHMETIC_ADA, ARITHMETIC_BLACKWELL, ARITHMETIC_FAST } Arithmetic;

const char *arithmetic_name(Arithmetic arithmetic);

/* Each rounds once, to nearest. rcp is 1 / x and rsqrt is 1 / sqrt(x), both by way of f32. */
Half half_add(Half a, Half b);
Half half_mul(Half a, Half b);
Half half_fma(Half a, Half b, Half c);
Half half_rcp(Half x);
Half half_rsqrt(Half x);

Half e4m3_to_half(E4m3 code);
/* Q() in formulas. It saturates at 448, keeps the sign of a zero, and gives 0 for NaN. */
E4m3 quantize(Half value);

/* act() in formulas. It ends with Q. */
E4m3 activation(Half x);
/* Stand-ins for e^score in the softmax of a window, and of the ViT. */
Half exp_window(Half score);
Half exp_global(Half score);
/* unit() in formulas: v over its length. A zero vector gives NaN, which Q turns into zeros. */
void unit_vector(const Half v[32], Half result[32]);
/* A sum of halves, in the one order that the network uses. */
Half sum64(const Half e[64]);

/* dot() and dot16() in formulas: one column of a product. `length` is a multiple of 32, and of 16. */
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
