/*
 * An EXR's layers. A channel's name up to its last dot is its layer's; without a dot, that is its part's
 * name, or "rgba". A layer may also be named by the end of that, or with its part's name in front.
 */
#ifndef NR_MEDIA_PICTURE_EXR_LAYERS_H
#define NR_MEDIA_PICTURE_EXR_LAYERS_H

#include "media/picture/exr/library.h"

typedef struct {
    ExrPlanes planes; /* without their memory: R, G, B or grey, and then alpha */
    char name[EXR_NAME_SIZE];
    bool has_alpha, is_half;
    bool has_rivals; /* the file has further layers of colour */
} ExrLayer;

/* `name` may be NULL for the file's main layer, or its only one. */
bool exr_find_colour(const ExrFile *file, const char *name, ExrLayer *layer, Error *error);

/* Two channels: X and Y, U and V, or R and G. */
bool exr_find_motion(const ExrFile *file, const char *name, ExrLayer *layer, Error *error);

#endif
