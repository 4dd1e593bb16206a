/* libheif puts a grid's tiles together, crops the picture and sets it upright. */
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "base/memory.h"
#include "media/picture/heif/library.h"
#include "media/picture/quantiser.h"

enum { MOST_BLOCKS = 16 };

Samples heif_samples(const struct heif_image *image, enum heif_channel channel)
{
    if (!heif_image_has_channel(image, channel))
        return (Samples){0};
    int stride = 0;
    const uint8_t *origin = heif_image_get_plane_readonly(image, channel, &stride);
    const int depth = heif_image_get_bits_per_pixel_range(image, channel);
    return samples_of_plane(origin, stride, heif_image_get_width(image, channel),
                            heif_image_get_height(image, channel), depth, (depth + 7) / 8);
}

static bool read_block(const struct heif_image_handle *handle, heif_item_id id, PictureTags *tags,
                       Error *error)
{
    const char *type = heif_image_handle_get_metadata_type(handle, id);
    const bool is_xmp =
        !strcmp(heif_image_handle_get_metadata_content_type(handle, id), "application/rdf+xml");
    const TagKind kind = !strcmp(type, "Exif") ? TAG_EXIF : is_xmp ? TAG_XMP : TAG_IPTC;
    const size_t size = heif_image_handle_get_metadata_size(handle, id);
    if (size < 4 || (kind == TAG_IPTC && strcmp(type, "iptc") != 0))
        return true;
    uint8_t *bytes = memory_new(size, 1, error);
    bool read = bytes && heif_check(heif_image_handle_get_metadata(handle, id, bytes), error);
    /* Exif starts with a count of the bytes between that count and its header. */
    const size_t start = read && kind == TAG_EXIF ? FFMIN(4 + (size_t)AV_RB32(bytes), size) : 0;
    read = read && picture_tags_add(tags, kind, bytes + start, size - start, error);
    free(bytes);
    return read;
}

static bool read_tags(const struct heif_image_handle *handle, PictureTags *tags, Error *error)
{
    heif_item_id ids[MOST_BLOCKS];
    const int count = heif_image_handle_get_list_of_metadata_block_IDs(handle, NULL, ids, MOST_BLOCKS);
    for (int i = 0; i < count; i++)
        if (!read_block(handle, ids[i], tags, error))
            return false;
    const size_t size = heif_image_handle_get_raw_color_profile_size(handle);
    if (!size)
        return true;
    tags->blocks[TAG_PROFILE] = av_buffer_alloc(size);
    return libav_had_memory(tags->blocks[TAG_PROFILE], error) &&
           heif_check(heif_image_handle_get_raw_color_profile(handle, tags->blocks[TAG_PROFILE]->data),
                      error);
}

static void describe_file(struct heif_context *context, const struct heif_image_handle *handle,
                          PictureReading *reading)
{
    PictureFile *file = reading->file;
    file->orientation = 1;
    file->premultiplied = heif_image_handle_is_premultiplied_alpha(handle);
    file->stored_depth = heif_image_handle_get_luma_bits_per_pixel(handle);
    const uint8_t *box = picture_file_find(file, reading->size, "hvcC\1", 5);
    if (box && box - reading->data >= 4 && AV_RB32(box - 4) > 8)
        file->lossless =
            hevc_is_lossless(box + 4, FFMIN(AV_RB32(box - 4) - 8, reading->data + reading->size - box - 4));
    if (heif_context_get_number_of_top_level_images(context) > 1)
        picture_file_add_extra(file, EXTRA_LOST, "the further pictures in the file are dropped");
    if (heif_image_handle_get_number_of_auxiliary_images(handle, LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA))
        picture_file_add_extra(file, EXTRA_LOST,
                               "the picture's further maps, such as gain or depth, are dropped");
    if (picture_file_find(file, reading->size, "mpvd\0\0\0", 7) ||
        picture_file_find(file, reading->size, "moov\0\0\0", 7))
        picture_file_add_extra(file, EXTRA_LOST, "the motion photo's clip is dropped");
}

/* The file's tags overrule those of the coded picture. Without either, HEIF means JPEG's. */
static Colour find_colour(const struct heif_image_handle *handle, const struct heif_image *image)
{
    Colour colour = {AVCOL_SPC_UNSPECIFIED, AVCOL_RANGE_JPEG, AVCOL_PRI_UNSPECIFIED, AVCOL_TRC_UNSPECIFIED,
                     AVCHROMA_LOC_CENTER};
    struct heif_color_profile_nclx *tags = NULL;
    if (heif_image_handle_get_nclx_color_profile(handle, &tags).code == heif_error_Ok ||
        heif_image_get_nclx_color_profile(image, &tags).code == heif_error_Ok) {
        colour.matrix = (int)tags->matrix_coefficients;
        colour.range = tags->full_range_flag ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
        colour.primaries = (int)tags->color_primaries;
        colour.transfer = (int)tags->transfer_characteristics;
        heif_nclx_color_profile_free(tags);
    }
    return colour;
}

static bool read_image(const struct heif_image_handle *handle, AVFrame *frame, Error *error)
{
    struct heif_image *image = NULL;
    if (!heif_check(heif_decode_image(handle, &image, heif_colorspace_undefined, heif_chroma_undefined, NULL),
                    error))
        return false;
    const bool is_rgb = heif_image_get_colorspace(image) == heif_colorspace_RGB;
    CodedPlanes coded = {.colour = find_colour(handle, image)};
    if (is_rgb)
        coded.colour.matrix = AVCOL_SPC_RGB;
    for (int plane = 0; plane < CODED_PLANE_COUNT; plane++)
        coded.planes[plane] = heif_samples(image, heif_channel_of(plane, is_rgb));
    const bool read =
        coded_planes_to_frame(&coded, 0, 0, coded.planes[0].width, coded.planes[0].height, frame, error);
    uint32_t across = 1;
    uint32_t down = 1;
    heif_image_get_pixel_aspect_ratio(image, &across, &down);
    if (across != down && down)
        av_reduce(&frame->sample_aspect_ratio.num, &frame->sample_aspect_ratio.den, across, down, INT_MAX);
    heif_image_release(image);
    return read;
}

bool read_heif(PictureReading *reading, AVFrame *frame, Error *error)
{
    struct heif_context *context = heif_context_alloc();
    struct heif_image_handle *handle = NULL;
    bool read =
        libav_had_memory(context, error) &&
        heif_check(heif_context_read_from_memory_without_copy(context, reading->data, reading->size, NULL),
                   error) &&
        heif_check(heif_context_get_primary_image_handle(context, &handle), error) &&
        picture_size_check(heif_image_handle_get_ispe_width(handle),
                           heif_image_handle_get_ispe_height(handle), error);
    if (read) {
        /* For a grid that is larger than its box says. libheif refuses the limit itself. */
        heif_context_set_maximum_image_size_limit(context, MEDIA_MAX_SIDE + 1);
        describe_file(context, handle, reading);
        read = read_tags(handle, &reading->file->tags, error) && read_image(handle, frame, error);
    }
    if (handle)
        heif_image_handle_release(handle);
    heif_context_free(context);
    return read;
}
