/* The tags that make a file a segment: its label, and where its first frame lies in the source. */
#ifndef NR_MEDIA_SEGMENT_LABEL_H
#define NR_MEDIA_SEGMENT_LABEL_H

#include "media/libav.h"

/* The containers that keep the tags, and every frame's time. */
#define SEGMENT_CONTAINERS "mp4,mov," MATROSKA_FAMILY ",nut"

bool label_write(AVDictionary **tags, const char *label, int64_t first_pts, Error *error);

/* The caller frees the label. */
char *label_read(const AVDictionary *tags, int64_t *first_pts, Error *error);

#endif
