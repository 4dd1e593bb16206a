/* Small PNG pictures for reports. */
#ifndef NR_MEDIA_PICTURE_PNG_RGB_H
#define NR_MEDIA_PICTURE_PNG_RGB_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* `rgb` is [height][width][3]. Returns the bytes of a PNG file, to be freed. */
uint8_t *rgb_to_png(const uint8_t *rgb, int width, int height, size_t *size, Error *error);

/* The reverse. Fails unless the picture has that size. */
uint8_t *rgb_from_png(const void *bytes, size_t size, int width, int height, Error *error);

#endif
