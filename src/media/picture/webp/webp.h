/* What the WebP reader and writer share. */
#ifndef NR_MEDIA_PICTURE_WEBP_WEBP_H
#define NR_MEDIA_PICTURE_WEBP_WEBP_H

#include "media/picture/types.h"

/* NULL for IPTC, which has none. */
static inline const char *webp_chunk_name(TagKind kind)
{
    static const char *const names[TAG_KIND_COUNT] = {
        [TAG_EXIF] = "EXIF", [TAG_XMP] = "XMP ", [TAG_PROFILE] = "ICCP"};
    return names[kind];
}

bool find_webp_clock(const uint8_t *data, size_t size, AnimationClock *clock);
bool read_webp(PictureReading *reading, AVFrame *frame, Error *error);
void end_reading_webp(void *state);

#endif
