/* Tensors as files hold them, and how two of them compare. */
#ifndef NR_CHECK_SAMPLES_H
#define NR_CHECK_SAMPLES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "net/plan.h"

typedef enum { SAMPLES_E4M3, SAMPLES_F32, SAMPLES_U8 } SampleKind;

/* [y][x][channel] */
typedef struct {
    SampleKind kind;
    Size size;
    int channels;
    bool has_alpha; /* the last channel is not compared */
} Shape;

size_t shape_samples(const Shape *shape);
size_t shape_bytes(const Shape *shape);
bool shape_equal(const Shape *a, const Shape *b);

/* A boundary's shape, or that of the features or the head, which files hold as f32. */
Shape shape_of(const Tensor *tensor);

/* The caller frees the result. */
float *samples_widen(const Half *halves, size_t count, Error *error);

/* floor(255 * value + 0.5), for a value clamped to 0..1. */
uint8_t eight_bit_code(double value);

float sample_value(SampleKind kind, const void *samples, size_t index);

/* From best to worst. */
typedef enum { VERDICT_EXACT, VERDICT_ONE_CODE, VERDICT_ZERO_SIGNS, VERDICT_MISMATCH, VERDICT_COUNT } Verdict;

const char *verdict_name(Verdict verdict);

typedef struct {
    Shape shape;
    Verdict verdict;
    size_t compared, differing;
    double largest; /* infinite where one side is not a number */
    /* The first sample that earns the verdict. */
    size_t first;
    uint32_t bits[2];
    float values[2];
} Comparison;

Comparison samples_compare(const Shape *shape, const void *a, const void *b);

/* One line: the tensor, the verdict, and how much differs. */
void comparison_print(FILE *file, const char *name, const Comparison *comparison);

enum { COMPARISON_TEXT_SIZE = 200 };

/* The position and both values, without a newline. `labels` say whose each value is. */
void comparison_describe(const Comparison *comparison, const char *const labels[2],
                         char text[COMPARISON_TEXT_SIZE]);

#endif
