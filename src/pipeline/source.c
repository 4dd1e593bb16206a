#include "pipeline/source.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static bool is_interrupted(void *context)
{
    Source *source = context;
    return stop_asked(source->stop) || atomic_load(&source->abandoned);
}

void source_init(Source *source, const char *path, const JobSettings *settings, const Log *log,
                 const StopFlag *stop)
{
    source->path = path;
    source->stop = stop;
    source->options = settings->source.input;
    source->media = (MediaOptions){.log = log,
                                   .strict = settings->strict,
                                   .exact = settings->exact,
                                   .threads = settings->threads,
                                   .sequence = settings->source.sequence,
                                   .start_number = settings->source.start_number,
                                   .interrupted = is_interrupted,
                                   .interrupt_context = source};
}

static const FrameMark *take_mark(SourcePart *part)
{
    part->mark_count--;
    return part->marks++;
}

bool source_open(Source *source, const SourcePart *part, Error *error)
{
    source->part = part ? *part : (SourcePart){.first = source->options.start, .end = NOT_GIVEN};
    source->next_index = source->part.first;
    const FrameMark *from = NULL;
    while (source->part.mark_count && source->part.marks->index < source->part.first)
        from = take_mark(&source->part);
    source->reader = reader_open(source->path, &source->media, &source->options, from, error);
    return source->reader != NULL;
}

void source_close(Source *source)
{
    reader_close(source->reader);
    source->reader = NULL;
}

static bool check_frame(Source *source, const MediaItem *item, Error *error)
{
    source->next_index = item_index(item) + 1;
    if (!source->part.mark_count || source->part.marks->index != item_index(item))
        return true;
    FrameMark mark;
    return item_mark(item, &mark, error) &&
           (!memcmp(mark.sha256, take_mark(&source->part)->sha256, sizeof mark.sha256) ||
            FAIL(error, "%s: frame %" PRId64 " does not decode as it did for the plan", source->path,
                 mark.index));
}

static bool is_before_part(const Source *source, const MediaItem *item)
{
    return item_is_frame(item) && item_index(item) < source->part.first;
}

bool source_next(Source *source, MediaItem **item, Error *error)
{
    *item = NULL;
    if (source->next_index == source->part.end)
        return true;
    MediaItem *next = NULL;
    do {
        item_free(next);
        if (!stop_check(source->stop, error) || !reader_next(source->reader, &next, error))
            return false;
    } while (next && is_before_part(source, next));

    if (!next)
        return source->part.end == NOT_GIVEN ||
               FAIL(error, "%s: it ends before frame %" PRId64 ", which the plan has", source->path,
                    source->next_index);
    if (item_is_frame(next) && !check_frame(source, next, error)) {
        item_free(next);
        return false;
    }
    *item = next;
    return true;
}

bool path_is_stream(const char *path)
{
    struct stat status;
    return !strcmp(path, "-") ||
           (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}
