#include "check/regress/preview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "check/compare/packed_picture.h"
#include "check/fixture/samples.h"
#include "frame/still.h"
#include "media/picture/png/rgb.h"

enum { COLOURS = 3, MAX_PREVIEW_SIDE = 512 };
enum { SMALL_BYTES = MAX_PREVIEW_SIDE * MAX_PREVIEW_SIDE * COLOURS };

struct Preview {
    const PictureFormat *format;
    const Look *look;
    size_t samples;
    float *source, *result, *last_change; /* [height][width][COLOURS] */
    bool has_last;
    int factor; /* a small pixel is the mean of a square of this side */
    Size small;
    uint8_t last[VIEW_DIFFERENCE][SMALL_BYTES], kept[VIEW_DIFFERENCE][SMALL_BYTES];
};

Preview *preview_open(const PictureFormat *format, const Look *look, Error *error)
{
    Preview *preview = memory_new(1, sizeof *preview, error);
    if (!preview)
        return NULL;
    const int factor =
        ((format->width > format->height ? format->width : format->height) - 1) / MAX_PREVIEW_SIDE + 1;
    preview->format = format;
    preview->look = look;
    preview->factor = factor;
    preview->small = (Size){(format->width - 1) / factor + 1, (format->height - 1) / factor + 1};
    preview->samples = (size_t)format->width * (size_t)format->height * COLOURS;
    preview->source = memory_new(preview->samples, 3 * sizeof(float), error);
    if (!preview->source) {
        free(preview);
        return NULL;
    }
    preview->result = preview->source + preview->samples;
    preview->last_change = preview->result + preview->samples;
    return preview;
}

void preview_close(Preview *preview)
{
    if (preview)
        free(preview->source);
    free(preview);
}

static void shrink_pixel(const Preview *preview, const float *picture, int left, int top, uint8_t *pixel)
{
    const PictureFormat *format = preview->format;
    double sums[COLOURS] = {0};
    int count = 0;
    for (int y = top; y < top + preview->factor && y < format->height; y++) {
        for (int x = left; x < left + preview->factor && x < format->width; x++, count++) {
            for (size_t c = 0; c < COLOURS; c++)
                sums[c] += picture[((size_t)y * (size_t)format->width + (size_t)x) * COLOURS + c];
        }
    }
    for (int c = 0; c < COLOURS; c++)
        pixel[c] = eight_bit_code(sums[c] / count);
}

static void shrink(const Preview *preview, const float *picture, uint8_t *small)
{
    for (int y = 0; y < preview->small.height; y++) {
        for (int x = 0; x < preview->small.width; x++, small += COLOURS)
            shrink_pixel(preview, picture, x * preview->factor, y * preview->factor, small);
    }
}

bool preview_see(Preview *preview, const Picture *source, const Picture *result,
                 float measures[MEASURE_COUNT], Error *error)
{
    if (!still_proxy(preview->format, preview->look, source, preview->source, error) ||
        !still_proxy(preview->format, preview->look, result, preview->result, error))
        return false;
    shrink(preview, preview->source, preview->last[VIEW_SOURCE]);
    shrink(preview, preview->result, preview->last[VIEW_RESULT]);
    double changes = 0;
    double flickers = 0;
    for (size_t i = 0; i < preview->samples; i++) {
        const float change = preview->result[i] - preview->source[i];
        changes += fabsf(change);
        flickers += fabsf(change - preview->last_change[i]);
        preview->last_change[i] = change;
    }
    measures[MEASURE_CHANGE] = (float)(255 * changes / (double)preview->samples);
    measures[MEASURE_FLICKER] = preview->has_last ? (float)(255 * flickers / (double)preview->samples) : 0;
    preview->has_last = true;
    return true;
}

/* A report holds many, so each gives back the room that it did not need. */
static bool encode(const Preview *preview, const uint8_t *small, PngFile *png, Error *error)
{
    uint8_t *roomy = rgb_to_png(small, preview->small.width, preview->small.height, &png->size, error);
    png->bytes = roomy ? memory_resize(roomy, png->size, 1, error) : NULL;
    if (!png->bytes)
        free(roomy);
    return png->bytes != NULL;
}

static uint8_t *decode(const Preview *preview, const PngFile *png, Error *error)
{
    return rgb_from_png(png->bytes, png->size, preview->small.width, preview->small.height, error);
}

bool preview_encode_result(const Preview *preview, PngFile *png, Error *error)
{
    return encode(preview, preview->last[VIEW_RESULT], png, error);
}

bool preview_measure(const Preview *preview, const PngFile *saved, int64_t index, ErrorSize *size,
                     Error *error)
{
    uint8_t *rgb = decode(preview, saved, error);
    if (!rgb)
        return false;
    /* Packed colours are measured as one plane of three times the width. */
    const PictureFormat format = {.width = preview->small.width * COLOURS,
                                  .height = preview->small.height,
                                  .planes = PLANES_GREY,
                                  .depth = 8};
    const Picture before = packed_picture_view(&format, rgb);
    const Picture now = packed_picture_view(&format, (uint8_t *)preview->last[VIEW_RESULT]);
    error_size_add(size, index, &format, &before, &now);
    free(rgb);
    return true;
}

void preview_keep(Preview *preview)
{
    memcpy(preview->kept, preview->last, sizeof preview->kept);
}

/* Turns `saved` into its distance from the kept result, stretched to full brightness. Returns the largest. */
static int subtract(const Preview *preview, uint8_t *saved)
{
    const size_t count = size_area(preview->small) * COLOURS;
    int largest = 0;
    for (size_t i = 0; i < count; i++) {
        saved[i] = (uint8_t)abs(saved[i] - preview->kept[VIEW_RESULT][i]);
        largest = saved[i] > largest ? saved[i] : largest;
    }
    for (size_t i = 0; largest && i < count; i++)
        saved[i] = (uint8_t)(saved[i] * 255 / largest);
    return largest;
}

static bool show_difference(const Preview *preview, const PngFile *saved, CaseResult *outcome, Error *error)
{
    uint8_t *rgb = decode(preview, saved, error);
    if (rgb)
        outcome->largest_difference = subtract(preview, rgb);
    const bool ok = rgb && encode(preview, rgb, &outcome->views[VIEW_DIFFERENCE], error);
    free(rgb);
    return ok;
}

bool preview_show(const Preview *preview, const PngFile *saved, CaseResult *outcome, Error *error)
{
    return encode(preview, preview->kept[VIEW_SOURCE], &outcome->views[VIEW_SOURCE], error) &&
           encode(preview, preview->kept[VIEW_RESULT], &outcome->views[VIEW_RESULT], error) &&
           (!saved || show_difference(preview, saved, outcome, error));
}
