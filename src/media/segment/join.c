#include "media/segment/segment.h"

#include "base/memory.h"
#include "base/output_file.h"
#include "media/compat.h"
#include "media/segment/piece.h"
#include "media/write/trim.h"
#include "media/write/writer_parts.h"

typedef struct {
    const Segment *segments;
    size_t count;
    int64_t last_duration;
    Writer *writer;
    int64_t frames;
    /* The frames' times in the source: in the order of the packets, and rising. */
    int64_t *times, *sorted;
    int delay; /* how many packets ahead of its place a frame can be */

    AVPacket *last_packet, *copy; /* for a container that has frames repeated */

    Demuxer *others; /* the source, for its other streams; NULL once they have ended */
    AVPacket *packet;
    TimeSpan window;
    int64_t others_time; /* how far they have been read, in microseconds */
} Splicer;

/* Matroska rounds times to milliseconds. One that may have been on the frame rate's grid goes back there. */
static void restore_times(const Piece *piece, const Source *source, int64_t *times, int64_t frames)
{
    const AVRational unit = piece->stream->time_base;
    const AVRational frame = av_inv_q(source->rate);
    const bool rounded =
        av_cmp_q(unit, source->time_base) && name_in(piece->demuxer->format->iformat->name, "matroska");
    int64_t earliest = INT64_MAX;
    for (int64_t i = 0; i < frames; i++)
        earliest = FFMIN(earliest, times[i]);
    for (int64_t i = 0; i < frames; i++) {
        const int64_t time = av_sat_sub64(times[i], earliest);
        const int64_t on_grid = av_rescale_q(av_rescale_q(time, unit, frame), frame, source->time_base);
        const bool snap = rounded && av_rescale_q(on_grid, source->time_base, unit) == time;
        times[i] = av_sat_add64(piece->label.first_pts,
                                snap ? on_grid : av_rescale_q(time, unit, source->time_base));
    }
}

/* The first segment says what the video is. */
static bool adopt_video(Writer *writer, const AVStream *stream, Error *error)
{
    const AVCodecParameters *codec = stream->codecpar;
    OutputFormat *output = &writer->output;
    if (!av_pix_fmt_desc_get(codec->format))
        return FAIL(error, "its video cannot be decoded");
    output->shape = (Shape){codec->width, codec->height, codec->format, COLOUR_UNTAGGED};
    output->shape.colour =
        colour_merge(parameters_colour(codec), colour_for_output(&writer->source->shape, &output->shape));
    output->aspect =
        stream->sample_aspect_ratio.num ? stream->sample_aspect_ratio : codec->sample_aspect_ratio;
    output->upright = !stream_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
    if (!output->upright && !name_in(output->container->name, MOV_FAMILY))
        return FAIL(error, "its video is stored rotated, so it can only be joined into MP4 or MOV");
    const Shape *stored = &writer->source->shape;
    output->states_crop = crop_hides_something(writer->source->crop) &&
                          codec->width * codec->height == stored->width * stored->height;
    output->compare = codec->width * codec->height == 2 * stored->width * stored->height;
    if (!libav_had_memory(avcodec_parameters_copy(writer->video->codecpar, codec) >= 0, error))
        return false;
    container_mend_tag(output->container, writer->video->codecpar);
    return true;
}

static bool survey_segment(Splicer *join, size_t index, int64_t *times, Error *error)
{
    const Segment *segment = &join->segments[index];
    Writer *writer = join->writer;
    Piece piece;
    bool sound = piece_open(&piece, segment, &writer->source->media, error) &&
                 piece_scan(&piece, segment, times, error);
    if (sound && !index)
        sound = adopt_video(writer, piece.stream, error);
    if (sound && !piece_joins(&piece, writer->video->codecpar))
        sound = FAIL(error, "it was not encoded with the same settings and version of FFmpeg as %s",
                     join->segments[0].path);
    if (sound)
        restore_times(&piece, writer->source, times, segment->frames);
    piece_release(&piece);
    return sound || error_name_file(error, segment->path);
}

static int compare_times(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t place_of(const Splicer *join, int64_t time)
{
    const int64_t *found = bsearch(&time, join->sorted, join->frames, sizeof time, compare_times);
    return found - join->sorted;
}

static bool survey(Splicer *join, Error *error)
{
    for (size_t i = 0; i < join->count; i++)
        join->frames = av_sat_add64(join->frames, FFMAX(join->segments[i].frames, 0));
    if (!join->frames)
        return FAIL(error, "there is nothing to join");
    join->times = memory_new(join->frames, 2 * sizeof *join->times, error);
    if (!join->times)
        return false;
    int64_t *times = join->times;
    for (size_t i = 0; i < join->count; times += join->segments[i++].frames)
        if (!survey_segment(join, i, times, error))
            return false;
    join->sorted = memcpy(times, join->times, join->frames * sizeof *times);
    qsort(join->sorted, join->frames, sizeof *times, compare_times);
    for (int64_t i = 0; i < join->frames; i++)
        join->delay = (int)FFMAX(join->delay, i - place_of(join, join->times[i]));
    AVCodecParameters *codec = join->writer->video->codecpar;
    join->delay = codec->video_delay = FFMAX(join->delay, codec->video_delay);
    return true;
}

static int64_t frame_length(const Source *source)
{
    return FFMAX(1, av_rescale_q(1, av_inv_q(source->rate), source->time_base));
}

static bool open_others(Splicer *join, Error *error)
{
    const Source *source = join->writer->source;
    if (join->writer->label || source->contents->nb_streams == 1)
        return true;
    join->others_time = INT64_MIN;
    join->window.start = source_start_time(source, join->sorted[0]);
    const int64_t last_end =
        microseconds(join->sorted[join->frames - 1] + join->last_duration, source->time_base);
    join->window.end =
        source->options.frames == join->frames ? last_end : FFMAX(source_end_time(source), last_end);
    join->others = demuxer_open(source->path, &source->media, &source->values, error);
    return join->others || error_name_file(error, source->name);
}

/*
 * Copies the other streams until the source's own video has reached `time`, so that they interleave as
 * there.
 */
static bool copy_others(Splicer *join, int64_t time, Error *error)
{
    const Source *source = join->writer->source;
    while (join->others && join->others_time <= time) {
        bool ended = false;
        av_packet_unref(join->packet);
        if (!demuxer_read(join->others, join->packet, &ended, error))
            return error_name_file(error, source->name);
        const AVStream *stream = join->others->format->streams[join->packet->stream_index];
        if (ended || demuxer_is_past(join->others, join->window.end)) {
            demuxer_close(join->others);
            join->others = NULL;
        } else if (stream->index == source->video->index) {
            join->others_time = packet_span(join->packet, stream).start;
        } else if (trim_admit(join->window, join->packet, stream) &&
                   !tracks_write_other(join->writer->tracks, join->packet, error)) {
            return false;
        }
    }
    return true;
}

static bool repeat_last_packet(Splicer *join, int64_t count, Error *error)
{
    Writer *writer = join->writer;
    for (int64_t i = 0; i < count; i++) {
        av_packet_unref(join->copy);
        if (!libav_had_memory(av_packet_ref(join->copy, join->last_packet) >= 0, error))
            return false;
        const FrameTime time = cadence_place(&writer->cadence, (FrameTime){0});
        join->copy->pts = join->copy->dts = time.pts;
        join->copy->duration = time.duration;
        if (!copy_others(join, microseconds(time.pts, writer->source->time_base), error) ||
            !writer_write_video(writer, join->copy, error))
            return false;
    }
    return true;
}

/* The cadence counts in the order of display, which is that of the packets if they can be repeated. */
static bool keep_cadence(Splicer *join, AVPacket *packet, int64_t number, bool *is_left_out, Error *error)
{
    Cadence *cadence = &join->writer->cadence;
    cadence->can_repeat = codec_is_intra_only(join->writer->video->codecpar->codec_id);
    CadenceStep step;
    if (!cadence_step(cadence, join->sorted[number], false, &step, error) ||
        (number && !repeat_last_packet(join, step.repeats, error)))
        return false;
    av_packet_unref(join->last_packet);
    if (!libav_had_memory(av_packet_ref(join->last_packet, packet) >= 0, error) ||
        (!number && !repeat_last_packet(join, step.repeats, error)))
        return false;
    *is_left_out = step.is_left_out;
    if (step.is_left_out)
        return true;
    const FrameTime time = cadence_place(cadence, (FrameTime){join->sorted[number], packet->duration});
    shift_times(packet, time.pts - join->sorted[number]);
    packet->duration = time.duration;
    return true;
}

/* Each segment's decoding times ran ahead of its own start; these run on through all of them. */
static bool write_packet(Splicer *join, AVPacket *packet, int64_t number, Error *error)
{
    const Source *source = join->writer->source;
    const int64_t length = frame_length(source);
    const int64_t decoded = number - join->delay;
    const int64_t next = place_of(join, join->times[number]) + 1;
    packet->pts = join->times[number];
    packet->dts = decoded < 0 ? join->sorted[0] + decoded * length : join->sorted[decoded];
    packet->duration =
        next < join->frames ? FFMIN(length, join->sorted[next] - packet->pts) : join->last_duration;
    bool is_left_out = false;
    if (!keep_cadence(join, packet, number, &is_left_out, error))
        return false;
    return is_left_out || (copy_others(join, microseconds(packet->dts, source->time_base), error) &&
                           writer_write_video(join->writer, packet, error));
}

static bool copy_segment(Splicer *join, const Segment *segment, int64_t first, Error *error)
{
    Piece piece;
    bool read = piece_open(&piece, segment, &join->writer->source->media, error);
    bool written = true;
    for (int64_t i = 0; read && written && i < segment->frames; i++) {
        bool ended = false;
        av_packet_unref(piece.packet);
        read = demuxer_read(piece.demuxer, piece.packet, &ended, error) &&
               (!ended || FAIL(error, "it has changed"));
        written = !read || write_packet(join, piece.packet, first + i, error);
    }
    piece_release(&piece);
    if (!read)
        return error_name_file(error, segment->path);
    return written || error_name_file(error, join->writer->name);
}

static bool copy_all(Splicer *join, Error *error)
{
    int64_t first = 0;
    for (size_t i = 0; i < join->count; first += join->segments[i++].frames)
        if (!copy_segment(join, &join->segments[i], first, error))
            return false;
    CadenceStep step;
    const int64_t end = av_sat_add64(join->sorted[join->frames - 1], join->last_duration);
    const bool copied = cadence_step(&join->writer->cadence, end, true, &step, error) &&
                        repeat_last_packet(join, step.repeats, error) && copy_others(join, INT64_MAX, error);
    return copied || error_name_file(error, join->writer->name);
}

static bool choose_container(Splicer *join, const char *path, const OutputOptions *options, Error *error)
{
    Writer *writer = join->writer;
    if (!output_format_choose_container(&writer->output, path, writer->source, options, error))
        return false;
    if (writer->output.pictures ||
        (writer->label && !name_in(writer->output.container->name, SEGMENT_CONTAINERS)))
        return FAIL_WITH(error, STATUS_USAGE, "chunks cannot be joined into this format");
    return true;
}

static bool start_output(Splicer *join, const char *path, const OutputOptions *options, Error *error)
{
    Writer *writer = join->writer;
    FileRules rules = writer_file_rules(writer, options);
    rules.flags |= OUTPUT_DURABLE;
    writer->muxer = muxer_open(path, &writer->output, writer->source, rules, error);
    return writer->muxer && writer_start(writer, join->sorted[0], error);
}

Writer *segments_join(const char *path, const char *label, const SegmentList *list, const Source *source,
                      const OutputOptions *options, Error *error)
{
    Splicer join = {list->segments, list->count, list->last_duration,
                    .writer = writer_new(path, label, source, error)};
    if (!join.writer)
        return NULL;
    join.packet = av_packet_alloc();
    join.last_packet = av_packet_alloc();
    join.copy = av_packet_alloc();
    const char *name = join.writer->name;
    const bool joined = libav_had_memory(join.packet && join.last_packet && join.copy, error) &&
                        (choose_container(&join, path, options, error) || error_name_file(error, name)) &&
                        survey(&join, error) && open_others(&join, error) &&
                        (start_output(&join, path, options, error) || error_name_file(error, name)) &&
                        copy_all(&join, error);
    demuxer_close(join.others);
    av_packet_free(&join.packet);
    av_packet_free(&join.last_packet);
    av_packet_free(&join.copy);
    free(join.times);
    if (joined)
        return join.writer;
    writer_close(join.writer);
    return NULL;
}
