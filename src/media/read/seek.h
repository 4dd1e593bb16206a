/* Finds a marked frame again, for a chunk or a resumed job. */
#ifndef NR_MEDIA_READ_SEEK_H
#define NR_MEDIA_READ_SEEK_H

#include "media/read/video_reader.h"

/* Gives the marked frame, and the reader goes on after it. `first_pts` is that of the input's first frame. */
bool seek_to_mark(VideoReader *reader, int64_t first_pts, const FrameMark *mark, MediaItem **item,
                  Error *error);

#endif
