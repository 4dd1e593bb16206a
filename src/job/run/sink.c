#include "job/run/sink.h"

#include <stdlib.h>

#include "base/memory.h"
#include "job/run/fields.h"
#include "media/segment/segment.h"

static bool is_chunk(const Sink *sink)
{
    return sink->settings->plan != NULL;
}

static bool keeps_results(const Sink *sink)
{
    return sink->resume && sink->resume->checkpoint.holds_results;
}

/* Of encoded video. */
static bool has_segments(const Sink *sink)
{
    return sink->resume && !sink->writes_pictures && !keeps_results(sink);
}

/* Whether the checkpoint's pieces are the pictures of the output itself. */
static bool keeps_pictures(const Sink *sink)
{
    return sink->writes_pictures && !keeps_results(sink);
}

static const Source *written_source(const Sink *sink)
{
    return sink->post ? post_source(sink->post) : reader_source(sink->feed->reader);
}

static const char *pieces_pattern(const Sink *sink, char pattern[RESUME_PATH_SIZE])
{
    return keeps_pictures(sink) ? sink->path : resume_pattern(sink->resume, RESUME_SEGMENT, pattern);
}

/* Segments that the checkpoint has no sum of must at least be there, and are summed from now on. */
static bool check_pieces(Sink *sink, Error *error)
{
    char buffer[RESUME_PATH_SIZE];
    const char *pattern = pieces_pattern(sink, buffer);
    FileSeries *pieces = &sink->resume->checkpoint.pieces;
    const StopFlag *stop = sink->feed->stop;
    return (file_series_check(pieces, pattern, false, stop, error) &&
            (keeps_pictures(sink) ||
             file_series_extend(pieces, pattern, 0, (int64_t)resume_count(sink->resume), stop, error))) ||
           resume_refuse(sink->resume, error);
}

static bool follow_first_segment(Sink *sink, Report *report, Error *error)
{
    if (!has_segments(sink) || !resume_count(sink->resume))
        return true;
    const char *given = sink->options.codec;
    const char *path = resume_path(sink->resume, RESUME_SEGMENT, 0, sink->segment_path);
    if (!segment_follow(path, sink->path, written_source(sink), &sink->options, error))
        return resume_refuse(sink->resume, error);
    sink->follows_earlier_run = true;
    if (sink->options.codec != given)
        snprintf(report->encoder, sizeof report->encoder, "%s", sink->options.codec);
    return true;
}

static bool before_picture(void *context, const char *path, int64_t number, Error *error)
{
    Sink *sink = context;
    if (!sink->pictures_end)
        sink->first_picture = number;
    sink->pictures_end = number + 1;
    return !sink->ledger || ledger_check_picture(sink->ledger, path, error);
}

static bool before_naming(void *context, OutputFile *file, Error *error)
{
    const Sink *sink = context;
    return sink->before_naming(sink->context, file, error);
}

static bool open_post(Sink *sink, Error *error)
{
    sink->post =
        post_open(sink->settings->post_graph, &sink->options, reader_source(sink->feed->reader), error);
    if (!sink->post)
        return false;
    sink->options = post_output_options(sink->options);
    sink->options.keeps_fields = source_info(post_source(sink->post))->is_interlaced;
    if (sink->resume && !resume_count(sink->resume))
        sink->resume->checkpoint.holds_results = post_has_memory(sink->post);
    /* Such a graph numbers its frames anew, from the first that it gets. */
    if (post_has_memory(sink->post))
        sink->options.first_frame = 0;
    return true;
}

bool sink_open(Sink *sink, int64_t first_frame, Report *report, Error *error)
{
    sink->options = settings_output(sink->settings);
    sink->options.first_frame = first_frame;
    sink->options.keeps_fields = feed_parts_fields(sink->feed);
    if ((sink->settings->post_graph && !open_post(sink, error)) ||
        (feed_parts_fields(sink->feed) &&
         !picture_open(&sink->woven, &reader_info(sink->feed->reader)->format, error)))
        return false;
    const Source *source = written_source(sink);
    sink->options.watch = (OutputWatch){before_picture, before_naming, sink};
    /* A killed run leaves pictures past its checkpoint. They are told from anyone else's by their bytes. */
    sink->options.keep_equal = sink->resume != NULL;
    sink->options.durable = sink->resume != NULL;
    sink->writer = is_chunk(sink) ? segment_open(sink->path, "trial", NULL, source, &sink->options, error)
                                  : writer_open(sink->path, source, &sink->options, error);
    if (!sink->writer)
        return false;
    snprintf(report->encoder, sizeof report->encoder, "%s", writer_encoder_name(sink->writer));
    sink->writes_pictures = writer_writes_pictures(sink->writer);
    /* A picture has no middle, and the pieces of an animation do not join. */
    if (sink->resume && sink->writes_pictures && !settings_is_sequence(sink->settings, sink->path))
        sink->resume = NULL;
    /* These were only trials: the real writers need a label, which needs the model. */
    if (is_chunk(sink) || has_segments(sink)) {
        writer_close(sink->writer);
        sink->writer = NULL;
    }
    return (!sink->resume || check_pieces(sink, error)) && follow_first_segment(sink, report, error) &&
           hash_list_open(&sink->hashes, sink->settings, keeps_results(sink) ? NULL : sink->resume, error);
}

void sink_close(Sink *sink)
{
    writer_close(sink->writer);
    results_close(sink->results);
    post_close(sink->post);
    picture_close(&sink->woven);
    hash_list_close(&sink->hashes);
}

bool sink_start(Sink *sink, const Identity *identity, const char *chunk_label, Error *error)
{
    sink->chunk_label = chunk_label;
    return hash_list_start(&sink->hashes, identity, source_info(written_source(sink)), error);
}

static const char *segment_label(const Sink *sink, size_t segment, char label[SEGMENT_LABEL_SIZE])
{
    snprintf(label, SEGMENT_LABEL_SIZE, "nrfilter segment %zu of %s", segment,
             sink->resume->checkpoint.origin.input.own.content);
    return label;
}

static Writer *open_next_writer(Sink *sink, int64_t first_frame, Error *error)
{
    sink->options.first_frame = first_frame;
    const Source *source = written_source(sink);
    if (!sink->resume)
        return segment_open(sink->path, sink->chunk_label, NULL, source, &sink->options, error);
    if (sink->writes_pictures)
        return writer_open(sink->path, source, &sink->options, error);
    const size_t segment = resume_count(sink->resume);
    OutputOptions options = sink->options;
    options.watch = (OutputWatch){0};
    return segment_open(resume_path(sink->resume, RESUME_SEGMENT, segment, sink->segment_path),
                        segment_label(sink, segment, sink->segment_label), sink->path, source, &options,
                        error);
}

bool sink_write_packet(Sink *sink, const MediaItem *item, Error *error)
{
    return !sink->writer || writer_write(sink->writer, item, NULL, NULL, error);
}

static bool encode(Sink *sink, const MediaItem *item, const Picture *result, FrameMark *mark, Error *error)
{
    FrameMark own_mark;
    if (!mark && sink->hashes.file)
        mark = &own_mark;
    if (!sink->writer)
        sink->writer = open_next_writer(sink, item_index(item), error);
    return sink->writer && writer_write(sink->writer, item, result, mark, error) &&
           hash_list_add(&sink->hashes, mark, error);
}

/* A NULL item says that there are no more. */
static bool send_to_post(Sink *sink, const MediaItem *item, const Picture *result, Error *error)
{
    if (!post_send(sink->post, item, result, error))
        return false;
    while (post_receive(sink->post, &item, &result, error)) {
        if (!item)
            return true;
        sink->has_frames = true;
        /* A graph may go on for ever once its input has ended. Until then, a checkpoint needs all its frames.
         */
        if (!encode(sink, item, result, NULL, error) ||
            (sink->is_ending && !stop_check(sink->feed->stop, error)))
            return false;
    }
    return false;
}

bool sink_rewrite_frame(Sink *sink, const MediaItem *item, const Picture *result, Error *error)
{
    return send_to_post(sink, item, result, error);
}

static bool keep_result(Sink *sink, const Picture *result, Error *error)
{
    if (!sink->results)
        sink->results = results_create(
            resume_path(sink->resume, RESUME_SEGMENT, resume_count(sink->resume), sink->segment_path),
            &reader_info(sink->feed->reader)->format, sink->settings->threads, error);
    return sink->results && results_write(sink->results, result, error);
}

bool sink_write_frame(Sink *sink, const MediaItem *item, const Picture *result, FrameMark *mark, Error *error)
{
    if (feed_parts_fields(sink->feed)) {
        fields_weave(reader_info(sink->feed->reader), &sink->woven, result);
        result = &sink->woven;
    }
    if (!sink->post)
        return encode(sink, item, result, mark, error);
    if (mark)
        *mark = (FrameMark){.index = item_index(item), .pts = item_pts(item)};
    return (!keeps_results(sink) || keep_result(sink, result, error)) &&
           send_to_post(sink, item, result, error);
}

static bool close_piece(Sink *sink, Error *error)
{
    if (keeps_results(sink)) {
        const bool kept = results_finish(sink->results, error);
        results_close(sink->results);
        sink->results = NULL;
        return kept;
    }
    const bool written = writer_finish(sink->writer, error);
    writer_close(sink->writer);
    sink->writer = NULL;
    return written && hash_list_end_segment(&sink->hashes, error);
}

/* FFmpeg may have been upgraded since. The join would tell, but only after all the work. */
static bool check_encoder(Sink *sink, Error *error)
{
    if (!sink->follows_earlier_run)
        return true;
    sink->follows_earlier_run = false;
    char first[RESUME_PATH_SIZE];
    return segment_check_follower(resume_path(sink->resume, RESUME_SEGMENT, 0, first), sink->segment_path,
                                  written_source(sink), error) ||
           resume_refuse(sink->resume, error);
}

bool sink_end_segment(Sink *sink, Error *error)
{
    if (!close_piece(sink, error) || !check_encoder(sink, error))
        return false;
    char pattern[RESUME_PATH_SIZE];
    const int64_t end = keeps_pictures(sink) ? sink->pictures_end : (int64_t)resume_count(sink->resume) + 1;
    /* A signal does not stop the summing, since this checkpoint may be the answer to it. */
    return file_series_extend(&sink->resume->checkpoint.pieces, pieces_pattern(sink, pattern),
                              keeps_pictures(sink) ? sink->first_picture : 0, end, NULL, error);
}

void sink_picture_numbers(const Sink *sink, int64_t *first, int64_t *end)
{
    const FileSeries *kept = sink->resume && keeps_pictures(sink) ? &sink->resume->checkpoint.pieces : NULL;
    *first = kept ? kept->first : sink->first_picture;
    *end = kept ? kept->first + kept->count : sink->pictures_end;
}

static bool join_segments(Sink *sink, Error *error)
{
    const Checkpoint *checkpoint = &sink->resume->checkpoint;
    const size_t count = resume_count(sink->resume);
    Segment *segments = memory_new(count, sizeof *segments, error);
    struct {
        char path[RESUME_PATH_SIZE], label[SEGMENT_LABEL_SIZE];
    } *texts = segments ? memory_new(count, sizeof *texts, error) : NULL;
    for (size_t place = 0; texts && place < count; place++)
        segments[place] = (Segment){resume_path(sink->resume, RESUME_SEGMENT, place, texts[place].path),
                                    segment_label(sink, place, texts[place].label),
                                    checkpoint_frames_before(checkpoint, place + 1) -
                                        checkpoint_frames_before(checkpoint, place)};
    const SegmentList list = {segments, count, sink->feed->last_duration};
    if (texts)
        sink->writer =
            segments_join(sink->path, sink->chunk_label, &list, written_source(sink), &sink->options, error);
    free(texts);
    free(segments);
    return sink->writer != NULL;
}

static bool drain_post(Sink *sink, Error *error)
{
    sink->is_ending = true;
    return send_to_post(sink, NULL, NULL, error) &&
           (sink->has_frames || FAIL(error, "%s: --post-vf gives no frames", sink->feed->path));
}

bool sink_finish(Sink *sink, Error *error)
{
    if (sink->post && post_has_memory(sink->post) && !drain_post(sink, error))
        return false;
    if (has_segments(sink) && !(check_pieces(sink, error) && join_segments(sink, error)))
        return false;
    /* The output takes its name last: --resume holds a job to be finished once it has. */
    return hash_list_finish(&sink->hashes, error) && (!sink->writer || writer_finish(sink->writer, error));
}
