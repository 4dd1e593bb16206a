/* APNG. Each frame is written as a PNG, whose chunks are then renamed and numbered. */
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "base/memory.h"
#include "media/picture/png/chunks.h"

/* The file stays here until its end, since its header counts the frames. */
typedef struct {
    MemoryFile file;
    size_t control_offset; /* of acTL */
    uint32_t frame_count, sequence_number;
} ApngWriting;

static void write_animation_control(ApngWriting *state, int plays)
{
    uint8_t control[8];
    AV_WB32(control, state->frame_count);
    AV_WB32(control + 4, plays);
    write_png_chunk(&state->file, "acTL", NULL, control, sizeof control);
}

/* A simple fraction such as 1/24, if it is within the rounding of an APNG's times as they were read. */
static AVRational delay_of(FrameSpan span)
{
    const double seconds = (double)(span.end - span.start) * av_q2d(span.time_base);
    const AVRational simple = av_d2q(seconds, 1000);
    return fabs(av_q2d(simple) - seconds) <= 0.5e-5 ? simple : av_d2q(fmin(seconds, UINT16_MAX), UINT16_MAX);
}

/* The zeros say that the frame covers the whole picture, and replaces what was there. */
static void write_frame_control(ApngWriting *state, const AVFrame *frame, FrameSpan span)
{
    const AVRational delay = delay_of(span);
    uint8_t control[22] = {0};
    AV_WB32(control, frame->width);
    AV_WB32(control + 4, frame->height);
    AV_WB16(control + 16, delay.num);
    AV_WB16(control + 18, delay.den);
    write_png_chunk(&state->file, "fcTL", &state->sequence_number, control, sizeof control);
}

static void append_still(ApngWriting *state, const MemoryFile *still, const AVFrame *frame, FrameSpan span)
{
    const bool is_first = !state->frame_count++;
    bool has_control = false;
    for (PngChunk chunk = {0}; next_png_chunk(still->bytes, still->size, &chunk);) {
        if (!chunk_is_one_of(&chunk, "IDAT"))
            continue;
        if (is_first && !has_control) {
            state->control_offset = chunk.name - 4 - still->bytes;
            memory_file_write(&state->file, still->bytes, state->control_offset);
            write_animation_control(state, 0);
        }
        if (!has_control)
            write_frame_control(state, frame, span);
        has_control = true;
        write_png_chunk(&state->file, is_first ? "IDAT" : "fdAT", is_first ? NULL : &state->sequence_number,
                        chunk.data, chunk.size);
    }
}

static bool add_frame(PictureWriting *writing, const AVFrame *frame, FrameSpan span, Error *error)
{
    if (!writing->state)
        writing->state = memory_new(1, sizeof(ApngWriting), error);
    if (!writing->state || !write_png(writing, frame, error))
        return false;
    append_still(writing->state, &writing->file, frame, span);
    writing->file.size = writing->file.position = 0;
    return true;
}

static bool finish(PictureWriting *writing, Error *error)
{
    (void)error;
    ApngWriting *state = writing->state;
    write_png_chunk(&state->file, "IEND", NULL, (const uint8_t *)"", 0);
    state->file.position = state->control_offset;
    write_animation_control(state, writing->plays);
    FFSWAP(MemoryFile, state->file, writing->file);
    return true;
}

static void end_writing(void *state)
{
    av_free(((ApngWriting *)state)->file.bytes);
    free(state);
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return "rgb24,rgba,rgb48be,rgba64be,gray,ya8,gray16be,ya16be";
}

const PictureCodec picture_codec_apng = {
    .read = read_apng,
    .end_reading = end_reading_apng,
    .find_clock = find_apng_clock,
    .options = "compression_level",
    .tag_kinds = ALL_TAG_KINDS,
    .states_colour = true,
    .keeps_orientation = true,
    .pixel_formats = pixel_formats,
    .write = write_png,
    .add_frame = add_frame,
    .finish = finish,
    .end_writing = end_writing,
};
