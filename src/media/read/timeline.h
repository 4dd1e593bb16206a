/* Keeps the streams' times running on, and in step, where an input's clock jumps. All in microseconds. */
#ifndef NR_MEDIA_READ_TIMELINE_H
#define NR_MEDIA_READ_TIMELINE_H

#include "media/libav.h"

/* The longest step forward that is taken for a pause in a broadcast, as in ffmpeg's -dts_delta_threshold. */
#define LONGEST_BROADCAST_PAUSE (10 * (int64_t)AV_TIME_BASE)

typedef struct {
    int64_t program_offset; /* from the clock of its own program to that of the video's */
    int64_t jump_offset;    /* the sum of the jumps that it has come through */
    int64_t next;           /* where its packets have reached; AV_NOPTS_VALUE before the first */
} StreamClock;

typedef struct {
    const AVFormatContext *format;
    StreamClock *clocks;
    unsigned count;                      /* the streams at opening; some containers add more */
    int64_t jump_offset, earlier_offset; /* after the latest jump, and before it */
    int64_t now;                         /* the furthest `next` of sound and video */
    bool closed_a_gap;                   /* a jump forward was taken out */
} Timeline;

/* Once the streams are known. `video` may be NULL. */
bool timeline_start(Timeline *timeline, AVFormatContext *format, const AVStream *video, Error *error);
void timeline_release(Timeline *timeline);

/* Forgets all packets, for a seek. */
void timeline_reset(Timeline *timeline);

/* Give it every packet, in order. */
void timeline_mend(Timeline *timeline, AVPacket *packet);

/* When the first sound or video begins; AV_NOPTS_VALUE if that is unknown. */
int64_t timeline_start_time(const Timeline *timeline);

/* Whether every stream of sound or video has reached `time`. */
bool timeline_has_reached(const Timeline *timeline, int64_t time);

/* Transport streams and their like: their clock starts anywhere, and may jump either way. */
bool container_is_broadcast(const AVInputFormat *container);

#endif
