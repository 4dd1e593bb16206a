/*
 * Exif blocks, read by libexif. They are changed in place and never rebuilt, since the offsets inside a
 * maker's notes would not survive that.
 */
#ifndef NR_MEDIA_PICTURE_EXIF_H
#define NR_MEDIA_PICTURE_EXIF_H

#include "media/picture/tags.h"
#include "media/pixel/samples.h"

typedef struct {
    int orientation;     /* from 1 to 8, or 0 */
    double dpi_x, dpi_y; /* 0 if not stated */
} ExifFacts;

bool picture_exif_read(const AVBufferRef *block, ExifFacts *facts, Error *error);

/*
 * Makes the block, which must be the caller's alone, describe a picture of this size that is stored upright.
 * `turn` is what was done to the picture; its thumbnail gets the same, for which the block may be replaced.
 */
bool picture_exif_set_upright(AVBufferRef **block, int width, int height, Orientation turn, Error *error);

/* What sets a picture with that Exif orientation upright. */
static inline Orientation orientation_from_exif(int orientation)
{
    const bool flip_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool flip_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    return (Orientation){flip_x, flip_y, orientation >= 5 && orientation <= 8};
}

#endif
