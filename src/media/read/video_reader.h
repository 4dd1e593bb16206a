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
    Demuxer *demuxer;
    Decoder *decoder;
    AVStream *stream;
    Scaler scaler;
    Error input_failure; /* it is reported after the frames that came before it */
    Error last_loss;

    bool frames_only;
    bool silent; /* damage is passed over: these frames are not wanted */
    int64_t next_index, lost;
    int64_t last_pts, last_duration;
    int last_width, last_height; /* as decoded; 0 before a first frame */
} VideoReader;

bool video_reader_open(VideoReader *reader, Error *error);
void video_reader_release(VideoReader *reader);

/* Gives the next item, or NULL at the end. The first frame ever fills in the source. */
bool video_reader_next(VideoReader *reader, MediaItem **item, Error *error);

/* Gives the marked frame, so that video_reader_next goes on after it. `first` is the input's first frame. */
bool video_reader_seek(VideoReader *reader, const MediaItem *first, const FrameMark *mark, MediaItem **item,
                       Error *error);

#endif
