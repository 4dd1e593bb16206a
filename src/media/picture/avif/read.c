#include <string.h>

#include <libavutil/intreadwrite.h>

#include "media/picture/avif/library.h"
#include "media/picture/quantiser.h"

/* Sizes are left to our own check, which names them. Parsing takes no memory for pixels. */
static avifDecoder *open_decoder(const uint8_t *data, size_t size, int threads, Error *error)
{
    avifDecoder *decoder = avifDecoderCreate();
    if (!libav_had_memory(decoder, error))
        return NULL;
    decoder->maxThreads = threads;
    decoder->strictFlags = AVIF_STRICT_DISABLED; /* as in browsers: older programs break these rules */
    if (avif_check(avifDecoderSetIOMemory(decoder, data, size), NULL, error) &&
        avif_check(avifDecoderParse(decoder), &decoder->diag, error))
        return decoder;
    avifDecoderDestroy(decoder);
    return NULL;
}

bool find_avif_clock(const uint8_t *data, size_t size, AnimationClock *clock)
{
    avifDecoder *decoder = open_decoder(data, size, 1, &(Error){0});
    if (!decoder)
        return false;
    *clock = (AnimationClock){decoder->imageCount,
                              {1, (int)av_clip64((int64_t)decoder->timescale, 1, INT_MAX)},
                              (int64_t)decoder->durationInTimescales};
    avifDecoderDestroy(decoder);
    return clock->frame_count > 1;
}

/* The clean aperture is a size, and its centre's distance from the picture's. An unsound one is ignored. */
static void crop_axis(uint32_t size_over, uint32_t size_under, uint32_t offset_over, uint32_t offset_under,
                      int *start, int *size)
{
    const double cropped = round((double)size_over / size_under);
    const double first = floor((*size - cropped) / 2 + (double)(int32_t)offset_over / offset_under);
    if (cropped >= 1 && first >= 0 && first + cropped <= *size) {
        *start = (int)first;
        *size = (int)cropped;
    }
}

static bool has_text(const PictureFile *file, const char *text)
{
    return picture_file_find(file, file->packet->size, text, strlen(text));
}

/* Older versions of libavif take any second track for alpha. */
static bool takes_depth_for_alpha(const PictureFile *file)
{
    return AVIF_VERSION_MAJOR < 1 && file->animated && has_text(file, "auxiliary:depth");
}

/* They also lay out a grid's tiles by their numbers. A "dimg" box has the true order, in 16 bits each. */
static bool misplaces_tiles(const PictureReading *reading)
{
    enum { COUNT_OFFSET = 6, LIST_OFFSET = 8, HEAD_BYTES = 12 };
    const uint8_t *end = reading->data + reading->size;
    const bool has_gain_map = has_text(reading->file, "tmap"); /* which lists its two inputs in such a box */
    for (const uint8_t *box = reading->data + 4;
         AVIF_VERSION < 1010000 && (box = memmem(box, end - box, "dimg", 4)); box += 4) {
        const ptrdiff_t count = end - box >= LIST_OFFSET ? AV_RB16(box + COUNT_OFFSET) : 0;
        if (AV_RB32(box - 4) != HEAD_BYTES + 2 * count || end - box < LIST_OFFSET + 2 * count ||
            (has_gain_map && count == 2))
            continue;
        for (ptrdiff_t i = 1; i < count; i++)
            if (AV_RB16(box + LIST_OFFSET + 2 * i) < AV_RB16(box + LIST_OFFSET + 2 * i - 2))
                return true;
    }
    return false;
}

static bool check_library(const avifDecoder *decoder, const PictureReading *reading, Error *error)
{
    const bool has_alpha = has_text(reading->file, "auxiliary:alpha");
    if (has_alpha && (!decoder->alphaPresent || takes_depth_for_alpha(reading->file)))
        return FAIL(error, "libavif %s cannot find this AVIF's alpha", avifVersion());
    return !misplaces_tiles(reading) ||
           FAIL(error, "this AVIF's tiles are out of order, which needs libavif 1.1, not %s", avifVersion());
}

static bool read_next_frame(PictureReading *reading, AVFrame *frame, Error *error)
{
    avifDecoder *decoder = reading->state;
    if (!avif_check(avifDecoderNextImage(decoder), &decoder->diag, error))
        return false;
    const avifImage *image = decoder->image;
    const avifCleanApertureBox *crop = &image->clap;
    int x = 0;
    int y = 0;
    int width = (int)image->width;
    int height = (int)image->height;
    if (image->transformFlags & AVIF_TRANSFORM_CLAP) {
        crop_axis(crop->widthN, crop->widthD, crop->horizOffN, crop->horizOffD, &x, &width);
        crop_axis(crop->heightN, crop->heightD, crop->vertOffN, crop->vertOffD, &y, &height);
    }
    CodedPlanes coded = avif_planes(image);
    if (image->alphaPlane && takes_depth_for_alpha(reading->file))
        coded.planes[ALPHA_PLANE].origin = NULL;
    if (!coded_planes_to_frame(&coded, x, y, width, height, frame, error))
        return false;
    if ((image->transformFlags & AVIF_TRANSFORM_PASP) && image->pasp.vSpacing)
        av_reduce(&frame->sample_aspect_ratio.num, &frame->sample_aspect_ratio.den, image->pasp.hSpacing,
                  image->pasp.vSpacing, INT_MAX);
    if (reading->file->animated)
        picture_set_time(frame, (int64_t)decoder->imageTiming.ptsInTimescales,
                         (int64_t)decoder->imageTiming.durationInTimescales);
    reading->frames_left--;
    return true;
}

static void describe_file(const avifDecoder *decoder, PictureReading *reading)
{
    PictureFile *file = reading->file;
    const avifImage *image = decoder->image;
    file->orientation =
        avif_orientation(image->transformFlags & AVIF_TRANSFORM_IROT ? image->irot.angle : 0,
                         image->transformFlags & AVIF_TRANSFORM_IMIR ? MIRROR_AXIS(image) & 1 : -1);
    file->premultiplied = image->alphaPremultiplied;
    file->stored_depth = (int)image->depth;
    file->animated = decoder->imageCount > 1;
#if AVIF_VERSION_MAJOR >= 1
    file->plays = decoder->repetitionCount < 0 ? PLAYS_FOR_EVER : av_sat_add32(decoder->repetitionCount, 1);
#else
    file->plays = PLAYS_FOR_EVER;
#endif
    avifExtent coded = {0};
    if (avifDecoderNthImageMaxExtent(decoder, 0, &coded) != AVIF_RESULT_OK ||
        coded.offset + coded.size > reading->size)
        coded = (avifExtent){0};
    file->lossless = av1_is_lossless(reading->data + coded.offset, coded.size);
    /* libavif passes over these without a word. Their names stand in the boxes before the coded samples. */
    const size_t header = coded.offset ? coded.offset : reading->size;
    if (picture_file_find(file, header, "\0\0tmap", 6) || picture_file_find(file, header, "hdrgainmap", 10))
        picture_file_add_extra(file, EXTRA_LOST, "the gain map is dropped");
    if (picture_file_find(file, header, "auxiliary:depth", 15))
        picture_file_add_extra(file, EXTRA_LOST, "the depth map is dropped");
    if (picture_file_find(file, header, "\0\0sato", 6))
        picture_file_add_extra(file, EXTRA_LOST,
                               "the further picture that extends the samples' depth is dropped");
    if (file->animated && picture_file_find(file, reading->size, "\0\0\0\0soun", 8))
        picture_file_add_extra(file, EXTRA_LOST, "the AVIF's sound is dropped");
}

bool read_avif(PictureReading *reading, AVFrame *frame, Error *error)
{
    if (reading->state)
        return read_next_frame(reading, frame, error);
    avifDecoder *decoder = reading->state =
        open_decoder(reading->data, reading->size, avif_threads(reading->media), error);
    if (!decoder || !picture_size_check((int)decoder->image->width, (int)decoder->image->height, error))
        return false;
    const avifImage *image = decoder->image;
    PictureTags *tags = &reading->file->tags;
    decoder->imageSizeLimit =
        MEDIA_MAX_SIDE * MEDIA_MAX_SIDE; /* for a frame that is larger than its box says */
    describe_file(decoder, reading);
    reading->frames_left = decoder->imageCount;
    return check_library(decoder, reading, error) &&
           picture_tags_add(tags, TAG_EXIF, image->exif.data, image->exif.size, error) &&
           picture_tags_add(tags, TAG_XMP, image->xmp.data, image->xmp.size, error) &&
           picture_tags_add(tags, TAG_PROFILE, image->icc.data, image->icc.size, error) &&
           read_next_frame(reading, frame, error);
}

void end_reading_avif(void *state)
{
    avifDecoderDestroy(state);
}
