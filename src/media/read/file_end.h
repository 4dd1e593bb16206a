/* Whether a file ends where its own structure says that it does. libav accepts almost any end. */
#ifndef NR_MEDIA_READ_FILE_END_H
#define NR_MEDIA_READ_FILE_END_H

#include "media/read/file_bytes.h"

/* libav's names for the containers that are known here. The file's first bytes tell which it is. */
#define CONTAINERS_WITH_AN_END "mov,matroska,avi,asf,flv,ogg,gif,mpegts"

/* False if it is cut short, or if zeros stand where its last parts should. True for other containers. */
bool file_ends_whole(FileBytes file);

/* Whether another MP4, ASF or FLV file begins after the place where the packets ended, as `cat` leaves it. */
bool file_has_unread_sequel(FileBytes file, int64_t packets_end);

#endif
