#include "job/resume/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* NFS locks only a file that is open for writing, which a directory cannot be. */
#define LOCK_NAME "lock"

/* An attempt comes to nothing only if another process lets go of the directory at that very moment. */
enum { MOST_ATTEMPTS = 8 };

static void close_descriptors(DirectoryLock *lock)
{
    if (lock->file >= 0)
        close(lock->file);
    if (lock->directory >= 0)
        close(lock->directory);
    *lock = DIRECTORY_LOCK_NONE;
}

/* Returns 0 or an errno, which is ENOENT or ESTALE if the last holder has removed what was opened. */
static int attempt(DirectoryLock *lock, const char *path)
{
    if (mkdir(path, 0777) && errno != EEXIST)
        return errno;
    lock->directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock->directory < 0)
        return errno;
    lock->file = openat(lock->directory, LOCK_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (lock->file < 0)
        return errno;
    lock->state = LOCK_HELD;
    if (flock(lock->file, LOCK_EX | LOCK_NB))
        lock->state = errno == EWOULDBLOCK ? LOCK_TAKEN : LOCK_UNSUPPORTED;
    struct stat held;
    struct stat named;
    if (fstat(lock->file, &held) || fstatat(lock->directory, LOCK_NAME, &named, 0))
        return errno;
    return held.st_ino == named.st_ino ? 0 : ENOENT;
}

bool directory_lock_open(DirectoryLock *lock, const char *path, Error *error)
{
    int code = ENOENT;
    *lock = DIRECTORY_LOCK_NONE;
    for (int count = 0; count < MOST_ATTEMPTS && (code == ENOENT || code == ESTALE); count++) {
        code = attempt(lock, path);
        if (code || lock->state == LOCK_TAKEN)
            close_descriptors(lock);
    }
    return !code || FAIL_FILE(error, path, code);
}

void directory_lock_close(DirectoryLock *lock, const char *path)
{
    if (lock->file < 0)
        return;
    unlinkat(lock->directory, LOCK_NAME, 0);
    close_descriptors(lock); /* before rmdir: NFS keeps an open file in its directory, under another name */
    rmdir(path);
}
