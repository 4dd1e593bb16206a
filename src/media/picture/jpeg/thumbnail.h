/* The small JPEG inside an Exif block. */
#ifndef NR_MEDIA_PICTURE_JPEG_THUMBNAIL_H
#define NR_MEDIA_PICTURE_JPEG_THUMBNAIL_H

#include "media/pixel/samples.h"

/* The thumbnail set upright, in at most `room` bytes; or NULL if that cannot be done. */
AVBufferRef *thumbnail_turn(const uint8_t *bytes, size_t size, Orientation turn, size_t room);

#endif
