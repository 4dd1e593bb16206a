/* Frames are put together as browsers do. libav would clear some to the background colour, not to nothing. */
#include "base/memory.h"
#include "media/picture/gif/records.h"

#define CLEAR 0x00ffffffU /* as libav has it, since hashes depend on that */
#define DAMAGED "the GIF is damaged or cut short"

typedef struct {
    GifRecords records;
    AVFrame *canvas; /* what the next frame is drawn on */
    int64_t time;
    GifPixelType line[UINT16_MAX];
} GifReading;

static int shown_for(const GifRecords *records)
{
    return records->control.DelayTime < LEAST_DELAY ? USUAL_DELAY : records->control.DelayTime;
}

static bool skip_pixels(GifFileType *gif)
{
    GifByteType *block = NULL;
    bool read = DGifGetCode(gif, &(int){0}, &block) == GIF_OK;
    while (read && block)
        read = DGifGetCodeNext(gif, &block) == GIF_OK;
    return read;
}

/* A damaged picture counts, so that reading comes to it and tells of it. */
bool find_gif_clock(const uint8_t *data, size_t size, AnimationClock *clock)
{
    GifRecords records;
    *clock = (AnimationClock){.time_base = {1, GIF_TICKS_PER_SECOND}};
    for (bool more = gif_open(&records, data, size, &(Error){0}); more;) {
        const GifFound found = gif_next_picture(&records, NULL);
        if (found == GIF_FOUND_END)
            break;
        clock->frame_count++;
        clock->duration += shown_for(&records);
        more = found == GIF_FOUND_PICTURE && skip_pixels(records.gif);
    }
    gif_close(&records);
    return clock->frame_count > 1;
}

static uint32_t *row_of(const AVFrame *frame, ptrdiff_t y)
{
    return (void *)(frame->data[0] + y * frame->linesize[0]);
}

static void clear(AVFrame *canvas, GifImageDesc part)
{
    for (int y = part.Top; y < FFMIN(part.Top + part.Height, canvas->height); y++)
        for (int x = part.Left; x < FFMIN(part.Left + part.Width, canvas->width); x++)
            row_of(canvas, y)[x] = CLEAR;
}

static bool draw(GifReading *state, AVFrame *frame, Error *error)
{
    /* Each pass's first row and step. The last is for a picture that is not interlaced. */
    static const int passes[][2] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0, 1}};
    GifFileType *gif = state->records.gif;
    const GifImageDesc part = gif->Image;
    const ColorMapObject *map = part.ColorMap ? part.ColorMap : gif->SColorMap;
    if (!map)
        return FAIL(error, "the GIF has no palette");
    if (!part.Width || !part.Height)
        return skip_pixels(gif) || FAIL(error, DAMAGED);
    for (int pass = part.Interlace ? 0 : 4; pass < (part.Interlace ? 4 : 5); pass++) {
        for (int y = part.Top + passes[pass][0]; y < part.Top + part.Height; y += passes[pass][1]) {
            if (DGifGetLine(gif, state->line, part.Width) != GIF_OK)
                return FAIL(error, DAMAGED);
            for (int x = 0; y < frame->height && x < FFMIN(part.Width, frame->width - part.Left); x++) {
                const int index = state->line[x];
                const GifColorType colour = index < map->ColorCount ? map->Colors[index] : (GifColorType){0};
                if (index != state->records.control.TransparentColor)
                    row_of(frame, y)[part.Left + x] =
                        0xffU << 24 | colour.Red << 16 | colour.Green << 8 | colour.Blue;
            }
        }
    }
    return true;
}

static bool start(PictureReading *reading, Error *error)
{
    PictureFile *file = reading->file;
    GifReading *state = reading->state = memory_new(1, sizeof *state, error);
    if (!state || !gif_open(&state->records, reading->data, reading->size, error))
        return false;
    AnimationClock clock;
    file->lossless = true;
    file->animated = find_gif_clock(reading->data, reading->size, &clock);
    reading->frames_left = clock.frame_count;
    if (gif_next_picture(&state->records, NULL) != GIF_FOUND_PICTURE)
        return FAIL(error, DAMAGED);
    file->plays = state->records.plays;
    if (state->records.has_remarks)
        picture_file_add_extra(file, EXTRA_REMARK, "a GIF's comments and the like go only into a GIF");
    /* The screen grows to hold the first picture. */
    const GifFileType *gif = state->records.gif;
    const GifImageDesc screen = {.Width = FFMAX(gif->SWidth, gif->Image.Left + gif->Image.Width),
                                 .Height = FFMAX(gif->SHeight, gif->Image.Top + gif->Image.Height)};
    state->canvas = av_frame_alloc();
    if (!libav_had_memory(state->canvas, error) ||
        !picture_allocate(state->canvas, screen.Width, screen.Height, AV_PIX_FMT_RGB32, error))
        return false;
    clear(state->canvas, screen);
    return true;
}

bool read_gif(PictureReading *reading, AVFrame *frame, Error *error)
{
    GifReading *state = reading->state;
    if (state && gif_next_picture(&state->records, NULL) != GIF_FOUND_PICTURE)
        return FAIL(error, DAMAGED);
    if (!state && !start(reading, error))
        return false;
    state = reading->state;
    if (!picture_allocate(frame, state->canvas->width, state->canvas->height, AV_PIX_FMT_RGB32, error))
        return false;
    av_frame_copy(frame, state->canvas);
    if (!draw(state, frame, error))
        return false;
    const int disposal = state->records.control.DisposalMode;
    if (disposal != DISPOSE_PREVIOUS)
        av_frame_copy(state->canvas, frame);
    if (disposal == DISPOSE_BACKGROUND)
        clear(state->canvas, state->records.gif->Image);
    picture_set_time(frame, state->time, shown_for(&state->records));
    state->time += shown_for(&state->records);
    reading->frames_left--;
    return true;
}

void end_reading_gif(void *state)
{
    GifReading *reading = state;
    gif_close(&reading->records);
    av_frame_free(&reading->canvas);
    free(reading);
}
