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

/* Writes the last frame's result as a PNG file. */
bool preview_save(const Preview *preview, const char *path, Error *error);

/* Chooses the last frame for preview_show. */
void preview_keep(Preview *preview);

/* Fills the outcome's views with the chosen frame. `saved` is an earlier preview_save of it, or NULL. */
bool preview_show(const Preview *preview, const char *saved, CaseResult *outcome, Error *error);

#endif
