/* Small pictures of a job's frames, and measures of what the filter did to them. */
#ifndef NR_CHECK_REGRESS_PREVIEW_H
#define NR_CHECK_REGRESS_PREVIEW_H

#include "check/regress/case_result.h"
#include "frame/look.h"
#include "frame/picture.h"

typedef struct Preview Preview;

/* Borrows the format and the look. */
Preview *preview_open(const PictureFormat *format, const Look *look, Error *error);
void preview_close(Preview *preview);

/* Takes the next frame. */
bool preview_see(Preview *preview, const Picture *source, const Picture *result,
                 float measures[MEASURE_COUNT], Error *error);

/* The last frame's result. The caller frees the bytes. */
bool preview_encode_result(const Preview *preview, PngFile *png, Error *error);

/* Takes in how far the last frame's result is from `saved`, which preview_encode_result once gave. */
bool preview_measure(const Preview *preview, const PngFile *saved, int64_t index, ErrorSize *size,
                     Error *error);

/* Chooses the last frame for preview_show. */
void preview_keep(Preview *preview);

/* Fills the outcome's views with the chosen frame. `saved` is as above, or NULL. */
bool preview_show(const Preview *preview, const PngFile *saved, CaseResult *outcome, Error *error);

#endif
