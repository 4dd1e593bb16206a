/* Files and paths. Every message names the file. Safe from any thread; the caller frees what is returned. */
#ifndef NR_BASE_FILE_H
#define NR_BASE_FILE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* "PATH: what the errno `code` means". EPIPE gives STATUS_BROKEN_PIPE. */
void file_error(Error *error, const char *path, int code);
#define FAIL_FILE(error, path, code) (file_error(error, path, code), false)

/* Fails unless `path` is a regular file, or a link to one. */
bool file_size(const char *path, uint64_t *size, Error *error);

/* A whole regular file of at most `limit` bytes, aligned, with a NUL after it. `size` may be NULL. */
void *file_read(const char *path, size_t limit, size_t *size, Error *error);

/* Whether both names lead to one file, or would once it is made. */
bool file_same(const char *a, const char *b);

/* Like mkdir -p. */
bool file_make_directories(const char *path, Error *error);

/* The directory that holds `path`; "." for a bare name. */
char *path_directory(const char *path, Error *error);

/* `name` as seen from `directory`. An absolute name stays as it is. */
char *path_join(const char *directory, const char *name, Error *error);

/*
 * For a name from a manifest: refuses an absolute one, and "..". Links in the directory are the user's
 * own.
 */
char *path_inside(const char *directory, const char *name, Error *error);

enum {
    OUTPUT_OVERWRITE = 1, /* an existing regular file may be replaced; it keeps its permissions */
    OUTPUT_DURABLE = 2,   /* the bytes reach the disk before the name does */
};

/*
 * A regular file appears whole or not at all, at the end of any symbolic links.
 * Devices, FIFOs, /dev/fd/N and "-" are written in place. Write to `fd` or to `stream`, and close neither.
 */
typedef struct {
    int fd;
    FILE *stream;
    char *name;      /* for messages */
    char *temporary; /* opens the bytes until the commit; NULL if they are written in place */
    char *target;
    int flags;
    bool has_name; /* `temporary` is an entry of the target's directory */
} OutputFile;

OutputFile *output_file_open(const char *path, int flags, Error *error);

/* Writes to `stream`. */
bool output_file_write(OutputFile *file, const void *bytes, size_t size, Error *error);

/* Flushes `stream`, and reports any write to it that failed. */
bool output_file_flush(OutputFile *file, Error *error);

/* Flushes, and gives the file its name, without allocating. Only output_file_close may follow. */
bool output_file_commit(OutputFile *file, Error *error);

/* Without a commit, nothing is left behind. */
void output_file_close(OutputFile *file);

/* Open, write, commit and close in one call. */
bool file_write(const char *path, int flags, const void *bytes, size_t size, Error *error);

#endif
