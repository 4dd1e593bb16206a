/* An input that is one picture file, as one packet: the picture libraries want all of a file at once. */
#ifndef NR_MEDIA_PICTURE_WHOLE_FILE_H
#define NR_MEDIA_PICTURE_WHOLE_FILE_H

#include "media/picture/types.h"

/* The type of the input if it is to be read whole, else NULL. `io` is at its start, and is left there. */
const PictureType *whole_file_type(AVIOContext *io, const char *path);

/* A regular file is mapped from `fd`, so that one over the size limit costs no memory. */
bool whole_file_load(AVIOContext *io, int fd, AVPacket *packet, Error *error);

/* If the file is an animation, gives the stream its clock and returns true. */
bool whole_file_set_clock(const AVPacket *packet, AVStream *stream);

#endif
