/* A GIF's records, by giflib: extensions, and the headers of its pictures. */
#ifndef NR_MEDIA_PICTURE_GIF_RECORDS_H
#define NR_MEDIA_PICTURE_GIF_RECORDS_H

#include <gif_lib.h>

#include "media/picture/types.h"

#define LOOP_APPLICATION "NETSCAPE2.0"

/* Browsers show a frame with a shorter delay than the least for the usual one. */
enum { LEAST_DELAY = 2, USUAL_DELAY = 10, GIF_TICKS_PER_SECOND = 100 };

/* Do not move it while it is open. */
typedef struct {
    MemoryFile bytes;
    GifFileType *gif;
    GraphicsControlBlock control; /* of the latest picture */
    int plays;
    bool has_remarks;
} GifRecords;

typedef enum { GIF_FOUND_PICTURE, GIF_FOUND_END, GIF_FOUND_DAMAGE } GifFound;

bool gif_open(GifRecords *records, const uint8_t *bytes, size_t size, Error *error);
void gif_close(GifRecords *records);

/* Reads up to a picture's pixels. Comments and the like on the way go to `copy`, if that is not NULL. */
GifFound gif_next_picture(GifRecords *records, GifFileType *copy);

bool find_gif_clock(const uint8_t *data, size_t size, AnimationClock *clock);
bool read_gif(PictureReading *reading, AVFrame *frame, Error *error);
void end_reading_gif(void *state);

#endif
