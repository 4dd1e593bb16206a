#include "check/regress/orphans.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "check/regress/baseline.h"

/* A folder's entries, sorted. One that is accounted for has an empty name. */
typedef struct {
    struct dirent **entries;
    int count;
} FolderEntries;

static int is_baseline(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && !strcmp(suffix, BASELINE_SUFFIX);
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

/* Where there is no folder, the listing is empty. */
static bool list(FolderEntries *listing, const char *directory, int (*keep)(const struct dirent *),
                 Error *error)
{
    listing->count = scandir(directory, &listing->entries, keep, alphasort);
    if (listing->count >= 0)
        return true;
    *listing = (FolderEntries){0};
    return errno == ENOENT || errno == ENOTDIR || FAIL_FILE(error, directory, errno);
}

static void strike_out(const FolderEntries *listing, const char *path)
{
    for (int i = 0; i < listing->count; i++) {
        if (!strcmp(listing->entries[i]->d_name, path_name(path)))
            *listing->entries[i]->d_name = '\0';
    }
}

static void listing_clear(FolderEntries *listing)
{
    for (int i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free((void *)listing->entries);
}

/* A text file that is no baseline is passed over. */
static bool show_file(const char *directory, const char *name, Orphan orphan, const OrphanObserver *observer,
                      Error *error)
{
    char *path = path_join(directory, name, error);
    if (!path)
        return false;
    Baseline baseline = {0};
    Error cause = {0};
    baseline_load(&baseline, path, &cause);
    orphan.path = path;
    orphan.video = baseline.facts[FACT_VIDEO];
    const bool ok = cause.status == STATUS_NO_MEMORY
                        ? FAIL_WITH(error, cause.status, "%s", cause.message)
                        : !orphan.video || observer->see(observer->context, &orphan, error);
    baseline_clear(&baseline);
    free(path);
    return ok;
}

static bool search(const char *directory, const VideoList *videos, Orphan orphan,
                   const OrphanObserver *observer, Error *error)
{
    FolderEntries files;
    bool ok = list(&files, directory, is_baseline, error);
    for (size_t i = 0; ok && i < videos->count; i++) {
        char *path = suite_entry_path(directory, videos->names[i], BASELINE_SUFFIX, error);
        ok = path != NULL;
        if (ok)
            strike_out(&files, path);
        free(path);
    }
    for (int i = 0; ok && i < files.count; i++) {
        const char *name = files.entries[i]->d_name;
        ok = !*name || show_file(directory, name, orphan, observer, error);
    }
    listing_clear(&files);
    return ok;
}

bool orphans_of_set(const OptionSet *set, const VideoList *videos, const OrphanObserver *observer,
                    Error *error)
{
    return search(set->baselines, videos, (Orphan){.set_name = set->name, .has_set = true}, observer, error);
}

bool orphans_of_suite(const Suite *suite, const OrphanObserver *observer, Error *error)
{
    FolderEntries folders;
    bool ok = list(&folders, suite->baselines, is_visible, error);
    for (int i = 0; i < suite->set_count; i++)
        strike_out(&folders, suite->sets[i].baselines);
    for (int i = 0; ok && i < folders.count; i++) {
        const char *name = folders.entries[i]->d_name;
        if (!*name)
            continue;
        char *path = path_join(suite->baselines, name, error);
        ok = path && search(path, &(VideoList){0}, (Orphan){.set_name = name}, observer, error);
        free(path);
    }
    listing_clear(&folders);
    return ok;
}
