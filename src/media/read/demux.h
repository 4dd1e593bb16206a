/* A demuxer on a file, a pipe or a numbered sequence. Its errors do not name the file. */
#ifndef NR_MEDIA_READ_DEMUX_H
#define NR_MEDIA_READ_DEMUX_H

#include "media/option_values.h"
#include "media/sequence.h"

/* Keeps a stream's clock running where a broadcast's timestamps start again. */
typedef struct {
    int64_t next, offset; /* microseconds */
    bool started;
} StreamClock;

typedef struct {
    AVFormatContext *format;
    bool seekable;
    NumberRun numbers; /* of a sequence; else the count is 0 */

    const MediaOptions *media;
    LibavLog log;
    AVIOContext *io;
    int fd;
    int failure;         /* the errno of a read that failed; ECANCELED for an interruption */
    int64_t packets_end; /* where in the file the last packet ended */
    StreamClock *clocks;
    unsigned stream_count; /* at opening; some containers add more */
    int64_t latest_offset;
} Demuxer;

/* `values` may be NULL. `media` must outlive the input. */
Demuxer *demuxer_open(const char *path, const MediaOptions *media, const InputValues *values, Error *error);
void demuxer_close(Demuxer *demuxer);

/* Sets `ended` instead of filling `packet` at a clean end. An input that stops in mid-packet is an error. */
bool demuxer_read(Demuxer *demuxer, AVPacket *packet, bool *ended, Error *error);

/* Goes to a key frame at or before `pts`, as far as the demuxer knows. */
bool demuxer_seek(Demuxer *demuxer, int stream, int64_t pts);

/* Whether the input is made of picture files, not of a video container. */
bool demuxer_is_pictures(const Demuxer *demuxer);

/* Whether its frames carry no times, so that they can only be counted. */
bool demuxer_is_untimed(const Demuxer *demuxer);

#endif
