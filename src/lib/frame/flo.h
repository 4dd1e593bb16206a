/* Middlebury .flo files: an engine's own motion, from the current frame to the previous one, in pixels. */
#ifndef NR_FRAME_FLO_H
#define NR_FRAME_FLO_H

#include "frame/motion.h"

/*
 * Fills `vectors[height][width]`, without allocating. Flow that is unknown, not finite, longer than a
 * MotionVector holds (2047 pixels) or that leaves the picture becomes MOTION_NO_PAST.
 * A file that is missing, short, long or of another size is an error, which names it.
 */
bool flo_read(const char *path, int width, int height, MotionVector *vectors, Error *error);

/* The same from memory. */
bool flo_parse(const void *data, size_t size, int width, int height, MotionVector *vectors, Error *error);

/* The same for the flow of the one pixel at (x, y). */
MotionVector flo_vector(float across, float down, int x, int y, int width, int height);

#endif
