#include "media/read/video_reader.h"

#include "base/memory.h"
#include "media/compat.h"

/* The stream that a player would show: the first that is marked as the default, or else the first. */
static AVStream *find_video(const AVFormatContext *format)
{
    AVStream *found = NULL;
    for (unsigned i = 0; i < format->nb_streams; i++) {
        AVStream *stream = format->streams[i];
        if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO ||
            stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
            continue;
        if (stream->disposition & AV_DISPOSITION_DEFAULT)
            return stream;
        found = found ? found : stream;
    }
    return found;
}

static void close_input(VideoReader *reader)
{
    decoder_close(reader->decoder);
    demuxer_close(reader->demuxer);
    reader->decoder = NULL;
    reader->demuxer = NULL;
}

static void forget_position(VideoReader *reader)
{
    reader->input_failure = (Error){0};
    reader->next_index = 0;
    reader->last_width = reader->last_height = 0;
}

bool video_reader_open(VideoReader *reader, Error *error)
{
    const Source *source = &reader->source;
    close_input(reader);
    forget_position(reader);
    reader->demuxer = demuxer_open(source->path, &source->media, &source->values, error);
    if (!reader->demuxer)
        return false;
    reader->stream = find_video(reader->demuxer->format);
    if (!reader->stream)
        return FAIL(error, "it has no video stream");
    reader->decoder = decoder_open(reader->demuxer, reader->stream, error);
    return reader->decoder != NULL;
}

void video_reader_release(VideoReader *reader)
{
    close_input(reader);
    scaler_release(&reader->scaler);
    avformat_free_context(reader->source.contents);
}

static bool report_damage(VideoReader *reader, bool lost, Error *error)
{
    const Source *source = &reader->source;
    const long long number = reader->next_index + reader->lost;
    const char *cause = lost ? reader->last_loss.message : "the decoder has patched it";
    if (reader->silent)
        return true;
    if (!lost && demuxer_is_pictures(reader->demuxer) && !reader->demuxer->numbers.count &&
        !reader->next_index)
        return FAIL(error, "the picture is damaged or cut short");
    reader->lost += lost;
    /* Without any frame there will be an error, which says it all. */
    if (!source->video && lost && !source->media.strict)
        return true;
    return loss_report(&source->media, LOSS_DAMAGED, source->name, error, "frame %lld is damaged%s: %s",
                       number, lost && !source->media.strict ? " and is dropped" : "", cause);
}

/* A frame keeps its own time if it has one and that is later than the last frame's. */
static void set_time(VideoReader *reader, MediaItem *item)
{
    const Source *source = &reader->source;
    const bool untimed = demuxer_is_untimed(reader->demuxer);
    const bool first = !reader->last_width;
    item->pts = untimed ? AV_NOPTS_VALUE : item->frame->best_effort_timestamp;
    item->duration = untimed ? 1 : frame_duration(item->frame);
    if (item->duration <= 0)
        item->duration = FFMAX(1, av_rescale_q(1, av_inv_q(source->rate), source->time_base));
    if (item->pts == AV_NOPTS_VALUE)
        item->pts = first ? 0 : reader->last_pts + reader->last_duration;
    else if (!first && item->pts <= reader->last_pts)
        item->pts =
            reader->last_pts + (item->pts > reader->last_pts - item->duration ? 1 : reader->last_duration);
    reader->last_pts = item->pts;
    reader->last_duration = item->duration;
}

/* Brings the frame to the shape of the first. */
static bool conform(VideoReader *reader, MediaItem *item, Error *error)
{
    const Source *source = &reader->source;
    const Shape *wanted = &source->shape;
    Shape shape = frame_shape(item->frame);
    shape.colour = colour_merge(source->values.colour, colour_merge(shape.colour, wanted->colour));
    frame_set_colour(item->frame, shape.colour);
    item->breaks_history =
        reader->last_width && (shape.width != reader->last_width || shape.height != reader->last_height);
    reader->last_width = shape.width;
    reader->last_height = shape.height;
    if (item->breaks_history && !reader->silent)
        log_print(source->media.log, LOG_NOTE,
                  "%s: the size changes to %dx%d at frame %lld; the output stays %dx%d", source->name,
                  shape.width, shape.height, (long long)item->index, wanted->width, wanted->height);
    if (shape.width == wanted->width && shape.height == wanted->height && shape.format == wanted->format &&
        same_coding(&shape, wanted))
        return true;
    item->decoded = item->frame;
    item->frame = av_frame_alloc();
    return libav_had_memory(item->frame && av_frame_copy_props(item->frame, item->decoded) >= 0, error) &&
           frame_allocate(item->frame, wanted, error) &&
           scaler_run(&reader->scaler, item->frame, item->decoded, error);
}

static bool accept_frame(VideoReader *reader, MediaItem *item, Error *error)
{
    Source *source = &reader->source;
    if (!source->video) {
        if (!source_describe(source, reader->demuxer, reader->stream, item->frame, error))
            return false;
        if (reader->lost && !loss_report(&source->media, LOSS_DAMAGED, source->name, error,
                                         "frame 0 is damaged and is dropped (%lld in all at the start): %s",
                                         (long long)reader->lost, reader->last_loss.message))
            return false;
    }
    av_packet_free(&item->packet);
    item->index = reader->next_index++;
    set_time(reader, item);
    return conform(reader, item, error);
}

/* Returns whether the packet is one to pass on. */
static bool read_packet(VideoReader *reader, AVPacket *packet)
{
    bool ended = false;
    if (!demuxer_read(reader->demuxer, packet, &ended, &reader->input_failure) || ended) {
        decoder_send(reader->decoder, NULL);
        return false;
    }
    if (packet->stream_index == reader->stream->index)
        decoder_send(reader->decoder, packet);
    else if (!reader->frames_only)
        return true;
    av_packet_unref(packet);
    return false;
}

/* Leaves the item with its frame or with its packet, or at the end with neither. */
static bool fill_item(VideoReader *reader, MediaItem *item, Error *error)
{
    for (;;) {
        const Decoded decoded = decoder_receive(reader->decoder, item->frame, &reader->last_loss);
        if (decoded == DECODED_FRAME || decoded == DECODED_PATCHED)
            return (decoded == DECODED_FRAME || report_damage(reader, false, error)) &&
                   accept_frame(reader, item, error);
        if (decoded == DECODED_LOST && !report_damage(reader, true, error))
            return false;
        if (decoded == DECODED_NOTHING && read_packet(reader, item->packet)) {
            av_frame_free(&item->frame);
            return true;
        }
        if (decoded == DECODED_FAILURE || decoded == DECODED_END) {
            const Error *failure = decoded == DECODED_END ? &reader->input_failure : &reader->last_loss;
            if (failure->status)
                *error = *failure;
            av_frame_free(&item->frame);
            av_packet_free(&item->packet);
            return !failure->status;
        }
    }
}

bool video_reader_next(VideoReader *reader, MediaItem **item, Error *error)
{
    MediaItem *made = memory_new(1, sizeof *made, error);
    *item = NULL;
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

/*
 * Decodes up to the mark, by its time or by its number. Gives NULL if the frame there is not the marked
 * one.
 */
static bool run_to_mark(VideoReader *reader, const FrameMark *mark, bool counting, MediaItem **item,
                        Error *error)
{
    *item = NULL;
    do {
        item_free(*item);
        if (!video_reader_next(reader, item, error))
            return false;
    } while (*item && (counting ? (*item)->index < mark->index : (*item)->pts < mark->pts));
    FrameMark found = {0};
    const bool hashed = !*item || item_mark(*item, &found, error);
    if (*item && hashed && found.pts == mark->pts &&
        !memcmp(found.sha256, mark->sha256, sizeof found.sha256)) {
        (*item)->index = mark->index;
        reader->next_index = mark->index + 1;
    } else {
        item_free(*item);
        *item = NULL;
    }
    return hashed;
}

bool video_reader_seek(VideoReader *reader, const MediaItem *first, const FrameMark *mark, MediaItem **item,
                       Error *error)
{
    const Source *source = &reader->source;
    const int64_t second = FFMAX(1, av_rescale_q(1, (AVRational){1, 1}, source->time_base));
    *item = NULL;
    reader->silent = true;
    /* From before the marked frame, which must know the one that it follows. */
    for (int64_t back = 1; !*item && !demuxer_is_untimed(reader->demuxer) && back < INT64_MAX / 4 &&
                           av_sat_sub64(mark->pts, back) > first->pts;
         back = FFMAX(4 * back, second)) {
        if (!demuxer_seek(reader->demuxer, reader->stream->index, mark->pts - back))
            break;
        decoder_reset(reader->decoder);
        forget_position(reader);
        if (!run_to_mark(reader, mark, false, item, error))
            return false;
        log_print(source->media.log, LOG_DETAIL, "%s: a seek %s frame %lld", source->name,
                  *item ? "found" : "missed", (long long)mark->index);
    }
    if (!*item) {
        log_print(source->media.log, LOG_DETAIL, "%s: decoding from the start to frame %lld", source->name,
                  (long long)mark->index);
        if (!video_reader_open(reader, error) || !run_to_mark(reader, mark, true, item, error))
            return false;
    }
    reader->silent = false;
    reader->lost = 0;
    return *item ||
           FAIL(error, "frame %lld is not what it was: the input has changed", (long long)mark->index);
}
