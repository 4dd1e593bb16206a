/* The frame steps one by one and without history, for fixtures and reports. */
#ifndef NR_FRAME_STILL_H
#define NR_FRAME_STILL_H

#include "base/half.h"
#include "frame/look.h"
#include "frame/picture.h"
#include "frame/setup.h"
#include "net/geometry.h"

/* Fills `proxy[height][width][3]` with a picture as an SDR display would show it. */
bool still_proxy(const PictureFormat *format, const Look *look, const Picture *picture, float *proxy,
                 Error *error);

/* From RGBA `proxy[height][width][4]` to `features[field][FEATURE_LANES]`, with portable noise. */
void still_features(const Geometry *geometry, const Look *look, const float *proxy, Half *features);

/* One pixel's `neural[3]`, truncated to half, from `head[OUTPUT_LANES]` and an unrounded `proxy[3]`. */
void still_neural(const Half *head, const float *proxy, float *neural);

/* Between a history and `colours[count][3]`, which lose nothing of it. */
void history_unpack(const Texel *history, size_t count, float *colours);
void history_pack(const float *colours, size_t count, Texel *history);

#endif
