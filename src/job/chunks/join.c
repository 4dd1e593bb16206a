#include "job/chunks/join.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "job/chunks/chunk_plan.h"
#include "job/run/feed.h"
#include "media/segment/segment.h"

typedef struct {
    const JoinRequest *request;
    ChunkPlan plan;
    JobSettings settings;
    Feed feed;
    Segment *segments; /* in the plan's order; the labels are ours */
    cJSON *first_label;
    Identity identity; /* of the first chunk that was given */
} Join;

static bool place_chunk(Join *join, const char *path, const char *label, Error *error)
{
    int place = 0;
    Identity identity;
    cJSON *tree = chunk_label_parse(&join->plan, label, &place, &identity, error);
    if (!tree)
        return false;
    if (!join->first_label) {
        join->first_label = tree;
        join->identity = identity;
    }
    Segment *segment = &join->segments[place];
    bool ok = identity_match(&join->identity, &identity, error);
    if (!ok)
        error_prefix(error, "it was not made like %s", join->request->chunks[0]);
    else if (segment->path)
        ok = FAIL(error, "it is chunk %d, and so is %s", place, segment->path);
    else
        *segment = (Segment){path, label, join->plan.chunks[place].frames};
    if (tree != join->first_label)
        cJSON_Delete(tree);
    return ok;
}

static bool find_chunks(Join *join, Error *error)
{
    const JoinRequest *request = join->request;
    join->segments = memory_new((size_t)join->plan.chunk_count, sizeof *join->segments, error);
    if (!join->segments)
        return false;
    for (int given = 0; given < request->chunk_count; given++) {
        const char *path = request->chunks[given];
        char *label = segment_read_label(path, &join->feed.media, error);
        if (!label)
            return false;
        if (!place_chunk(join, path, label, error)) {
            free(label);
            error_prefix(error, "%s", path);
            return false;
        }
    }
    for (int place = 0; place < join->plan.chunk_count; place++)
        if (!join->segments[place].path)
            return FAIL(error, "%s: chunk %d is missing; the plan has 0 to %d", request->plan, place,
                        join->plan.chunk_count - 1);
    return true;
}

static bool check_apart(const JoinRequest *request, const char *input, Error *error)
{
    bool is_read = file_same(request->output, input) || file_same(request->output, request->plan);
    for (int given = 0; given < request->chunk_count; given++)
        is_read |= file_same(request->output, request->chunks[given]);
    return !is_read || FAIL(error, "%s: the output would overwrite an input", request->output);
}

/* Only the source knows how long that frame is shown. */
static bool read_last_frame(Join *join, Error *error)
{
    const ChunkPlan *plan = &join->plan;
    const Chunk *last = &plan->chunks[plan->chunk_count - 1];
    const int64_t end = last->first + last->frames;
    bool ok = feed_open(&join->feed, &(FeedPart){end - 1, end, plan->marks, plan->mark_count}, error);
    for (bool more = true; ok && more;) {
        MediaItem *item = NULL;
        ok = feed_next(&join->feed, &item, error);
        more = item != NULL;
        item_free(item);
    }
    return ok;
}

static bool write_output(Join *join, Error *error)
{
    const JoinRequest *request = join->request;
    const OutputOptions options = settings_output(request->settings);
    if (strstr(join->identity.file_options, "--exact"))
        join->feed.media.exact = join->feed.media.strict = true;
    if (!read_last_frame(join, error))
        return false;
    const SegmentList list = {join->segments, (size_t)join->plan.chunk_count, join->feed.last_duration};
    Writer *writer = segments_join(request->output, NULL, &list, join->feed.reader, &options, error);
    const bool ok = writer && writer_finish(writer, error);
    writer_close(writer);
    if (ok && chunk_plan_split_shots(&join->plan))
        log_print(request->log, LOG_WARNING, "%s: shots were split, so its frames are not exactly one run's",
                  request->output);
    return ok;
}

static bool join_chunks(Join *join, Error *error)
{
    const JoinRequest *request = join->request;
    if (!chunk_plan_load(&join->plan, request->plan, error))
        return false;
    const char *input = request->input ? request->input : join->plan.input;
    join->settings = *request->settings;
    join->settings.source = join->plan.source;
    feed_init(&join->feed, input, &join->settings, request->log, request->stop);
    if (!check_apart(request, input, error) || !find_chunks(join, error))
        return false;
    if (fingerprint_match(&join->plan.print, input, request->stop, error))
        return write_output(join, error);
    error_prefix(error, "%s%s", request->plan,
                 request->input ? "" : " (--input says where its input is now)");
    return false;
}

bool join_run(const JoinRequest *request, Error *error)
{
    Join join = {.request = request};
    const bool ok = join_chunks(&join, error);
    if (!ok)
        stop_check(request->stop, error);
    for (int place = 0; join.segments && place < join.plan.chunk_count; place++)
        free((void *)join.segments[place].label);
    free(join.segments);
    cJSON_Delete(join.first_label);
    feed_close(&join.feed);
    chunk_plan_clear(&join.plan);
    return ok;
}
