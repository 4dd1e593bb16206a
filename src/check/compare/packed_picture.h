/* A picture as the checking tools store it: its planes end to end, in rows without padding. */
#ifndef NR_CHECK_COMPARE_PACKED_PICTURE_H
#define NR_CHECK_COMPARE_PACKED_PICTURE_H

#include "frame/picture.h"

size_t packed_picture_size(const PictureFormat *format);

/* Points into `bytes`. */
Picture packed_picture_view(const PictureFormat *format, uint8_t *bytes);

void picture_copy(const PictureFormat *format, const Picture *to, const Picture *from);

#endif
