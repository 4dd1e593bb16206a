#include "media/picture/decoder.h"

#include <string.h>

#include "base/memory.h"
#include "media/picture/exif.h"
#include "media/picture/light.h"
#include "media/picture/output.h"
#include "media/pixel/pixel_format.h"

struct PictureDecoder {
    const PictureType *type; /* of the stream */
    PicturePackets packets;
    AVBufferRef *file; /* the PictureFile of `reading` */
    PictureReading reading;
    bool is_settled; /* a frame has taken the file, which must not change now */
};

PictureDecoder *picture_decoder_open(enum AVCodecID codec, PicturePackets packets, const MediaOptions *media,
                                     const InputValues *values, Error *error)
{
    const PictureType *type = picture_type_of_codec(codec);
    PictureDecoder *decoder = picture_type_check(type, error) ? memory_new(1, sizeof *decoder, error) : NULL;
    if (decoder)
        *decoder = (PictureDecoder){type, packets, .reading = {.media = media, .values = values}};
    return decoder;
}

static void end_file(PictureDecoder *decoder)
{
    PictureReading *reading = &decoder->reading;
    if (reading->state)
        reading->file->type->codec->end_reading(reading->state);
    *reading = (PictureReading){.media = reading->media, .values = reading->values};
    av_buffer_unref(&decoder->file);
    decoder->is_settled = false;
}

void picture_decoder_close(PictureDecoder *decoder)
{
    if (!decoder)
        return;
    end_file(decoder);
    free(decoder);
}

static bool read_file(PictureDecoder *decoder, const AVPacket *packet, AVFrame *frame, Error *error)
{
    const PictureType *type = picture_type_of_bytes(packet->data, packet->size);
    type = type && !picture_types_alike(type, decoder->type) ? type : decoder->type;
    end_file(decoder);
    decoder->file = picture_type_check(type, error) ? picture_file_new(type, packet, error) : NULL;
    if (!decoder->file)
        return false;
    PictureReading *reading = &decoder->reading;
    PictureFile *file = reading->file = (PictureFile *)decoder->file->data;
    reading->data = file->packet->data;
    reading->size = file->packet->size;
    const bool read = type->codec->read(reading, frame, error);
    if (decoder->packets != PACKETS_OF_ANIMATION) {
        if (reading->frames_left)
            picture_file_add_extra(file, EXTRA_LOST, "the animation's further frames are dropped");
        picture_set_time(frame, packet->pts, packet->duration);
        file->animated = false;
        file->plays = 1;
    }
    if (!read || !file->animated)
        reading->frames_left = 0;
    return read;
}

/* libav cuts a pipe at every JPEG's end, so what a camera has appended to one comes as further packets. */
static bool is_appendage(const PictureDecoder *decoder, const AVPacket *packet)
{
    enum { NEAR_START = 64 };
    const PictureFile *last = decoder->reading.file;
    return decoder->packets == PACKETS_OF_A_PIPE && last && last->has_appendages &&
           !memmem(packet->data, FFMIN(packet->size, NEAR_START), "Exif", 4);
}

bool picture_decoder_read(PictureDecoder *decoder, AVPacket *packet, AVFrame *frame, Error *error)
{
    if (is_appendage(decoder, packet)) {
        av_packet_unref(packet);
        return true;
    }
    return read_file(decoder, packet, frame, error);
}

bool picture_decoder_has_more(const PictureDecoder *decoder)
{
    return decoder->reading.frames_left > 0;
}

bool picture_decoder_read_more(PictureDecoder *decoder, AVFrame *frame, Error *error)
{
    PictureReading *reading = &decoder->reading;
    if (reading->file->type->codec->read(reading, frame, error))
        return true;
    reading->frames_left = 0;
    return false;
}

enum AVCodecID picture_decoder_codec(const PictureDecoder *decoder)
{
    return (decoder->reading.file ? decoder->reading.file->type : decoder->type)->encoder.id;
}

/* Exif fills in what the format itself does not say. */
static bool settle_file(PictureFile *file, const AVFrame *frame, Error *error)
{
    PictureTags *tags = &file->tags;
    file->width = frame->width;
    file->height = frame->height;
    const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    if (side && !picture_tags_add(tags, TAG_PROFILE, side->data, side->size, error))
        return false;
    const AVBufferRef *profile = tags->blocks[TAG_PROFILE];
    if (profile && !profile_suits(profile, frame->format) &&
        (file->stored_format == AV_PIX_FMT_NONE || !profile_suits(profile, file->stored_format)))
        av_buffer_unref(&tags->blocks[TAG_PROFILE]);
    ExifFacts exif = {0};
    if (tags->blocks[TAG_EXIF] && !picture_exif_read(tags->blocks[TAG_EXIF], &exif, error))
        return false;
    file->exif_orientation = exif.orientation;
    if (!file->orientation)
        file->orientation = exif.orientation;
    if (!(tags->dpi_x > 0 && tags->dpi_y > 0)) {
        tags->dpi_x = exif.dpi_y > 0 ? exif.dpi_x : 0;
        tags->dpi_y = exif.dpi_x > 0 ? exif.dpi_y : 0;
    }
    return true;
}

static bool replace_side_data(AVFrame *frame, enum AVFrameSideDataType type, const void *bytes, size_t size,
                              Error *error)
{
    av_frame_remove_side_data(frame, type);
    if (!size)
        return true;
    AVFrameSideData *side = av_frame_new_side_data(frame, type, size);
    if (!libav_had_memory(side, error))
        return false;
    memcpy(side->data, bytes, size);
    return true;
}

/* libav's display matrix: 16.16 fixed point, but 2.30 in its last column. */
static bool set_orientation(AVFrame *frame, int exif_orientation, Error *error)
{
    enum { ONE = 1 << 16 };
    const Orientation turn = orientation_from_exif(exif_orientation);
    int32_t matrix[9] = {[8] = 1 << 30};
    matrix[turn.transpose ? 1 : 0] = turn.flip_x ? -ONE : ONE;
    matrix[turn.transpose ? 3 : 4] = turn.flip_y ? -ONE : ONE;
    return replace_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, matrix,
                             exif_orientation > 1 ? sizeof matrix : 0, error);
}

bool picture_decoder_describe(PictureDecoder *decoder, AVFrame *frame, Error *error)
{
    PictureFile *file = decoder->reading.file;
    if (file->type->codec->mend_frame)
        file->type->codec->mend_frame(file, frame);
    if ((file->premultiplied && !picture_divide_by_alpha(file, frame, !file->animated, error)) ||
        (!decoder->is_settled && !settle_file(file, frame, error)))
        return false;
    decoder->is_settled = true;
    const AVBufferRef *profile = file->tags.blocks[TAG_PROFILE];
    const bool suits = profile && profile_suits(profile, frame->format);
    return libav_had_memory(av_buffer_replace(&frame->opaque_ref, decoder->file) >= 0, error) &&
           replace_side_data(frame, AV_FRAME_DATA_ICC_PROFILE, suits ? profile->data : NULL,
                             suits ? profile->size : 0, error) &&
           (!file->orientation || set_orientation(frame, file->orientation, error));
}
