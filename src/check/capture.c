#include "check/capture.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "check/fixture_writer.h"
#include "check/replay.h"

#define FRAME_PREFIX "frame-"

enum { MEBIBYTE = 1 << 20 };

typedef struct {
    int64_t first, last;
} Range;

struct Capture {
    CaptureRequest request;
    Range *ranges; /* rising, and apart from each other */
    size_t range_count;
    Geometry geometry;
    Replay *replay;
    double frame_bytes;
    char model_hash[SHA256_HEX_SIZE];
    int64_t last_written;
};

static bool read_index(const char **text, int64_t *index)
{
    char *end = NULL;
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    *index = strtoll(*text, &end, 10);
    *text = end + strspn(end, " ");
    return *index <= JSON_MAX_INTEGER;
}

static bool read_range(const char **text, Range *range)
{
    if (!read_index(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return read_index(text, &range->last) && range->last >= range->first;
}

static int compare_ranges(const void *a, const void *b)
{
    const int64_t left = ((const Range *)a)->first;
    const int64_t right = ((const Range *)b)->first;
    return (left > right) - (left < right);
}

static size_t merge_ranges(Range *ranges, size_t count)
{
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (ranges[i].first > ranges[last].last)
            ranges[++last] = ranges[i];
        else if (ranges[i].last > ranges[last].last)
            ranges[last].last = ranges[i].last;
    }
    return last + 1;
}

static Range *parse_frames(const char *list, size_t *count, Error *error)
{
    Range *ranges = memory_new(strlen(list) / 2 + 1, sizeof *ranges, error);
    if (!ranges)
        return NULL;
    const char *text = list;
    for (size_t i = 0; read_range(&text, &ranges[i]); i++) {
        if (!*text) {
            *count = merge_ranges(ranges, i + 1);
            return ranges;
        }
        if (*text++ != ',')
            break;
    }
    free(ranges);
    error_set(error, STATUS_USAGE, "--capture-frames takes a list like 0,10-12, not \"%.200s\"", list);
    return NULL;
}

bool capture_check_frames(const char *list, Error *error)
{
    size_t count = 0;
    Range *ranges = parse_frames(list, &count, error);
    const bool ok = ranges != NULL;
    free(ranges);
    return ok;
}

bool capture_wants(const Capture *capture, int64_t index)
{
    for (size_t i = 0; capture && i < capture->range_count; i++) {
        if (index >= capture->ranges[i].first && index <= capture->ranges[i].last)
            return true;
    }
    return capture && !capture->ranges;
}

static bool is_in_job(const CaptureRequest *request, int64_t index)
{
    return index >= request->first_frame &&
           (!request->frame_count || index - request->first_frame < request->frame_count);
}

/* Counts the frames to be captured that the directory holds already. */
static bool count_existing(const Capture *capture, int64_t *count, Error *error)
{
    const CaptureRequest *request = &capture->request;
    DIR *directory = opendir(request->directory);
    if (!directory)
        return FAIL_FILE(error, request->directory, errno);
    bool ok = true;
    for (const struct dirent *entry = readdir(directory); ok && entry; entry = readdir(directory)) {
        const char *number = entry->d_name + strlen(FRAME_PREFIX);
        int64_t index = 0;
        if (strncmp(entry->d_name, FRAME_PREFIX, strlen(FRAME_PREFIX)) != 0 || !read_index(&number, &index) ||
            *number || !is_in_job(request, index) || !capture_wants(capture, index))
            continue;
        ++*count;
        ok = request->overwrite ||
             FAIL(error, "%s/%s: the capture exists; -y overwrites it", request->directory, entry->d_name);
    }
    closedir(directory);
    return ok;
}

/* 0 if that is unknown. */
static int64_t count_wanted(const Capture *capture)
{
    const CaptureRequest *request = &capture->request;
    const int64_t end = request->frame_count ? request->first_frame + request->frame_count - 1 : INT64_MAX;
    int64_t count = capture->ranges ? 0 : request->frame_count;
    for (size_t i = 0; capture->ranges && i < capture->range_count; i++) {
        const Range *range = &capture->ranges[i];
        const int64_t first = range->first > request->first_frame ? range->first : request->first_frame;
        const int64_t last = range->last < end ? range->last : end;
        count += last >= first ? last - first + 1 : 0;
    }
    return count;
}

static bool check_room(const Capture *capture, int64_t frames, Error *error)
{
    const char *directory = capture->request.directory;
    struct statvfs disk;
    if (statvfs(directory, &disk))
        return FAIL_FILE(error, directory, errno);
    const double needed = (double)frames * capture->frame_bytes;
    const double available = (double)disk.f_bavail * (double)disk.f_frsize;
    /* Some network file systems report no size at all. */
    return needed <= available || !disk.f_blocks ||
           FAIL(error,
                "%s: the captures need %.0f MiB, and only %.0f MiB are free; choose fewer with "
                "--capture-frames",
                directory, needed / MEBIBYTE, available / MEBIBYTE);
}

static bool foretell_size(Capture *capture, Error *error)
{
    const CaptureRequest *request = &capture->request;
    const Plan *plan = capture->replay->plan;
    for (int i = 0; i < plan->tensor_count; i++) {
        const Shape shape = shape_of(&plan->tensors[i]);
        capture->frame_bytes += replay_shows(plan, &plan->tensors[i]) ? (double)shape_bytes(&shape) : 0;
    }
    const int64_t wanted = count_wanted(capture);
    const double each = capture->frame_bytes / MEBIBYTE;
    if (wanted) {
        log_print(request->log, LOG_NOTE, "capturing %" PRId64 " frame%s into %s: %.0f MiB", wanted,
                  wanted == 1 ? "" : "s", request->directory, (double)wanted * each);
    } else {
        log_print(request->log, LOG_NOTE, "capturing into %s: %.0f MiB a frame", request->directory, each);
    }
    int64_t existing = 0;
    return file_make_directories(request->directory, error) && count_existing(capture, &existing, error) &&
           check_room(capture, wanted > existing ? wanted - existing : 0, error);
}

static bool prepare(Capture *capture, Error *error)
{
    const CaptureRequest *request = &capture->request;
    if (request->look->intensity == 0)
        return FAIL_WITH(error, STATUS_USAGE,
                         "there is nothing to capture: --intensity 0 leaves the network out");
    if (request->frames) {
        capture->ranges = parse_frames(request->frames, &capture->range_count, error);
        if (!capture->ranges)
            return false;
    }
    if (!geometry_init(&capture->geometry, request->width, request->height, error))
        return false;
    capture->replay = replay_open(request->route, &capture->geometry, error);
    return capture->replay && foretell_size(capture, error) &&
           model_hash(request->model, capture->model_hash, error);
}

Capture *capture_open(const CaptureRequest *request, Error *error)
{
    Capture *capture = memory_new(1, sizeof *capture, error);
    if (!capture)
        return NULL;
    capture->request = *request;
    capture->last_written = -1;
    if (prepare(capture, error))
        return capture;
    capture_close(capture);
    return NULL;
}

void capture_close(Capture *capture)
{
    if (!capture)
        return;
    replay_close(capture->replay);
    free(capture->ranges);
    free(capture);
}

static void describe_frame(const Capture *capture, int64_t index, FixtureWriter *writer)
{
    const CaptureRequest *request = &capture->request;
    const RouteInfo *route = route_info(request->route);
    JsonBuilder *json = &writer->json;
    json_add_string(json, json->root, "arithmetic", arithmetic_name(route->arithmetic));
    json_add_string(json, writer->capture, "release", NR_VERSION);
    json_add_string(json, writer->capture, "model", capture->model_hash);
    json_add_string(json, writer->capture, "options", request->options);
    json_add_string(json, writer->capture, "noise",
                    request->look->noise == NOISE_NATIVE ? "native" : "portable");
    json_add_number(json, writer->capture, "frameVersion", FRAME_VERSION);
    json_add_number(json, writer->capture, "frame", (double)index);
    json_add_string(json, writer->capture, "route", route_name(route->kind));
    json_add_string(json, writer->capture, "device", route->device);
}

bool capture_frame(Capture *capture, Filter *filter, int64_t index, Error *error)
{
    const CaptureRequest *request = &capture->request;
    char name[32];
    snprintf(name, sizeof name, FRAME_PREFIX "%06" PRId64, index);
    char *directory = path_join(request->directory, name, error);
    FixtureWriter *writer =
        directory ? fixture_writer_open(directory, capture->replay->plan, request->overwrite, error) : NULL;
    if (writer)
        describe_frame(capture, index, writer);
    const TensorObserver observer = {fixture_writer_add, writer};
    const bool ok = writer && check_room(capture, 1, error) &&
                    replay_filter(capture->replay, filter, &observer, error) &&
                    fixture_writer_commit(writer, error);
    capture->last_written = index;
    fixture_writer_close(writer);
    free(directory);
    return ok;
}

void capture_finish(const Capture *capture)
{
    for (size_t i = 0; capture && i < capture->range_count; i++) {
        const Range *range = &capture->ranges[i];
        if (range->last > capture->last_written) {
            log_print(capture->request.log, LOG_WARNING,
                      "frame %" PRId64 " was not captured: this job does not hold it",
                      range->first > capture->last_written ? range->first : capture->last_written + 1);
            return;
        }
    }
}
