/* What the AVIF reader and writer share. */
#ifndef NR_MEDIA_PICTURE_AVIF_LIBRARY_H
#define NR_MEDIA_PICTURE_AVIF_LIBRARY_H

#include <avif/avif.h>

#include "media/picture/coded_planes.h"
#include "media/picture/types.h"

#if AVIF_VERSION_MAJOR >= 1
#define MIRROR_AXIS(image) ((image)->imir.axis)
#else
#define MIRROR_AXIS(image) ((image)->imir.mode)
#endif

bool avif_check(avifResult result, const avifDiagnostics *diagnostics, Error *error);

/* Views of the image's planes. */
CodedPlanes avif_planes(const avifImage *image);

/* The Exif orientation of so many quarter turns to the left, and then a mirror: -1 for none, else its axis.
 */
int avif_orientation(int turns, int mirror);

int avif_threads(const MediaOptions *media);

bool find_avif_clock(const uint8_t *data, size_t size, AnimationClock *clock);
bool read_avif(PictureReading *reading, AVFrame *frame, Error *error);
void end_reading_avif(void *state);

#endif
