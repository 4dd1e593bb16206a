/* AVI, MXF and DV time their sound by counting samples. There a late start or a pause needs silence. */
#ifndef NR_MEDIA_WRITE_SOUND_GAPS_H
#define NR_MEDIA_WRITE_SOUND_GAPS_H

#include "media/libav.h"

/* Whether it is uncompressed sound in such a container. */
bool sound_is_counted(const AVOutputFormat *container, const AVStream *stream);

/*
 * Gives `sink` the silence that is due before a packet, which has the stream's time base. `samples` counts
 * all that came before, and starts at 0.
 */
bool sound_fill_gap(const AVStream *stream, const AVPacket *packet, int64_t *samples, PacketSink sink,
                    Error *error);

#endif
