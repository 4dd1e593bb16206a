#include "media/read/nut.h"

enum {
    START_CODE_BYTES = 8,
    FRAME_HEADER_BYTES = 64, /* the most that it takes, with a sync point before it */
};

/* A header is a start code, a size in groups of 7 bits, a checksum if the size is large, and the contents. */
static int64_t header_end(FileBytes file, int64_t at)
{
    enum { MORE = 0x80, MOST_UNCHECKED = 4096, CHECKSUM_BYTES = 4 };
    at += START_CODE_BYTES;
    int64_t size = 0;
    for (uint64_t group = MORE; (group & MORE) && size < file.size; at++) {
        group = bytes_big_endian(file, at, 1);
        size = size << 7 | (int64_t)(group & ~MORE);
    }
    return at + (size > MOST_UNCHECKED ? CHECKSUM_BYTES : 0) + size;
}

bool nut_holds_no_frame(FileBytes file, int64_t from, int64_t to)
{
    int64_t at = from;
    while (at < to && bytes_equal(file, at, "N"))
        at = header_end(file, at);
    return to - at <= FRAME_HEADER_BYTES;
}

/* An index may be as short. It ends with its own size and a checksum. */
bool nut_ends_in_a_header(FileBytes file, int64_t packets_end)
{
    const int64_t rest = file.size - packets_end;
    const int64_t index_bytes = (int64_t)bytes_big_endian(file, file.size - 8, 4);
    return rest > 0 && rest < FRAME_HEADER_BYTES && !bytes_equal(file, file.size - index_bytes, "NX\xdd\x67");
}

/*
 * libav makes room for the size that the packet's header states, and gives what there is. It also puts back
 * the first bytes, which NUT leaves out for some codecs, so a packet may seem to reach past the end.
 */
bool nut_packet_is_cut(const AVPacket *packet, int64_t end)
{
    return packet->pos + packet->size >= end && packet->buf &&
           packet->buf->size > (size_t)packet->size + AV_INPUT_BUFFER_PADDING_SIZE;
}
