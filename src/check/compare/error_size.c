#include "check/compare/error_size.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool pictures_check_comparable(const PictureFormat formats[2], const char *const names[2], Error *error)
{
    const PictureFormat *a = &formats[0];
    const PictureFormat *b = &formats[1];
    if (a->width == b->width && a->height == b->height && a->planes == b->planes && a->depth == b->depth &&
        a->chroma_shift_x == b->chroma_shift_x && a->chroma_shift_y == b->chroma_shift_y)
        return true;
    char texts[2][PICTURE_TEXT_SIZE];
    picture_describe(a, texts[0]);
    picture_describe(b, texts[1]);
    return FAIL(error, "the frames cannot be compared: %s has \"%s\", but %s has \"%s\"", names[0], texts[0],
                names[1], texts[1]);
}

typedef struct {
    bool differs;
    double squares, largest;
} Distance;

static double load_sample(const uint8_t *at, size_t bytes)
{
    uint16_t word = 0;
    float real = 0;
    if (bytes == 1)
        return *at;
    memcpy(bytes == sizeof word ? (void *)&word : (void *)&real, at, bytes);
    return bytes == sizeof word ? (double)word : real;
}

static void add_row(Distance *distance, const uint8_t *a, const uint8_t *b, size_t count, size_t bytes)
{
    if (!memcmp(a, b, count * bytes))
        return;
    distance->differs = true;
    for (size_t at = 0; at < count * bytes; at += bytes) {
        double gap = fabs(load_sample(a + at, bytes) - load_sample(b + at, bytes));
        if (isnan(gap))
            gap = memcmp(a + at, b + at, bytes) ? INFINITY : 0;
        distance->squares += gap * gap;
        distance->largest = gap > distance->largest ? gap : distance->largest;
    }
}

double error_size_add(ErrorSize *size, int64_t index, const PictureFormat *format, const Picture *a,
                      const Picture *b)
{
    Distance distance = {0};
    double samples = 0;
    for (int plane = 0; plane < picture_plane_count(format); plane++) {
        const int width = picture_plane_width(format, plane);
        for (int y = 0; y < picture_plane_height(format, plane); y++) {
            add_row(&distance, a->planes[plane] + y * a->strides[plane],
                    b->planes[plane] + y * b->strides[plane], (size_t)width,
                    (size_t)picture_sample_bytes(format));
            samples += width;
        }
    }
    if (!distance.differs)
        return INFINITY;
    const double peak = format->depth == FLOAT_DEPTH ? 1 : (1 << format->depth) - 1;
    const double psnr = 10 * (log10(peak * peak * samples) - log10(distance.squares));
    if (size->frames++ == 0 || psnr < size->least_psnr) {
        size->least_psnr = psnr;
        size->worst_frame = index;
    }
    size->largest = fmax(size->largest, distance.largest);
    return psnr;
}

/* Downwards, so that a frame which misses a limit is never shown as meeting it. */
static double in_hundredths(double psnr)
{
    return floor(psnr * 100) / 100;
}

void error_size_describe(const ErrorSize *size, char text[ERROR_SIZE_TEXT_SIZE])
{
    snprintf(text, ERROR_SIZE_TEXT_SIZE, "by at most %g; least PSNR %.2f dB, at frame %" PRId64,
             size->largest, in_hundredths(size->least_psnr), size->worst_frame);
}

void error_size_add_json(JsonBuilder *json, cJSON *object, const ErrorSize *size)
{
    json_add_number(json, object, "largest", size->largest);
    json_add_number(json, object, "leastPsnr", in_hundredths(size->least_psnr));
    json_add_number(json, object, "worstFrame", (double)size->worst_frame);
}
