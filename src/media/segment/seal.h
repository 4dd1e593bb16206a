/*
 * A chunk's file ends with a seal: the checksum of all the bytes before it. It is inside the file because
 * chunks travel between hosts, and at the end because they may be written to a pipe. Players pass over it.
 */
#ifndef NR_MEDIA_SEGMENT_SEAL_H
#define NR_MEDIA_SEGMENT_SEAL_H

#include "base/output_file.h"
#include "media/checksum.h"

/*
 * `container` is one of SEGMENT_CONTAINERS. For a file that is written in place, which cannot be read back,
 * `checksum` has been given all its bytes; for any other it has been given none.
 */
bool seal_append(OutputFile *file, const char *container, Checksum *checksum, Error *error);

/* Fails if the seal does not fit the bytes, or if there is none although `is_promised`. */
bool seal_check(const char *path, bool is_promised, Error *error);

#endif
