#include "tests/support/scene.h"

#include <math.h>
#include <stddef.h>

enum { OCTAVES = 6 };

/* From -1 to 1. */
static double lattice(uint32_t seed, int x, int y)
{
    uint32_t hash = seed * 0x9e3779b9U + (uint32_t)x * 0x85ebca6bU + (uint32_t)y * 0xc2b2ae35U;
    hash = (hash ^ hash >> 16) * 0x7feb352dU;
    hash = (hash ^ hash >> 15) * 0x846ca68bU;
    return (hash ^ hash >> 16) * 0x1p-31 - 1;
}

static double ease(double from, double to, double fraction)
{
    return from + (to - from) * fraction * fraction * (3 - 2 * fraction);
}

static double octave(uint32_t seed, double x, double y)
{
    const int left = (int)floor(x);
    const int top = (int)floor(y);
    return ease(ease(lattice(seed, left, top), lattice(seed, left + 1, top), x - left),
                ease(lattice(seed, left, top + 1), lattice(seed, left + 1, top + 1), x - left), y - top);
}

static double brightness(const Camera *camera, int x, int y)
{
    double sum = 128;
    double scale = 1 / camera->finest;
    for (uint32_t i = 0; i < OCTAVES; i++) {
        sum += 35 * octave(camera->scene * OCTAVES + i, (camera->x + x) * scale, (camera->y + y) * scale);
        scale /= 2;
    }
    return sum;
}

/* Three uniform values add up to nearly a normal one, of variance 1. */
static double noise(uint32_t seed, int x, int y)
{
    return lattice(~seed, 3 * x, y) + lattice(~seed, 3 * x + 1, y) + lattice(~seed, 3 * x + 2, y);
}

void camera_film(const Camera *camera, int width, int height, int stride, uint8_t *luma)
{
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const double value = camera->gain * brightness(camera, x, y) + camera->lift +
                                 camera->noise * noise(camera->noise_seed, x, y);
            luma[(ptrdiff_t)y * stride + x] = (uint8_t)fmin(fmax(value + 0.5, 0), 255);
        }
    }
}
