/* Has an MP4 muxer move its index to the front at the end. To do that, libav reads the file back. */
#ifndef NR_MEDIA_WRITE_FAST_START_H
#define NR_MEDIA_WRITE_FAST_START_H

#include "media/libav.h"

typedef struct {
    int fd;
    int64_t position;
    int failure; /* the errno of a read that failed, which libav would take for the end */
} FastStart;

/* `state` must outlive the muxer. `fd` is the muxer's own file, open for reading too. */
void fast_start_enable(AVFormatContext *muxer, FastStart *state, int fd);

#endif
