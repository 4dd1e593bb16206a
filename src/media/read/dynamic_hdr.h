/* HDR data that comes with each frame. */
#ifndef NR_MEDIA_READ_DYNAMIC_HDR_H
#define NR_MEDIA_READ_DYNAMIC_HDR_H

#include "media/libav.h"

enum { DOLBY_VISION = 1, HDR10_PLUS = 2, HDR_VIVID = 4 };

/* The sum of those that the frame has. */
unsigned dynamic_hdr_kinds(const AVFrame *frame);

/* Such as "the HDR10+ data", for one kind. */
const char *dynamic_hdr_name(unsigned kind);

/* The Dolby Vision profile, if it is one with no HDR10, HLG or SDR picture beneath it, as 5 is. Else 0. */
int dolby_vision_only_profile(const AVStream *stream, const AVFrame *first);

#endif
