/* libav encodes the samples. libjpeg then moves them, without loss, into a file that has the metadata. */
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "media/losses.h"
#include "media/picture/jpeg/library.h"
#include "media/pixel/samples.h"

enum { DEFAULT_QUANTISER = 2, MOST_SEGMENT_BYTES = 65533 };

typedef struct {
    PictureWriting *writing;
    const AVFrame *frame;
    const AVPacket *encoded;
    const struct jpeg_decompress_struct *own; /* the source's header; zeroed if the source is no JPEG */
} JpegWriting;

/* libav's encoder has no grey, so grey gets empty chroma planes, which are dropped again. */
static bool add_chroma(AVFrame *colour, const AVFrame *grey, Error *error)
{
    if (!picture_allocate(colour, grey->width, grey->height, AV_PIX_FMT_YUVJ420P, error))
        return false;
    colour->color_range = AVCOL_RANGE_JPEG;
    samples_copy(frame_samples(colour, 0), frame_samples(grey, 0));
    for (int plane = 1; plane < 3; plane++)
        memset(colour->data[plane], 128, (size_t)colour->linesize[plane] * AV_CEIL_RSHIFT(grey->height, 1));
    return true;
}

static bool encode(const PictureWriting *writing, const AVFrame *frame, AVPacket *packet, Error *error)
{
    int quantiser = DEFAULT_QUANTISER;
    AVFrame *input = av_frame_alloc();
    bool encoded =
        libav_had_memory(input, error) && picture_option(writing, "q", 0, UINT8_MAX, &quantiser, error) &&
        (frame->format == AV_PIX_FMT_GRAY8 ? add_chroma(input, frame, error)
                                           : libav_had_memory(av_frame_ref(input, frame) >= 0, error));
    if (encoded) {
        input->quality = quantiser * FF_QP2LAMBDA;
        encoded = picture_encode_by_libav(writing, input, packet, error);
    }
    av_frame_free(&input);
    return encoded;
}

static void set_density(struct jpeg_compress_struct *out, const JpegWriting *job)
{
    const PictureWriting *writing = job->writing;
    const struct jpeg_decompress_struct *own = job->own;
    if (own->saw_JFIF_marker) {
        out->JFIF_minor_version = own->JFIF_minor_version;
        out->density_unit = own->density_unit;
        out->X_density = writing->turned ? own->Y_density : own->X_density;
        out->Y_density = writing->turned ? own->X_density : own->Y_density;
    } else if (writing->tags.dpi_x > 0) {
        out->density_unit = 1;
        out->X_density = (UINT16)lrint(av_clipd(writing->tags.dpi_x, 1, UINT16_MAX));
        out->Y_density = (UINT16)lrint(av_clipd(writing->tags.dpi_y, 1, UINT16_MAX));
    }
    out->write_JFIF_header = own->saw_JFIF_marker || !writing->own || !writing->tags.blocks[TAG_EXIF];
    out->write_Adobe_marker = own->saw_Adobe_marker;
}

static bool write_block(JpegSession *session, const PictureWriting *writing, TagKind kind,
                        JpegSegmentKind segment)
{
    const AVBufferRef *block = writing->tags.blocks[kind];
    if (!block)
        return true;
    const JpegSegmentName name = jfif_segment_name(segment);
    uint8_t head[64];
    size_t head_size = name.prefix_size;
    memcpy(head, name.prefix, head_size);
    if (kind == TAG_IPTC) {
        memcpy(head + head_size, IPTC_RESOURCE, sizeof IPTC_RESOURCE - 1);
        head_size += sizeof IPTC_RESOURCE - 1 + 4;
        AV_WB32(head + head_size - 4, block->size);
    }
    const size_t padding = kind == TAG_IPTC ? block->size % 2 : 0;
    if (head_size + block->size + padding > MOST_SEGMENT_BYTES)
        return loss_report(writing->media, LOSS_CHANGED, writing->name, session->error,
                           "the %s is dropped: JPEG holds no more than 64 KiB of it", picture_tag_name(kind));
    jpeg_write_m_header(&session->out, name.marker, head_size + block->size + padding);
    for (size_t i = 0; i < head_size; i++)
        jpeg_write_m_byte(&session->out, head[i]);
    for (size_t i = 0; i < block->size + padding; i++)
        jpeg_write_m_byte(&session->out, i < block->size ? block->data[i] : 0);
    return true;
}

static bool write_segments(JpegSession *session, const JpegWriting *job)
{
    const PictureWriting *writing = job->writing;
    const AVBufferRef *profile = writing->tags.blocks[TAG_PROFILE];
    if (!write_block(session, writing, TAG_EXIF, APP_EXIF) ||
        !write_block(session, writing, TAG_XMP, APP_XMP) ||
        (!writing->own && !write_block(session, writing, TAG_IPTC, APP_PHOTOSHOP)))
        return false;
    if (profile)
        jpeg_write_icc_profile(&session->out, profile->data, profile->size);
    int counts[APP_OTHER + 1] = {0};
    for (const struct jpeg_marker_struct *each = job->own->marker_list; each; each = each->next) {
        const JpegSegmentKind kind = jfif_segment_kind(each);
        const bool is_further_block = counts[kind]++ && (kind == APP_EXIF || kind == APP_XMP);
        if (kind == APP_OTHER || kind == APP_PHOTOSHOP || is_further_block)
            jpeg_write_marker(&session->out, each->marker, each->data, each->data_length);
    }
    return true;
}

static bool transcode(JpegSession *session, void *context)
{
    const JpegWriting *job = context;
    struct jpeg_compress_struct *out = &session->out;
    libjpeg_read_header(session, job->encoded->data, job->encoded->size);
    jvirt_barray_ptr *coefficients = jpeg_read_coefficients(&session->in);
    libjpeg_create_output(session);
    jpeg_copy_critical_parameters(&session->in, out);
    if (job->frame->format == AV_PIX_FMT_GRAY8)
        jpeg_set_colorspace(out, JCS_GRAYSCALE);
    out->optimize_coding = TRUE;
    if (job->own->progressive_mode)
        jpeg_simple_progression(out);
    set_density(out, job);
    jpeg_write_coefficients(out, coefficients);
    if (!write_segments(session, job))
        return false;
    jpeg_finish_compress(out);
    memory_file_write(&job->writing->file, session->written, session->written_size);
    return true;
}

static bool read_own_header(JpegSession *session, void *context)
{
    const AVPacket *file = context;
    libjpeg_read_header(session, file->data, file->size);
    return true;
}

static bool write_jpeg(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    JpegSession own = {0};
    JpegSession session = {0};
    /* As in reading, a header that libjpeg does not get through still gives its segments. */
    if (writing->own)
        libjpeg_run(&own, read_own_header, writing->own->packet, &(Error){0});
    AVPacket *encoded = av_packet_alloc();
    JpegWriting job = {writing, frame, encoded, &own.in};
    const bool written = libav_had_memory(encoded, error) && encode(writing, frame, encoded, error) &&
                         libjpeg_run(&session, transcode, &job, error);
    libjpeg_release(&session);
    libjpeg_release(&own);
    av_packet_free(&encoded);
    return written;
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return "gray,yuvj420p,yuvj422p,yuvj444p";
}

const PictureCodec picture_codec_jpeg = {
    .read = read_jpeg,
    .options = "q,qmin,qmax",
    .tag_kinds = ALL_TAG_KINDS,
    .pixel_formats = pixel_formats,
    .write = write_jpeg,
};
