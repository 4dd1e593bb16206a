/*
 * AVI, ASF, MXF and MPEG streams are chains of units, each of which says where the next begins. Where a chain
 * is broken, libav looks for the next unit without a word. So we follow the chain ourselves.
 */
#ifndef NR_MEDIA_READ_FILE_CHAIN_H
#define NR_MEDIA_READ_FILE_CHAIN_H

#include "media/libav.h"
#include "media/read/file_bytes.h"

/* More than a transport stream's packet, so that a whole stream never has as many zeros in a row. */
enum { ZERO_RUN = 256 };

typedef enum {
    CHAIN_WHOLE,
    CHAIN_STRANGE, /* something else stands where a unit should: damage, or a recorder's own data */
    CHAIN_ZEROED,  /* zeros stand there */
    CHAIN_CUT,     /* a unit reaches past the file's end */
} ChainState;

/* Both places are 0, the file's size, or the `pos` of a video packet. Other containers count as whole. */
ChainState file_chain_follow(const AVFormatContext *format, FileBytes file, int64_t from, int64_t to);

#endif
