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

static void close_input(Frames *frames)
{
    decoder_close(frames->decoder);
    input_close(frames->input);
    frames->decoder = NULL;
    frames->input = NULL;
}

static void forget_position(Frames *frames)
{
    frames->input_failure = (Error){0};
    frames->next_index = 0;
    frames->last_width = frames->last_height = 0;
}

bool frames_open(Frames *frames, Error *error)
{
    const Source *source = &frames->source;
    close_input(frames);
    forget_position(frames);
    frames->input = input_open(source->path, &source->media, &source->values, error);
    if (!frames->input)
        return false;
    frames->video = find_video(frames->input->format);
    if (!frames->video)
        return FAIL(error, "it has no video stream");
    frames->decoder = decoder_open(frames->input, frames->video, error);
    return frames->decoder != NULL;
}

void frames_release(Frames *frames)
{
    close_input(frames);
    scaler_release(&frames->scaler);
    avformat_free_context(frames->source.contents);
}

static bool report_damage(Frames *frames, bool lost, Error *error)
{
    const Source *source = &frames->source;
    const long long number = frames->next_index + frames->lost;
    const char *cause = lost ? frames->last_loss.message : "the decoder has patched it";
    if (frames->silent)
        return true;
    if (!lost && input_is_pictures(frames->input) && !frames->input->numbers.count && !frames->next_index)
        return FAIL(error, "the picture is damaged or cut short");
    frames->lost += lost;
    /* Without any frame there will be an error, which says it all. */
    if (!source->video && lost && !source->media.strict)
        return true;
    return loss_report(&source->media, LOSS_DAMAGED, source->name, error, "frame %lld is damaged%s: %s",
                       number, lost && !source->media.strict ? " and is dropped" : "", cause);
}

/* A frame keeps its own time if it has one and that is later than the last frame's. */
static void set_time(Frames *frames, MediaItem *item)
{
    const Source *source = &frames->source;
    const bool untimed = input_is_untimed(frames->input);
    const bool first = !frames->last_width;
    item->pts = untimed ? AV_NOPTS_VALUE : item->frame->best_effort_timestamp;
    item->duration = untimed ? 1 : frame_duration(item->frame);
    if (item->duration <= 0)
        item->duration = FFMAX(1, av_rescale_q(1, av_inv_q(source->rate), source->time_base));
    if (item->pts == AV_NOPTS_VALUE)
        item->pts = first ? 0 : frames->last_pts + frames->last_duration;
    else if (!first && item->pts <= frames->last_pts)
        item->pts =
            frames->last_pts + (item->pts > frames->last_pts - item->duration ? 1 : frames->last_duration);
    frames->last_pts = item->pts;
    frames->last_duration = item->duration;
}

/* Brings the frame to the shape of the first. */
static bool conform(Frames *frames, MediaItem *item, Error *error)
{
    const Source *source = &frames->source;
    const Shape *wanted = &source->shape;
    Shape shape = frame_shape(item->frame);
    shape.colour = colour_merge(source->values.colour, colour_merge(shape.colour, wanted->colour));
    frame_set_colour(item->frame, shape.colour);
    item->breaks_history =
        frames->last_width && (shape.width != frames->last_width || shape.height != frames->last_height);
    frames->last_width = shape.width;
    frames->last_height = shape.height;
    if (item->breaks_history && !frames->silent)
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
           scaler_run(&frames->scaler, item->frame, item->decoded, error);
}

static bool accept_frame(Frames *frames, MediaItem *item, Error *error)
{
    Source *source = &frames->source;
    if (!source->video) {
        if (!source_describe(source, frames->input, frames->video, item->frame, error))
            return false;
        if (frames->lost && !loss_report(&source->media, LOSS_DAMAGED, source->name, error,
                                         "frame 0 is damaged and is dropped (%lld in all at the start): %s",
                                         (long long)frames->lost, frames->last_loss.message))
            return false;
    }
    av_packet_free(&item->packet);
    item->index = frames->next_index++;
    set_time(frames, item);
    return conform(frames, item, error);
}

/* Returns whether the packet is one to pass on. */
static bool read_packet(Frames *frames, AVPacket *packet)
{
    bool ended = false;
    if (!input_read(frames->input, packet, &ended, &frames->input_failure) || ended) {
        decoder_send(frames->decoder, NULL);
        return false;
    }
    if (packet->stream_index == frames->video->index)
        decoder_send(frames->decoder, packet);
    else if (!frames->frames_only)
        return true;
    av_packet_unref(packet);
    return false;
}

/* Leaves the item with its frame or with its packet, or at the end with neither. */
static bool fill_item(Frames *frames, MediaItem *item, Error *error)
{
    for (;;) {
        const Decoded decoded = decoder_receive(frames->decoder, item->frame, &frames->last_loss);
        if (decoded == DECODED_FRAME || decoded == DECODED_PATCHED)
            return (decoded == DECODED_FRAME || report_damage(frames, false, error)) &&
                   accept_frame(frames, item, error);
        if (decoded == DECODED_LOST && !report_damage(frames, true, error))
            return false;
        if (decoded == DECODED_NOTHING && read_packet(frames, item->packet)) {
            av_frame_free(&item->frame);
            return true;
        }
        if (decoded == DECODED_FAILURE || decoded == DECODED_END) {
            const Error *failure = decoded == DECODED_END ? &frames->input_failure : &frames->last_loss;
            if (failure->status)
                *error = *failure;
            av_frame_free(&item->frame);
            av_packet_free(&item->packet);
            return !failure->status;
        }
    }
}

bool frames_next(Frames *frames, MediaItem **item, Error *error)
{
    MediaItem *made = memory_new(1, sizeof *made, error);
    *item = NULL;
    if (!made)
        return false;
    *made = (MediaItem){.source = &frames->source, .frame = av_frame_alloc(), .packet = av_packet_alloc()};
    const bool filled =
        libav_had_memory(made->frame && made->packet, error) && fill_item(frames, made, error);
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
static bool run_to_mark(Frames *frames, const FrameMark *mark, bool counting, MediaItem **item, Error *error)
{
    *item = NULL;
    do {
        item_free(*item);
        if (!frames_next(frames, item, error))
            return false;
    } while (*item && (counting ? (*item)->index < mark->index : (*item)->pts < mark->pts));
    FrameMark found = {0};
    const bool hashed = !*item || item_mark(*item, &found, error);
    if (*item && hashed && found.pts == mark->pts &&
        !memcmp(found.sha256, mark->sha256, sizeof found.sha256)) {
        (*item)->index = mark->index;
        frames->next_index = mark->index + 1;
    } else {
        item_free(*item);
        *item = NULL;
    }
    return hashed;
}

bool frames_seek(Frames *frames, const MediaItem *first, const FrameMark *mark, MediaItem **item,
                 Error *error)
{
    const Source *source = &frames->source;
    const int64_t second = FFMAX(1, av_rescale_q(1, (AVRational){1, 1}, source->time_base));
    *item = NULL;
    frames->silent = true;
    /* From before the marked frame, which must know the one that it follows. */
    for (int64_t back = 1; !*item && !input_is_untimed(frames->input) && back < INT64_MAX / 4 &&
                           av_sat_sub64(mark->pts, back) > first->pts;
         back = FFMAX(4 * back, second)) {
        if (!input_seek(frames->input, frames->video->index, mark->pts - back))
            break;
        decoder_reset(frames->decoder);
        forget_position(frames);
        if (!run_to_mark(frames, mark, false, item, error))
            return false;
        log_print(source->media.log, LOG_DETAIL, "%s: a seek %s frame %lld", source->name,
                  *item ? "found" : "missed", (long long)mark->index);
    }
    if (!*item) {
        log_print(source->media.log, LOG_DETAIL, "%s: decoding from the start to frame %lld", source->name,
                  (long long)mark->index);
        if (!frames_open(frames, error) || !run_to_mark(frames, mark, true, item, error))
            return false;
    }
    frames->silent = false;
    frames->lost = 0;
    return *item ||
           FAIL(error, "frame %lld is not what it was: the input has changed", (long long)mark->index);
}
