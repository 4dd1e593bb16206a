#include "check/show.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "check/diff.h"
#include "media/png.h"

enum { COLOURS = 3 };

/* The least that a token which differs at all gets, so that one flipped bit can be seen. */
#define DIFFERENCE_FLOOR 0.25

/* The tensors that hold a picture, as `value * gain + offset` of three channels. */
static const struct {
    const char *name;
    size_t channel;
    double gain, offset;
} PICTURES[] = {{"features", 4, 8, 0.5}, {"proxy", 0, 1, 0}, {"head", 0, 0.25, 0.5}, {"output", 0, 1, 0}};

typedef struct {
    Shape shape;
    size_t tokens;
    void *samples, *others;
    size_t first_channel, end_channel;
    uint8_t *rgb;
} Canvas;

static void paint_picture(const Canvas *canvas, size_t channel, double gain, double offset)
{
    const Shape *shape = &canvas->shape;
    for (size_t i = 0; i < canvas->tokens * COLOURS; i++) {
        const size_t index = i / COLOURS * (size_t)shape->channels + channel + i % COLOURS;
        const double value = sample_value(shape->kind, canvas->samples, index);
        canvas->rgb[i] = eight_bit_code(shape->kind == SAMPLES_U8 ? value / 255 : value * gain + offset);
    }
}

/* One channel keeps its sign; several give their root mean square. */
static double token_level(const Canvas *canvas, size_t token, bool *differs)
{
    const size_t count = canvas->end_channel - canvas->first_channel;
    double value = 0;
    double squares = 0;
    for (size_t channel = canvas->first_channel; channel < canvas->end_channel; channel++) {
        const size_t index = token * (size_t)canvas->shape.channels + channel;
        value = sample_value(canvas->shape.kind, canvas->samples, index);
        if (canvas->others) {
            const double other = sample_value(canvas->shape.kind, canvas->others, index);
            *differs |= value != other || signbit(value) != signbit(other);
            value -= other;
        }
        squares += value * value;
    }
    return count == 1 ? value : sqrt(squares / (double)count);
}

static void paint_level(uint8_t *pixel, double level, bool is_signed)
{
    static const double tints[][COLOURS] = {{1, 1, 1}, {1, 0.55, 0.1}, {0.15, 0.6, 1}, {1, 0, 1}};
    const size_t tint = isfinite(level) ? (size_t)is_signed + (level < 0) : COUNT_OF(tints) - 1;
    for (int c = 0; c < COLOURS; c++)
        pixel[c] = eight_bit_code(tints[tint][c] * fmin(fabs(level), 1));
}

static void paint_levels(const Canvas *canvas, const char *name, const Log *log)
{
    const bool is_signed = canvas->end_channel - canvas->first_channel == 1;
    /* Tokens are much alike in size, so a scale from zero would show little. */
    double bottom = is_signed || canvas->others ? 0 : INFINITY;
    double top = 0;
    for (size_t token = 0; token < canvas->tokens; token++) {
        bool differs = false;
        const double level = fabs(token_level(canvas, token, &differs));
        bottom = fmin(bottom, level);
        top = isfinite(level) && level > top ? level : top;
    }
    bottom = bottom < top ? bottom : 0;
    for (size_t token = 0; token < canvas->tokens; token++) {
        bool differs = false;
        double level = (token_level(canvas, token, &differs) - bottom) / (top > 0 ? top - bottom : 1);
        if (differs && fabs(level) < DIFFERENCE_FLOOR)
            level = copysign(DIFFERENCE_FLOOR, level);
        paint_level(canvas->rgb + token * COLOURS, level, is_signed);
    }
    log_print(log, LOG_NOTE, "%s: black is %g, and full brightness %g", name, bottom, top);
}

static void paint(const Canvas *canvas, const ShowRequest *request, const Log *log)
{
    for (size_t i = 0; i < COUNT_OF(PICTURES) && !request->against && request->channel == ALL_CHANNELS; i++) {
        if (!strcmp(request->tensor, PICTURES[i].name)) {
            paint_picture(canvas, PICTURES[i].channel, PICTURES[i].gain, PICTURES[i].offset);
            return;
        }
    }
    paint_levels(canvas, request->tensor, log);
}

static bool load(Canvas *canvas, const ShowRequest *request, Error *error)
{
    const Fixture *fixture = request->fixture;
    const StoredTensor *tensor = fixture_find(fixture, request->tensor);
    if (!tensor) {
        return FAIL(error, "%s: it has no tensor \"%.100s\"; its tensors run from %s to %s",
                    fixture->directory, request->tensor, fixture->tensors[0].name,
                    fixture->tensors[fixture->tensor_count - 1].name);
    }
    const Shape *shape = &tensor->shape;
    if (request->channel >= shape->channels)
        return FAIL_WITH(error, STATUS_USAGE, "%s has the channels 0 to %d", tensor->name,
                         shape->channels - 1);
    const bool all = request->channel == ALL_CHANNELS;
    canvas->shape = *shape;
    canvas->tokens = size_area(shape->size);
    canvas->first_channel = all ? 0 : (size_t)request->channel;
    canvas->end_channel = (size_t)(all ? shape->channels - shape->has_alpha : request->channel + 1);
    if (request->against) {
        const StoredTensor *other = diff_counterpart(tensor, request->against, error);
        canvas->others = other ? stored_tensor_read(other, error) : NULL;
        if (!canvas->others)
            return false;
    }
    canvas->samples = stored_tensor_read(tensor, error);
    canvas->rgb = canvas->samples ? memory_new(canvas->tokens, COLOURS, error) : NULL;
    return canvas->rgb != NULL;
}

bool show_run(const ShowRequest *request, const Log *log, Error *error)
{
    Canvas canvas = {0};
    uint8_t *png = NULL;
    size_t size = 0;
    OutputFile *file = output_file_open(request->path, request->overwrite ? OUTPUT_OVERWRITE : 0, error);
    if (file && load(&canvas, request, error)) {
        paint(&canvas, request, log);
        png = png_from_rgb(canvas.rgb, canvas.shape.size.width, canvas.shape.size.height, &size, error);
    }
    const bool ok = png && output_file_write(file, png, size, error) && output_file_commit(file, error);
    output_file_close(file);
    free(png);
    free(canvas.rgb);
    free(canvas.samples);
    free(canvas.others);
    return ok;
}
