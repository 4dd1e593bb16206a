/* Signs of damage in a NUT file, of which libav's demuxer gives none. */
#ifndef NR_MEDIA_READ_NUT_H
#define NR_MEDIA_READ_NUT_H

#include "media/libav.h"
#include "media/read/file_bytes.h"

enum { NUT_FIRST_HEADER = 25 }; /* its place, after the file's signature */

/* Whether only headers lie between a packet's end, or the first header, and a later packet. */
bool nut_holds_no_frame(FileBytes file, int64_t from, int64_t to);

/* Whether the file ends in the middle of a header that follows its last packet. */
bool nut_ends_in_a_header(FileBytes file, int64_t packets_end);

/* Whether the end of the input, which lies at `end`, has cut the packet short. */
bool nut_packet_is_cut(const AVPacket *packet, int64_t end);

#endif
