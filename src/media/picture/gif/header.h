/* What a GIF says before its first picture. libav decodes the pictures. */
#ifndef NR_MEDIA_PICTURE_GIF_HEADER_H
#define NR_MEDIA_PICTURE_GIF_HEADER_H

#include <gif_lib.h>

#include "media/picture/types.h"

#define LOOP_APPLICATION "NETSCAPE2.0"

typedef struct {
    int plays;
    int first_delay; /* in hundredths of a second */
    bool has_remarks;
} GifHeader;

/* Passes comments and the like on to `copy`, if that is not NULL. A damaged header gives what came before. */
GifHeader gif_read_header(const AVPacket *packet, GifFileType *copy);

bool read_gif(PictureReading *reading, AVFrame *frame, Error *error);

#endif
