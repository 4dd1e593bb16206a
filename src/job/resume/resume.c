#include "job/resume/resume.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "job/resume/companion.h"

#define CHECKPOINT_NAME "checkpoint.json"

static const char *const kinds[] = {"segment", "hashes", "history"};

size_t resume_count(const Resume *resume)
{
    return resume->checkpoint.segment_ends.count;
}

const char *resume_path(const Resume *resume, ResumeFile file, size_t segment, char path[RESUME_PATH_SIZE])
{
    snprintf(path, RESUME_PATH_SIZE, "%s/%s-%06zu", resume->directory, kinds[file], segment);
    return path;
}

const char *resume_pattern(const Resume *resume, ResumeFile file, char pattern[RESUME_PATH_SIZE])
{
    snprintf(pattern, RESUME_PATH_SIZE, "%s/%s-%%06d", resume->directory, kinds[file]);
    return pattern;
}

static const char *checkpoint_path(const Resume *resume, char path[RESUME_PATH_SIZE])
{
    snprintf(path, RESUME_PATH_SIZE, "%s/" CHECKPOINT_NAME, resume->directory);
    return path;
}

/* Files that we did not make are the user's, wherever they are. */
static bool is_left_over(const char *name, size_t segment_count)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        const size_t length = strlen(kinds[kind]);
        char *end = NULL;
        if (!strncmp(name, kinds[kind], length) && name[length] == '-')
            return strtoull(name + length + 1, &end, 10) >= segment_count && !*end;
    }
    return !fnmatch(".nr-*.part", name, 0);
}

/* Removes what a killed run left past its checkpoint. A file that stays does no harm. */
static void sweep(const Resume *resume, size_t segment_count)
{
    struct dirent **entries = NULL;
    const int count = scandir(resume->directory, &entries, NULL, NULL);
    for (int place = 0; place < count; place++) {
        if (is_left_over(entries[place]->d_name, segment_count))
            unlinkat(resume->lock.directory, entries[place]->d_name, 0);
        free(entries[place]);
    }
    free((void *)entries);
}

static bool lock_directory(Resume *resume, const char *output, const Log *log, Error *error)
{
    resume->directory = companion_path(output, "", ".nrfilter-resume", error);
    if (!resume->directory || !directory_lock_open(&resume->lock, resume->directory, error))
        return false;
    if (resume->lock.state == LOCK_UNSUPPORTED)
        log_print(log, LOG_WARNING, "%s: its file system has no locks, so run only one job for it at a time",
                  output);
    return resume->lock.state != LOCK_TAKEN || FAIL(error, "%s: another nrfilter is working on it", output);
}

static bool read_checkpoint(Resume *resume, Error *error)
{
    char path[RESUME_PATH_SIZE];
    if (access(checkpoint_path(resume, path), F_OK) && errno == ENOENT)
        return true;
    resume->is_worth_keeping = true;
    size_t size = 0;
    char *text = file_read(path, JSON_MAX_BYTES, &size, error);
    const bool ok = text && checkpoint_parse(&resume->checkpoint, text, size, path, error);
    free(text);
    return ok || resume_refuse(resume, error);
}

Resume *resume_open(const char *output, const Log *log, Error *error)
{
    Resume *resume = memory_new(1, sizeof *resume, error);
    if (!resume)
        return NULL;
    resume->lock = DIRECTORY_LOCK_NONE;
    if (!lock_directory(resume, output, log, error) || !read_checkpoint(resume, error)) {
        resume_close(resume);
        return NULL;
    }
    sweep(resume, resume_count(resume));
    return resume;
}

void resume_close(Resume *resume)
{
    if (!resume)
        return;
    if (resume->lock.directory >= 0 && !resume->is_worth_keeping) {
        /* The checkpoint goes first, so that it never names a file that is gone. */
        unlinkat(resume->lock.directory, CHECKPOINT_NAME, 0);
        sweep(resume, 0);
    }
    directory_lock_close(&resume->lock, resume->directory);
    checkpoint_clear(&resume->checkpoint);
    free(resume->directory);
    free(resume);
}

static double change_time(const struct stat *status)
{
    return (double)status->st_ctim.tv_sec + (double)status->st_ctim.tv_nsec * 1e-9;
}

bool resume_may_be_finished(const Resume *resume, const char *output)
{
    struct stat made;
    struct stat saved;
    if (stat(output, &made) || !S_ISREG(made.st_mode) || !made.st_size)
        return false;
    return !resume_count(resume) ||
           (resume->checkpoint.is_complete && !fstatat(resume->lock.directory, CHECKPOINT_NAME, &saved, 0) &&
            change_time(&made) >= change_time(&saved));
}

static bool save_history(Resume *resume, Filter *filter, Error *error)
{
    char path[RESUME_PATH_SIZE];
    resume_path(resume, RESUME_HISTORY, resume_count(resume) - 1, path);
    const size_t size = filter_state_size(filter);
    uint8_t *bytes = memory_new(1, size, error);
    if (!bytes)
        return false;
    const bool ok = filter_save_state(filter, bytes, error) &&
                    sha256_bytes(bytes, size, resume->checkpoint.history_hash, error) &&
                    file_write(path, OUTPUT_OVERWRITE | OUTPUT_DURABLE, bytes, size, error);
    free(bytes);
    return ok;
}

bool resume_save(Resume *resume, Filter *filter, Losses *losses, Error *error)
{
    char path[RESUME_PATH_SIZE];
    if (!save_history(resume, filter, error))
        return false;
    /* For a power cut: the names reach the disk in the order that they depend on each other. */
    fsync(resume->lock.directory);
    if (!checkpoint_save(&resume->checkpoint, losses, checkpoint_path(resume, path), error))
        return false;
    fsync(resume->lock.directory);
    resume->is_worth_keeping = true;
    if (resume_count(resume) > 1)
        unlink(resume_path(resume, RESUME_HISTORY, resume_count(resume) - 2, path));
    return true;
}

bool resume_restore(const Resume *resume, Filter *filter, Error *error)
{
    char path[RESUME_PATH_SIZE];
    char hash[SHA256_HEX_SIZE];
    resume_path(resume, RESUME_HISTORY, resume_count(resume) - 1, path);
    const size_t wanted = filter_state_size(filter);
    size_t size = 0;
    uint8_t *bytes = file_read(path, wanted, &size, error);
    bool ok = bytes && sha256_bytes(bytes, size, hash, error);
    if (ok && (size != wanted || strcmp(hash, resume->checkpoint.history_hash) != 0))
        ok = FAIL(error, "%s: the file is damaged", path);
    ok = (ok || resume_refuse(resume, error)) && filter_load_state(filter, bytes, error);
    free(bytes);
    return ok;
}

bool resume_refuse(const Resume *resume, Error *error)
{
    const Error cause = *error;
    return FAIL_WITH(error, cause.status, "cannot resume: %s; to start again, remove %s", cause.message,
                     resume->directory);
}
