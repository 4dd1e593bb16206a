/* The stretch of time that an output covers, and which packets of the other streams belong to it. */
#ifndef NR_MEDIA_WRITE_TRIM_H
#define NR_MEDIA_WRITE_TRIM_H

#include "media/libav.h"

/* In microseconds. */
typedef struct {
    int64_t start, end;
} TimeSpan;

#define ALL_TIME ((TimeSpan){INT64_MIN, INT64_MAX})

/* A packet with no time at all lies at the start. */
TimeSpan packet_span(const AVPacket *packet, const AVStream *stream);

/* Whether any of the packet is inside. A subtitle that sticks out is shortened. */
bool trim_admit(TimeSpan window, AVPacket *packet, const AVStream *stream);

#endif
