#include "media/pixel/samples.h"

#include <libavutil/bswap.h>
#include <libavutil/imgutils.h>
#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/sha.h>

#include "base/half.h"

/* A transposed copy goes in strips of this many columns, so that the rows it touches stay in the cache. */
enum { STRIP_WIDTH = 64 };

Samples frame_samples(const AVFrame *frame, int component)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *place = &descriptor->comp[component];
    const bool chroma = descriptor->nb_components >= 3 && (component == 1 || component == 2);
    const bool big_endian = descriptor->flags & AV_PIX_FMT_FLAG_BE;
    const int bits = place->shift + place->depth;
    const int bytes = bits > 16 ? 4 : (bits + 7) / 8;
    return (Samples){
        /* libav places a byte within a big-endian word by the word's offset. */
        .origin = frame->data[place->plane] + (place->offset + (bytes == 1 && big_endian)),
        .step_x = place->step,
        .step_y = frame->linesize[place->plane],
        .width = AV_CEIL_RSHIFT(frame->width, chroma ? descriptor->log2_chroma_w : 0),
        .height = AV_CEIL_RSHIFT(frame->height, chroma ? descriptor->log2_chroma_h : 0),
        .bytes = bytes,
        .shift = place->shift,
        .depth = place->depth,
        .swapped = bytes > 1 && big_endian != AV_HAVE_BIGENDIAN,
        .floating = descriptor->flags & AV_PIX_FMT_FLAG_FLOAT,
    };
}

Samples picture_samples(const Picture *picture, const PictureFormat *format, int plane)
{
    return (Samples){
        .origin = picture->planes[plane],
        .step_x = picture_sample_bytes(format),
        .step_y = picture->strides[plane],
        .width = picture_plane_width(format, plane),
        .height = picture_plane_height(format, plane),
        .bytes = picture_sample_bytes(format),
        .depth = format->depth,
        .floating = format->depth == FLOAT_DEPTH,
    };
}

Samples samples_of_plane(const void *origin, ptrdiff_t stride, int width, int height, int depth, int bytes)
{
    return (Samples){(uint8_t *)origin, bytes, stride, width, height, .bytes = bytes, .depth = depth};
}

Samples samples_of_floats(const float *origin, int width, int height, int count)
{
    const ptrdiff_t step = count * (ptrdiff_t)sizeof *origin;
    Samples samples = samples_of_plane(origin, width * step, width, height, FLOAT_DEPTH, sizeof *origin);
    samples.step_x = step;
    samples.floating = true;
    return samples;
}

Samples samples_part(Samples samples, int x, int y, int width, int height)
{
    samples.origin += x * samples.step_x + y * samples.step_y;
    samples.width = width;
    samples.height = height;
    return samples;
}

Samples samples_upright(Samples samples, Orientation orientation)
{
    if (orientation.flip_x) {
        samples.origin += (samples.width - 1) * samples.step_x;
        samples.step_x = -samples.step_x;
    }
    if (orientation.flip_y) {
        samples.origin += (samples.height - 1) * samples.step_y;
        samples.step_y = -samples.step_y;
    }
    if (orientation.transpose) {
        FFSWAP(ptrdiff_t, samples.step_x, samples.step_y);
        FFSWAP(int, samples.width, samples.height);
    }
    return samples;
}

Samples samples_right_part(Samples samples, int width)
{
    return samples_part(samples, samples.width - width, 0, width, samples.height);
}

static uint32_t largest(int depth)
{
    return UINT32_MAX >> (32 - depth);
}

static inline uint32_t load_word(const uint8_t *at, int bytes, bool swapped)
{
    if (bytes == 1)
        return *at;
    if (bytes == 2)
        return swapped ? av_bswap16(AV_RN16(at)) : AV_RN16(at);
    return swapped ? av_bswap32(AV_RN32(at)) : AV_RN32(at);
}

static inline void store_word(uint8_t *at, int bytes, bool swapped, uint32_t word)
{
    if (bytes == 1)
        *at = (uint8_t)word;
    else if (bytes == 2)
        AV_WN16(at, swapped ? av_bswap16((uint16_t)word) : (uint16_t)word);
    else
        AV_WN32(at, swapped ? av_bswap32(word) : word);
}

/* Widening and narrowing again gives the same value. */
static uint32_t change_depth(uint32_t value, int from, int to, bool floating)
{
    if (!floating)
        return (value * largest(to) + largest(from) / 2) / largest(from);
    return to > from ? av_float2int(half_to_float((Half)value)) : half_from_double(av_int2float(value));
}

static void copy_any(Samples to, Samples from, int count)
{
    const uint32_t kept = ~(largest(to.depth) << to.shift);
    for (int x = 0; x < count; x++, to.origin += to.step_x, from.origin += from.step_x) {
        uint32_t value = load_word(from.origin, from.bytes, from.swapped) >> from.shift & largest(from.depth);
        if (to.depth != from.depth)
            value = change_depth(value, from.depth, to.depth, from.floating);
        const uint32_t others = load_word(to.origin, to.bytes, to.swapped) & kept;
        store_word(to.origin, to.bytes, to.swapped, others | value << to.shift);
    }
}

/* The same, several times faster, for one depth in 16-bit words, as in P010 and PNG. */
static void copy_words(Samples to, Samples from, int count)
{
    const uint32_t mask = largest(from.depth);
    for (int x = 0; x < count; x++) {
        const uint32_t value = load_word(from.origin + x * from.step_x, 2, from.swapped) >> from.shift & mask;
        uint8_t *word = to.origin + x * to.step_x;
        store_word(word, 2, to.swapped,
                   (load_word(word, 2, to.swapped) & ~(mask << to.shift)) | value << to.shift);
    }
}

static void copy_row(Samples to, Samples from, int count)
{
    const bool same_size = to.depth == from.depth && to.bytes == from.bytes;
    const bool same_bits = same_size && to.swapped == from.swapped && !to.shift && !from.shift;
    if (same_bits && to.step_x == to.bytes && from.step_x == from.bytes) {
        memcpy(to.origin, from.origin, (size_t)count * to.bytes);
    } else if (same_bits && to.depth == 8) {
        for (int x = 0; x < count; x++)
            to.origin[x * to.step_x] = from.origin[x * from.step_x];
    } else if (same_size && to.bytes == 2) {
        copy_words(to, from, count);
    } else {
        copy_any(to, from, count);
    }
}

void samples_copy(Samples to, Samples from)
{
    const bool transposed = FFABS(to.step_x) > FFABS(to.step_y) || FFABS(from.step_x) > FFABS(from.step_y);
    const int strip = transposed ? STRIP_WIDTH : from.width;
    for (int x = 0; x < from.width; x += strip) {
        for (int y = 0; y < from.height; y++) {
            Samples to_row = to;
            Samples from_row = from;
            to_row.origin += x * to.step_x + y * to.step_y;
            from_row.origin += x * from.step_x + y * from.step_y;
            copy_row(to_row, from_row, FFMIN(strip, from.width - x));
        }
    }
}

void samples_fill_opaque(Samples to)
{
    uint32_t one = to.floating ? av_float2int(1.0F) : UINT32_MAX;
    samples_copy(to, (Samples){.origin = (uint8_t *)&one,
                               .width = to.width,
                               .height = to.height,
                               .bytes = sizeof one,
                               .depth = to.floating ? FLOAT_DEPTH : to.depth,
                               .floating = to.floating});
}

bool frame_hash(const AVFrame *frame, uint8_t sha256[32], Error *error)
{
    struct AVSHA *hash = av_sha_alloc();
    if (!libav_had_memory(hash, error))
        return false;
    av_sha_init(hash, 256);
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        const int row_bytes = av_image_get_linesize(frame->format, frame->width, plane);
        const int rows =
            AV_CEIL_RSHIFT(frame->height, plane == 1 || plane == 2 ? descriptor->log2_chroma_h : 0);
        for (ptrdiff_t y = 0; y < rows; y++)
            av_sha_update(hash, frame->data[plane] + y * frame->linesize[plane], row_bytes);
    }
    if (descriptor->flags & AV_PIX_FMT_FLAG_PAL)
        av_sha_update(hash, frame->data[1], AVPALETTE_SIZE);
    av_sha_final(hash, sha256);
    av_free(hash);
    return true;
}
