#include "media/read/video_reader.h"

#include "base/memory.h"
#include "media/compat.h"
#include "media/read/layers.h"
#include "media/read/mp4_index.h"

static void close_input(VideoReader *reader)
{
    item_free(reader->waiting);
    reader->waiting = NULL;
    item_queue_clear(&reader->backlog);
    decoder_close(reader->decoder);
    demuxer_close(reader->demuxer);
    reader->decoder = NULL;
    reader->demuxer = NULL;
}

bool video_reader_open(VideoReader *reader, Error *error)
{
    const Source *source = &reader->source;
    close_input(reader);
    reader->at = (ReadPosition){0};
    reader->demuxer = demuxer_open(source->path, &source->media, &source->values, error);
    if (!reader->demuxer)
        return false;
    if (!reader->demuxer->video)
        return FAIL(error, "it has no video stream");
    reader->decoder = decoder_open(reader->demuxer, reader->demuxer->video, error);
    return reader->decoder != NULL;
}

bool video_reader_check_index(const VideoReader *reader, Error *error)
{
    const Source *source = &reader->source;
    const Demuxer *demuxer = reader->demuxer;
    return !name_in(demuxer->format->iformat->name, "mov") || mp4_index_is_whole(demuxer->file) ||
           loss_report(&source->media, LOSS_MISSING, source->name, error,
                       "its index is damaged, so frames, sound or a whole track may be missing");
}

void video_reader_release(VideoReader *reader)
{
    close_input(reader);
    scaler_release(&reader->scaler);
    source_release(&reader->source);
}

static bool report_patched_frame(VideoReader *reader, Error *error)
{
    const Source *source = &reader->source;
    if (reader->is_seeking)
        return true;
    if (demuxer_is_pictures(reader->demuxer) && !reader->demuxer->numbers.count && !reader->at.next_index)
        return FAIL(error, "the picture is damaged or cut short");
    return loss_report(&source->media, LOSS_DAMAGED, source->name, error,
                       "frame %" PRId64 " is damaged: the decoder has patched it",
                       reader->at.next_index + reader->dropped_frames);
}

static bool report_dropped_frame(VideoReader *reader, Error *error)
{
    const Source *source = &reader->source;
    if (reader->is_seeking)
        return true;
    const int64_t number = reader->at.next_index + reader->dropped_frames++;
    /* Those before the first good frame are told with it. If none comes, the error says it all. */
    if (!source->video && !source->media.strict)
        return true;
    return loss_report(&source->media, LOSS_DAMAGED, source->name, error,
                       "frame %" PRId64 " is damaged%s: %s", number,
                       source->media.strict ? "" : " and is dropped", reader->decoder_error.message);
}

static bool report_gap_before(VideoReader *reader, const MediaItem *item, Error *error)
{
    const Source *source = &reader->source;
    const char *gap = reader->at.gap;
    const int64_t time = item->frame->best_effort_timestamp;
    if (!gap || (time != AV_NOPTS_VALUE && time < reader->at.gap_time))
        return true;
    reader->at.gap = NULL;
    if (reader->is_seeking || reader->is_early)
        return true;
    return loss_report(&source->media, LOSS_MISSING, source->name, error,
                       "some of the input is missing before frame %" PRId64 ": %s", item->index, gap);
}

/* Nothing tells a joint between two recordings from a long loss of reception, so it is at least mentioned. */
static bool mention_closed_gap(VideoReader *reader, Error *error)
{
    const Source *source = &reader->source;
    Timeline *timeline = &reader->demuxer->timeline;
    if (!timeline->closed_a_gap)
        return true;
    timeline->closed_a_gap = false;
    return say_once(&source->media, LOG_NOTE, source->name, error,
                    "its clock jumps forward; the output runs on without the pause");
}

static bool report_end(VideoReader *reader, Error *error)
{
    const Source *source = &reader->source;
    const ReadPosition *at = &reader->at;
    const char *gap = at->end_gap ? at->end_gap : at->gap;
    if (at->read_failure.status) {
        *error = at->read_failure;
        return false;
    }
    if (!gap || reader->is_seeking)
        return true;
    if (!source->video)
        return FAIL(error, "it has no whole frame: %s", gap);
    return loss_report(&source->media, LOSS_MISSING, source->name, error,
                       "some of the input is missing after frame %" PRId64 ": %s", at->next_index - 1, gap);
}

/* MXF has one frame rate. But where its index does not tell the order of display, libav's times hop about. */
static bool has_hopping_times(const Demuxer *demuxer)
{
    return demuxer->video->codecpar->video_delay && demuxer->video->codecpar->codec_id == AV_CODEC_ID_H264 &&
           name_in(demuxer->format->iformat->name, "mxf");
}

bool video_reader_keeps_times(const VideoReader *reader)
{
    const Demuxer *demuxer = reader->demuxer;
    return !demuxer_is_untimed(demuxer) && !has_hopping_times(demuxer) && !demuxer->whole &&
           !reader->at.lacks_times;
}

/*
 * A frame keeps its own time if it has one and that is later than the last frame's. One that ties with the
 * last, or nearly, comes one tick after it, and any other when the last has ended.
 */
static void set_time(const VideoReader *reader, MediaItem *item)
{
    const Source *source = &reader->source;
    const ReadPosition *at = &reader->at;
    const bool untimed = demuxer_is_untimed(reader->demuxer);
    const bool must_count_on = at->has_frame && !at->gap && has_hopping_times(reader->demuxer);
    item->pts = untimed || must_count_on ? AV_NOPTS_VALUE : item->frame->best_effort_timestamp;
    item->duration = untimed ? 1 : frame_duration(item->frame);
    if (item->duration <= 0)
        item->duration = FFMAX(1, av_rescale_q(1, av_inv_q(source->rate), source->time_base));
    if (item->pts == AV_NOPTS_VALUE)
        item->pts = at->has_frame ? at->last_pts + at->last_duration : 0;
    else if (at->has_frame && item->pts <= at->last_pts)
        item->pts = at->last_pts + (item->pts > at->last_pts - item->duration ? 1 : at->last_duration);
}

/* Makes this frame the last. */
static void advance(ReadPosition *at, MediaItem *item)
{
    const AVFrame *frame = item->frame;
    item->index = at->next_index++;
    if (!at->has_frame)
        at->first_pts = item->pts;
    item->breaks_history =
        at->has_frame && (frame->width != at->last_width || frame->height != at->last_height);
    at->lacks_times = frame->best_effort_timestamp == AV_NOPTS_VALUE && (!at->has_frame || at->lacks_times);
    at->has_frame = true;
    at->last_pts = item->pts;
    at->last_duration = item->duration;
    at->last_width = frame->width;
    at->last_height = frame->height;
}

static bool accept_first_frame(VideoReader *reader, AVFrame *frame, Error *error)
{
    Source *source = &reader->source;
    if (!source_describe(source, reader->demuxer, frame, error))
        return false;
    if (!reader->dropped_frames)
        return true;
    return loss_report(&source->media, LOSS_DAMAGED, source->name, error,
                       "frame 0 is damaged and is dropped (%" PRId64 " in all at the start): %s",
                       reader->dropped_frames, reader->decoder_error.message);
}

static bool accept_frame(VideoReader *reader, MediaItem *item, Error *error)
{
    av_packet_free(&item->packet);
    if (!reader->source.video && !accept_first_frame(reader, item->frame, error))
        return false;
    item->has_second_layer = reader->has_second_layer;
    set_time(reader, item);
    advance(&reader->at, item);
    return report_gap_before(reader, item, error) && mention_closed_gap(reader, error) &&
           item_conform(item, reader->source.values.colour, &reader->scaler, error);
}

/* False at the end. A failure waits in `at` until the frames before it have been given. */
static bool demux(VideoReader *reader, AVPacket *packet)
{
    ReadPosition *at = &reader->at;
    Demuxer *demuxer = reader->demuxer;
    if (at->has_ended)
        return false;
    if (!demuxer_read(demuxer, packet, &at->has_ended, &at->read_failure) || at->has_ended) {
        at->has_ended = true;
        at->end_gap = demuxer->gap;
        return false;
    }
    if (packet->stream_index != demuxer->video->index)
        return true;
    if (demuxer->gap && !at->gap) {
        at->gap = demuxer->gap;
        at->gap_time = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    }
    if (!demuxer_is_pictures(demuxer)) /* the packet of a HEIC is its whole file */
        reader->has_second_layer |= packet_has_second_layer(demuxer->video->codecpar, packet);
    stream_head_note(&at->head, packet, demuxer->video);
    return true;
}

bool video_reader_demux(VideoReader *reader, MediaItem **item, Error *error)
{
    *item = memory_new(1, sizeof **item, error);
    if (!*item)
        return false;
    **item = (MediaItem){.source = &reader->source, .packet = av_packet_alloc()};
    const bool allocated = libav_had_memory((*item)->packet, error);
    if (allocated && demux(reader, (*item)->packet))
        return true;
    item_free(*item);
    *item = NULL;
    if (reader->at.read_failure.status != STATUS_INTERRUPTED)
        return allocated;
    *error = reader->at.read_failure;
    return false;
}

/* Gives the decoder the video's packets, and the end. Returns whether `packet` is one to pass on. */
static bool read_packet(VideoReader *reader, AVPacket *packet)
{
    if (reader->backlog.first) {
        MediaItem *kept = item_queue_take(&reader->backlog);
        decoder_send(reader->decoder, kept->packet);
        item_free(kept);
    } else if (!demux(reader, packet)) {
        decoder_send(reader->decoder, NULL);
    } else if (packet->stream_index == reader->demuxer->video->index) {
        decoder_send(reader->decoder, packet);
    } else if (reader->frames_only) {
        av_packet_unref(packet);
    } else {
        return true;
    }
    return false;
}

/* Leaves the item with its frame or with its packet, or at the end with neither. */
static bool fill_item(VideoReader *reader, MediaItem *item, Error *error)
{
    for (;;) {
        const Decoded decoded = decoder_receive(reader->decoder, item->frame, &reader->decoder_error);
        reader->at.last_was_patched = decoded == DECODED_PATCHED;
        switch (decoded) {
        case DECODED_FRAME:
            return accept_frame(reader, item, error);
        case DECODED_PATCHED:
            return report_patched_frame(reader, error) && accept_frame(reader, item, error);
        case DECODED_LOST:
            if (!report_dropped_frame(reader, error))
                return false;
            break;
        case DECODED_NOTHING:
            if (!read_packet(reader, item->packet))
                break;
            av_frame_free(&item->frame);
            return true;
        case DECODED_FAILURE:
            *error = reader->decoder_error;
            return false;
        case DECODED_END:
            av_frame_free(&item->frame);
            av_packet_free(&item->packet);
            return report_end(reader, error);
        }
    }
}

bool video_reader_next(VideoReader *reader, MediaItem **item, Error *error)
{
    *item = reader->waiting;
    reader->waiting = NULL;
    if (*item)
        return true;
    MediaItem *made = memory_new(1, sizeof *made, error);
    if (!made)
        return false;
    *made = (MediaItem){.source = &reader->source, .frame = av_frame_alloc(), .packet = av_packet_alloc()};
    const bool filled =
        libav_had_memory(made->frame && made->packet, error) && fill_item(reader, made, error);
    if (filled && (made->frame || made->packet))
        *item = made;
    else
        item_free(made);
    return filled;
}
