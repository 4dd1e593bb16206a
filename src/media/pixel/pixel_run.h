/* A part of a row as floats, for arithmetic on any repackable format. Codes go from 0 to 1. */
#ifndef NR_MEDIA_PIXEL_PIXEL_RUN_H
#define NR_MEDIA_PIXEL_PIXEL_RUN_H

#include "media/pixel/samples.h"

enum { PIXEL_RUN_LENGTH = 256 };

/* Start it zeroed. */
typedef struct {
    int x, y, length;
} PixelRun;

/* Moves on to the next part of a picture of that size. False after the last. */
bool pixel_run_next(PixelRun *run, int width, int height);

/* Storing clips codes, and not floats. */
void pixel_run_load(PixelRun run, Samples from, float values[PIXEL_RUN_LENGTH]);
void pixel_run_store(PixelRun run, Samples to, const float values[PIXEL_RUN_LENGTH]);

/* What a value would be after it was stored among such samples and loaded again. */
float pixel_value_as_stored(Samples samples, float value);

#endif
