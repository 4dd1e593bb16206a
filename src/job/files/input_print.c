#include "job/files/input_print.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "media/read/playlist.h"
#include "media/sequence.h"

typedef struct {
    PathList own, members;
} InputFiles;

static void clear_files(InputFiles *files)
{
    path_list_clear(&files->own);
    path_list_clear(&files->members);
}

static bool list_frames(const char *pattern, int64_t first_number, PathList *frames, Error *error)
{
    for (int64_t number = first_number;; number++) {
        char name[PATH_MAX];
        if (!media_numbered_name(pattern, number, name, sizeof name, error))
            return false;
        if (number > first_number && access(name, F_OK))
            return true;
        if (!path_list_add(frames, name, error))
            return false;
    }
}

/* A member that is missing is the reader's to report; here it only changes the sums when it comes or goes. */
static bool list_members(const char *path, PathList *members, Error *error)
{
    PathList named = {0};
    bool ok = input_members(path, &named, error);
    for (size_t place = 0; ok && place < named.count; place++) {
        struct stat status;
        if (!stat(named.paths[place], &status) && S_ISREG(status.st_mode))
            ok = path_list_add(members, named.paths[place], error);
    }
    path_list_clear(&named);
    return ok;
}

static bool list_files(const InputPrint *print, const char *path, InputFiles *files, Error *error)
{
    if (print->first_number != NOT_GIVEN)
        return list_frames(path, print->first_number, &files->own, error);
    return path_list_add(&files->own, path, error) && list_members(path, &files->members, error);
}

bool input_print_begin(InputPrint *print, const char *path, const JobSettings *settings, Error *error)
{
    NumberRun run = {.first = NOT_GIVEN};
    if (settings_is_sequence(settings, path) &&
        !sequence_scan(path, settings->source.start_number, &run, error)) {
        error_prefix(error, "%s", path);
        return false;
    }
    *print = (InputPrint){.first_number = run.first};
    InputFiles files = {0};
    const bool ok = list_files(print, path, &files, error) &&
                    fingerprint_take_stamp(&print->own, &files.own, &print->bytes, error) &&
                    (!files.members.count ||
                     fingerprint_take_stamp(&print->members, &files.members, &print->bytes, error));
    clear_files(&files);
    return ok;
}

static bool complete(Fingerprint *print, const PathList *files, const StopFlag *stop, Error *error)
{
    if (*print->content || !files->count)
        return true;
    return (*print->stamp || fingerprint_take_stamp(print, files, &(uint64_t){0}, error)) &&
           fingerprint_take_content(print, files, stop, error);
}

bool input_print_complete(InputPrint *print, const char *path, const StopFlag *stop, Error *error)
{
    InputFiles files = {0};
    const bool ok = list_files(print, path, &files, error) &&
                    complete(&print->own, &files.own, stop, error) &&
                    complete(&print->members, &files.members, stop, error);
    clear_files(&files);
    return ok;
}

static bool compare_parts(InputPrint *print, const char *path, const StopFlag *stop, Likeness *own,
                          Likeness *members, Error *error)
{
    InputFiles files = {0};
    const bool knows_members = *print->members.content || *print->members.stamp;
    *members = FILES_SAME;
    const bool ok =
        list_files(print, path, &files, error) &&
        fingerprint_compare(&print->own, &files.own, stop, own, error) &&
        (!knows_members || fingerprint_compare(&print->members, &files.members, stop, members, error));
    clear_files(&files);
    return ok;
}

bool input_print_compare(InputPrint *print, const char *path, const StopFlag *stop, Likeness *likeness,
                         Error *error)
{
    Likeness members = FILES_SAME;
    if (!compare_parts(print, path, stop, likeness, &members, error))
        return false;
    if (members > *likeness)
        *likeness = members;
    return true;
}

bool input_print_check(InputPrint *print, const char *path, const StopFlag *stop, Error *error)
{
    Likeness own = FILES_SAME;
    Likeness members = FILES_SAME;
    return compare_parts(print, path, stop, &own, &members, error) &&
           (own == FILES_SAME ||
            FAIL(error, "the input differs: %s has changed, or is another file", path)) &&
           (members == FILES_SAME ||
            FAIL(error, "the input differs: a file that %s names has changed", path));
}

void input_print_add(JsonBuilder *json, cJSON *object, const InputPrint *print)
{
    json_add_number(json, object, "input_first_number", (double)print->first_number);
    fingerprint_add(json, object, "input", &print->own);
    fingerprint_add(json, object, "members", &print->members);
}

bool input_print_read(const cJSON *object, bool needs_content, InputPrint *print, Error *error)
{
    return json_int64(object, "input_first_number", NOT_GIVEN, INT_MAX, &print->first_number, error) &&
           fingerprint_read(object, "input", &print->own, error) &&
           fingerprint_read(object, "members", &print->members, error) &&
           (*print->own.content || !needs_content || FAIL(error, "\"input_content\" is missing"));
}
