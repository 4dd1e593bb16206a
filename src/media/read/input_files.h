/* The files that an input consists of, found without decoding it. */
#ifndef NR_MEDIA_READ_INPUT_FILES_H
#define NR_MEDIA_READ_INPUT_FILES_H

#include "media/options.h"

/* Start it zeroed. */
typedef struct {
    char **paths;
    size_t count;
} InputFiles;

/*
 * For a sequence: its frames, in order. Else `path` itself and then, if it is an HLS, ffconcat, DASH or IMF
 * playlist, all that it names, through nested playlists too, each once and in an order that only their
 * contents decide. A file that is named may not exist. "-" has none, and a pipe is never read.
 * Of `media`, only `sequence` and `start_number` count. Errors name the file.
 */
bool input_files_find(InputFiles *files, const char *path, const MediaOptions *media, Error *error);
void input_files_release(InputFiles *files);

#endif
