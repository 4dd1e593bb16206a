/* libjpeg reads the header. libav decodes the samples, but for the two kinds that it cannot get right. */
#include <stdlib.h>
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "media/picture/cmyk.h"
#include "media/picture/jpeg/library.h"

#define FURTHER_PICTURES "the further pictures in the file, such as a gain map, are dropped"
#define CLIP "the motion photo's clip is dropped"

static bool read_header(JpegSession *session, void *context)
{
    const PictureReading *reading = context;
    libjpeg_read_header(session, reading->data, reading->size);
    return true;
}

static bool add_iptc(PictureTags *tags, const uint8_t *resources, size_t size, Error *error)
{
    enum { NAME_OFFSET = 6 };
    const uint8_t *resource = memmem(resources, size, IPTC_RESOURCE, NAME_OFFSET);
    const size_t left = resource ? resources + size - resource : 0;
    if (left <= NAME_OFFSET)
        return true;
    const size_t start = NAME_OFFSET + FFALIGN(1 + resource[NAME_OFFSET], 2) + 4;
    return start > left || picture_tags_add(tags, TAG_IPTC, resource + start,
                                            FFMIN(AV_RB32(resource + start - 4), left - start), error);
}

static bool read_segment(PictureFile *file, const struct jpeg_marker_struct *segment, Error *error)
{
    const JpegSegmentKind kind = jfif_segment_kind(segment);
    const size_t skipped = kind == APP_OTHER ? 0 : jfif_segment_name(kind).prefix_size;
    const uint8_t *data = segment->data + skipped;
    const size_t size = segment->data_length - skipped;
    if (kind == APP_INDEX) {
        file->has_appendages = true;
        picture_file_add_extra(file, EXTRA_LOST, FURTHER_PICTURES);
    }
    if (kind == APP_XMP &&
        (memmem(data, size, "MotionPhoto=\"1", 14) || memmem(data, size, "MicroVideo=\"1", 13))) {
        file->has_appendages = true;
        picture_file_add_extra(file, EXTRA_LOST, CLIP);
    }
    /* libav's encoder signs its work in a comment. */
    if (segment->marker == JPEG_COM && !memmem(data, size, "Lavc", 4))
        picture_file_add_extra(file, EXTRA_REMARK, "a JPEG's comment goes only into a JPEG");
    if (kind == APP_EXIF || kind == APP_XMP)
        return picture_tags_add(&file->tags, kind == APP_EXIF ? TAG_EXIF : TAG_XMP, data, size, error);
    return kind != APP_PHOTOSHOP || add_iptc(&file->tags, data, size, error);
}

static bool read_profile(JpegSession *session, void *context)
{
    uint8_t *profile = NULL;
    unsigned size = 0;
    jpeg_read_icc_profile(&session->in, &profile, &size);
    const bool added = picture_tags_add(context, TAG_PROFILE, profile, size, session->error);
    free(profile);
    return added;
}

/* Coded samples never look like the end marker, so the first after the header is the picture's own. */
static void look_past_the_end(PictureReading *reading, const uint8_t *samples)
{
    const uint8_t *file_end = reading->data + reading->size;
    const uint8_t *end = memmem(samples, file_end - samples, "\xff\xd9", 2);
    if (!end)
        return;
    if (memmem(end, file_end - end, "ftyp", 4))
        picture_file_add_extra(reading->file, EXTRA_LOST, CLIP);
    else if (memmem(end, file_end - end, "\xff\xd8\xff", 3))
        picture_file_add_extra(reading->file, EXTRA_LOST, FURTHER_PICTURES);
}

static bool decode(JpegSession *session, void *context)
{
    AVFrame *frame = context;
    struct jpeg_decompress_struct *in = &session->in;
    jpeg_start_decompress(in);
    const enum AVPixelFormat format = in->output_components == 1   ? AV_PIX_FMT_GRAY8
                                      : in->output_components == 3 ? AV_PIX_FMT_RGB24
                                                                   : AV_PIX_FMT_RGBA;
    if (!picture_allocate(frame, in->output_width, in->output_height, format, session->error))
        return false;
    while (in->output_scanline < in->output_height) {
        uint8_t *row = frame->data[0] + (ptrdiff_t)in->output_scanline * frame->linesize[0];
        jpeg_read_scanlines(in, &row, 1);
        /* Adobe's programs store inks the other way round, and all others follow them. */
        for (int i = 0; format == AV_PIX_FMT_RGBA && i < 4 * frame->width; i++)
            row[i] = ~row[i];
    }
    return !session->errors.num_warnings || FAIL(session->error, "the picture is damaged or cut short");
}

static bool read_session(JpegSession *session, PictureReading *reading, AVFrame *frame, Error *error)
{
    PictureFile *file = reading->file;
    const struct jpeg_decompress_struct *in = &session->in;
    /* libjpeg stops at a lossless or a 12-bit picture, which libav decodes. The segments come before that. */
    const bool is_usual = libjpeg_run(session, read_header, reading, &(Error){0});
    if (!picture_size_check((int)in->image_width, (int)in->image_height, error))
        return false;
    for (const struct jpeg_marker_struct *each = in->marker_list; each; each = each->next)
        if (!read_segment(file, each, error))
            return false;
    const double unit = in->density_unit == 2 ? CENTIMETRES_PER_INCH : in->density_unit == 1;
    file->tags.dpi_x = unit * in->X_density;
    file->tags.dpi_y = unit * in->Y_density;
    if (!is_usual)
        return true;
    if (!libjpeg_run(session, read_profile, &file->tags, error))
        return false;
    look_past_the_end(reading, in->src->next_input_byte);

    const bool has_inks = in->out_color_space == JCS_CMYK;
    if (has_inks) {
        file->stored_format = AV_PIX_FMT_RGB24;
        picture_file_add_extra(file, EXTRA_LOST, CMYK_LOSS);
    }
    if (!in->arith_code && !(has_inks && file->tags.blocks[TAG_PROFILE]))
        return true;
    return libjpeg_run(session, decode, frame, error) && (!has_inks || cmyk_to_rgb(file, frame, error));
}

bool read_jpeg(PictureReading *reading, AVFrame *frame, Error *error)
{
    JpegSession session = {0};
    const bool read = read_session(&session, reading, frame, error);
    libjpeg_release(&session);
    return read;
}
