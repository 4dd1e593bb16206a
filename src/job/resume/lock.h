/* A directory that one process at a time may use, on a network file system too. */
#ifndef NR_JOB_RESUME_LOCK_H
#define NR_JOB_RESUME_LOCK_H

#include "base/error.h"

typedef enum {
    LOCK_HELD,
    LOCK_TAKEN,       /* by another process; nothing is open */
    LOCK_UNSUPPORTED, /* the file system has no locks; the directory is open all the same */
} LockState;

typedef struct {
    int directory, file; /* descriptors; -1 if not open */
    LockState state;
} DirectoryLock;

#define DIRECTORY_LOCK_NONE ((DirectoryLock){-1, -1, LOCK_TAKEN})

/* Makes or finds the directory, and tries to lock it, without waiting. */
bool directory_lock_open(DirectoryLock *lock, const char *path, Error *error);

/* Also removes the directory, if nothing else is in it. */
void directory_lock_close(DirectoryLock *lock, const char *path);

#endif
