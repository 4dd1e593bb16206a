/* The network gets straight colours. These lead there from a file's own, and back to an output's. */
#ifndef NR_MEDIA_PICTURE_LIGHT_H
#define NR_MEDIA_PICTURE_LIGHT_H

#include "media/picture/codec.h"

/* For a frame as it was decoded from a premultiplied file. The file keeps it if `is_still`. */
bool picture_divide_by_alpha(PictureFile *file, AVFrame *frame, bool is_still, Error *error);

/* `result` is one component of what became of `source`, which was set upright by `turn`. */
void picture_multiply_again(Samples result, const AVFrame *source, int component, Orientation turn);

void picture_multiply_by_alpha(AVFrame *frame);

/* Takes RGB floats from the format's primaries to those of BT.709. */
bool picture_convert_gamut(AVFrame *frame, const PictureFormat *format, Error *error);

#endif
