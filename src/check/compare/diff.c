#include "check/compare/diff_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check/fixture/fixture.h"
#include "media/text.h"

enum { DIFF_VERSION = 1 };

typedef enum { KIND_FIXTURES, KIND_CAPTURES, KIND_VIDEOS } Kind;

static const struct {
    const char *name, *one;
    bool (*compare)(Diff *diff, Error *error);
} KINDS[] = {
    [KIND_FIXTURES] = {"fixtures", "a fixture", diff_fixtures},
    [KIND_CAPTURES] = {"captures", "a folder without a " FIXTURE_MANIFEST, diff_capture_folders},
    [KIND_VIDEOS] = {"videos", "no folder", diff_videos},
};

static bool find_kind(const char *path, Kind *kind, Error *error)
{
    struct stat status;
    *kind = KIND_VIDEOS;
    if (stat(path, &status) || !S_ISDIR(status.st_mode))
        return true;
    char *manifest = path_join(path, FIXTURE_MANIFEST, error);
    if (!manifest)
        return false;
    *kind = access(manifest, F_OK) ? KIND_CAPTURES : KIND_FIXTURES;
    free(manifest);
    return true;
}

void diff_count_frame(Diff *diff, int64_t index, const Error *difference)
{
    diff->shared_frames++;
    if (difference && diff->differing_frames++ == 0) {
        diff->first_differing = index;
        diff->verdict = *difference;
        error_prefix(&diff->verdict, "frame %" PRId64, index);
    }
}

static void print_totals(const Diff *diff)
{
    FILE *file = diff->lines;
    if (diff->differing_frames) {
        fprintf(file, "FAIL: %" PRId64 " of %" PRId64 " frames differ, first frame %" PRId64,
                diff->differing_frames, diff->shared_frames, diff->first_differing);
    } else {
        fprintf(file, "%s: %" PRId64 " frame%s bit-exact", diff->verdict.status ? "FAIL" : "PASS",
                diff->shared_frames, diff->shared_frames == 1 ? "" : "s");
    }
    if (diff->size.frames) {
        char size[ERROR_SIZE_TEXT_SIZE];
        error_size_describe(&diff->size, size);
        fprintf(file, "; samples differ %s", size);
    }
    for (int side = 0; side < 2; side++) {
        if (diff->lone_frames[side])
            fprintf(file, "; %" PRId64 " only in the %s", diff->lone_frames[side], side ? "second" : "first");
    }
    fputc('\n', file);
}

static bool print_json(Diff *diff, Kind kind, Error *error)
{
    JsonBuilder *json = &diff->json;
    json_add_string(json, json->root, "kind", KINDS[kind].name);
    json_add_bool(json, json->root, "equal", !diff->verdict.status);
    json_add_text(json, json->root, "message", diff->verdict.message);
    json_add_number(json, json->root, "frames", (double)diff->shared_frames);
    json_add_number(json, json->root, "differingFrames", (double)diff->differing_frames);
    json_add_number(json, json->root, "onlyInFirst", (double)diff->lone_frames[0]);
    json_add_number(json, json->root, "onlyInSecond", (double)diff->lone_frames[1]);
    if (diff->differing_frames && kind != KIND_FIXTURES)
        json_add_number(json, json->root, "firstDifferingFrame", (double)diff->first_differing);
    if (diff->size.frames)
        error_size_add_json(json, json_add_object(json, json->root, "difference"), &diff->size);
    char *line = json_to_line(json, error);
    if (!line)
        return false;
    fprintf(diff->request->file, "%s\n", line);
    free(line);
    return true;
}

static bool conclude(Diff *diff, Kind kind, Error *error)
{
    const int side = diff->lone_frames[0] ? 0 : 1;
    if (!diff->verdict.status && diff->lone_frames[side])
        error_set(&diff->verdict, STATUS_FAILED, "%s has frames that %s lacks: %" PRId64,
                  diff->request->paths[side], diff->request->paths[!side], diff->lone_frames[side]);
    if (!diff->lines && !print_json(diff, kind, error))
        return false;
    if (diff->lines && kind != KIND_FIXTURES)
        print_totals(diff);
    fflush(diff->request->file);
    *error = diff->verdict;
    return !diff->verdict.status;
}

bool diff_run(const DiffRequest *request, Error *error)
{
    const char *const *paths = request->paths;
    Kind kinds[2];
    if (!find_kind(paths[0], &kinds[0], error) || !find_kind(paths[1], &kinds[1], error))
        return false;
    if (kinds[0] != kinds[1])
        return FAIL(error, "%s is %s, but %s is %s", paths[0], KINDS[kinds[0]].one, paths[1],
                    KINDS[kinds[1]].one);
    Diff diff = {request, request->as_json ? NULL : request->file,
                 .json = json_begin("nrfilter-diff", DIFF_VERSION)};
    const bool ok = KINDS[kinds[0]].compare(&diff, error) && conclude(&diff, kinds[0], error);
    json_discard(&diff.json);
    return ok;
}
