/*
 * An input as numbered, timed frames of one shape, and packets of its other streams. Nothing is trimmed
 * here.
 */
#ifndef NR_MEDIA_READ_VIDEO_READER_H
#define NR_MEDIA_READ_VIDEO_READER_H

#include "media/pixel/scaler.h"
#include "media/read/decoder.h"
#include "media/read/source.h"

/* Start it zeroed, but for the source's names and options. */
typedef struct {
    Source source;
    Input *input;
    Decoder *decoder;
    AVStream *video;
    Scaler scaler;
    Error input_failure; /* it is reported after the frames that came before it */
    Error last_loss;

    bool frames_only;
    bool silent; /* damage is passed over: these frames are not wanted */
    int64_t next_index, lost;
    int64_t last_pts, last_duration;
    int last_width, last_height; /* as decoded; 0 before a first frame */
} Frames;

bool frames_open(Frames *frames, Error *error);
void frames_release(Frames *frames);

/* Gives the next item, or NULL at the end. The first frame ever fills in the source. */
bool frames_next(Frames *frames, MediaItem **item, Error *error);

/* Gives the marked frame, so that frames_next goes on after it. `first` is the input's first frame. */
bool frames_seek(Frames *frames, const MediaItem *first, const FrameMark *mark, MediaItem **item,
                 Error *error);

#endif
