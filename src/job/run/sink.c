#include "job/run/sink.h"

#include <stdlib.h>

#include "base/memory.h"
#include "media/segment/segment.h"

static bool is_chunk(const Sink *sink)
{
    return sink->settings->plan != NULL;
}

static bool has_segments(const Sink *sink)
{
    return sink->resume && !sink->writes_pictures;
}

static const char *pieces_pattern(const Sink *sink, char pattern[RESUME_PATH_SIZE])
{
    return sink->writes_pictures ? sink->path : resume_pattern(sink->resume, RESUME_SEGMENT, pattern);
}

/* Segments that the checkpoint has no sum of must at least be there, and are summed from now on. */
static bool check_pieces(Sink *sink, Error *error)
{
    char buffer[RESUME_PATH_SIZE];
    const char *pattern = pieces_pattern(sink, buffer);
    FileSeries *pieces = &sink->resume->checkpoint.pieces;
    const StopFlag *stop = sink->feed->stop;
    return (file_series_check(pieces, pattern, false, stop, error) &&
            (sink->writes_pictures ||
             file_series_extend(pieces, pattern, 0, (int64_t)resume_count(sink->resume), stop, error))) ||
           resume_refuse(sink->resume, error);
}

static bool follow_first_segment(Sink *sink, Report *report, Error *error)
{
    if (!has_segments(sink) || !resume_count(sink->resume))
        return true;
    const char *given = sink->options.codec;
    const char *path = resume_path(sink->resume, RESUME_SEGMENT, 0, sink->segment_path);
    if (!segment_follow(path, sink->path, sink->feed->reader, &sink->options, error))
        return resume_refuse(sink->resume, error);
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

bool sink_open(Sink *sink, int64_t first_frame, Report *report, Error *error)
{
    const Reader *reader = sink->feed->reader;
    sink->options = settings_output(sink->settings);
    sink->options.first_frame = first_frame;
    sink->options.watch = (OutputWatch){before_picture, before_naming, sink};
    /* A killed run leaves pictures past its checkpoint. They are told from anyone else's by their bytes. */
    sink->options.keep_equal = sink->resume != NULL;
    sink->options.durable = sink->resume != NULL;
    sink->writer = is_chunk(sink) ? segment_open(sink->path, "trial", NULL, reader, &sink->options, error)
                                  : writer_open(sink->path, reader, &sink->options, error);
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
           hash_list_open(&sink->hashes, sink->settings, sink->resume, error);
}

void sink_close(Sink *sink)
{
    writer_close(sink->writer);
    hash_list_close(&sink->hashes);
}

bool sink_start(Sink *sink, const Identity *identity, const char *chunk_label, Error *error)
{
    sink->chunk_label = chunk_label;
    return hash_list_start(&sink->hashes, identity, reader_info(sink->feed->reader), error);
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
    const Reader *reader = sink->feed->reader;
    if (!sink->resume)
        return segment_open(sink->path, sink->chunk_label, NULL, reader, &sink->options, error);
    if (sink->writes_pictures)
        return writer_open(sink->path, reader, &sink->options, error);
    const size_t segment = resume_count(sink->resume);
    OutputOptions options = sink->options;
    options.watch = (OutputWatch){0};
    return segment_open(resume_path(sink->resume, RESUME_SEGMENT, segment, sink->segment_path),
                        segment_label(sink, segment, sink->segment_label), sink->path, reader, &options,
                        error);
}

bool sink_write_packet(Sink *sink, const MediaItem *item, Error *error)
{
    return !sink->writer || writer_write(sink->writer, item, NULL, NULL, error);
}

bool sink_write_frame(Sink *sink, const MediaItem *item, const Picture *result, FrameMark *mark, Error *error)
{
    FrameMark own_mark;
    if (!mark && sink->hashes.file)
        mark = &own_mark;
    if (!sink->writer)
        sink->writer = open_next_writer(sink, item_index(item), error);
    return sink->writer && writer_write(sink->writer, item, result, mark, error) &&
           hash_list_add(&sink->hashes, mark, error);
}

bool sink_end_segment(Sink *sink, Error *error)
{
    const bool ok = writer_finish(sink->writer, error);
    writer_close(sink->writer);
    sink->writer = NULL;
    char pattern[RESUME_PATH_SIZE];
    const int64_t end = sink->writes_pictures ? sink->pictures_end : (int64_t)resume_count(sink->resume) + 1;
    /* A signal does not stop the summing, since this checkpoint may be the answer to it. */
    return ok && hash_list_end_segment(&sink->hashes, error) &&
           file_series_extend(&sink->resume->checkpoint.pieces, pieces_pattern(sink, pattern),
                              sink->first_picture, end, NULL, error);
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
            segments_join(sink->path, sink->chunk_label, &list, sink->feed->reader, &sink->options, error);
    free(texts);
    free(segments);
    return sink->writer != NULL;
}

bool sink_finish(Sink *sink, Error *error)
{
    if (has_segments(sink) && !(check_pieces(sink, error) && join_segments(sink, error)))
        return false;
    /* The output takes its name last: --resume holds a job to be finished once it has. */
    return hash_list_finish(&sink->hashes, error) && (!sink->writer || writer_finish(sink->writer, error));
}
