/* Makes the frame that goes to the encoder, from a result and its source. */
#ifndef NR_MEDIA_WRITE_OUTPUT_FRAME_H
#define NR_MEDIA_WRITE_OUTPUT_FRAME_H

#include "media/write/output_format.h"

typedef struct Canvas Canvas;

/* Borrows both. */
Canvas *canvas_open(const Target *target, const Source *source, Error *error);
void canvas_close(Canvas *canvas);

/* The frame is the canvas's, until the next call; an encoder may keep a reference to its buffers. */
AVFrame *canvas_paint(Canvas *canvas, const MediaItem *item, const Picture *result, Error *error);

#endif
