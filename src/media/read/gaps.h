/*
 * Notices video that is missing. Demuxers pass over what they cannot read, mostly without a word. A step in
 * the timestamps or a wrong length in a header proves nothing alone, since whole files have those too, so
 * either counts only beside a sign of damage.
 */
#ifndef NR_MEDIA_READ_GAPS_H
#define NR_MEDIA_READ_GAPS_H

#include "media/libav.h"
#include "media/read/file_bytes.h"

typedef struct {
    AVFormatContext *format;
    AVStream *video;
    LibavLog *log;
    FileBytes file; /* empty for a pipe */

    /* Of the video's last packet. Times are in its time base. */
    int64_t last_dts, last_duration, last_position;
    int64_t packets_end;          /* in the file, of the last packet of any stream */
    int64_t first_time, end_time; /* of all streams' packets so far, in microseconds */
    int next_entry;               /* of an AVI's index */
    int suspect_packets;          /* for this many more of the video's packets, a step in time is a gap */
    bool has_packets, has_video;  /* it has seen one of any stream, and one of the video */
    bool has_shown_video;         /* and one of the video that is not to be discarded */
    bool lacks_start;             /* which is yet to be told, at the video's first packet */
    bool doubts_length;           /* an end before the header's is a gap */
    bool has_jumped;              /* it has not seen all from the start */
} GapWatch;

/* `video` may be NULL, for a watch that sees nothing. */
GapWatch gap_watch_start(AVFormatContext *format, AVStream *video, LibavLog *log, FileBytes file);
void gap_watch_jump(GapWatch *watch);

/* Give it every packet, with libav's own times. Returns why video is missing before it, or NULL. */
const char *gap_before_packet(GapWatch *watch, const AVPacket *packet);

/* After the last packet: why something is missing there, or NULL. */
const char *gap_at_end(GapWatch *watch);

#define CUT_SHORT "the file is cut short or unfinished"
#define UNREADABLE "a part of the file cannot be read"

#endif
