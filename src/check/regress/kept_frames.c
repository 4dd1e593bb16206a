#include "check/regress/kept_frames.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "check/regress/suite.h"

#define FRAME_FORMAT "nrfilter-frame"

static const struct {
    const char *folder_suffix, *file_suffix;
    const char *first_line; /* before the caller's bytes */
    SideFormat format;
} KINDS[KEPT_KIND_COUNT] = {
    [KEPT_PICTURES] = {".pictures", ".png", "", {"a baseline's picture", "\x89PNG"}},
    [KEPT_FRAMES] = {".frames", ".frame", FRAME_FORMAT " 1\n", {"a baseline's frame", FRAME_FORMAT}},
};

bool kept_folder_init(KeptFolder *folder, KeptKind kind, const char *baselines, const char *video,
                      const SideFiles *files, Error *error)
{
    *folder = (KeptFolder){kind, suite_entry_path(baselines, video, KINDS[kind].folder_suffix, error), files};
    return folder->directory != NULL;
}

static char *file_path(const KeptFolder *folder, const char *hash, Error *error)
{
    return memory_printf(error, "%s/%.*s%s", folder->directory, BASELINE_DIGITS, hash,
                         KINDS[folder->kind].file_suffix);
}

bool kept_folder_write(const KeptFolder *folder, const char *hash, const void *bytes, size_t size,
                       Error *error)
{
    const char *first_line = KINDS[folder->kind].first_line;
    char *path = file_make_directories(folder->directory, error) ? file_path(folder, hash, error) : NULL;
    OutputFile *file = path ? side_files_open(folder->files, &KINDS[folder->kind].format, path, error) : NULL;
    const bool ok = file && output_file_write(file, first_line, strlen(first_line), error) &&
                    output_file_write(file, bytes, size, error) && output_file_commit(file, error);
    output_file_close(file);
    free(path);
    return ok;
}

static bool read_file(const char *path, const char *first_line, size_t limit, uint8_t **bytes, size_t *size,
                      Error *error)
{
    const size_t skipped = strlen(first_line);
    uint8_t *whole = file_read(path, skipped + limit, size, error);
    if (!whole)
        return false;
    if (strncmp((const char *)whole, first_line, skipped) != 0) {
        free(whole);
        return FAIL(error, "%s: it does not begin with \"%.*s\": it is damaged, or from a later release",
                    path, (int)skipped - 1, first_line);
    }
    *size -= skipped;
    *bytes = memmove(whole, whole + skipped, *size);
    return true;
}

bool kept_folder_read(const KeptFolder *folder, const char *hash, size_t limit, uint8_t **bytes, size_t *size,
                      Error *error)
{
    *bytes = NULL;
    char *path = file_path(folder, hash, error);
    const bool ok = path && (access(path, F_OK) ||
                             read_file(path, KINDS[folder->kind].first_line, limit, bytes, size, error));
    free(path);
    return ok;
}

static bool is_stale(const KeptFolder *folder, const Baseline *baseline, const char *name)
{
    if (strspn(name, "0123456789abcdef") != BASELINE_DIGITS ||
        strcmp(name + BASELINE_DIGITS, KINDS[folder->kind].file_suffix) != 0)
        return false;
    for (size_t i = 0; baseline && i < baseline->frame_count; i++) {
        if (!memcmp(baseline->frames[i].result, name, BASELINE_DIGITS))
            return false;
    }
    return true;
}

/* Only a file that might have been replaced may be removed. One that stays does no harm. */
static void remove_if_ours(const KeptFolder *folder, const char *name)
{
    Error ignored = {0};
    char *path = file_path(folder, name, &ignored);
    OutputFile *file =
        path ? side_files_open(folder->files, &KINDS[folder->kind].format, path, &ignored) : NULL;
    if (file)
        unlink(path);
    output_file_close(file);
    free(path);
}

void kept_folder_prune(const KeptFolder *folder, const Baseline *baseline)
{
    DIR *directory = opendir(folder->directory);
    if (!directory)
        return;
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        if (is_stale(folder, baseline, entry->d_name))
            remove_if_ours(folder, entry->d_name);
    }
    closedir(directory);
    rmdir(folder->directory);
}
