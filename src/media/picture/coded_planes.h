/* The planes of a picture that a video codec has coded, as in AVIF and HEIC. */
#ifndef NR_MEDIA_PICTURE_CODED_PLANES_H
#define NR_MEDIA_PICTURE_CODED_PLANES_H

#include "media/picture/codec.h"
#include "media/pixel/colour.h"

enum { ALPHA_PLANE = 3, CODED_PLANE_COUNT = 4 };

/* Y, Cb and Cr, which are G, B and R under the identity matrix; and alpha. A missing one has no origin. */
typedef struct {
    Samples planes[CODED_PLANE_COUNT];
    Colour colour;
} CodedPlanes;

/* Makes a frame of the part of the planes that starts at (x, y). */
bool coded_planes_to_frame(const CodedPlanes *coded, int x, int y, int width, int height, AVFrame *frame,
                           Error *error);

/* A frame's planes in that order, with all its tags. */
CodedPlanes coded_planes_of_frame(const AVFrame *frame);

/* The depth to code a frame at. libav has some formats only at 16 bits, which stand for the source's depth.
 */
int coded_depth(const PictureWriting *writing, const AVFrame *frame);

const char *coded_pixel_formats(const PictureOutput *output);

#endif
