#include "job/resume/inspect.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "job/run/feed.h"
#include "media/write/writer.h"

typedef struct {
    JobSettings settings;
    Feed source, made;
} Inspection;

static bool count_frames(Feed *feed, int64_t *count, Error *error)
{
    for (;;) {
        MediaItem *item = NULL;
        if (!feed_next(feed, &item, error))
            return false;
        if (!item)
            return true;
        *count += item_is_frame(item);
        item_free(item);
    }
}

static bool compare(Inspection *inspection, const JobSettings *settings, Error *error)
{
    Feed *source = &inspection->source;
    Feed *made = &inspection->made;
    const OutputOptions options = settings_output(settings);
    int64_t wanted = 0;
    int64_t found = 0;
    if (!options.unchanged && file_has_same_bytes(source->path, made->path))
        return FAIL(error, "it is a copy of the input");
    if (!feed_open(made, NULL, error) || !feed_open(source, NULL, error) ||
        !writer_check_like(made->path, source->reader, &options, made->reader, error) ||
        !count_frames(made, &found, error) || !count_frames(source, &wanted, error))
        return false;
    if (found != wanted)
        return FAIL(error, "it has %" PRId64 " frames, not %" PRId64, found, wanted);
    /* What the input lacks, its output may lack too. */
    return !losses_count(&made->losses) || losses_count(&source->losses) || FAIL(error, "it is damaged");
}

bool inspect_output(const char *input, const char *output, const JobSettings *settings, const StopFlag *stop,
                    Error *error)
{
    Inspection *inspection = memory_new(1, sizeof *inspection, error);
    if (!inspection)
        return false;
    const Log silent = {0};
    settings_init(&inspection->settings);
    inspection->settings.threads = settings->threads;
    feed_init(&inspection->made, output, &inspection->settings, &silent, stop);
    inspection->settings.source = settings->source;
    feed_init(&inspection->source, input, &inspection->settings, &silent, stop);
    const bool ok = compare(inspection, settings, error);
    feed_close(&inspection->made);
    feed_close(&inspection->source);
    free(inspection);
    return ok;
}
