/* How far the frames of two runs are apart. */
#ifndef NR_CHECK_COMPARE_ERROR_SIZE_H
#define NR_CHECK_COMPARE_ERROR_SIZE_H

#include "base/json.h"
#include "frame/picture.h"

/* Fails unless the two have their samples in the same places, and of the same kind. `names` say whose each
 * is. */
bool pictures_check_comparable(const PictureFormat formats[2], const char *const names[2], Error *error);

/* Start it zeroed. All but `frames` mean something once that is above 0. */
typedef struct {
    int64_t frames;    /* that were measured, and differ */
    double largest;    /* of one sample: in codes, or for floats in their own unit */
    double least_psnr; /* in dB */
    int64_t worst_frame;
} ErrorSize;

/*
 * Takes in a pair of frames, and returns their PSNR: 10 log10(peak^2 / the mean square difference over all
 * samples of all planes). The peak is the highest code, or 1 for floats. Equal frames give infinity, and a
 * difference that is not finite gives minus infinity.
 */
double error_size_add(ErrorSize *size, int64_t index, const PictureFormat *format, const Picture *a,
                      const Picture *b);

enum { ERROR_SIZE_TEXT_SIZE = 128 };

/* Like "by at most 3; least PSNR 48.13 dB, at frame 7". */
void error_size_describe(const ErrorSize *size, char text[ERROR_SIZE_TEXT_SIZE]);

/* Adds "largest", "leastPsnr" and "worstFrame". A number that is not finite becomes null. */
void error_size_add_json(JsonBuilder *json, cJSON *object, const ErrorSize *size);

#endif
