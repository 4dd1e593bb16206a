/*
 * A broadcast's sound may be damaged, or change its codec midway. libav then goes on under the old name, and
 * hands out the strange bytes as packets of their own, or at the end of a frame. A copy would not play.
 */
#ifndef NR_MEDIA_WRITE_SOUND_SYNC_H
#define NR_MEDIA_WRITE_SOUND_SYNC_H

#include "media/libav.h"

typedef enum {
    SYNC_UNKNOWN, /* the codec's frames have no sync word */
    SYNC_GOOD,
    SYNC_BAD,     /* a decoder may still find a frame in it */
    SYNC_USELESS, /* a muxer would fail on it */
} SoundSync;

/* Judges a packet by its headers and its size. AAC without extradata is taken for ADTS. */
SoundSync sound_sync(const AVCodecParameters *codec, const AVPacket *packet);

#endif
