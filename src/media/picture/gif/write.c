/* Each frame has a palette of its own, and leaves transparent what the frame before it shows already. */
#include "base/memory.h"
#include "media/losses.h"
#include "media/picture/gif/palette.h"
#include "media/picture/gif/records.h"

/* A frame waits for the next, which decides whether it must be cleared away. */
typedef struct {
    GifFileType *gif;
    AVFrame *shown, *waiting, *next, *changes;
    bool is_blank; /* nothing is shown yet, or it was cleared */
    int delay;     /* of the waiting frame; -1 while there is none */
    int usual_delay;
    Palette palette;
} GifWriting;

static uint32_t *row_of(const AVFrame *frame, ptrdiff_t y)
{
    return (void *)(frame->data[0] + y * frame->linesize[0]);
}

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int size)
{
    return (int)memory_file_write(gif->UserData, bytes, size);
}

static bool check(const GifWriting *state, int result, Error *error)
{
    return result == GIF_OK || FAIL(error, "GIF: %s", GifErrorString(state->gif->Error));
}

/* Up to the first picture of the source's own file, if there is one. */
static GifRecords read_own_header(const PictureWriting *writing, GifFileType *copy)
{
    GifRecords records = {.plays = 1, .control.DelayTime = USUAL_DELAY};
    if (writing->own &&
        gif_open(&records, writing->own->packet->data, writing->own->packet->size, &(Error){0}))
        gif_next_picture(&records, copy);
    gif_close(&records);
    return records;
}

static bool start(PictureWriting *writing, const AVFrame *frame, int plays, Error *error)
{
    GifWriting *state = writing->state = memory_new(1, sizeof *state, error);
    if (!state)
        return false;
    *state = (GifWriting){.is_blank = true, .delay = -1, .usual_delay = USUAL_DELAY};
    AVFrame **frames[] = {&state->shown, &state->waiting, &state->next, &state->changes};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(frames); i++) {
        *frames[i] = av_frame_alloc();
        if (!libav_had_memory(*frames[i], error) ||
            !picture_allocate(*frames[i], frame->width, frame->height, AV_PIX_FMT_RGB32, error))
            return false;
        (*frames[i])->pts = 0;
    }
    state->palette.indices = memory_new(frame->width, frame->height, error);
    state->gif = EGifOpen(&writing->file, write_bytes, &(int){0});
    if (!state->palette.indices || !libav_had_memory(state->gif, error))
        return false;
    EGifSetGifVersion(state->gif, true);
    if (!check(state, EGifPutScreenDesc(state->gif, frame->width, frame->height, 8, 0, NULL), error))
        return false;
    if (plays != 1) {
        const int repeats = av_clip_uint16(plays - 1);
        EGifPutExtensionLeader(state->gif, APPLICATION_EXT_FUNC_CODE);
        EGifPutExtensionBlock(state->gif, sizeof LOOP_APPLICATION - 1, LOOP_APPLICATION);
        EGifPutExtensionBlock(state->gif, 3, (const uint8_t[]){1, repeats & UINT8_MAX, repeats >> 8});
        EGifPutExtensionTrailer(state->gif);
    }
    /* A source that leaves its pace to the player still does. */
    const int own_delay = read_own_header(writing, state->gif).control.DelayTime;
    state->usual_delay = own_delay < LEAST_DELAY ? own_delay : USUAL_DELAY;
    return true;
}

/* Makes `next`. Returns whether any pixel was neither opaque nor transparent. */
static bool take_frame(GifWriting *state, const AVFrame *frame, bool *uncovers)
{
    bool was_partial = false;
    for (int y = 0; y < frame->height; y++) {
        for (int x = 0; x < frame->width; x++) {
            const uint32_t pixel = row_of(frame, y)[x];
            const uint32_t alpha = pixel >> 24;
            was_partial |= alpha && alpha < UINT8_MAX;
            row_of(state->next, y)[x] = alpha > INT8_MAX ? pixel | 0xffU << 24 : 0;
            *uncovers |= alpha <= INT8_MAX && row_of(state->waiting, y)[x];
        }
    }
    return was_partial;
}

static bool choose_palette(GifWriting *state, bool clears, Error *error)
{
    for (int y = 0; y < state->waiting->height; y++) {
        for (int x = 0; x < state->waiting->width; x++) {
            const uint32_t pixel = row_of(state->waiting, y)[x];
            row_of(state->changes, y)[x] =
                !state->is_blank && pixel == row_of(state->shown, y)[x] ? 0 : pixel;
        }
    }
    /* Some decoders clear to the background colour unless the frame has a transparent one. */
    return palette_take_exactly(&state->palette, state->changes, clears) ||
           palette_take_exactly(&state->palette, state->waiting, clears) ||
           palette_fit(&state->palette, state->changes, error);
}

static bool write_waiting(GifWriting *state, bool clears, Error *error)
{
    const Palette *palette = &state->palette;
    if (!choose_palette(state, clears, error))
        return false;
    GraphicsControlBlock control = {clears ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT, false, state->delay,
                                    NO_TRANSPARENT_COLOR};
    GifColorType colours[AVPALETTE_COUNT] = {0};
    for (int i = 0; i < palette->count; i++) {
        const uint32_t colour = palette->colours[i];
        colours[i] = (GifColorType){colour >> 16 & UINT8_MAX, colour >> 8 & UINT8_MAX, colour & UINT8_MAX};
        control.TransparentColor = colour ? control.TransparentColor : i;
    }
    const int bits = GifBitSize(palette->count);
    const ColorMapObject map = {1 << bits, bits, false, colours};
    const int width = state->waiting->width;
    const int height = state->waiting->height;
    GifByteType block[4];
    state->is_blank = clears;
    FFSWAP(AVFrame *, state->shown, state->waiting);
    GifFreeMapObject(state->gif->Image.ColorMap); /* giflib 5.2.1 forgets to */
    state->gif->Image.ColorMap = NULL;
    return check(state,
                 EGifPutExtension(state->gif, GRAPHICS_EXT_FUNC_CODE,
                                  (int)EGifGCBToExtension(&control, block), block),
                 error) &&
           check(state, EGifPutImageDesc(state->gif, 0, 0, width, height, false, &map), error) &&
           check(state, EGifPutLine(state->gif, palette->indices, width * height), error);
}

static bool add_delayed(PictureWriting *writing, const AVFrame *frame, int delay, Error *error)
{
    GifWriting *state = writing->state;
    bool uncovers = false;
    if (take_frame(state, frame, &uncovers) &&
        !loss_report(writing->media, LOSS_CHANGED, writing->name, error, "in a GIF, alpha is only on or off"))
        return false;
    if (state->delay >= 0 && !write_waiting(state, uncovers, error))
        return false;
    FFSWAP(AVFrame *, state->waiting, state->next);
    state->delay = delay == USUAL_DELAY ? state->usual_delay : delay;
    return true;
}

static bool add_frame(PictureWriting *writing, const AVFrame *frame, FrameSpan span, Error *error)
{
    const int64_t delay = frame_span_ticks(span, GIF_TICKS_PER_SECOND);
    return (writing->state || start(writing, frame, writing->plays, error)) &&
           (delay >= LEAST_DELAY ||
            loss_report(writing->media, LOSS_CHANGED, writing->name, error,
                        "a GIF shows no more than 50 frames a second, so it is slower")) &&
           add_delayed(writing, frame, (int)av_clip64(delay, LEAST_DELAY, UINT16_MAX), error);
}

static bool finish(PictureWriting *writing, Error *error)
{
    GifWriting *state = writing->state;
    if (!write_waiting(state, false, error))
        return false;
    EGifCloseFile(state->gif, NULL);
    state->gif = NULL;
    return true;
}

static bool write_still(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    const GifRecords own = read_own_header(writing, NULL);
    return start(writing, frame, own.plays, error) &&
           add_delayed(writing, frame, own.control.DelayTime, error) && finish(writing, error);
}

static void end_writing(void *opaque)
{
    GifWriting *state = opaque;
    EGifCloseFile(state->gif, NULL);
    av_frame_free(&state->shown);
    av_frame_free(&state->waiting);
    av_frame_free(&state->next);
    av_frame_free(&state->changes);
    free(state->palette.indices);
    free(state);
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return AV_NE("argb", "bgra");
}

const PictureCodec picture_codec_gif = {
    .read = read_gif,
    .end_reading = end_reading_gif,
    .find_clock = find_gif_clock,
    .options = "",
    .pixel_formats = pixel_formats,
    .write = write_still,
    .add_frame = add_frame,
    .finish = finish,
    .end_writing = end_writing,
};
