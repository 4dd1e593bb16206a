#include "check/samples.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "check/digests.h"
#include "net/arithmetic.h"

static size_t sample_bytes(SampleKind kind)
{
    return kind == SAMPLES_F32 ? sizeof(float) : 1;
}

size_t shape_samples(const Shape *shape)
{
    return size_area(shape->size) * (size_t)shape->channels;
}

size_t shape_bytes(const Shape *shape)
{
    return shape_samples(shape) * sample_bytes(shape->kind);
}

bool shape_equal(const Shape *a, const Shape *b)
{
    return a->kind == b->kind && a->size.width == b->size.width && a->size.height == b->size.height &&
           a->channels == b->channels;
}

Shape shape_of(const Tensor *tensor)
{
    return (Shape){.kind = tensor->element == ELEMENT_E4M3 ? SAMPLES_E4M3 : SAMPLES_F32,
                   .size = tensor->size,
                   .channels = tensor->channels};
}

float *samples_widen(const Half *halves, size_t count, Error *error)
{
    float *floats = memory_new(count, sizeof *floats, error);
    if (floats)
        widen_halves(halves, count, floats);
    return floats;
}

uint8_t eight_bit_code(double value)
{
    return (uint8_t)(255 * fmin(fmax(value, 0), 1) + 0.5);
}

static uint32_t sample_bits(SampleKind kind, const void *samples, size_t index)
{
    const uint8_t *bytes = samples;
    if (kind != SAMPLES_F32)
        return bytes[index];
    uint32_t bits = 0;
    memcpy(&bits, bytes + index * sizeof bits, sizeof bits);
    return bits;
}

float sample_value(SampleKind kind, const void *samples, size_t index)
{
    const uint32_t bits = sample_bits(kind, samples, index);
    if (kind == SAMPLES_U8)
        return (float)bits;
    if (kind == SAMPLES_E4M3)
        return (bits & 0x7f) == 0x7f ? NAN : half_to_float(e4m3_to_half((E4m3)bits));
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"bit-exact", "within one code", "equal but for the sign of zeros",
                                        "mismatch"};
    return names[verdict];
}

static void add_difference(Comparison *comparison, const void *a, const void *b, size_t index)
{
    const SampleKind kind = comparison->shape.kind;
    const float left = sample_value(kind, a, index);
    const float right = sample_value(kind, b, index);
    const double distance = fabs((double)left - right);
    Verdict verdict = VERDICT_MISMATCH;
    if (distance == 0)
        verdict = VERDICT_ZERO_SIGNS;
    else if (kind == SAMPLES_U8 && distance == 1)
        verdict = VERDICT_ONE_CODE;
    comparison->differing++;
    comparison->largest = fmax(comparison->largest, isnan(distance) ? INFINITY : distance);
    if (verdict <= comparison->verdict)
        return;
    comparison->verdict = verdict;
    comparison->first = index;
    comparison->bits[0] = sample_bits(kind, a, index);
    comparison->bits[1] = sample_bits(kind, b, index);
    comparison->values[0] = left;
    comparison->values[1] = right;
}

Comparison samples_compare(const Shape *shape, const void *a, const void *b)
{
    const size_t count = shape_samples(shape);
    const size_t channels = (size_t)shape->channels;
    Comparison comparison = {.shape = *shape, .compared = count - (shape->has_alpha ? count / channels : 0)};
    if (!memcmp(a, b, shape_bytes(shape)))
        return comparison;
    for (size_t i = 0; i < count; i++) {
        if (sample_bits(shape->kind, a, i) != sample_bits(shape->kind, b, i) &&
            !(shape->has_alpha && i % channels == channels - 1))
            add_difference(&comparison, a, b, i);
    }
    return comparison;
}

void comparison_print(FILE *file, const char *name, const Comparison *comparison)
{
    fprintf(file, "%-17s %s", name, verdict_name(comparison->verdict));
    if (comparison->differing) {
        fprintf(file, ": %zu of %zu values differ, by at most %g", comparison->differing,
                comparison->compared, comparison->largest);
    }
    fputc('\n', file);
}

void comparison_describe(const Comparison *comparison, const char *const labels[2],
                         char text[COMPARISON_TEXT_SIZE])
{
    const Shape *shape = &comparison->shape;
    const size_t token = comparison->first / (size_t)shape->channels;
    const size_t width = (size_t)shape->size.width;
    const int digits = 2 * (int)sample_bytes(shape->kind);
    snprintf(text, COMPARISON_TEXT_SIZE,
             "x %zu, y %zu, channel %zu: %s %.9g (0x%0*" PRIx32 "), %s %.9g (0x%0*" PRIx32 ")", token % width,
             token / width, comparison->first % (size_t)shape->channels, labels[0], comparison->values[0],
             digits, comparison->bits[0], labels[1], comparison->values[1], digits, comparison->bits[1]);
}
