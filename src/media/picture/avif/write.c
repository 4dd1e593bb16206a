#include "media/picture/avif/library.h"
#include "media/pixel/pixel_format.h"

enum { DEFAULT_CRF = 20, DEFAULT_SPEED = 6, FINEST_TICKS = 90000 };

static bool open_encoder(PictureWriting *writing, Error *error)
{
    int crf = writing->output->lossless ? AVIF_QUANTIZER_LOSSLESS : DEFAULT_CRF;
    avifEncoder *encoder = writing->state = avifEncoderCreate();
    if (!libav_had_memory(encoder, error))
        return false;
    encoder->speed = DEFAULT_SPEED;
    if (!picture_option(writing, "crf", 0, AVIF_QUANTIZER_WORST_QUALITY, &crf, error) ||
        !picture_option(writing, "cpu-used", 0, AVIF_SPEED_FASTEST, &encoder->speed, error))
        return false;
    encoder->maxThreads = avif_threads(writing->media);
    encoder->minQuantizer = encoder->maxQuantizer = crf;
    encoder->minQuantizerAlpha = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
    return true;
}

static avifRWData borrow(const AVBufferRef *block)
{
    return block ? (avifRWData){block->data, block->size} : (avifRWData){0};
}

static void set_geometry(avifImage *image, const PictureWriting *writing, AVRational aspect)
{
    if (aspect.num && aspect.num != aspect.den) {
        image->transformFlags |= AVIF_TRANSFORM_PASP;
        image->pasp = (avifPixelAspectRatioBox){aspect.num, aspect.den};
    }
    for (int mirror = -1; writing->orientation > 1 && mirror <= 0; mirror++) {
        for (int turns = 0; turns < 4; turns++) {
            if (avif_orientation(turns, mirror) != writing->orientation)
                continue;
            image->transformFlags |=
                (turns ? AVIF_TRANSFORM_IROT : 0) | (mirror < 0 ? 0 : AVIF_TRANSFORM_IMIR);
            image->irot.angle = turns;
        }
    }
}

static bool fill_image(avifImage *image, const AVFrame *frame, Error *error)
{
    const CodedPlanes from = coded_planes_of_frame(frame);
    image->matrixCoefficients = from.colour.matrix;
    image->yuvRange = from.colour.range == AVCOL_RANGE_JPEG ? AVIF_RANGE_FULL : AVIF_RANGE_LIMITED;
    image->colorPrimaries = from.colour.primaries;
    image->transferCharacteristics = from.colour.transfer;
    if (image->yuvFormat == AVIF_PIXEL_FORMAT_YUV420 && frame->chroma_location == AVCHROMA_LOC_LEFT)
        image->yuvChromaSamplePosition = AVIF_CHROMA_SAMPLE_POSITION_VERTICAL;
    if (image->yuvFormat == AVIF_PIXEL_FORMAT_YUV420 && frame->chroma_location == AVCHROMA_LOC_TOPLEFT)
        image->yuvChromaSamplePosition = AVIF_CHROMA_SAMPLE_POSITION_COLOCATED;
    if (!avif_check(avifImageAllocatePlanes(image, format_has_alpha(frame->format) ? AVIF_PLANES_ALL
                                                                                   : AVIF_PLANES_YUV),
                    NULL, error))
        return false;
    const CodedPlanes to = avif_planes(image);
    for (int plane = 0; plane < CODED_PLANE_COUNT; plane++)
        if (from.planes[plane].origin)
            samples_copy(to.planes[plane], from.planes[plane]);
    return true;
}

static bool add_image(PictureWriting *writing, const AVFrame *frame, int64_t ticks, avifAddImageFlags flags,
                      Error *error)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    avifImage *image = avifImageCreate(frame->width, frame->height, coded_depth(writing, frame),
                                       format->nb_components < 3 ? AVIF_PIXEL_FORMAT_YUV400
                                       : format->log2_chroma_h   ? AVIF_PIXEL_FORMAT_YUV420
                                       : format->log2_chroma_w   ? AVIF_PIXEL_FORMAT_YUV422
                                                                 : AVIF_PIXEL_FORMAT_YUV444);
    if (!libav_had_memory(image, error))
        return false;
    avifEncoder *encoder = writing->state;
    image->exif = borrow(writing->tags.blocks[TAG_EXIF]);
    image->xmp = borrow(writing->tags.blocks[TAG_XMP]);
    image->icc = borrow(writing->tags.blocks[TAG_PROFILE]);
    image->alphaPremultiplied = writing->output->premultiplied;
    set_geometry(image, writing, frame->sample_aspect_ratio);
    const bool added =
        fill_image(image, frame, error) &&
        avif_check(avifEncoderAddImage(encoder, image, FFMAX(ticks, 1), flags), &encoder->diag, error);
    image->exif = image->xmp = image->icc = borrow(NULL);
    avifImageDestroy(image);
    return added;
}

static bool finish(PictureWriting *writing, Error *error)
{
    avifEncoder *encoder = writing->state;
#if AVIF_VERSION_MAJOR >= 1
    encoder->repetitionCount =
        writing->plays == PLAYS_FOR_EVER ? AVIF_REPETITION_COUNT_INFINITE : writing->plays - 1;
#endif
    avifRWData bytes = AVIF_DATA_EMPTY;
    const bool finished = avif_check(avifEncoderFinish(encoder, &bytes), &encoder->diag, error);
    memory_file_write(&writing->file, bytes.data, bytes.size);
    avifRWDataFree(&bytes);
    return finished;
}

static bool write_still(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    return open_encoder(writing, error) && add_image(writing, frame, 1, AVIF_ADD_IMAGE_FLAG_SINGLE, error) &&
           finish(writing, error);
}

static bool add_frame(PictureWriting *writing, const AVFrame *frame, FrameSpan span, Error *error)
{
    if (!writing->state && !open_encoder(writing, error))
        return false;
    const int ticks_per_second = FFMIN(span.time_base.den, FINEST_TICKS);
    ((avifEncoder *)writing->state)->timescale = ticks_per_second;
    return add_image(writing, frame, frame_span_ticks(span, ticks_per_second), AVIF_ADD_IMAGE_FLAG_NONE,
                     error);
}

static void end_writing(void *state)
{
    avifEncoderDestroy(state);
}

const PictureCodec picture_codec_avif = {
    .read = read_avif,
    .end_reading = end_reading_avif,
    .find_clock = find_avif_clock,
    .options = "crf,lossless,cpu-used",
    .tag_kinds = ALL_TAG_KINDS_BUT_IPTC,
    .states_colour = true,
    .keeps_orientation = true,
    .pixel_formats = coded_pixel_formats,
    .write = write_still,
    .add_frame = add_frame,
    .finish = finish,
    .end_writing = end_writing,
};
