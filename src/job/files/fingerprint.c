#include "job/files/fingerprint.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "job/records.h"
#include "media/options.h"

enum { KEY_SIZE = 32 };

static bool add_stamp(Checksum *checksum, const char *path, uint64_t *bytes, Error *error)
{
    struct stat status;
    if (stat(path, &status))
        return FAIL_FILE(error, path, errno);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "%s: not a regular file", path);
    const int64_t facts[] = {status.st_size, (int64_t)status.st_ino, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    checksum_add(checksum, facts, sizeof facts);
    *bytes += (uint64_t)status.st_size;
    return true;
}

bool fingerprint_take_stamp(Fingerprint *print, const PathList *files, uint64_t *bytes, Error *error)
{
    Checksum *checksum = checksum_open(error);
    bool ok = checksum != NULL;
    for (size_t place = 0; ok && place < files->count; place++)
        ok = add_stamp(checksum, files->paths[place], bytes, error);
    if (ok)
        checksum_finish(checksum, print->stamp);
    checksum_close(checksum);
    return ok;
}

bool fingerprint_take_content(Fingerprint *print, const PathList *files, const StopFlag *stop, Error *error)
{
    Checksum *checksum = checksum_open(error);
    bool ok = checksum != NULL;
    for (size_t place = 0; ok && place < files->count; place++)
        ok = checksum_add_file(checksum, files->paths[place], WHOLE_FILE, stop, error);
    if (ok)
        checksum_finish(checksum, print->content);
    checksum_close(checksum);
    return ok;
}

bool fingerprint_compare(Fingerprint *print, const PathList *files, const StopFlag *stop, Likeness *likeness,
                         Error *error)
{
    Fingerprint now;
    if (!fingerprint_take_stamp(&now, files, &(uint64_t){0}, error))
        return false;
    *likeness = strcmp(now.stamp, print->stamp) ? FILES_UNSURE : FILES_SAME;
    if (*likeness == FILES_SAME || !*print->content)
        return true;
    if (!fingerprint_take_content(&now, files, stop, error))
        return false;
    *likeness = strcmp(now.content, print->content) ? FILES_CHANGED : FILES_SAME;
    if (*likeness == FILES_SAME)
        *print = now;
    return true;
}

static const char *name_key(const char *name, const char *field, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "%s_%s", name, field);
    return key;
}

void fingerprint_add(JsonBuilder *json, cJSON *object, const char *name, const Fingerprint *print)
{
    char key[KEY_SIZE];
    if (*print->content)
        json_add_string(json, object, name_key(name, "content", key), print->content);
    if (*print->stamp)
        json_add_string(json, object, name_key(name, "stamp", key), print->stamp);
}

bool fingerprint_read(const cJSON *object, const char *name, Fingerprint *print, Error *error)
{
    char key[KEY_SIZE];
    *print = (Fingerprint){0};
    return (!json_has(object, name_key(name, "content", key)) ||
            hex_read(object, key, print->content, CHECKSUM_HEX_SIZE, error)) &&
           (!json_has(object, name_key(name, "stamp", key)) ||
            hex_read(object, key, print->stamp, CHECKSUM_HEX_SIZE, error));
}

static bool take_in_next(FileSeries *series, const char *pattern, bool with_content, Checksum *checksum,
                         const StopFlag *stop, Error *error)
{
    char path[PATH_MAX];
    Fingerprint print = series->print;
    checksum_add(checksum, print.stamp, strlen(print.stamp));
    if (!media_numbered_name(pattern, series->first + series->count, path, sizeof path, error) ||
        !add_stamp(checksum, path, &(uint64_t){0}, error))
        return false;
    checksum_finish(checksum, print.stamp);
    if (with_content) {
        checksum_add(checksum, print.content, strlen(print.content));
        if (!checksum_add_file(checksum, path, WHOLE_FILE, stop, error))
            return false;
        checksum_finish(checksum, print.content);
    }
    series->print = print;
    series->count++;
    return true;
}

static bool take_in(FileSeries *series, const char *pattern, int64_t end, bool with_content,
                    const StopFlag *stop, Error *error)
{
    Checksum *checksum = checksum_open(error);
    bool ok = checksum != NULL;
    while (ok && series->first + series->count < end)
        ok = take_in_next(series, pattern, with_content, checksum, stop, error);
    checksum_close(checksum);
    return ok;
}

bool file_series_extend(FileSeries *series, const char *pattern, int64_t first, int64_t end,
                        const StopFlag *stop, Error *error)
{
    if (!series->count)
        *series = (FileSeries){.first = first};
    return take_in(series, pattern, end, true, stop, error);
}

bool file_series_check(FileSeries *series, const char *pattern, bool rereads, const StopFlag *stop,
                       Error *error)
{
    const int64_t end = series->first + series->count;
    FileSeries now = {.first = series->first};
    if (!series->count)
        return true;
    if (!take_in(&now, pattern, end, false, stop, error))
        return false;
    if (!rereads && !strcmp(now.print.stamp, series->print.stamp))
        return true;
    now = (FileSeries){.first = series->first};
    if (!take_in(&now, pattern, end, true, stop, error))
        return false;
    if (strcmp(now.print.content, series->print.content) != 0)
        return FAIL(error, "%s: one of the files %" PRId64 " to %" PRId64 " has changed, or is damaged",
                    pattern, series->first, end - 1);
    *series = now;
    return true;
}

void file_series_add(JsonBuilder *json, cJSON *object, const char *key, const FileSeries *series)
{
    if (!series->count)
        return;
    cJSON *record = json_add_object(json, object, key);
    json_add_number(json, record, "first", (double)series->first);
    json_add_number(json, record, "count", (double)series->count);
    fingerprint_add(json, record, "files", &series->print);
}

bool file_series_read(const cJSON *object, const char *key, FileSeries *series, Error *error)
{
    const cJSON *record = NULL;
    *series = (FileSeries){0};
    if (!json_has(object, key))
        return true;
    if (json_object(object, key, &record, error) &&
        json_int64(record, "first", 0, JSON_MAX_INTEGER, &series->first, error) &&
        json_int64(record, "count", 1, JSON_MAX_INTEGER, &series->count, error) &&
        fingerprint_read(record, "files", &series->print, error) &&
        (*series->print.content || FAIL(error, "\"files_content\" is missing")))
        return true;
    error_prefix(error, "\"%s\"", key);
    return false;
}
