/* Makes the frame that goes to the encoder, from a result and its source. */
#ifndef NR_MEDIA_WRITE_OUTPUT_FRAME_H
#define NR_MEDIA_WRITE_OUTPUT_FRAME_H

#include "media/write/output_format.h"

typedef struct OutputFrame OutputFrame;

/* Borrows both. */
OutputFrame *output_frame_open(const OutputFormat *output, const Source *source, Error *error);
void output_frame_close(OutputFrame *out);

/* The frame stays `out`'s, and lasts until the next call; an encoder may keep a reference to its buffers. */
AVFrame *output_frame_make(OutputFrame *out, const MediaItem *item, const Picture *result, Error *error);

#endif
