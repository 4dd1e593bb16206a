#include "media/segment/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>

#include "media/libav.h"

/*
 * The seal is laid out as a NUT info packet with one tag, since NUT has no element that only fills space.
 * MP4 and Matroska have one, and there the same bytes follow a header that says to skip them.
 */
#define INFO_START "NI\xab\x68\xb5\x96\xba\x78"
#define INFO_TAG                                                           \
    "\0\0\0\0"               /* of the whole file: no stream or chapter */ \
    "\1\21nrfilter_checksum" /* one tag, with a name of 17 bytes */        \
    "\2\40"                  /* its value is text of 32 bytes */

typedef struct {
    uint8_t start[sizeof INFO_START - 1];
    uint8_t length; /* of all that follows */
    uint8_t tag[sizeof INFO_TAG - 1];
    char digits[CHECKSUM_DIGITS];
    uint8_t crc[4]; /* of the tag and the digits */
} Seal;

static Seal seal_of(Checksum *checksum)
{
    char hex[CHECKSUM_HEX_SIZE];
    checksum_finish(checksum, hex);
    Seal seal = {.length = sizeof seal - offsetof(Seal, tag)};
    memcpy(seal.start, INFO_START, sizeof seal.start);
    memcpy(seal.tag, INFO_TAG, sizeof seal.tag);
    memcpy(seal.digits, hex, sizeof seal.digits);
    AV_WL32(seal.crc,
            av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0, (const uint8_t *)&seal + offsetof(Seal, tag),
                   sizeof seal.tag + sizeof seal.digits));
    return seal;
}

bool seal_append(OutputFile *file, const char *container, Checksum *checksum, Error *error)
{
    static const uint8_t free_box[] = {0, 0, 0, 8 + sizeof(Seal), 'f', 'r', 'e', 'e'};
    static const uint8_t void_element[] = {0xec, 0x80 | sizeof(Seal)};
    const bool is_mp4 = name_in(container, MOV_FAMILY);
    const uint8_t *header = is_mp4 ? free_box : void_element;
    const size_t header_size = is_mp4 ? sizeof free_box : name_in(container, "nut") ? 0 : sizeof void_element;
    if (file->temporary) {
        /* The muxer may have ended by going back to fill in a size. */
        if (fseeko(file->stream, 0, SEEK_END))
            return FAIL_FILE(error, file->name, errno);
        if (!checksum_add_file(checksum, file->temporary, WHOLE_FILE, NULL, error))
            return false;
    }
    checksum_add(checksum, header, header_size);
    const Seal seal = seal_of(checksum);
    return output_file_write(file, header, header_size, error) &&
           output_file_write(file, &seal, sizeof seal, error) && output_file_flush(file, error);
}

static bool read_seal(const char *path, uint64_t size, Seal *seal)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool is_read =
        size > sizeof *seal && pread(fd, seal, sizeof *seal, (off_t)(size - sizeof *seal)) == sizeof *seal;
    close(fd);
    return is_read && !memcmp(seal->tag, INFO_TAG, sizeof seal->tag);
}

bool seal_check(const char *path, bool is_promised, Error *error)
{
    uint64_t size = 0;
    if (!file_size(path, &size, error))
        return false;
    Seal stored;
    if (!read_seal(path, size, &stored))
        return !is_promised || FAIL(error, "it is not whole: the checksum at its end is missing");
    Checksum *checksum = checksum_open(error);
    bool ok = checksum && checksum_add_file(checksum, path, size - sizeof stored, NULL, error);
    if (ok) {
        const Seal right = seal_of(checksum);
        if (memcmp(&stored, &right, sizeof right) != 0)
            ok = FAIL(error, "it is damaged: its bytes do not fit its checksum");
    }
    checksum_close(checksum);
    return ok;
}
