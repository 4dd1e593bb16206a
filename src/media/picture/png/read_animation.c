/* APNG. Each frame's chunks become a PNG for libpng, which is drawn on the canvas. libav cannot at 16 bits.
 */
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "base/memory.h"
#include "media/picture/png/chunks.h"
#include "media/pixel/alpha.h"
#include "media/pixel/pixel_format.h"

enum { IHDR_BYTES = 13, CONTROL_BYTES = 26, TICKS_PER_SECOND = 100000 };
enum { DISPOSE_TO_NOTHING = 1, DISPOSE_TO_PREVIOUS = 2, BLEND_OVER = 1 };

#define DAMAGED "the animated PNG is damaged or cut short"

typedef struct {
    PngChunk control; /* the next frame's fcTL */
    AVFrame *canvas, *part;
    int64_t time;
} ApngReading;

static bool next_control(const uint8_t *data, size_t size, PngChunk *chunk)
{
    while (next_png_chunk(data, size, chunk))
        if (chunk_is_one_of(chunk, "fcTL") && chunk->size == CONTROL_BYTES)
            return true;
    return false;
}

/* The clock, and the length of a frame without a delay, are libav's, since baselines hold the times. */
static int64_t ticks_of(PngChunk control)
{
    const int over = AV_RB16(control.data + 20);
    const int under = AV_RB16(control.data + 22);
    return over ? av_rescale(over, TICKS_PER_SECOND, under ? under : 100)
                : av_rescale(1, TICKS_PER_SECOND, 15);
}

/* A file that stops before its end has one frame more, so that reading comes to the damage and tells of it.
 */
bool find_apng_clock(const uint8_t *data, size_t size, AnimationClock *clock)
{
    *clock = (AnimationClock){.time_base = {1, TICKS_PER_SECOND}};
    PngChunk chunk = {0};
    for (; next_control(data, size, &chunk); clock->frame_count++)
        clock->duration += ticks_of(chunk);
    clock->frame_count += !chunk.name || !chunk_is_one_of(&chunk, "IEND");
    return clock->frame_count > 1;
}

static void make_png(const PictureReading *reading, PngChunk control, MemoryFile *png)
{
    enum { SIGNATURE_BYTES = 8, NUMBER_BYTES = 4 };
    memory_file_write(png, reading->data, SIGNATURE_BYTES);
    for (PngChunk chunk = {0};
         next_png_chunk(reading->data, reading->size, &chunk) && !chunk_is_one_of(&chunk, "IDAT");) {
        if (chunk_is_one_of(&chunk, "IHDR") && chunk.size == IHDR_BYTES) {
            uint8_t header[IHDR_BYTES];
            memcpy(header, chunk.data, sizeof header);
            memcpy(header, control.data + NUMBER_BYTES, 8); /* the width and the height */
            write_png_chunk(png, chunk.name, NULL, header, sizeof header);
        } else if (!chunk_is_one_of(&chunk, "acTL,fcTL")) {
            write_png_chunk(png, chunk.name, NULL, chunk.data, chunk.size);
        }
    }
    for (PngChunk chunk = control;
         next_png_chunk(reading->data, reading->size, &chunk) && !chunk_is_one_of(&chunk, "fcTL");) {
        const size_t skipped = chunk_is_one_of(&chunk, "fdAT") ? NUMBER_BYTES : 0;
        if (chunk_is_one_of(&chunk, "IDAT,fdAT") && chunk.size >= skipped)
            write_png_chunk(png, "IDAT", NULL, chunk.data + skipped, chunk.size - skipped);
    }
    write_png_chunk(png, "IEND", NULL, (const uint8_t *)"", 0);
}

static void draw(AVFrame *frame, const AVFrame *part, int x, int y, bool blends)
{
    const int count = av_pix_fmt_desc_get(frame->format)->nb_components;
    Samples under[4] = {0};
    Samples over[4] = {0};
    for (int i = 0; i < count; i++) {
        under[i] = samples_part(frame_samples(frame, i), x, y, part->width, part->height);
        over[i] = frame_samples(part, i);
        if (!blends)
            samples_copy(under[i], over[i]);
    }
    if (blends)
        alpha_lay_over(under, over, count);
}

static bool add_part(ApngReading *state, const PictureReading *reading, AVFrame *frame, Error *error)
{
    enum { WIDTH_OFFSET = 16, HEIGHT_OFFSET = 20 };
    const uint8_t *control = state->control.data;
    AVFrame *canvas = state->canvas;
    AVFrame *part = state->part;
    if (!canvas->buf[0] && !picture_allocate(canvas, AV_RB32(reading->data + WIDTH_OFFSET),
                                             AV_RB32(reading->data + HEIGHT_OFFSET), part->format, error))
        return false;
    const int64_t x = AV_RB32(control + 12);
    const int64_t y = AV_RB32(control + 16);
    if (x + part->width > canvas->width || y + part->height > canvas->height)
        return FAIL(error, DAMAGED);
    if (!picture_allocate(frame, canvas->width, canvas->height, canvas->format, error) ||
        !libav_had_memory(av_frame_copy_props(frame, part) >= 0, error))
        return false;
    av_frame_copy(frame, canvas);
    draw(frame, part, (int)x, (int)y, control[25] == BLEND_OVER && format_has_alpha(frame->format));
    if (control[24] != DISPOSE_TO_PREVIOUS)
        av_frame_copy(canvas, frame);
    if (control[24] == DISPOSE_TO_NOTHING) {
        memset(part->buf[0]->data, 0, part->buf[0]->size);
        draw(canvas, part, (int)x, (int)y, false);
    }
    return true;
}

static bool start(PictureReading *reading, Error *error)
{
    ApngReading *state = reading->state = memory_new(1, sizeof *state, error);
    if (!state || !read_png_chunks(reading, error))
        return false;
    AnimationClock clock;
    reading->file->animated = find_apng_clock(reading->data, reading->size, &clock);
    reading->frames_left = clock.frame_count;
    state->canvas = av_frame_alloc();
    state->part = av_frame_alloc();
    return libav_had_memory(state->canvas && state->part, error);
}

bool read_apng(PictureReading *reading, AVFrame *frame, Error *error)
{
    if (!reading->state && !start(reading, error))
        return false;
    ApngReading *state = reading->state;
    if (!next_control(reading->data, reading->size, &state->control))
        return FAIL(error, DAMAGED);
    MemoryFile png = {0};
    make_png(reading, state->control, &png);
    av_frame_unref(state->part);
    const bool read = libav_had_memory(!png.failed, error) && decode_png(reading, png, state->part, error) &&
                      add_part(state, reading, frame, error);
    av_free(png.bytes);
    const int64_t ticks = ticks_of(state->control);
    picture_set_time(frame, state->time, ticks);
    state->time += ticks;
    reading->frames_left--;
    return read;
}

void end_reading_apng(void *state)
{
    ApngReading *reading = state;
    av_frame_free(&reading->canvas);
    av_frame_free(&reading->part);
    free(reading);
}
