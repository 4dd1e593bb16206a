/* DPX. libav codes the samples, but its header says only "linear". So a DPX gets the source's own header. */
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "media/picture/types.h"

/* Offsets in the header, from SMPTE 268M. */
enum {
    AT_DATA_OFFSET = 4,
    AT_FILE_SIZE = 16,
    AT_ORIENTATION = 768,
    AT_ELEMENT_COUNT = 770,
    AT_SIZE = 772,
    AT_DESCRIPTOR = 800,
    AT_TRANSFER = 801,
    AT_COLORIMETRY = 802,
    AT_DEPTH = 803, /* then packing and encoding */
    AT_ELEMENT_OFFSET = 808,
    AT_PADDING = 812,
    HEADER_BYTES = 1664,
};

enum { TRANSFER_PRINTING_DENSITY = 1, TRANSFER_LOGARITHMIC = 3, TRANSFER_BT709 = 6 };

static bool is_big_endian(const uint8_t *header)
{
    return header[0] == 'S';
}

static unsigned short_at(const uint8_t *header, int at)
{
    return is_big_endian(header) ? AV_RB16(header + at) : AV_RL16(header + at);
}

static void set_word(uint8_t *header, int at, uint32_t value)
{
    if (is_big_endian(header))
        AV_WB32(header + at, value);
    else
        AV_WL32(header + at, value);
}

/* 0 if the file does not have a whole one. */
static size_t header_size(const AVPacket *file)
{
    if (file->size < HEADER_BYTES)
        return 0;
    const size_t size = is_big_endian(file->data) ? AV_RB32(file->data + AT_DATA_OFFSET)
                                                  : AV_RL32(file->data + AT_DATA_OFFSET);
    return size >= HEADER_BYTES && size <= (size_t)file->size ? size : 0;
}

static bool read_dpx(PictureReading *reading, AVFrame *frame, Error *error)
{
    static const int as_exif[] = {1, 2, 4, 3, 5, 6, 8, 7};
    (void)frame, (void)error;
    PictureFile *file = reading->file;
    const uint8_t *header = reading->data;
    file->lossless = true;
    if (!header_size(file->packet))
        return true;
    if (short_at(header, AT_ORIENTATION) < FF_ARRAY_ELEMS(as_exif))
        file->orientation = as_exif[short_at(header, AT_ORIENTATION)];
    if (header[AT_TRANSFER] == TRANSFER_PRINTING_DENSITY || header[AT_TRANSFER] == TRANSFER_LOGARITHMIC)
        picture_file_add_extra(file, EXTRA_OWN, "the tag that says that the DPX is in log is dropped");
    if (short_at(header, AT_ELEMENT_COUNT) > 1)
        picture_file_add_extra(file, EXTRA_LOST, "the DPX's further elements are dropped");
    return true;
}

/* libav takes the file's byte order from the pixel format's. */
static bool encode_in_order(const PictureWriting *writing, const AVFrame *frame, bool big_endian,
                            AVPacket *packet, Error *error)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    if (format->comp[0].depth == 8 || !(format->flags & AV_PIX_FMT_FLAG_BE) == !big_endian)
        return picture_encode_by_libav(writing, frame, packet, error);
    AVFrame *swapped = av_frame_alloc();
    bool encoded = libav_had_memory(swapped, error) &&
                   picture_allocate(swapped, frame->width, frame->height,
                                    av_pix_fmt_swap_endianness(frame->format), error);
    for (int component = 0; encoded && component < format->nb_components; component++)
        samples_copy(frame_samples(swapped, component), frame_samples(frame, component));
    encoded = encoded && picture_encode_by_libav(writing, swapped, packet, error);
    av_frame_free(&swapped);
    return encoded;
}

/* Of the new header, only what says how the samples lie is kept. */
static void join(MemoryFile *file, const AVPacket *own, const AVPacket *encoded,
                 const PictureWriting *writing, const AVFrame *frame)
{
    memory_file_write(file, own->data, header_size(own));
    memory_file_write(file, encoded->data + HEADER_BYTES, encoded->size - HEADER_BYTES);
    if (file->failed)
        return;
    uint8_t *header = file->bytes;
    const bool big_endian = is_big_endian(header);
    set_word(header, AT_FILE_SIZE, file->size);
    if (!writing->orientation)
        AV_WN16(header + AT_ORIENTATION, 0);
    AV_WB16(header + AT_ELEMENT_COUNT, big_endian ? 1 : 1 << 8);
    set_word(header, AT_SIZE, frame->width);
    set_word(header, AT_SIZE + 4, frame->height);
    header[AT_DESCRIPTOR] = encoded->data[AT_DESCRIPTOR];
    memcpy(header + AT_DEPTH, encoded->data + AT_DEPTH, AT_ELEMENT_OFFSET - AT_DEPTH);
    set_word(header, AT_ELEMENT_OFFSET, header_size(own));
    set_word(header, AT_PADDING, 0);
    set_word(header, AT_PADDING + 4, 0);
}

static bool write_dpx(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    const AVPacket *own = writing->own && header_size(writing->own->packet) ? writing->own->packet : NULL;
    AVPacket *encoded = av_packet_alloc();
    const bool written = libav_had_memory(encoded, error) &&
                         (own ? encode_in_order(writing, frame, is_big_endian(own->data), encoded, error)
                              : picture_encode_by_libav(writing, frame, encoded, error));
    if (written && own) {
        join(&writing->file, own, encoded, writing, frame);
    } else if (written) {
        if (frame->color_trc != AVCOL_TRC_LINEAR)
            encoded->data[AT_TRANSFER] = encoded->data[AT_COLORIMETRY] =
                transfer_kind(frame->color_trc) == TRANSFER_SDR ? TRANSFER_BT709 : 0;
        memory_file_write(&writing->file, encoded->data, encoded->size);
    }
    av_packet_free(&encoded);
    return written;
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return "gray,rgb24,rgba,abgr,gray16le,gray16be,rgb48le,rgb48be,rgba64le,rgba64be,gbrp10le,gbrp10be,"
           "gbrp12le,gbrp12be";
}

const PictureCodec picture_codec_dpx = {
    .read = read_dpx,
    .options = "",
    .keeps_orientation = true,
    .pixel_formats = pixel_formats,
    .write = write_dpx,
};
