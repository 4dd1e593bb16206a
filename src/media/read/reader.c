#include "media/read/reader.h"

#include <limits.h>

#include "base/memory.h"
#include "media/read/video_reader.h"
#include "media/write/trim.h"

struct Reader {
    Frames frames;
    MediaItem *ready;              /* a frame that was decoded while opening */
    MediaItem *first, *last;       /* packets that wait until it is known whether they are in the window */
    Window window;                 /* its end is known after the last frame */
    int64_t covered;               /* the frames so far reach this time, in microseconds */
    int64_t end_index;             /* of the first frame that is not wanted */
    bool frames_done, input_ended; /* the other streams may go on after the frames */
};

static const AVStream *stream_of(const Reader *reader, const MediaItem *item)
{
    return reader->frames.input->format->streams[item->packet->stream_index];
}

static void hold(Reader *reader, MediaItem *item)
{
    *(reader->first ? &reader->last->next : &reader->first) = item;
    reader->last = item;
}

static MediaItem *take_held(Reader *reader)
{
    MediaItem *item = reader->first;
    reader->first = item->next;
    item->next = NULL;
    return item;
}

/* Lets go of the packets that are over before a frame that is itself too early. */
static void drop_held_before(Reader *reader, int64_t time)
{
    MediaItem *item = reader->first;
    reader->first = NULL;
    while (item) {
        MediaItem *next = item->next;
        item->next = NULL;
        if (packet_span(item->packet, stream_of(reader, item)).end > time)
            hold(reader, item);
        else
            item_free(item);
        item = next;
    }
}

/* Holds the packets on the way. `frame` is NULL at the end. */
static bool next_frame(Reader *reader, MediaItem **frame, Error *error)
{
    while (frames_next(&reader->frames, frame, error)) {
        if (!*frame || item_is_frame(*frame))
            return true;
        hold(reader, *frame);
    }
    return false;
}

static bool skip_to_start(Reader *reader, Error *error)
{
    const Source *source = &reader->frames.source;
    while (reader->ready && reader->ready->index < source->options.start) {
        drop_held_before(reader, microseconds(reader->ready->pts, source->time_base));
        item_free(reader->ready);
        if (!next_frame(reader, &reader->ready, error))
            return false;
    }
    if (!reader->ready)
        return FAIL(error, "--start %lld is past the end: there are %lld frames",
                    (long long)source->options.start, (long long)reader->frames.next_index);
    if (source->options.start)
        reader->window.start = microseconds(reader->ready->pts, source->time_base);
    return true;
}

static bool seek_to_mark(Reader *reader, const FrameMark *mark, Error *error)
{
    if (!reader->frames.source.info.seekable)
        return FAIL(error, "a pipe cannot be read again from the middle");
    MediaItem *first = reader->ready;
    const bool found = frames_seek(&reader->frames, first, mark, &reader->ready, error);
    item_free(first);
    return found;
}

static int64_t guess_frame_count(const Frames *frames)
{
    const Input *input = frames->input;
    if (frames->source.pictures)
        return input->numbers.count ? input->numbers.count : input->seekable;
    if (frames->video->nb_frames > 0)
        return frames->video->nb_frames;
    const int64_t duration = input->format->duration;
    return duration > 0 ? av_rescale_q(duration, AV_TIME_BASE_Q, av_inv_q(frames->source.rate)) : 0;
}

/* A gap would end the output early, or put the frames after it at the wrong times. */
static bool check_numbers(const Reader *reader, Error *error)
{
    const NumberRun run = reader->frames.input->numbers;
    char name[PATH_MAX];
    if (!run.gap || reader->end_index <= run.count)
        return true;
    return media_numbered_name(reader->frames.source.path, run.first + run.count, name, sizeof name, error) &&
           FAIL(error, "%.500s is missing (--frames and --start-number take a part of a sequence)", name);
}

static bool start(Reader *reader, const FrameMark *from, Error *error)
{
    Frames *frames = &reader->frames;
    Source *source = &frames->source;
    if (!frames_open(frames, error) || !check_numbers(reader, error) ||
        !next_frame(reader, &reader->ready, error))
        return false;
    if (!reader->ready)
        return FAIL(error, "%s", frames->lost ? frames->last_loss.message : "it has no frames");
    if (!(from ? seek_to_mark(reader, from, error) : skip_to_start(reader, error)))
        return false;
    source->first_pts = reader->ready->pts;
    source->first_index = reader->ready->index;
    source->info.expected_frames =
        FFMAX(0, FFMIN(guess_frame_count(frames), reader->end_index) - reader->ready->index);
    return reader->ready->index < reader->end_index || FAIL(error, "no frames are asked for");
}

Reader *reader_open(const char *path, const MediaOptions *media, const InputOptions *options,
                    const FrameMark *from, Error *error)
{
    const char *name = strcmp(path, "-") ? path : "standard input";
    InputValues values;
    if (!input_values(options, &values, error))
        return NULL;
    Reader *reader = memory_new(1, sizeof *reader, error);
    if (reader) {
        reader->frames.source =
            (Source){.path = path, .name = name, .media = *media, .options = *options, .values = values};
        reader->frames.source.media.strict |= media->exact;
        reader->frames.frames_only = from != NULL;
        reader->window = WINDOW_ALL;
        reader->covered = INT64_MIN;
        reader->end_index = options->frames < 0 ? INT64_MAX : av_sat_add64(options->start, options->frames);
        if (start(reader, from, error))
            return reader;
    }
    error_name_file(error, name);
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader)
{
    if (!reader)
        return;
    item_free(reader->ready);
    while (reader->first)
        item_free(take_held(reader));
    frames_release(&reader->frames);
    free(reader);
}

/* The next held packet that is known to be in the window, or NULL. */
static MediaItem *release_packet(Reader *reader)
{
    const bool end_known = reader->frames_done || reader->end_index == INT64_MAX;
    while (reader->first) {
        const AVStream *stream = stream_of(reader, reader->first);
        if (!end_known && packet_span(reader->first->packet, stream).end > reader->covered)
            break;
        MediaItem *item = take_held(reader);
        if (window_admit(reader->window, item->packet, stream))
            return item;
        item_free(item);
    }
    return NULL;
}

static void note_frame(Reader *reader, const MediaItem *frame)
{
    const Frames *frames = &reader->frames;
    reader->covered = microseconds(frame->pts, frames->source.time_base);
    if (frame->index + 1 < reader->end_index)
        return;
    reader->window.end = microseconds(frame->pts + frame->duration, frames->source.time_base);
    reader->frames_done = true;
    reader->input_ended = frames->frames_only || frames->input->format->nb_streams == 1;
}

/* After the last frame that is wanted, nothing is decoded, and only an interruption is a failure. */
static bool read_late_packet(Reader *reader, Error *error)
{
    MediaItem *item = memory_new(1, sizeof *item, error);
    if (!item)
        return false;
    item->packet = av_packet_alloc();
    Error cause = {0};
    bool read = libav_had_memory(item->packet, error);
    if (!read || !input_read(reader->frames.input, item->packet, &reader->input_ended, &cause))
        reader->input_ended = true;
    if (cause.status == STATUS_INTERRUPTED) {
        *error = cause;
        read = false;
    }
    if (!reader->input_ended)
        reader->input_ended = window_is_passed(reader->window, item->packet, stream_of(reader, item));
    if (!reader->input_ended && item->packet->stream_index != reader->frames.video->index)
        hold(reader, item);
    else
        item_free(item);
    return read;
}

static bool read_more(Reader *reader, Error *error)
{
    if (reader->frames_done)
        return read_late_packet(reader, error);
    MediaItem *item = NULL;
    if (!frames_next(&reader->frames, &item, error))
        return false;
    if (!item)
        reader->frames_done = reader->input_ended = true;
    else if (item_is_frame(item))
        reader->ready = item;
    else
        hold(reader, item);
    return true;
}

bool reader_next(Reader *reader, MediaItem **item, Error *error)
{
    while (!(*item = release_packet(reader)) && !reader->ready && !reader->input_ended)
        if (!read_more(reader, error))
            return error_name_file(error, reader->frames.source.name);
    if (!*item && reader->ready) {
        *item = reader->ready;
        reader->ready = NULL;
        note_frame(reader, *item);
    }
    return true;
}

const Source *reader_source(const Reader *reader)
{
    return &reader->frames.source;
}

const ReaderInfo *reader_info(const Reader *reader)
{
    return &reader->frames.source.info;
}

int64_t reader_dropped_frames(const Reader *reader)
{
    return reader->frames.lost;
}
