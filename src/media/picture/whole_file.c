#include "media/picture/whole_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_BYTES = INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE, PIPE_READ_BYTES = 1 << 20 };

#define TOO_LARGE "the picture's file is larger than the limit of 2 GiB"

/* By the flags of its VP8X chunk ("WebP Container Specification"). */
static bool is_animated_webp(const uint8_t *start, int size)
{
    enum { CHUNK_OFFSET = 12, FLAGS_OFFSET = 20, ANIMATION_FLAG = 2 };
    return size > FLAGS_OFFSET && !memcmp(start + CHUNK_OFFSET, "VP8X", 4) &&
           (start[FLAGS_OFFSET] & ANIMATION_FLAG);
}

const PictureType *whole_file_type(AVIOContext *io, const char *path)
{
    uint8_t start[PICTURE_SIGNATURE_BYTES];
    const int size = avio_read(io, start, sizeof start);
    avio_seek(io, 0, SEEK_SET);
    const PictureType *type = picture_type_of_bytes(start, FFMAX(size, 0));
    if (!type || type->framing == FRAMED_BY_LIBAV)
        return NULL;
    const bool is_named = io->seekable && picture_type_of_path(path);
    return type->framing == FRAMED_WHOLE || is_named || is_animated_webp(start, size) ? type : NULL;
}

static void unmap(void *length, uint8_t *bytes)
{
    munmap(bytes, (size_t)length);
}

/* The file goes over the start of a longer mapping of zeros, which gives libav its padding. */
static bool map_file(int fd, int64_t size, AVPacket *packet, Error *error)
{
    if (size > MOST_BYTES)
        return FAIL(error, TOO_LARGE);
    const size_t length = (size_t)size + AV_INPUT_BUFFER_PADDING_SIZE;
    uint8_t *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!libav_had_memory(bytes != MAP_FAILED, error))
        return false;
    if (mmap(bytes, (size_t)size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED) {
        error_set(error, STATUS_FAILED, "%s", strerror(errno));
    } else {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the length is all that `unmap` needs */
        packet->buf = av_buffer_create(bytes, length, unmap, (void *)length, AV_BUFFER_FLAG_READONLY);
        libav_had_memory(packet->buf, error);
    }
    if (!packet->buf) {
        munmap(bytes, length);
        return false;
    }
    packet->data = bytes;
    packet->size = (int)size;
    return true;
}

static bool read_to_end(AVIOContext *io, AVPacket *packet, Error *error)
{
    while (!avio_feof(io)) {
        const int room = FFMIN(FFMAX(PIPE_READ_BYTES, packet->size), MOST_BYTES - packet->size - 1);
        if (!room)
            return FAIL(error, TOO_LARGE);
        const int code = av_append_packet(io, packet, room);
        if (code != AVERROR_EOF && !libav_check(code, NULL, "cannot read it", error))
            return false;
    }
    return true;
}

bool whole_file_load(AVIOContext *io, int fd, AVPacket *packet, Error *error)
{
    if (!(io->seekable ? map_file(fd, avio_size(io), packet, error) : read_to_end(io, packet, error)))
        return false;
    packet->pts = packet->dts = 0;
    packet->duration = 1;
    packet->flags = AV_PKT_FLAG_KEY;
    return true;
}

/* Delays are rounded, so a rate that is all but whole is taken to be so. */
static AVRational find_rate(double rate)
{
    return av_d2q(fabs(rate - round(rate)) < 5e-4 * rate ? round(rate) : rate, UINT16_MAX);
}

bool whole_file_set_clock(const AVPacket *packet, AVStream *stream)
{
    const PictureType *type = picture_type_of_codec(stream->codecpar->codec_id);
    AnimationClock clock;
    if (!type->codec->find_clock || !type->codec->find_clock(packet->data, packet->size, &clock))
        return false;
    stream->time_base = clock.time_base;
    stream->nb_frames = clock.frame_count;
    if (clock.duration > 0) {
        const double seconds = (double)clock.duration * av_q2d(clock.time_base);
        stream->avg_frame_rate = stream->r_frame_rate = find_rate(clock.frame_count / seconds);
    }
    return true;
}
