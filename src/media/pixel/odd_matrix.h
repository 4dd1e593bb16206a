/*
 * YCgCo, ICtCp and constant luminance are not a matrix of Kr and Kb, which is all that routes and libswscale
 * know. Such pictures go to the route as 16-bit RGB, and what it changes there is added to the stored
 * samples. So a result that equals its source gives the same samples back.
 */
#ifndef NR_MEDIA_PIXEL_ODD_MATRIX_H
#define NR_MEDIA_PIXEL_ODD_MATRIX_H

#include "media/pixel/colour.h"

/* It never changes, so any thread may use it. Release it with free(). */
typedef struct OddMatrix OddMatrix;

bool matrix_is_odd(enum AVColorSpace matrix);

/* `stored` describes the YUV pictures; its Kr and Kb count only for constant luminance. */
OddMatrix *odd_matrix_open(enum AVColorSpace kind, const PictureFormat *stored, Error *error);

PictureFormat odd_matrix_rgb_format(const PictureFormat *stored);
void odd_matrix_to_rgb(const OddMatrix *matrix, const Picture *rgb, const Picture *stored);

/* Fills `to`, in the stored format, from the route's `result` for `stored`. */
void odd_matrix_from_rgb(const OddMatrix *matrix, const Picture *to, const Picture *stored,
                         const Picture *result);

#endif
