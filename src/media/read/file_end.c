#include "media/read/file_end.h"

#include <string.h>

#include <libavutil/common.h>
#include <libavutil/intfloat.h>

enum { HEAD_BYTES = 4096 };

#define ASF_MAGIC "\x30\x26\xb2\x75\x8e\x66\xcf\x11"

/* The index of an MP4's fragment never has as many zeros in a row. libav passes over one that is zeroed. */
enum { FRAGMENT_ZERO_RUN = 48 };

/* The place after `bytes` among the file's first, or 0. */
static int64_t find_in_head(FileBytes file, const char *bytes, size_t count)
{
    char head[HEAD_BYTES];
    bytes_read(file, 0, head, sizeof head);
    const char *found = memmem(head, sizeof head, bytes, count);
    return found ? found + count - head : 0;
}

/* ISO/IEC 14496-12, 8.16.3: a segment index gives the sizes of the fragments that follow it. */
static int64_t end_of_indexed_fragments(FileBytes file, FilePart index)
{
    enum { TIME_AT = 12, REFERENCE_BYTES = 12, SIZE_MASK = 0x7fffffff };
    const int number_bytes = bytes_big_endian(file, index.start, 1) ? 8 : 4;
    const int64_t offset_at = index.start + TIME_AT + number_bytes;
    int64_t end = index.end + (int64_t)(bytes_big_endian(file, offset_at, number_bytes) & SIZE_MASK);
    int64_t at = offset_at + number_bytes + 4;
    for (uint64_t left = bytes_big_endian(file, at - 2, 2); left && at < index.end; left--) {
        end += (int64_t)(bytes_big_endian(file, at, 4) & SIZE_MASK);
        at += REFERENCE_BYTES;
    }
    return end;
}

/* Cameras append all sorts of things to a plain MP4, but after a fragment only boxes can come. */
static bool mp4_ends_whole(FileBytes file)
{
    bool has_fragments = false;
    for (int64_t at = 0; at < file.size;) {
        const FilePart box = mp4_box_at(file, at);
        const bool is_fragment = box.type == MKBETAG('m', 'o', 'o', 'f');
        has_fragments |=
            is_fragment || (box.type == MKBETAG('m', 'o', 'o', 'v') && mp4_box_in(file, box, "mvex").type);
        if (!box.type)
            return !has_fragments;
        if (is_fragment &&
            (box.end == file.size || bytes_have_zeros(file, box.start, box.end, FRAGMENT_ZERO_RUN)))
            return false;
        if (box.end > file.size)
            return !has_fragments && box.type != MKBETAG('m', 'd', 'a', 't');
        if (box.type == MKBETAG('s', 'i', 'd', 'x') && end_of_indexed_fragments(file, box) > file.size)
            return false;
        at = box.end;
    }
    return true;
}

static bool matroska_ends_whole(FileBytes file)
{
    enum { SEGMENT = 0x18538067 };
    return file_part_find(file, ebml_element_at, 0, file.size, SEGMENT).end <= file.size;
}

/* One RIFF chunk for each gigabyte. One that was written to a pipe has the highest size. */
static bool avi_ends_whole(FileBytes file)
{
    for (int64_t at = 0; bytes_equal(file, at, "RIFF");) {
        const int64_t size = (int64_t)bytes_little_endian(file, at + 4, 4);
        if (size != UINT32_MAX && at + 8 + size > file.size)
            return false;
        at += 8 + size + size % 2;
    }
    return true;
}

/* The File Properties Object has the file's size. That means nothing in a broadcast, which gives 0. */
static uint64_t asf_stated_size(FileBytes file)
{
    static const char properties[] = "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11\x8e\xe4\x00\xc0\x0c\x20\x53\x65";
    enum { SIZE_AT = 24, FLAGS_AT = 72, BROADCAST = 1 };
    const int64_t at = find_in_head(file, properties, sizeof properties - 1);
    const bool is_stated = at && !(bytes_little_endian(file, at + FLAGS_AT, 4) & BROADCAST);
    return is_stated ? bytes_little_endian(file, at + SIZE_AT, 8) : 0;
}

static bool asf_ends_whole(FileBytes file)
{
    return asf_stated_size(file) <= (uint64_t)file.size;
}

/* Each tag is followed by its own size, and onMetaData may have the file's. */
static bool flv_ends_whole(FileBytes file)
{
    static const char key[] = "\0\10filesize"; /* its length before it; the final 0 says "a double" */
    enum { TAG_HEADER_BYTES = 11 };
    const int64_t stated = find_in_head(file, key, sizeof key);
    if (stated && av_int2double(bytes_big_endian(file, stated, 8)) > (double)file.size)
        return false;
    const int64_t last = (int64_t)bytes_big_endian(file, file.size - 4, 4);
    const int64_t contents = (int64_t)bytes_big_endian(file, file.size - 4 - last + 1, 3);
    return last == contents + TAG_HEADER_BYTES;
}

/* RFC 3533, 6: the last page is whole, and is marked as the end of its stream. */
static bool ogg_ends_whole(FileBytes file)
{
    enum { FLAGS_AT = 5, END_OF_STREAM = 4, COUNT_AT = 26, HEADER_BYTES = 27, MOST_PAGE_BYTES = 65307 };
    uint8_t tail[MOST_PAGE_BYTES];
    const int size = (int)FFMIN(file.size, MOST_PAGE_BYTES);
    bytes_read(file, file.size - size, tail, size);
    for (int at = size - HEADER_BYTES; at >= 0; at--) {
        if (memcmp(tail + at, "OggS", 4) != 0)
            continue;
        int end = at + HEADER_BYTES + tail[at + COUNT_AT];
        for (int i = 0; i < tail[at + COUNT_AT] && end <= size; i++)
            end += tail[at + HEADER_BYTES + i];
        return end <= size && (tail[at + FLAGS_AT] & END_OF_STREAM);
    }
    return false;
}

static int64_t gif_palette_bytes(FileBytes file, int64_t flags_at)
{
    const uint64_t flags = bytes_big_endian(file, flags_at, 1);
    return flags & 0x80 ? 3 << ((flags & 7) + 1) : 0;
}

/* GIF89a, 15 to 27: pictures and extensions are chains of short blocks, and a trailer ends the file. Other
 * data may follow that, but if the file ends with a second trailer, the first was none. */
static bool gif_ends_whole(FileBytes file)
{
    enum { EXTENSION = 0x21, PICTURE = 0x2c, TRAILER = 0x3b };
    for (int64_t at = 13 + gif_palette_bytes(file, 10);;) {
        /* Some writers end a chain twice. */
        at += !bytes_big_endian(file, at, 1);
        const uint64_t kind = bytes_big_endian(file, at, 1);
        if (kind != EXTENSION && kind != PICTURE)
            return kind == TRAILER &&
                   (at == file.size - 1 || bytes_big_endian(file, file.size - 2, 2) != TRAILER);
        at += kind == EXTENSION ? 2 : 11 + gif_palette_bytes(file, at + 9);
        for (int64_t size = 1; size; at += 1 + size)
            size = (int64_t)bytes_big_endian(file, at, 1);
    }
}

/* Packets of 188 bytes that start with 0x47. Blu-ray puts 4 bytes before each, and raw DVB 16 after. */
static bool transport_stream_ends_whole(FileBytes file)
{
    static const struct {
        int size, from_sync;
    } forms[] = {{188, 188}, {192, 188}, {204, 204}};
    enum { SYNC = 0x47, ENOUGH_PACKETS = 5 };
    uint8_t head[HEAD_BYTES];
    bytes_read(file, 0, head, sizeof head);
    for (size_t form = 0; form < FF_ARRAY_ELEMS(forms); form++) {
        for (int first = 0; first < forms[form].size; first++) {
            int count = 0;
            while (count < ENOUGH_PACKETS && head[first + count * forms[form].size] == SYNC)
                count++;
            if (count == ENOUGH_PACKETS)
                return bytes_big_endian(file, file.size - forms[form].from_sync, 1) == SYNC;
        }
    }
    return true;
}

bool file_ends_whole(FileBytes file)
{
    static const struct {
        int at;
        const char *magic;
        bool (*ends_whole)(FileBytes file);
    } kinds[] = {
        {4, "ftyp", mp4_ends_whole}, {4, "styp", mp4_ends_whole},
        {4, "moov", mp4_ends_whole}, {4, "moof", mp4_ends_whole},
        {4, "sidx", mp4_ends_whole}, {0, "\x1a\x45\xdf\xa3", matroska_ends_whole},
        {8, "AVI ", avi_ends_whole}, {0, ASF_MAGIC, asf_ends_whole},
        {0, "FLV", flv_ends_whole},  {0, "OggS", ogg_ends_whole},
        {0, "GIF8", gif_ends_whole},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kinds); i++)
        if (bytes_equal(file, kinds[i].at, kinds[i].magic))
            return kinds[i].ends_whole(file);
    return bytes_equal(file, 0, "YUV4MPEG2") || transport_stream_ends_whole(file);
}

bool file_has_unread_sequel(FileBytes file, int64_t packets_end)
{
    if (bytes_equal(file, 0, ASF_MAGIC)) {
        const int64_t end = (int64_t)FFMIN(asf_stated_size(file), (uint64_t)file.size);
        return end >= packets_end && bytes_equal(file, end, ASF_MAGIC);
    }
    if (bytes_equal(file, 0, "FLV")) {
        /* Only a few short tags follow the last packet. */
        char rest[HEAD_BYTES];
        bytes_read(file, packets_end, rest, sizeof rest);
        return memmem(rest, sizeof rest, "FLV\1", 4) != NULL;
    }
    for (FilePart box = mp4_box_at(file, 0); box.type && box.end < file.size; box = mp4_box_at(file, box.end))
        if (box.end >= packets_end && bytes_equal(file, box.end + 4, "ftyp"))
            return true;
    return false;
}
