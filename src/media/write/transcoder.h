/* Converts sound or text subtitles that a container cannot hold as they are. */
#ifndef NR_MEDIA_WRITE_TRANSCODER_H
#define NR_MEDIA_WRITE_TRANSCODER_H

#include "media/libav.h"

typedef struct Transcoder Transcoder;

/* `flags` are the encoder's, and a `sample_rate` of 0 is the source's. Fills in `to`'s codec and its time
 * base, which is that of the packets. */
Transcoder *transcoder_open(const AVStream *from, const AVCodec *codec, int flags, int sample_rate,
                            AVStream *to, Error *error);
void transcoder_close(Transcoder *transcoder);

/* A NULL packet is the end. Packets that cannot be converted leave a gap, and are counted. */
bool transcoder_run(Transcoder *transcoder, const AVPacket *packet, PacketSink sink, Error *error);
int64_t transcoder_damage(const Transcoder *transcoder);

#endif
