/* The names of a numbered sequence. */
#ifndef NR_MEDIA_SEQUENCE_H
#define NR_MEDIA_SEQUENCE_H

#include "base/path_list.h"
#include "media/options.h"

/* The files that exist from a first number on: `count` in a row, and maybe more after a gap. */
typedef struct {
    int first, count;
    bool gap;
} NumberRun;

/* `first` may be MEDIA_NOT_GIVEN, for the lowest. Fails if there is no such file. */
bool sequence_scan(const char *pattern, int first, NumberRun *run, Error *error);

/* Appends every file that exists under one of the pattern's names, gaps or not. */
bool sequence_list(const char *pattern, PathList *files, Error *error);

/* The pattern as a URL for libav's image2 demuxer, to be freed. */
char *sequence_url(const char *pattern, Error *error);

#endif
