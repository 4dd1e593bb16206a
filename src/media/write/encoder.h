/* Frames in, packets out: by libav, or by a picture format's own library. Times are frame numbers. */
#ifndef NR_MEDIA_WRITE_ENCODER_H
#define NR_MEDIA_WRITE_ENCODER_H

#include "media/write/output_format.h"

typedef struct Encoder Encoder;

Encoder *encoder_open(const char *name, const OutputFormat *output, const Source *source,
                      const OutputOptions *options, bool segment, Error *error);
void encoder_close(Encoder *encoder);

bool encoder_keeps_captions(const Encoder *encoder);
bool encoder_describe(const Encoder *encoder, AVCodecParameters *parameters, Error *error);

/* Gives `sink` the packets that are ready. With a NULL frame, all that are left. */
bool encoder_run(Encoder *encoder, AVFrame *frame, FrameSpan span, PacketSink sink, Error *error);

#endif
