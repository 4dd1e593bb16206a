/* What a player would find in a small file that lies in memory. */
#ifndef NR_MEDIA_WRITE_READBACK_H
#define NR_MEDIA_WRITE_READBACK_H

#include "media/libav.h"

typedef struct {
    AVFormatContext *format;
    AVStream *video; /* NULL if the file cannot be read */
    AVFrame *frame;  /* the first; for y4m it has only default properties */

    AVIOContext *io;
    const uint8_t *bytes;
    int64_t size, position;
} Readback;

/* `bytes` may be NULL, and is borrowed. Do not move `readback`, and release it in any case. */
void readback_open(Readback *readback, const AVOutputFormat *container, const uint8_t *bytes, int size);
void readback_release(Readback *readback);

#endif
