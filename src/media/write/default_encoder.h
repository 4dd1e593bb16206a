/* The encoder for an output when the user names none. */
#ifndef NR_MEDIA_WRITE_DEFAULT_ENCODER_H
#define NR_MEDIA_WRITE_DEFAULT_ENCODER_H

#include "media/read/source.h"

/* NULL if this FFmpeg has none for the container. */
const AVCodec *default_video_encoder(const AVOutputFormat *container, bool is_pipe, const Source *source);

#endif
