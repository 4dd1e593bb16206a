/* Between floats of linear light and 16-bit codes. libswscale would only rescale the numbers. */
#ifndef NR_MEDIA_PIXEL_LINEAR_LIGHT_H
#define NR_MEDIA_PIXEL_LINEAR_LIGHT_H

#include "media/libav.h"

/* The 16-bit format with the same components as a float one. */
enum AVPixelFormat light_code_format(enum AVPixelFormat floats);

/* One frame is of floats, and the other of that format. Their tags name the curve. */
void light_convert(AVFrame *to, const AVFrame *from);

#endif
