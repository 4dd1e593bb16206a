#include "media/picture/heif/library.h"

enum { DEFAULT_QUALITY = 70, WORST_CRF = 51 };

typedef struct {
    struct heif_context *context;
    struct heif_encoder *encoder;
    struct heif_image *image;
    struct heif_image_handle *handle;
    struct heif_encoding_options *options;
    struct heif_color_profile_nclx *colour;
} HeifWriting;

static bool open_encoder(HeifWriting *heif, const PictureWriting *writing, const AVFrame *frame, Error *error)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const char *chroma = format->log2_chroma_h ? "420" : format->log2_chroma_w ? "422" : "444";
    int crf = -1;
    if (!picture_option(writing, "crf", 0, WORST_CRF, &crf, error))
        return false;
    /* libheif gives x265 the crf (100 - quality) / 2. */
    int quality = crf < 0 ? DEFAULT_QUALITY : FFMAX(100 - 2 * crf, 0);
    return picture_option(writing, "quality", 0, 100, &quality, error) &&
           heif_check(
               heif_context_get_encoder_for_format(heif->context, heif_compression_HEVC, &heif->encoder),
               error) &&
           heif_check(heif_encoder_set_lossy_quality(heif->encoder, quality), error) &&
           heif_check(heif_encoder_set_lossless(heif->encoder, writing->output->lossless), error) &&
           heif_check(heif_encoder_set_parameter_string(heif->encoder, "chroma", chroma), error);
}

/* RGB goes in as YCbCr under the identity matrix, so that libheif converts nothing. */
static bool make_image(HeifWriting *heif, const PictureWriting *writing, const AVFrame *frame, Error *error)
{
    const CodedPlanes from = coded_planes_of_frame(frame);
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const bool is_grey = format->nb_components < 3;
    const enum heif_chroma chroma = is_grey                 ? heif_chroma_monochrome
                                    : format->log2_chroma_h ? heif_chroma_420
                                    : format->log2_chroma_w ? heif_chroma_422
                                                            : heif_chroma_444;
    if (!heif_check(heif_image_create(frame->width, frame->height,
                                      is_grey ? heif_colorspace_monochrome : heif_colorspace_YCbCr, chroma,
                                      &heif->image),
                    error))
        return false;
    for (int plane = 0; plane < CODED_PLANE_COUNT; plane++) {
        const Samples samples = from.planes[plane];
        const enum heif_channel channel = heif_channel_of(plane, false);
        if (!samples.origin)
            continue;
        if (!heif_check(heif_image_add_plane(heif->image, channel, samples.width, samples.height,
                                             coded_depth(writing, frame)),
                        error))
            return false;
        samples_copy(heif_samples(heif->image, channel), samples);
    }
    heif_image_set_premultiplied_alpha(heif->image, writing->output->premultiplied);
    if (frame->sample_aspect_ratio.num)
        heif_image_set_pixel_aspect_ratio(heif->image, frame->sample_aspect_ratio.num,
                                          frame->sample_aspect_ratio.den);
    heif->colour->matrix_coefficients = (int)from.colour.matrix;
    heif->colour->full_range_flag = from.colour.range == AVCOL_RANGE_JPEG;
    heif->colour->color_primaries = (int)from.colour.primaries;
    heif->colour->transfer_characteristics = (int)from.colour.transfer;
    const AVBufferRef *profile = writing->tags.blocks[TAG_PROFILE];
    return heif_check(heif_image_set_nclx_color_profile(heif->image, heif->colour), error) &&
           (!profile ||
            heif_check(heif_image_set_raw_color_profile(heif->image, "prof", profile->data, profile->size),
                       error));
}

static bool add_tags(const HeifWriting *heif, const PictureTags *tags, Error *error)
{
    const AVBufferRef *exif = tags->blocks[TAG_EXIF];
    const AVBufferRef *xmp = tags->blocks[TAG_XMP];
    const AVBufferRef *iptc = tags->blocks[TAG_IPTC];
    return (!exif || heif_check(heif_context_add_exif_metadata(heif->context, heif->handle, exif->data,
                                                               (int)exif->size),
                                error)) &&
           (!xmp ||
            heif_check(heif_context_add_XMP_metadata(heif->context, heif->handle, xmp->data, (int)xmp->size),
                       error)) &&
           (!iptc || heif_check(heif_context_add_generic_metadata(heif->context, heif->handle, iptc->data,
                                                                  (int)iptc->size, "iptc", NULL),
                                error));
}

static struct heif_error write_bytes(struct heif_context *context, const void *bytes, size_t size, void *file)
{
    (void)context;
    memory_file_write(file, bytes, size);
    return (struct heif_error){heif_error_Ok, heif_suberror_Unspecified, ""};
}

static bool encode(HeifWriting *heif, PictureWriting *writing, const AVFrame *frame, Error *error)
{
    heif->options->output_nclx_profile = heif->colour;
    heif->options->save_two_colr_boxes_when_ICC_and_nclx_available = true;
    heif->options->macOS_compatibility_workaround_no_nclx_profile = false;
    return open_encoder(heif, writing, frame, error) && make_image(heif, writing, frame, error) &&
           heif_check(heif_context_encode_image(heif->context, heif->image, heif->encoder, heif->options,
                                                &heif->handle),
                      error) &&
           add_tags(heif, &writing->tags, error) &&
           heif_check(
               heif_context_write(heif->context, &(struct heif_writer){1, write_bytes}, &writing->file),
               error);
}

static bool write_heif(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    HeifWriting heif = {.context = heif_context_alloc(),
                        .options = heif_encoding_options_alloc(),
                        .colour = heif_nclx_color_profile_alloc()};
    const bool written = libav_had_memory(heif.context && heif.options && heif.colour, error) &&
                         encode(&heif, writing, frame, error);
    if (heif.handle)
        heif_image_handle_release(heif.handle);
    if (heif.image)
        heif_image_release(heif.image);
    if (heif.encoder)
        heif_encoder_release(heif.encoder);
    heif_nclx_color_profile_free(heif.colour);
    heif_encoding_options_free(heif.options);
    heif_context_free(heif.context);
    return written;
}

const PictureCodec picture_codec_heif = {
    .read = read_heif,
    .options = "crf,quality,lossless",
    .tag_kinds = ALL_TAG_KINDS,
    .states_colour = true,
    .writes_alone = true,
    .pixel_formats = coded_pixel_formats,
    .write = write_heif,
};
