/* JPEG XL. libjxl reads the header and the boxes, and writes. libav decodes the samples, and sets them
 * upright. */
#include <string.h>

#include <jxl/decode.h>
#include <jxl/encode.h>
#include <libavutil/intreadwrite.h>

#include "base/memory.h"
#include "media/compat.h"
#include "media/picture/types.h"
#include "media/pixel/pixel_format.h"

enum { MOST_BOX_BYTES = 1 << 24, DEFAULT_EFFORT = 7 };

static void describe_file(const JxlBasicInfo *info, PictureFile *file)
{
    file->orientation = 1;
    file->lossless = info->uses_original_profile && !picture_file_find(file, file->packet->size, "jbrd", 4);
    file->premultiplied = info->alpha_premultiplied;
    if (info->have_animation)
        picture_file_add_extra(file, EXTRA_LOST, "the animation's further frames are dropped");
    if (info->num_extra_channels > (info->alpha_bits > 0))
        picture_file_add_extra(file, EXTRA_LOST, "the further channels are dropped");
    if (info->exponent_bits_per_sample && !FFMPEG_7_0)
        picture_file_add_extra(file, EXTRA_LOST, "this FFmpeg reduces JPEG XL's floats to 16 bits");
}

/* Exif starts with a count of the bytes between that count and its header. */
static bool keep_box(JxlDecoder *decoder, const uint8_t *box, TagKind kind, PictureTags *tags, Error *error)
{
    const size_t size = MOST_BOX_BYTES - JxlDecoderReleaseBoxBuffer(decoder);
    const size_t start = kind == TAG_EXIF ? FFMIN(4 + (size_t)AV_RB32(box), size) : 0;
    return kind == TAG_KIND_COUNT || picture_tags_add(tags, kind, box + start, size - start, error);
}

/* TAG_KIND_COUNT for a box that holds no tags. */
static TagKind open_box(JxlDecoder *decoder, uint8_t *box)
{
    JxlBoxType type = {0};
    JxlDecoderGetBoxType(decoder, type, JXL_TRUE);
    const TagKind kind = !memcmp(type, "Exif", 4)   ? TAG_EXIF
                         : !memcmp(type, "xml ", 4) ? TAG_XMP
                                                    : TAG_KIND_COUNT;
    if (kind != TAG_KIND_COUNT)
        JxlDecoderSetBoxBuffer(decoder, box, MOST_BOX_BYTES);
    return kind;
}

static bool read_boxes(JxlDecoder *decoder, PictureReading *reading, uint8_t *box, Error *error)
{
    JxlDecoderSubscribeEvents(decoder, JXL_DEC_BASIC_INFO | JXL_DEC_BOX);
    JxlDecoderSetDecompressBoxes(decoder, JXL_TRUE);
    JxlDecoderSetInput(decoder, reading->data, reading->size);
    JxlDecoderCloseInput(decoder);
    for (TagKind kind = TAG_KIND_COUNT;;) {
        const JxlDecoderStatus status = JxlDecoderProcessInput(decoder);
        JxlBasicInfo info;
        if (status == JXL_DEC_BASIC_INFO && JxlDecoderGetBasicInfo(decoder, &info) == JXL_DEC_SUCCESS) {
            describe_file(&info, reading->file);
            if (!picture_size_check((int)info.xsize, (int)info.ysize, error))
                return false;
            continue;
        }
        if (status != JXL_DEC_BOX && status != JXL_DEC_SUCCESS)
            return FAIL(error, "the JPEG XL picture is damaged or cut short, or has over 16 MiB of metadata");
        if (!keep_box(decoder, box, kind, &reading->file->tags, error))
            return false;
        if (status == JXL_DEC_SUCCESS)
            return true;
        kind = open_box(decoder, box);
    }
}

static bool read_jxl(PictureReading *reading, AVFrame *frame, Error *error)
{
    (void)frame;
    JxlDecoder *decoder = JxlDecoderCreate(NULL);
    uint8_t *box = memory_new_sparse(MOST_BOX_BYTES, error);
    const bool read = box && libav_had_memory(decoder, error) && read_boxes(decoder, reading, box, error);
    free(box);
    JxlDecoderDestroy(decoder);
    return read;
}

/* JPEG XL numbers its curves as ITU-T H.273 does. Any SDR one stands for sRGB's, as in the other formats. */
static bool set_colour(JxlEncoder *encoder, const AVBufferRef *profile, const AVFrame *frame)
{
    if (profile)
        return JxlEncoderSetICCProfile(encoder, profile->data, profile->size) == JXL_ENC_SUCCESS;
    JxlColorEncoding colour;
    JxlColorEncodingSetToSRGB(&colour, format_planes(frame->format) == PLANES_GREY);
    const Shape shape = {1, 1, frame->format, frame_colour(frame)};
    const Colour meant = colour_resolve(&shape);
    if (transfer_kind(meant.transfer) != TRANSFER_SDR || frame->color_trc == AVCOL_TRC_BT709)
        colour.transfer_function = (JxlTransferFunction)meant.transfer;
    if (meant.primaries == AVCOL_PRI_BT2020)
        colour.primaries = JXL_PRIMARIES_2100;
    if (meant.primaries == AVCOL_PRI_SMPTE431 || meant.primaries == AVCOL_PRI_SMPTE432)
        colour.primaries = JXL_PRIMARIES_P3;
    return JxlEncoderSetColorEncoding(encoder, &colour) == JXL_ENC_SUCCESS;
}

static bool add_boxes(JxlEncoder *encoder, const PictureTags *tags)
{
    const AVBufferRef *exif = tags->blocks[TAG_EXIF];
    const AVBufferRef *xmp = tags->blocks[TAG_XMP];
    MemoryFile box = {.position = 4}; /* no bytes lie before Exif's header */
    if (exif)
        memory_file_write(&box, exif->data, exif->size);
    const bool added =
        !box.failed && (!(exif || xmp) || JxlEncoderUseBoxes(encoder) == JXL_ENC_SUCCESS) &&
        (!exif || JxlEncoderAddBox(encoder, "Exif", box.bytes, box.size, JXL_FALSE) == JXL_ENC_SUCCESS) &&
        (!xmp || JxlEncoderAddBox(encoder, "xml ", xmp->data, xmp->size, JXL_FALSE) == JXL_ENC_SUCCESS);
    av_free(box.bytes);
    return added;
}

static bool encode(JxlEncoder *encoder, PictureWriting *writing, const AVFrame *frame, int effort)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const bool lossless = writing->output->lossless;
    JxlBasicInfo info;
    JxlEncoderInitBasicInfo(&info);
    info.xsize = frame->width;
    info.ysize = frame->height;
    info.bits_per_sample = format->comp[0].depth;
    info.num_extra_channels = format_has_alpha(frame->format);
    info.num_color_channels = format->nb_components - info.num_extra_channels;
    info.alpha_bits = info.num_extra_channels * info.bits_per_sample;
    info.alpha_premultiplied = writing->output->premultiplied;
    info.uses_original_profile = lossless;
    const JxlPixelFormat pixels = {format->nb_components,
                                   info.bits_per_sample > 8 ? JXL_TYPE_UINT16 : JXL_TYPE_UINT8,
                                   JXL_LITTLE_ENDIAN, frame->linesize[0]};
    JxlEncoderFrameSettings *settings = JxlEncoderFrameSettingsCreate(encoder, NULL);
    if (!settings || !add_boxes(encoder, &writing->tags) ||
        (info.bits_per_sample > 8 && (lossless || info.alpha_bits) &&
         JxlEncoderSetCodestreamLevel(encoder, 10)) ||
        JxlEncoderSetBasicInfo(encoder, &info) ||
        !set_colour(encoder, writing->tags.blocks[TAG_PROFILE], frame) ||
        JxlEncoderSetFrameLossless(settings, lossless) ||
        JxlEncoderFrameSettingsSetOption(settings, JXL_ENC_FRAME_SETTING_EFFORT, effort) ||
        JxlEncoderAddImageFrame(settings, &pixels, frame->data[0],
                                (size_t)frame->linesize[0] * frame->height))
        return false;
    JxlEncoderCloseInput(encoder);
    JxlEncoderStatus status = JXL_ENC_NEED_MORE_OUTPUT;
    while (status == JXL_ENC_NEED_MORE_OUTPUT) {
        uint8_t bytes[1 << 14];
        uint8_t *end = bytes;
        status = JxlEncoderProcessOutput(encoder, &end, &(size_t){sizeof bytes});
        memory_file_write(&writing->file, bytes, end - bytes);
    }
    return status == JXL_ENC_SUCCESS;
}

static bool write_jxl(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    int effort = DEFAULT_EFFORT;
    JxlEncoder *encoder = JxlEncoderCreate(NULL);
    const bool written = libav_had_memory(encoder, error) &&
                         picture_option(writing, "effort", 1, 9, &effort, error) &&
                         (encode(encoder, writing, frame, effort) || FAIL(error, "libjxl cannot encode it"));
    JxlEncoderDestroy(encoder);
    return written;
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return "rgb24,rgba,rgb48le,rgba64le,gray,ya8,gray16le,ya16le";
}

const PictureCodec picture_codec_jxl = {
    .read = read_jxl,
    .options = "lossless,effort",
    .tag_kinds = ALL_TAG_KINDS_BUT_IPTC,
    .states_colour = true,
    .pixel_formats = pixel_formats,
    .write = write_jxl,
};
