/* An output's streams: the video, and what becomes of each of the source's others. */
#ifndef NR_MEDIA_WRITE_TRACKS_H
#define NR_MEDIA_WRITE_TRACKS_H

#include "media/write/mux.h"

typedef struct Tracks Tracks;

typedef struct {
    Muxer *muxer;
    Container container;
    const Source *source;
    const char *name;      /* the output's, for messages */
    const AVStream *video; /* as it is to be written, in any context */
    int64_t first_pts;     /* of the first frame */
    bool video_only; /* the others are left out without a word, and the clock starts at the first frame */
} TracksSetup;

/* Adds the streams, tags and chapters to the output, starts it, and says what is converted or dropped. */
Tracks *tracks_open(const TracksSetup *setup, Error *error);
void tracks_close(Tracks *tracks);

/* How long the other streams run before the first frame, in microseconds. */
int64_t tracks_lead(const Tracks *tracks);

/* A packet of the encoded video, or of another stream of the source, with the source's times. */
bool tracks_write_video(Tracks *tracks, AVPacket *packet, Error *error);
bool tracks_write_other(Tracks *tracks, const AVPacket *packet, Error *error);

/* Writes what the converters still hold. */
bool tracks_drain(Tracks *tracks, Error *error);

#endif
