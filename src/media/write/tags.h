/* An output's tags, timecode and chapters, from its source's. */
#ifndef NR_MEDIA_WRITE_TAGS_H
#define NR_MEDIA_WRITE_TAGS_H

#include "media/read/source.h"

/* Leaves out those that told of the old encoding, or of the old length. */
void tags_remove_stale(AVDictionary **tags);

/* The container's tags, and the video stream's, with a timecode that counts from the first frame written. */
bool tags_copy(AVFormatContext *to, AVStream *video, const Source *source, Error *error);

/* Those that overlap the frames written, cut to them and moved back by `origin`. Times are microseconds. */
bool chapters_copy(AVFormatContext *to, const Source *source, int64_t first_time, int64_t origin,
                   Error *error);

#endif
