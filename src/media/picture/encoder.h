/* Frames in, packets out: each a whole picture file, or the next piece of an animation's. */
#ifndef NR_MEDIA_PICTURE_ENCODER_H
#define NR_MEDIA_PICTURE_ENCODER_H

#include "media/picture/types.h"
#include "media/pixel/samples.h"

typedef struct PictureEncoder PictureEncoder;

/* The pointers are borrowed. */
typedef struct {
    const PictureOutput *output;
    const MediaOptions *media;
    const char *name;
    const OutputOptions *options; /* only while opening */
    bool upright;                 /* the frames have been set upright, */
    Orientation turn;             /* by this */
    int threads;                  /* so many stills are encoded at once; 0 for one on each CPU */
} PictureEncoderSetup;

PictureEncoder *picture_encoder_open(const PictureEncoderSetup *setup, Error *error);
void picture_encoder_close(PictureEncoder *encoder);

/*
 * Gives `sink` the packets that are ready, each with its frame's pts. With a NULL frame, all that are left.
 * `span` is in the input's time; its end matters only for the last frame.
 */
bool picture_encoder_run(PictureEncoder *encoder, const AVFrame *frame, FrameSpan span, PacketSink sink,
                         Error *error);

#endif
