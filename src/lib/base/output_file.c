#include "base/output_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static bool refuse_existing(const OutputFile *file, Error *error)
{
    return FAIL(error, "%s: the file exists; -y overwrites it", file->name);
}

static bool create(OutputFile *file, const char *path)
{
    file->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->fd >= 0;
}

/* Gives the file being written a name beside its target. Not by mkstemp, which ignores the umask. */
static bool name_temporary(OutputFile *file, Error *error)
{
    const int directory_length = (int)(path_name(file->target) - file->target);
    for (unsigned attempt = 0;; attempt++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%.*s.nr-%ld-%u.part", directory_length, file->target, (long)getpid(),
                     attempt) >= PATH_MAX)
            return FAIL_FILE(error, file->name, ENAMETOOLONG);
        if (file->fd < 0 ? create(file, path)
                         : !linkat(AT_FDCWD, file->temporary, AT_FDCWD, path, AT_SYMLINK_FOLLOW)) {
            memcpy(file->temporary, path, strlen(path) + 1);
            file->has_name = true;
            return true;
        }
        if (errno != EEXIST)
            return FAIL_FILE(error, file->name, errno);
    }
}

/* A nameless file goes away even if the process is killed. Some file systems, NFS for one, have none. */
static bool open_temporary(OutputFile *file, Error *error)
{
    char *directory = path_directory(file->target, error);
    file->temporary = directory ? memory_new(PATH_MAX, 1, error) : NULL;
    if (file->temporary && !access("/proc/self/fd", F_OK))
        file->fd = open(directory, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
    free(directory);
    if (!file->temporary)
        return false;
    if (file->fd < 0)
        return name_temporary(file, error);
    snprintf(file->temporary, PATH_MAX, "/proc/self/fd/%d", file->fd);
    return true;
}

static bool open_replacement(OutputFile *file, mode_t mode, Error *error)
{
    if (!(file->flags & (OUTPUT_OVERWRITE | OUTPUT_KEEP_EQUAL)))
        return refuse_existing(file, error);
    if (access(file->target, W_OK))
        return FAIL_FILE(error, file->name, errno);
    if (!open_temporary(file, error))
        return false;
    fchmod(file->fd, mode & 0777); /* some file systems have no permissions to keep */
    return true;
}

/* Opening /dev/fd/N anew would lose the position and the append mode that the shell gave it. */
static bool open_given(OutputFile *file, int given, Error *error)
{
    /* No descriptor that closes on exec can have come from the shell: it is a file of our own. */
    if ((fcntl(given, F_GETFD) & FD_CLOEXEC) || (fcntl(given, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return FAIL(error, "%s: it is not open for writing", file->name);
    file->fd = fcntl(given, F_DUPFD_CLOEXEC, 0);
    return file->fd >= 0 || FAIL_FILE(error, file->name, errno);
}

static bool open_descriptor(OutputFile *file, Error *error)
{
    const int given = strcmp(file->target, "-") ? path_descriptor(file->target) : STDOUT_FILENO;
    if (given != NOT_A_DESCRIPTOR)
        return open_given(file, given, error);
    struct stat status;
    if (stat(file->target, &status)) {
        if (errno != ENOENT || !*path_name(file->target))
            return FAIL_FILE(error, file->name, errno);
        return open_temporary(file, error);
    }
    if (S_ISREG(status.st_mode))
        return open_replacement(file, status.st_mode, error);
    file->fd = open(file->target, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    /* A device that takes nothing, such as /dev/full, already refuses a write of no bytes. */
    if (file->fd < 0 || write(file->fd, "", 0) < 0)
        return FAIL_FILE(error, file->name, errno);
    return true;
}

OutputFile *output_file_open(const char *path, int flags, Error *error)
{
    OutputFile *file = memory_new(1, sizeof *file, error);
    if (!file)
        return NULL;
    const bool is_stdout = !strcmp(path, "-");
    file->fd = -1;
    file->flags = flags;
    file->name = memory_printf(error, "%s", is_stdout ? "standard output" : path);
    file->target = is_stdout ? memory_printf(error, "-") : path_follow_links(path, error);
    if (file->name && file->target && open_descriptor(file, error)) {
        file->stream = fdopen(file->fd, "wb");
        if (file->stream)
            return file;
        file_error(error, file->name, errno);
    }
    output_file_close(file);
    return NULL;
}

/* An empty file, as mktemp makes, holds nothing to lose. Editors may have added blanks or a byte order mark.
 */
static bool is_empty_or_starts_with(const char *path, const char *signature)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char start[256] = "";
    const size_t size = fread(start, 1, sizeof start - 1, file);
    const bool is_empty = !size && feof(file);
    fclose(file);
    const char *next = start + strspn(start, "\xef\xbb\xbf");
    for (; *signature; signature++) {
        next += strspn(next, " \t\r\n");
        if (!isspace((unsigned char)*signature) && *next++ != *signature)
            return is_empty;
    }
    return true;
}

OutputFile *side_file_open(const char *path, const char *signature, bool overwrite, Error *error)
{
    OutputFile *file = output_file_open(path, OUTPUT_OVERWRITE, error);
    if (!file || overwrite || !file->temporary)
        return file;
    if (access(file->target, F_OK) || is_empty_or_starts_with(file->target, signature))
        return file;
    error_set(error, STATUS_FAILED, "%s: the file exists, and holds something else; -y overwrites it",
              file->name);
    output_file_close(file);
    return NULL;
}

bool output_file_write(OutputFile *file, const void *bytes, size_t size, Error *error)
{
    return fwrite(bytes, 1, size, file->stream) == size || FAIL_FILE(error, file->name, errno);
}

bool output_file_flush(OutputFile *file, Error *error)
{
    if (!fflush(file->stream) && !ferror(file->stream))
        return true;
    /* After an earlier write that failed, errno is the only trace of its cause. */
    const bool is_cause = errno == EPIPE || errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return FAIL_FILE(error, file->name, is_cause ? errno : EIO);
}

bool output_file_commit(OutputFile *file, Error *error)
{
    if (!output_file_flush(file, error))
        return false;
    if (file->temporary && (file->flags & OUTPUT_DURABLE) && fsync(file->fd))
        return FAIL_FILE(error, file->name, errno);
    if (file->temporary && !file->has_name && !name_temporary(file, error))
        return false;
    const int closed = fclose(file->stream);
    file->stream = NULL;
    file->fd = -1;
    if (closed)
        return FAIL_FILE(error, file->name, errno);
    if (!file->temporary)
        return true;
    if (!(file->flags & OUTPUT_OVERWRITE) && !access(file->target, F_OK)) {
        if ((file->flags & OUTPUT_KEEP_EQUAL) && file_has_same_bytes(file->temporary, file->target))
            return true;
        return refuse_existing(file, error);
    }
    if (rename(file->temporary, file->target))
        return FAIL_FILE(error, file->name, errno);
    file->has_name = false;
    return true;
}

void output_file_close(OutputFile *file)
{
    if (!file)
        return;
    if (file->stream)
        fclose(file->stream);
    else if (file->fd >= 0)
        close(file->fd);
    if (file->temporary && file->has_name)
        unlink(file->temporary);
    free(file->temporary);
    free(file->target);
    free(file->name);
    free(file);
}

bool file_write(const char *path, int flags, const void *bytes, size_t size, Error *error)
{
    OutputFile *file = output_file_open(path, flags, error);
    const bool ok = file && output_file_write(file, bytes, size, error) && output_file_commit(file, error);
    output_file_close(file);
    return ok;
}
