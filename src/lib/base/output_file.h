/* Writing a file so that it appears whole or not at all. Every message names the file. */
#ifndef NR_BASE_OUTPUT_FILE_H
#define NR_BASE_OUTPUT_FILE_H

#include "base/file.h"

enum {
    OUTPUT_OVERWRITE = 1,  /* an existing regular file may be replaced; it keeps its permissions */
    OUTPUT_DURABLE = 2,    /* the bytes reach the disk before the name does */
    OUTPUT_KEEP_EQUAL = 4, /* an existing file is no obstacle if it turns out to have these very bytes */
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

/*
 * For a report that each run writes anew. Unless `overwrite` is set, it replaces only an empty file or one of
 * its own format, which is one that starts with `signature`; white space does not count.
 */
OutputFile *side_file_open(const char *path, const char *signature, bool overwrite, Error *error);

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
