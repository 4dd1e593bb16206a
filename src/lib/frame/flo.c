/* A .flo file is "PIEH", the width and the height, then two floats for each pixel, all little-endian. */
#include "frame/flo.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { HEADER_BYTES = 12, VECTOR_BYTES = 8, VECTORS_PER_READ = 2048 };

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* False if there is no past along this axis. */
static bool round_component(float pixels, int position, int size, int16_t *component)
{
    const double steps = (double)pixels * MOTION_STEPS_PER_PIXEL;
    if (!(fabs(steps) <= INT16_MAX))
        return false;
    *component = (int16_t)(steps + copysign(0.5, steps));
    return motion_stays_inside(position, *component, size);
}

MotionVector flo_vector(float across, float down, int x, int y, int width, int height)
{
    MotionVector vector;
    if (round_component(across, x, width, &vector.x) && round_component(down, y, height, &vector.y))
        return vector;
    return (MotionVector){MOTION_NO_PAST, 0};
}

static float float_at(const uint8_t *bytes)
{
    const uint32_t bits = word_at(bytes);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool read_exactly(FILE *file, void *bytes, size_t size, Error *error)
{
    if (fread(bytes, 1, size, file) == size)
        return true;
    return FAIL(error, "%s", ferror(file) ? strerror(errno) : "the .flo file is cut short");
}

static bool read_header(FILE *file, int width, int height, Error *error)
{
    uint8_t header[HEADER_BYTES];
    if (!read_exactly(file, header, sizeof header, error))
        return false;
    if (memcmp(header, "PIEH", 4) != 0)
        return FAIL(error, "not a Middlebury .flo file: it does not start with PIEH");
    const uint32_t file_width = word_at(header + 4);
    const uint32_t file_height = word_at(header + 8);
    if (file_width != (uint32_t)width || file_height != (uint32_t)height)
        return FAIL(error, "the flow is %" PRIu32 "x%" PRIu32 ", but the picture is %dx%d", file_width,
                    file_height, width, height);
    return true;
}

static bool read_row(FILE *file, int y, int width, int height, MotionVector *row, Error *error)
{
    uint8_t bytes[VECTORS_PER_READ][VECTOR_BYTES];
    for (int start = 0; start < width; start += VECTORS_PER_READ) {
        const int count = width - start < VECTORS_PER_READ ? width - start : VECTORS_PER_READ;
        if (!read_exactly(file, bytes, (size_t)count * VECTOR_BYTES, error))
            return false;
        for (int i = 0; i < count; i++)
            row[start + i] =
                flo_vector(float_at(bytes[i]), float_at(bytes[i] + 4), start + i, y, width, height);
    }
    return true;
}

/* Takes what fopen or fmemopen has just returned. */
static bool read_and_close(FILE *file, int width, int height, MotionVector *vectors, Error *error)
{
    if (!file)
        return FAIL(error, "%s", strerror(errno));
    bool ok = read_header(file, width, height, error);
    for (int y = 0; ok && y < height; y++)
        ok = read_row(file, y, width, height, vectors + (ptrdiff_t)y * width, error);
    if (ok && fgetc(file) != EOF)
        ok = FAIL(error, "the .flo file goes on after its %dx%d vectors", width, height);
    (void)fclose(file);
    return ok;
}

bool flo_read(const char *path, int width, int height, MotionVector *vectors, Error *error)
{
    if (read_and_close(fopen(path, "rbe"), width, height, vectors, error))
        return true;
    error_prefix(error, "%s", path);
    return false;
}

bool flo_parse(const void *data, size_t size, int width, int height, MotionVector *vectors, Error *error)
{
    return read_and_close(fmemopen((void *)data, size, "rb"), width, height, vectors, error);
}
