#include "job/run/sink.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "media/segment/segment.h"

enum { HASHES_VERSION = 1 };

static bool is_chunk(const Sink *sink)
{
    return sink->settings->plan != NULL;
}

static bool has_segments(const Sink *sink)
{
    return sink->resume && !sink->writes_pictures;
}

static bool check_segments_are_there(const Sink *sink, Error *error)
{
    char path[RESUME_PATH_SIZE];
    uint64_t size = 0;
    for (size_t segment = 0; has_segments(sink) && segment < resume_count(sink->resume); segment++)
        if (!file_size(resume_path(sink->resume, RESUME_SEGMENT, segment, path), &size, error))
            return resume_refuse(sink->resume, error);
    return true;
}

bool sink_open(Sink *sink, int64_t first_frame, Report *report, Error *error)
{
    const Reader *reader = sink->feed->reader;
    sink->options = settings_output(sink->settings);
    sink->options.first_frame = first_frame;
    /* A killed run leaves pictures past its checkpoint. */
    sink->options.overwrite |= sink->resume && sink->resume->was_started && sink->settings->source.sequence &&
                               media_is_pattern(sink->path);
    sink->writer = is_chunk(sink) ? segment_open(sink->path, "trial", NULL, reader, &sink->options, error)
                                  : writer_open(sink->path, reader, &sink->options, error);
    if (!sink->writer)
        return false;
    snprintf(report->encoder, sizeof report->encoder, "%s", writer_encoder_name(sink->writer));
    sink->writes_pictures = writer_writes_pictures(sink->writer);
    /* These were only trials: the real writers need a label, which needs the model. */
    if (is_chunk(sink) || has_segments(sink)) {
        writer_close(sink->writer);
        sink->writer = NULL;
    }
    if (sink->settings->hashes)
        sink->hashes = output_file_open(sink->settings->hashes, OUTPUT_OVERWRITE, error);
    return (sink->hashes || !sink->settings->hashes) && check_segments_are_there(sink, error);
}

void sink_close(Sink *sink)
{
    writer_close(sink->writer);
    output_file_close(sink->hashes);
    output_file_close(sink->segment_hashes);
}

static bool copy_earlier_hashes(Sink *sink, size_t segment, Error *error)
{
    char path[RESUME_PATH_SIZE];
    if (access(resume_path(sink->resume, RESUME_HASHES, segment, path), F_OK)) {
        fputs("# here are frames that were filtered without --hashes\n", sink->hashes->stream);
        return true;
    }
    size_t size = 0;
    char *text = file_read(path, INT_MAX, &size, error);
    const bool ok = text && output_file_write(sink->hashes, text, size, error);
    free(text);
    return ok;
}

bool sink_start(Sink *sink, const Identity *identity, const char *chunk_label, Error *error)
{
    sink->chunk_label = chunk_label;
    if (!sink->hashes)
        return true;
    fprintf(sink->hashes->stream,
            "# nrfilter-hashes %d\n# frame_version %d\n# arithmetic %s\n# noise %s\n# model %s\n"
            "# options %s\n# time_base %d/%d\n# index pts sha256\n",
            HASHES_VERSION, identity->frame_version, identity->arithmetic, identity->noise, identity->model,
            *identity->frame_options ? identity->frame_options : "(defaults)",
            reader_info(sink->feed->reader)->time_base_num, reader_info(sink->feed->reader)->time_base_den);
    for (size_t segment = 0; sink->resume && segment < resume_count(sink->resume); segment++)
        if (!copy_earlier_hashes(sink, segment, error))
            return false;
    return true;
}

static const char *segment_label(const Sink *sink, size_t segment, char label[SEGMENT_LABEL_SIZE])
{
    snprintf(label, SEGMENT_LABEL_SIZE, "nrfilter segment %zu of %s", segment,
             sink->resume->checkpoint.input.content);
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
    return segment_open(resume_path(sink->resume, RESUME_SEGMENT, segment, sink->segment_path),
                        segment_label(sink, segment, sink->segment_label), sink->path, reader, &sink->options,
                        error);
}

bool sink_write_packet(Sink *sink, const MediaItem *item, Error *error)
{
    return !sink->writer || writer_write(sink->writer, item, NULL, NULL, error);
}

/* Flushed line by line, for whoever reads them from a pipe. */
static bool write_hash(OutputFile *file, const FrameMark *mark, Error *error)
{
    char text[MARK_TEXT_SIZE];
    mark_to_text(mark, text);
    fprintf(file->stream, "%s\n", text);
    return output_file_flush(file, error);
}

static bool write_segment_hash(Sink *sink, const FrameMark *mark, Error *error)
{
    char path[RESUME_PATH_SIZE];
    if (!sink->segment_hashes)
        sink->segment_hashes =
            output_file_open(resume_path(sink->resume, RESUME_HASHES, resume_count(sink->resume), path),
                             OUTPUT_OVERWRITE | OUTPUT_DURABLE, error);
    return sink->segment_hashes && write_hash(sink->segment_hashes, mark, error);
}

bool sink_write_frame(Sink *sink, const MediaItem *item, const Picture *result, FrameMark *mark, Error *error)
{
    FrameMark own_mark;
    if (!mark && sink->hashes)
        mark = &own_mark;
    if (!sink->writer)
        sink->writer = open_next_writer(sink, item_index(item), error);
    if (sink->resume && sink->writes_pictures)
        sink->resume->is_worth_keeping = true;
    if (!sink->writer || !writer_write(sink->writer, item, result, mark, error))
        return false;
    return !sink->hashes || (write_hash(sink->hashes, mark, error) &&
                             (!sink->resume || write_segment_hash(sink, mark, error)));
}

bool sink_end_segment(Sink *sink, Error *error)
{
    const bool ok = writer_finish(sink->writer, error) &&
                    (!sink->segment_hashes || output_file_commit(sink->segment_hashes, error));
    writer_close(sink->writer);
    sink->writer = NULL;
    output_file_close(sink->segment_hashes);
    sink->segment_hashes = NULL;
    return ok;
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
    if (has_segments(sink) && !join_segments(sink, error))
        return false;
    /* The output takes its name last: --resume holds a job to be finished once it has. */
    return (!sink->hashes || output_file_commit(sink->hashes, error)) &&
           (!sink->writer || writer_finish(sink->writer, error));
}
