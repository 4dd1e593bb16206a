#include "media/read/file_chain.h"

/* Each kind of chain has a function that gives the end of the unit at a place, or NO_UNIT. */
enum { NO_UNIT = 0, RIFF_HEADER_BYTES = 8 };

typedef int64_t UnitEnd(const AVFormatContext *format, FileBytes file, int64_t at);

/* A name, a size, and contents that are padded to an even length. A list's contents are more chunks. */
static int64_t avi_chunk_end(const AVFormatContext *format, FileBytes file, int64_t at)
{
    (void)format;
    if (file.size - at < RIFF_HEADER_BYTES)
        return at + RIFF_HEADER_BYTES;
    if (bytes_equal(file, at, "RIFF") || bytes_equal(file, at, "LIST"))
        return at + RIFF_HEADER_BYTES + 4;
    for (int i = 0; i < 4; i++) {
        const uint64_t letter = bytes_big_endian(file, at + i, 1);
        if (letter < ' ' || letter > '~')
            return NO_UNIT;
    }
    const int64_t size = (int64_t)bytes_little_endian(file, at + 4, 4);
    return at + RIFF_HEADER_BYTES + size + size % 2;
}

/* SMPTE 336: a key of 16 bytes, and a length that is one byte or else says how many it has. */
static int64_t mxf_triplet_end(const AVFormatContext *format, FileBytes file, int64_t at)
{
    (void)format;
    if (!bytes_equal(file, at, "\x06\x0e\x2b\x34"))
        return NO_UNIT;
    const int first = (int)bytes_big_endian(file, at + 16, 1);
    const int more = first & 0x80 ? first & 0x7f : 0;
    const uint64_t size = more ? bytes_big_endian(file, at + 17, more) : (uint64_t)first;
    return at + 17 + more + (int64_t)FFMIN(size, (uint64_t)file.size);
}

/* ISO/IEC 13818-1, 2.5.3. A Video CD has 20 zeros after each pack of sound. */
static int64_t program_stream_unit_end(const AVFormatContext *format, FileBytes file, int64_t at)
{
    enum { END_CODE = 0x1b9, PACK = 0x1ba, LAST_CODE = 0x1ff, VIDEO_CD_ZEROS = 20 };
    (void)format;
    const uint64_t code = bytes_big_endian(file, at, 4);
    if (code == END_CODE)
        return bytes_big_endian(file, at + 4, 4) == PACK ? at + 4 : FFMAX(file.size, at + 4);
    if (code == PACK)
        return bytes_big_endian(file, at + 4, 1) >> 6 == 1
                   ? at + 14 + (int64_t)(bytes_big_endian(file, at + 13, 1) & 7)
                   : at + 12;
    if (code > PACK && code <= LAST_CODE)
        return at + 6 + (int64_t)bytes_big_endian(file, at + 4, 2);
    const int64_t after_zeros = at + VIDEO_CD_ZEROS;
    return after_zeros == file.size || bytes_big_endian(file, after_zeros, 4) == PACK ? after_zeros : NO_UNIT;
}

/* Reads a number whose two bits in `types`, from `shift` up, say that it has 0, 1, 2 or 4 bytes. */
static int64_t asf_take(FileBytes file, int64_t *at, int64_t types, int shift)
{
    const int count = (1 << ((types >> shift) & 3)) >> 1;
    *at += count;
    return (int64_t)bytes_little_endian(file, *at - count, count);
}

/* The ASF specification, 5.2: a packet has one or more payloads, each with the number of its stream. */
static bool asf_packet_is_whole(FileBytes file, int64_t at, int64_t end)
{
    enum { ONE_BYTE = 1, HAS_CORRECTION = 0x80, HAS_SEVERAL = 1, TIME_BYTES = 6 };
    const int64_t correction = (int64_t)bytes_big_endian(file, at, 1);
    if (correction & HAS_CORRECTION)
        at += 1 + (correction & 15);
    const int64_t packet_types = asf_take(file, &at, ONE_BYTE, 0);
    const int64_t payload_types = asf_take(file, &at, ONE_BYTE, 0);
    for (int shift = 1; shift <= 5; shift += 2) /* the sequence, the padding and the length */
        asf_take(file, &at, packet_types, shift);
    at += TIME_BYTES;
    const int64_t several = packet_types & HAS_SEVERAL ? asf_take(file, &at, ONE_BYTE, 0) : 1;
    for (int64_t left = several & 63; left > 0; left--) {
        const int64_t stream = asf_take(file, &at, ONE_BYTE, 0) & 127;
        asf_take(file, &at, payload_types, 4); /* the frame's number */
        asf_take(file, &at, payload_types, 2); /* the offset in it */
        const int64_t replicated = asf_take(file, &at, payload_types, 0);
        at += replicated;
        const int64_t length = packet_types & HAS_SEVERAL ? asf_take(file, &at, several, 6) : 1;
        at += length;
        if (!stream || !length || at > end)
            return false;
    }
    return payload_types >> 6 == ONE_BYTE && (several & 63);
}

/* A header, the head of the data, packets of one size, and perhaps indexes. These are their GUIDs' starts. */
static int64_t asf_unit_end(const AVFormatContext *format, FileBytes file, int64_t at)
{
    enum { SIZE_AT = 16, DATA_HEAD_BYTES = 50 };
    if (!at)
        return (int64_t)FFMIN(bytes_little_endian(file, SIZE_AT, 8), (uint64_t)file.size);
    if (bytes_equal(file, at, "\x36\x26\xb2\x75"))
        return at + DATA_HEAD_BYTES;
    if (bytes_big_endian(file, at, 4) == 0x90080033 || bytes_equal(file, at, "\xd3\x29\xe2\xd6"))
        return file.size;
    const int64_t end = at + format->packet_size;
    const bool is_cut = end > file.size && bytes_equal(file, at, "\x82"); /* the usual first byte */
    return is_cut || asf_packet_is_whole(file, at, end) ? end : NO_UNIT;
}

static UnitEnd *find_chain(const char *container)
{
    static const struct {
        const char *container;
        UnitEnd *unit_end;
    } chains[] = {{"avi", avi_chunk_end},
                  {"mxf", mxf_triplet_end},
                  {"mpeg", program_stream_unit_end},
                  {"asf", asf_unit_end}};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(chains); i++)
        if (!strcmp(container, chains[i].container))
            return chains[i].unit_end;
    return NULL;
}

ChainState file_chain_follow(const AVFormatContext *format, FileBytes file, int64_t from, int64_t to)
{
    if (name_in(format->iformat->name, "mpegts"))
        return bytes_have_zeros(file, from, to, ZERO_RUN) ? CHAIN_ZEROED : CHAIN_WHOLE;
    UnitEnd *unit_end = find_chain(format->iformat->name);
    if (!unit_end || !file.size)
        return CHAIN_WHOLE;
    /* libav gives the place of a chunk's contents. */
    const int header = unit_end == avi_chunk_end ? RIFF_HEADER_BYTES : 0;
    for (int64_t at = FFMAX(from - header, 0); at < (to == file.size ? to : to - header);) {
        const int64_t end = unit_end(format, file, at);
        const int64_t fault_end = at + format->packet_size + ZERO_RUN;
        if (end <= at && bytes_have_zeros(file, at - ZERO_RUN, fault_end + ZERO_RUN, ZERO_RUN))
            return CHAIN_ZEROED;
        if (end <= at)
            return CHAIN_STRANGE;
        if (end > file.size)
            return CHAIN_CUT;
        at = end;
    }
    return CHAIN_WHOLE;
}
