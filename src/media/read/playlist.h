/* The files that a playlist names, found without decoding anything. */
#ifndef NR_MEDIA_READ_PLAYLIST_H
#define NR_MEDIA_READ_PLAYLIST_H

#include "base/path_list.h"

/*
 * If `path` is an HLS, ffconcat, DASH or IMF playlist, appends the local files that it names, through nested
 * playlists too, each once and in a fixed order. Some may not exist. Appends nothing for any other file, and
 * never reads a pipe.
 */
bool input_members(const char *path, PathList *members, Error *error);

/* Refuses a playlist that libav would misread, or that names one. Any other file passes. */
bool playlist_check(const char *path, Error *error);

#endif
