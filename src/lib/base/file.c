#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum { MAX_LINKS = 40, NOT_A_DESCRIPTOR = -1 };

void file_error(Error *error, const char *path, int code)
{
    char buffer[128];
    error_set(error, code == EPIPE ? STATUS_BROKEN_PIPE : STATUS_FAILED, "%s",
              strerror_r(code, buffer, sizeof buffer));
    error_prefix(error, "%s", path);
}

bool file_size(const char *path, uint64_t *size, Error *error)
{
    struct stat status;
    if (stat(path, &status))
        return FAIL_FILE(error, path, errno);
    if (S_ISDIR(status.st_mode))
        return FAIL_FILE(error, path, EISDIR);
    *size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) || FAIL(error, "%s: not a regular file", path);
}

static bool read_exactly(const char *path, void *bytes, size_t size, Error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL_FILE(error, path, errno);
    const bool ok = fread(bytes, 1, size, file) == size ||
                    (ferror(file) ? FAIL_FILE(error, path, errno)
                                  : FAIL(error, "%s: it shrank while it was being read", path));
    fclose(file);
    return ok;
}

void *file_read(const char *path, size_t limit, size_t *size, Error *error)
{
    uint64_t length = 0;
    if (!file_size(path, &length, error))
        return NULL;
    if (length > limit) {
        error_set(error, STATUS_FAILED, "%s: it has %" PRIu64 " bytes; the limit is %zu", path, length,
                  limit);
        return NULL;
    }
    void *bytes = memory_new((size_t)length + 1, 1, error);
    if (!bytes) {
        error_prefix(error, "%s", path);
    } else if (!read_exactly(path, bytes, (size_t)length, error)) {
        free(bytes);
        return NULL;
    }
    if (size)
        *size = (size_t)length;
    return bytes;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool same_inode(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool same_directory(const char *a, const char *b)
{
    char first[PATH_MAX];
    char second[PATH_MAX];
    snprintf(first, sizeof first, "%.*s.", (int)(base_name(a) - a), a);
    snprintf(second, sizeof second, "%.*s.", (int)(base_name(b) - b), b);
    return same_inode(first, second);
}

bool file_same(const char *a, const char *b)
{
    return same_inode(a, b) || (!strcmp(base_name(a), base_name(b)) && same_directory(a, b));
}

static bool make_directory(const char *path, Error *error)
{
    struct stat status;
    if (!mkdir(path, 0777))
        return true;
    const int code = errno == EEXIST ? ENOTDIR : errno;
    return (!stat(path, &status) && S_ISDIR(status.st_mode)) || FAIL_FILE(error, path, code);
}

bool file_make_directories(const char *path, Error *error)
{
    char *part = memory_printf(error, "%s", path);
    bool ok = part != NULL;
    for (size_t i = 0; ok && path[i]; i++) {
        if (i && path[i] == '/') {
            part[i] = '\0';
            ok = make_directory(part, error);
            part[i] = '/';
        }
    }
    free(part);
    return ok && make_directory(path, error);
}

char *path_directory(const char *path, Error *error)
{
    const int length = (int)(base_name(path) - path);
    return length ? memory_printf(error, "%.*s", length > 1 ? length - 1 : 1, path)
                  : memory_printf(error, ".");
}

char *path_join(const char *directory, const char *name, Error *error)
{
    if (name[0] == '/' || !directory[0])
        return memory_printf(error, "%s", name);
    return memory_printf(error, "%s%s%s", directory, *base_name(directory) ? "/" : "", name);
}

char *path_inside(const char *directory, const char *name, Error *error)
{
    if (name[0] == '/' || !strncmp(name, "../", 3) || strstr(name, "/../") ||
        !strcmp(base_name(name), "..")) {
        error_set(error, STATUS_FAILED, "the file \"%s\" leaves the directory", name);
        return NULL;
    }
    return path_join(directory, name, error);
}

/* Opening /dev/fd/N anew would lose the position and the append mode that the shell gave it. */
static int descriptor_named(const char *path)
{
    const char *name = base_name(path);
    char *end = NULL;
    const long number = strtol(name, &end, 10);
    const bool is_number = end != name && !*end && number >= 0 && number <= INT_MAX;
    return is_number && same_directory(path, "/dev/fd/") ? (int)number : NOT_A_DESCRIPTOR;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(OutputFile *file, Error *error)
{
    for (int i = 0; i < MAX_LINKS; i++) {
        char link[PATH_MAX] = "";
        if (descriptor_named(file->target) != NOT_A_DESCRIPTOR ||
            readlink(file->target, link, sizeof link - 1) < 0)
            return true;
        const int kept = link[0] == '/' ? 0 : (int)(base_name(file->target) - file->target);
        char *next = memory_printf(error, "%.*s%s", kept, file->target, link);
        if (!next)
            return false;
        free(file->target);
        file->target = next;
    }
    return FAIL_FILE(error, file->name, ELOOP);
}

static bool may_take_name(const OutputFile *file, Error *error)
{
    return (file->flags & OUTPUT_OVERWRITE) || access(file->target, F_OK) ||
           FAIL(error, "%s: the file exists; -y overwrites it", file->name);
}

static bool create(OutputFile *file, const char *path)
{
    file->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->fd >= 0;
}

/* Gives the file being written a name beside its target. Not by mkstemp, which ignores the umask. */
static bool name_temporary(OutputFile *file, Error *error)
{
    const int directory_length = (int)(base_name(file->target) - file->target);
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
    if (!may_take_name(file, error))
        return false;
    if (access(file->target, W_OK))
        return FAIL_FILE(error, file->name, errno);
    if (!open_temporary(file, error))
        return false;
    fchmod(file->fd, mode & 0777); /* some file systems have no permissions to keep */
    return true;
}

static bool open_descriptor(OutputFile *file, Error *error)
{
    const int given = strcmp(file->target, "-") ? descriptor_named(file->target) : STDOUT_FILENO;
    struct stat status;
    if (given != NOT_A_DESCRIPTOR)
        file->fd = fcntl(given, F_DUPFD_CLOEXEC, 0);
    else if (stat(file->target, &status))
        return errno == ENOENT && *base_name(file->target) ? open_temporary(file, error)
                                                           : FAIL_FILE(error, file->name, errno);
    else if (S_ISREG(status.st_mode))
        return open_replacement(file, status.st_mode, error);
    else
        file->fd = open(file->target, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return file->fd >= 0 || FAIL_FILE(error, file->name, errno);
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
    file->target = memory_printf(error, "%s", path);
    if (file->name && file->target && (is_stdout || follow_links(file, error)) &&
        open_descriptor(file, error)) {
        file->stream = fdopen(file->fd, "wb");
        if (file->stream)
            return file;
        file_error(error, file->name, errno);
    }
    output_file_close(file);
    return NULL;
}

bool output_file_write(OutputFile *file, const void *bytes, size_t size, Error *error)
{
    return fwrite(bytes, 1, size, file->stream) == size || FAIL_FILE(error, file->name, errno);
}

bool output_file_flush(OutputFile *file, Error *error)
{
    /* After an earlier write that failed, errno is the only trace of its cause. */
    return (!fflush(file->stream) && !ferror(file->stream)) ||
           FAIL_FILE(error, file->name, errno == EPIPE || errno == ENOSPC || errno == EFBIG ? errno : EIO);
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
    if (!may_take_name(file, error))
        return false;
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
