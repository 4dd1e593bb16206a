#include "media/read/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/memory.h"
#include "media/read/file_end.h"
#include "media/read/playlist.h"
#include "media/read/seek.h"
#include "media/write/trim.h"

struct Reader {
    VideoReader video;
    MediaItem *ready;              /* a frame that was decoded while opening */
    MediaItem *first, *last;       /* packets that wait until it is known whether they are in the window */
    TimeSpan window;               /* its end is known after the last frame */
    int64_t covered;               /* the frames so far reach this time, in microseconds */
    int64_t end_index;             /* of the first frame that is not wanted */
    bool frames_done, input_ended; /* the other streams may go on after the frames */
};

static const AVStream *stream_of(const Reader *reader, const MediaItem *item)
{
    return reader->video.demuxer->format->streams[item->packet->stream_index];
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
    while (video_reader_next(&reader->video, frame, error)) {
        if (!*frame || item_is_frame(*frame))
            return true;
        hold(reader, *frame);
    }
    return false;
}

static bool skip_to_start(Reader *reader, Error *error)
{
    const Source *source = &reader->video.source;
    while (reader->ready && reader->ready->index < source->options.start) {
        drop_held_before(reader, microseconds(reader->ready->pts, source->time_base));
        item_free(reader->ready);
        if (!next_frame(reader, &reader->ready, error))
            return false;
    }
    if (!reader->ready)
        return FAIL(error, "--start %lld is past the end: there are %lld frames",
                    (long long)source->options.start, (long long)reader->video.at.next_index);
    if (source->options.start)
        reader->window.start = microseconds(reader->ready->pts, source->time_base);
    return true;
}

static bool go_to_mark(Reader *reader, const FrameMark *mark, Error *error)
{
    const int64_t first_pts = reader->ready->pts;
    item_free(reader->ready);
    return seek_to_mark(&reader->video, first_pts, mark, &reader->ready, error);
}

static int64_t guess_frame_count(const VideoReader *video)
{
    const Demuxer *demuxer = video->demuxer;
    if (video->source.pictures)
        return demuxer->numbers.count ? demuxer->numbers.count : demuxer->seekable;
    if (video->demuxer->video->nb_frames > 0)
        return video->demuxer->video->nb_frames;
    const int64_t duration = demuxer->format->duration;
    return duration > 0 ? av_rescale_q(duration, AV_TIME_BASE_Q, av_inv_q(video->source.rate)) : 0;
}

/* A gap would end the output early, or put the frames after it at the wrong times. */
static bool check_numbers(const Reader *reader, Error *error)
{
    const NumberRun run = reader->video.demuxer->numbers;
    char name[PATH_MAX];
    if (!run.gap || reader->end_index <= run.count)
        return true;
    return media_numbered_name(reader->video.source.path, run.first + run.count, name, sizeof name, error) &&
           FAIL(error, "%.500s is missing (--frames and --start-number take a part of a sequence)", name);
}

static const char *member_fault(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? "is missing" : "cannot be read";
    const FileBytes file = file_bytes(fd);
    const bool is_whole = bytes_big_endian(file, 0, 8) && file_ends_whole(file);
    close(fd);
    return is_whole ? NULL : "is cut short or unfinished";
}

/* libav goes on to a playlist's next member when one fails. */
static bool check_members(const Reader *reader, Error *error)
{
    const Source *source = &reader->video.source;
    PathList members = {0};
    bool checked =
        !demuxer_is_playlist(reader->video.demuxer) || input_members(source->path, &members, error);
    for (size_t i = 0; checked && i < members.count; i++) {
        const char *fault = member_fault(members.paths[i]);
        if (fault)
            checked = loss_report(&source->media, LOSS_MISSING, source->name, error, "its member %s %s",
                                  path_name(members.paths[i]), fault);
    }
    path_list_clear(&members);
    return checked;
}

static bool start(Reader *reader, const FrameMark *from, Error *error)
{
    VideoReader *video = &reader->video;
    Source *source = &video->source;
    if (!video_reader_open(video, error) || !check_numbers(reader, error) || !check_members(reader, error) ||
        !next_frame(reader, &reader->ready, error))
        return false;
    if (!reader->ready)
        return FAIL(error, "%s", video->dropped_frames ? video->decoder_error.message : "it has no frames");
    if (!(from ? go_to_mark(reader, from, error) : skip_to_start(reader, error)))
        return false;
    source->first_pts = reader->ready->pts;
    source->first_index = reader->ready->index;
    source->info.expected_frames =
        FFMAX(0, FFMIN(guess_frame_count(video), reader->end_index) - reader->ready->index);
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
        reader->video.source =
            (Source){.path = path, .name = name, .media = *media, .options = *options, .values = values};
        reader->video.source.media.strict |= media->exact;
        reader->video.frames_only = from != NULL;
        reader->window = ALL_TIME;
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
    video_reader_release(&reader->video);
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
        if (trim_admit(reader->window, item->packet, stream))
            return item;
        item_free(item);
    }
    return NULL;
}

static void note_frame(Reader *reader, const MediaItem *frame)
{
    const VideoReader *video = &reader->video;
    reader->covered = microseconds(frame->pts, video->source.time_base);
    if (frame->index + 1 < reader->end_index)
        return;
    reader->window.end = microseconds(frame->pts + frame->duration, video->source.time_base);
    reader->frames_done = true;
    reader->input_ended = video->frames_only || video->demuxer->format->nb_streams == 1;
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
    if (!read || !demuxer_read(reader->video.demuxer, item->packet, &reader->input_ended, &cause))
        reader->input_ended = true;
    if (cause.status == STATUS_INTERRUPTED) {
        *error = cause;
        read = false;
    }
    if (!reader->input_ended && item->packet->stream_index != reader->video.demuxer->video->index)
        hold(reader, item);
    else
        item_free(item);
    reader->input_ended |= demuxer_is_past(reader->video.demuxer, reader->window.end);
    return read;
}

static bool read_more(Reader *reader, Error *error)
{
    if (reader->frames_done)
        return read_late_packet(reader, error);
    MediaItem *item = NULL;
    if (!video_reader_next(&reader->video, &item, error))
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
            return error_name_file(error, reader->video.source.name);
    if (!*item && reader->ready) {
        *item = reader->ready;
        reader->ready = NULL;
        note_frame(reader, *item);
    }
    return true;
}

const Source *reader_source(const Reader *reader)
{
    return &reader->video.source;
}

const ReaderInfo *reader_info(const Reader *reader)
{
    return &reader->video.source.info;
}

int64_t reader_dropped_frames(const Reader *reader)
{
    return reader->video.dropped_frames;
}
