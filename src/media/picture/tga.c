/* TGA. libav codes it, but gives two of its kinds the wrong pixel format. */
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "media/picture/types.h"

/* From Truevision's specification 2.0. */
enum { AT_KIND = 2, KIND_GREY = 3, KIND_PACKED_GREY = 11, FOOTER_BYTES = 26, AT_ALPHA_MEANING = 494 };
enum { AT_DESCRIPTOR = 17, ALPHA_BITS_MASK = 15 };
enum { ALPHA_STRAIGHT = 3, ALPHA_PREMULTIPLIED = 4 };

/* The extension area tells it. Without one, a fourth channel is alpha. */
static int alpha_meaning(const AVPacket *file)
{
    if (file->size < FOOTER_BYTES + AT_ALPHA_MEANING)
        return ALPHA_STRAIGHT;
    const uint8_t *footer = file->data + file->size - FOOTER_BYTES;
    const int64_t area = strcmp((const char *)footer + 8, "TRUEVISION-XFILE.") == 0 ? AV_RL32(footer) : 0;
    return area && area + AT_ALPHA_MEANING < file->size ? file->data[area + AT_ALPHA_MEANING]
                                                        : ALPHA_STRAIGHT;
}

static bool read_tga(PictureReading *reading, AVFrame *frame, Error *error)
{
    (void)frame, (void)error;
    reading->file->lossless = true;
    /* Programs disagree on whether that bit is set for transparent pixels or for opaque ones. */
    if (reading->size > AT_DESCRIPTOR && (reading->data[AT_DESCRIPTOR] & ALPHA_BITS_MASK) == 1 &&
        alpha_meaning(reading->file->packet) >= ALPHA_STRAIGHT)
        picture_file_add_extra(reading->file, EXTRA_LOST, "the TGA's single bit of alpha is dropped");
    reading->file->premultiplied = alpha_meaning(reading->file->packet) == ALPHA_PREMULTIPLIED;
    return true;
}

static void mend_frame(const PictureFile *file, AVFrame *frame)
{
    const int kind = file->packet->data[AT_KIND];
    if (frame->format == AV_PIX_FMT_RGB555LE && (kind == KIND_GREY || kind == KIND_PACKED_GREY))
        frame->format = AV_PIX_FMT_YA8;
    if (frame->format == AV_PIX_FMT_BGRA && alpha_meaning(file->packet) < ALPHA_STRAIGHT)
        frame->format = AV_PIX_FMT_BGR0;
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return "bgr24,bgra,rgb555le,gray,pal8";
}

const PictureCodec picture_codec_tga = {
    .read = read_tga,
    .mend_frame = mend_frame,
    .options = "rle",
    .pixel_formats = pixel_formats,
    .write = picture_write_by_libav,
};
