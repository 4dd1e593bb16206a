#include "media/read/reader.h"

#include <limits.h>

#include "base/memory.h"
#include "media/read/members.h"
#include "media/read/range.h"
#include "media/read/seek.h"
#include "media/write/trim.h"

struct Reader {
    FilteredReader input;
    Source *source;                /* of the frames that it yields */
    ItemQueue ready;               /* frames that are yet to be given */
    ItemQueue held;                /* packets that wait until it is known whether they are in the window */
    TimeSpan window;               /* its end is known after the last frame */
    int64_t covered;               /* the frames so far reach this time, in microseconds */
    int64_t last_end;              /* and end at this one */
    int64_t end_index, end_pts;    /* no frame is wanted from either on */
    bool frames_done, input_ended; /* the other streams may go on after the frames */
};

static const AVStream *stream_of(const Reader *reader, const MediaItem *item)
{
    return reader->input.video.demuxer->format->streams[item->packet->stream_index];
}

static int64_t guess_input_frames(const VideoReader *video)
{
    const Demuxer *demuxer = video->demuxer;
    if (video->source.pictures)
        return demuxer->numbers.count ? demuxer->numbers.count : demuxer->seekable;
    if (video->demuxer->video->nb_frames > 0)
        return video->demuxer->video->nb_frames;
    const int64_t duration = demuxer->format->duration;
    return duration > 0 ? av_rescale_q(duration, AV_TIME_BASE_Q, av_inv_q(video->source.rate)) : 0;
}

static int64_t guess_frames_left(const Reader *reader)
{
    const Source *source = reader->source;
    const VideoReader *video = &reader->input.video;
    const int64_t all = av_rescale_q(guess_input_frames(video), source->rate, video->source.rate);
    const int64_t left = FFMIN(all, reader->end_index) - source->first_index;
    if (reader->end_pts == INT64_MAX)
        return FFMAX(left, 0);
    const int64_t in_time = av_rescale_q_rnd(av_sat_sub64(reader->end_pts, source->first_pts),
                                             source->time_base, av_inv_q(source->rate), AV_ROUND_UP);
    return FFMAX(FFMIN(left, in_time), 0);
}

/* A gap would end the output early, or put the frames after it at the wrong times. */
static bool check_numbers(const Reader *reader, Error *error)
{
    const Source *input = &reader->input.video.source;
    const InputOptions *options = &input->options;
    const NumberRun run = reader->input.video.demuxer->numbers;
    const int64_t first = FFMAX(
        options->start, av_rescale_q(input->values.from, AV_TIME_BASE_Q, av_inv_q(reader->source->rate)));
    const int64_t room = av_rescale_q(run.count, reader->source->rate, input->rate) - first;
    char name[PATH_MAX];
    if (!run.gap || (options->frames >= 0 && options->frames <= room) ||
        range_pts_at(input, input->values.to) <= run.count)
        return true;
    return media_numbered_name(input->path, run.first + run.count, name, sizeof name, error) &&
           FAIL(error, "%.500s is missing (--frames and --start-number take a part of a sequence)", name);
}

static bool read_first_frame(Reader *reader, Error *error)
{
    const VideoReader *video = &reader->input.video;
    MediaItem *frame = NULL;
    if (!range_next_frame(&reader->input, &reader->held, &frame, error))
        return false;
    if (!frame && reader->input.stage)
        return FAIL(error, "--vf gives no frames");
    if (!frame)
        return FAIL(error, "%s", video->dropped_frames ? video->decoder_error.message : "it has no frames");
    item_queue_add(&reader->ready, frame);
    reader->source = filtered_reader_source(&reader->input);
    reader->source->counted_rate = reader->source->rate;
    return true;
}

static bool go_to_mark(Reader *reader, const FrameMark *mark, Error *error)
{
    MediaItem *frame = NULL;
    item_queue_clear(&reader->ready);
    if (!seek_to_mark(&reader->input, mark, &frame, error))
        return false;
    item_queue_add(&reader->ready, frame);
    return true;
}

static bool go_to_start(Reader *reader, Error *error)
{
    if (!range_find_start(&reader->input, &reader->ready, &reader->held, error))
        return false;
    const MediaItem *first = reader->ready.last;
    reader->source->options.start = first->index;
    reader->window.start = source_start_time(reader->source, first->pts);
    return true;
}

static bool start(Reader *reader, const FrameMark *from, Error *error)
{
    if (!filtered_reader_open(&reader->input, error) ||
        !members_check(&reader->input.video.source, reader->input.video.demuxer, error) ||
        !read_first_frame(reader, error) || !check_numbers(reader, error) ||
        !(from ? go_to_mark(reader, from, error) : go_to_start(reader, error)))
        return false;
    Source *source = reader->source;
    const InputOptions *options = &source->options;
    reader->input.video.is_early = false;
    reader->end_index = options->frames < 0 ? INT64_MAX : av_sat_add64(options->start, options->frames);
    reader->end_pts = range_pts_at(source, source->values.to);
    source->first_pts = reader->ready.last->pts;
    source->info.first_index = source->first_index = reader->ready.last->index;
    source->info.preroll = (int)reader->ready.count - 1;
    source->info.expected_frames = guess_frames_left(reader);
    if (source->first_pts >= reader->end_pts)
        return FAIL(
            error, "no frame is asked for: the first would be at %.3f s, which is not before --to %s",
            (double)av_sat_sub64(microseconds(source->first_pts, source->time_base), source->clock_start) /
                AV_TIME_BASE,
            options->to);
    return source->first_index < reader->end_index || FAIL(error, "no frames are asked for");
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
        VideoReader *video = &reader->input.video;
        video->source =
            (Source){.path = path, .name = name, .media = *media, .options = *options, .values = values};
        video->source.media.strict |= media->exact;
        video->frames_only = from != NULL;
        video->is_early = values.starts_midway;
        reader->window = ALL_TIME;
        reader->covered = INT64_MIN;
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
    item_queue_clear(&reader->ready);
    item_queue_clear(&reader->held);
    filtered_reader_release(&reader->input);
    free(reader);
}

/* The next held packet that is known to be in the window, or NULL. */
static MediaItem *release_packet(Reader *reader)
{
    const bool end_known =
        reader->frames_done || (reader->end_index == INT64_MAX && reader->end_pts == INT64_MAX);
    while (reader->held.first) {
        const AVStream *stream = stream_of(reader, reader->held.first);
        if (!end_known && packet_span(reader->held.first->packet, stream).end > reader->covered)
            break;
        MediaItem *item = item_queue_take(&reader->held);
        if (trim_admit(reader->window, item->packet, stream))
            return item;
        item_free(item);
    }
    return NULL;
}

/* The other streams are wanted up to `time`. */
static void end_frames(Reader *reader, int64_t time)
{
    const VideoReader *video = &reader->input.video;
    reader->window.end = time;
    reader->frames_done = true;
    reader->input_ended =
        video->frames_only || video->at.has_ended || video->demuxer->format->nb_streams == 1;
}

static void note_frame(Reader *reader, const MediaItem *frame)
{
    reader->covered = microseconds(frame->pts, reader->source->time_base);
    reader->last_end = microseconds(frame->pts + frame->duration, reader->source->time_base);
    if (frame->index + 1 >= reader->end_index)
        end_frames(reader, reader->last_end);
}

/* After the last frame that is wanted, nothing is decoded, and only an interruption is a failure. */
static bool read_late_packet(Reader *reader, Error *error)
{
    const Demuxer *demuxer = reader->input.video.demuxer;
    MediaItem *item = NULL;
    if (!video_reader_demux(&reader->input.video, &item, error))
        return false;
    reader->input_ended = !item || demuxer_is_past(demuxer, reader->window.end);
    if (item && item->packet->stream_index != demuxer->video->index)
        item_queue_add(&reader->held, item);
    else
        item_free(item);
    return true;
}

static bool read_more(Reader *reader, Error *error)
{
    if (reader->frames_done)
        return read_late_packet(reader, error);
    MediaItem *item = NULL;
    if (!filtered_reader_next(&reader->input, &item, error))
        return false;
    if (item && (!item_is_frame(item) || item->pts < reader->end_pts)) {
        item_queue_add(item_is_frame(item) ? &reader->ready : &reader->held, item);
        return true;
    }
    item_free(item);
    end_frames(reader, FFMAX(source_end_time(reader->source), reader->last_end));
    return true;
}

bool reader_next(Reader *reader, MediaItem **item, Error *error)
{
    while (!(*item = release_packet(reader)) && !reader->ready.first && !reader->input_ended)
        if (!read_more(reader, error))
            return error_name_file(error, reader->source->name);
    if (!*item && reader->ready.first) {
        *item = item_queue_take(&reader->ready);
        note_frame(reader, *item);
    }
    return true;
}

const Source *reader_source(const Reader *reader)
{
    return reader->source;
}

const ReaderInfo *reader_info(const Reader *reader)
{
    return &reader->source->info;
}

int64_t reader_dropped_frames(const Reader *reader)
{
    return reader->input.video.dropped_frames;
}
