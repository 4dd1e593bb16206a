/* A segment that is being read. Errors do not name the file. */
#ifndef NR_MEDIA_SEGMENT_PIECE_H
#define NR_MEDIA_SEGMENT_PIECE_H

#include "media/read/demux.h"
#include "media/segment/label.h"
#include "media/segment/segment.h"

typedef struct {
    Demuxer *demuxer;
    const AVStream *stream;
    AVPacket *packet;
    SegmentLabel label;
} Piece;

/* Fails unless the file has the segment's label. Release the piece even then. */
bool piece_open(Piece *piece, const Segment *segment, const MediaOptions *media, Error *error);
void piece_release(Piece *piece);

/* Whether its packets may follow those of that video in one stream. */
bool piece_joins(const Piece *piece, const AVCodecParameters *video);

/* Reads it all, and fails unless it is undamaged and has the segment's frames. `times`, if not NULL, gets
 * theirs. */
bool piece_scan(Piece *piece, const Segment *segment, int64_t *times, Error *error);

#endif
