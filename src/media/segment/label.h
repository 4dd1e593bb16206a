/* The tags that make a file a segment: its label, and where its first frame lies in the source. */
#ifndef NR_MEDIA_SEGMENT_LABEL_H
#define NR_MEDIA_SEGMENT_LABEL_H

#include "media/libav.h"

/* The containers that keep the tags, and every frame's time. */
#define SEGMENT_CONTAINERS "mp4,mov," MATROSKA_FAMILY ",nut"

typedef struct {
    char *text;
    int64_t first_pts;
    bool is_sealed; /* the file must end with a checksum; see seal.h */
} SegmentLabel;

bool label_write(AVDictionary **tags, const SegmentLabel *label, Error *error);

/* The caller frees the text. */
bool label_read(const AVDictionary *tags, SegmentLabel *label, Error *error);

#endif
