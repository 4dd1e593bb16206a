/* A frame is an EXR's display window. Writing puts it back into the source's file, whose rest stays as it is.
 */
#include <string.h>

#include <libavutil/csp.h>

#include "media/losses.h"
#include "media/picture/exr/layers.h"
#include "media/picture/types.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/samples.h"
#include "media/pixel/scaler.h"

static bool check_window(ExrWindow window, Error *error)
{
    return picture_size_check((int)FFMIN(window.right - window.left + 1, INT_MAX),
                              (int)FFMIN(window.bottom - window.top + 1, INT_MAX), error);
}

static bool check_sizes(const ExrFile *exr, Error *error)
{
    for (int i = 0; i < exr_part_count(exr); i++) {
        const ExrPart part = exr_part(exr, i);
        if (!check_window(part.display, error) || !check_window(part.data, error))
            return false;
        if (part.tile_side > MEDIA_MAX_SIDE)
            return FAIL(error, "the EXR's tiles are larger than the limit of %d", MEDIA_MAX_SIDE);
    }
    return true;
}

static void point_at_component(ExrPlanes *planes, int index, const AVFrame *frame, int component)
{
    const Samples samples = frame_samples(frame, component);
    planes->planes[index] = (void *)samples.origin;
    planes->strides[index] = samples.step_y / (ptrdiff_t)sizeof(float);
}

/* libav has no grey floats with alpha, so such a frame is RGBA, of which green stands for the grey. */
static void point_at_frame(ExrLayer *layer, const AVFrame *frame)
{
    const int colours = layer->planes.count - layer->has_alpha;
    for (int i = 0; i < colours; i++)
        point_at_component(&layer->planes, i, frame, colours == 1 && layer->has_alpha ? 1 : i);
    if (layer->has_alpha)
        point_at_component(&layer->planes, colours, frame, 3);
}

static enum AVPixelFormat format_of(const ExrLayer *layer)
{
    if (layer->has_alpha)
        return AV_PIX_FMT_GBRAPF32;
    return layer->planes.count == 1 ? AV_PIX_FMT_GRAYF32 : AV_PIX_FMT_GBRPF32;
}

static void gamut_of(enum AVColorPrimaries primaries, Chromaticity gamut[4])
{
    const AVColorPrimariesDesc *known = av_csp_primaries_desc_from_id(primaries);
    const AVCIExy points[] = {known->prim.r, known->prim.g, known->prim.b, known->wp};
    for (int i = 0; i < 4; i++)
        gamut[i] = (Chromaticity){av_q2d(points[i].x), av_q2d(points[i].y)};
}

static bool is_gamut_of(enum AVColorPrimaries primaries, const Chromaticity gamut[4])
{
    Chromaticity known[4];
    gamut_of(primaries, known);
    for (int i = 0; i < 4; i++)
        if (!(hypot(known[i].x - gamut[i].x, known[i].y - gamut[i].y) < 1e-3))
            return false;
    return true;
}

static void read_gamut(const ExrPart *part, PictureReading *reading, AVFrame *frame)
{
    static const enum AVColorPrimaries named[] = {AVCOL_PRI_BT2020, AVCOL_PRI_SMPTE432};
    if (is_gamut_of(AVCOL_PRI_BT709, part->gamut) ||
        reading->values->colour.primaries != AVCOL_PRI_UNSPECIFIED)
        return;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(named); i++)
        if (is_gamut_of(named[i], part->gamut))
            frame->color_primaries = named[i];
    reading->file->has_gamut =
        frame->color_primaries == AVCOL_PRI_UNSPECIFIED && frame->format != AV_PIX_FMT_GRAYF32;
    memcpy(reading->file->gamut, part->gamut, sizeof part->gamut);
}

static void list_extras(const ExrFile *exr, const ExrLayer *layer, const PictureReading *reading)
{
    PictureFile *file = reading->file;
    const ExrPart part = exr_part(exr, layer->planes.part);
    if (exr_part_count(exr) > 1 || part.channel_count > layer->planes.count)
        picture_file_add_extra(file, EXTRA_OWN, "the EXR's other channels and parts are dropped");
    if (part.has_levels)
        picture_file_add_extra(file, EXTRA_LOST, "the smaller levels of the EXR's mipmap are dropped");
    if (part.has_remarks)
        picture_file_add_extra(file, EXTRA_REMARK, "an EXR's attributes go only into an EXR");
    if (part.data.left < part.display.left || part.data.top < part.display.top ||
        part.data.right > part.display.right || part.data.bottom > part.display.bottom) {
        picture_file_add_extra(file, EXTRA_OWN, "the pixels outside the EXR's display window are dropped");
        picture_file_add_extra(file, EXTRA_NOTE, "only the EXR's display window is filtered");
    }
    if (layer->has_rivals && !reading->values->layer)
        picture_file_add_extra(file, EXTRA_NOTE,
                               "only the EXR's main layer is filtered; --layer picks another");
}

static bool read_layer(ExrFile *exr, const ExrLayer *layer, Error *error)
{
    if (exr_part(exr, layer->planes.part).is_deep)
        return FAIL(error,
                    "the EXR's layer %s is deep, with any number of samples to a pixel: flatten it first",
                    layer->name);
    return exr_read(exr, &layer->planes, error);
}

static bool read_motion(ExrFile *exr, PictureReading *reading, const AVFrame *frame, Error *error)
{
    ExrLayer layer;
    if (!exr_find_motion(exr, reading->values->motion_layer, &layer, error))
        return false;
    const size_t count = (size_t)frame->width * frame->height;
    AVBufferRef *motion = reading->file->motion = av_buffer_allocz(2 * count * sizeof(float));
    if (!libav_had_memory(motion, error))
        return false;
    const ExrWindow display = exr_part(exr, layer.planes.part).display;
    if (display.right - display.left + 1 != frame->width || display.bottom - display.top + 1 != frame->height)
        return FAIL(error, "the EXR's layer %s has another size than its colours", layer.name);
    for (int i = 0; i < 2; i++) {
        layer.planes.planes[i] = (void *)(motion->data + i * count * sizeof(float));
        layer.planes.strides[i] = frame->width;
    }
    return read_layer(exr, &layer, error);
}

static bool read_opened(ExrFile *exr, PictureReading *reading, AVFrame *frame, Error *error)
{
    PictureFile *file = reading->file;
    file->details = av_buffer_alloc(sizeof(ExrLayer));
    if (!libav_had_memory(file->details, error))
        return false;
    ExrLayer *layer = (ExrLayer *)file->details->data;
    if (!check_sizes(exr, error) || !exr_find_colour(exr, reading->values->layer, layer, error))
        return false;
    const ExrPart part = exr_part(exr, layer->planes.part);
    if (!picture_allocate(frame, part.display.right - part.display.left + 1,
                          part.display.bottom - part.display.top + 1, format_of(layer), error))
        return false;
    point_at_frame(layer, frame);
    if (!read_layer(exr, layer, error))
        return false;
    for (int component = 0; layer->planes.count == 2 && component < 3; component += 2)
        samples_copy(frame_samples(frame, component), frame_samples(frame, 1));
    frame->sample_aspect_ratio = av_d2q(part.aspect, UINT8_MAX);
    file->lossless = file->premultiplied = true;
    file->is_half = layer->is_half;
    read_gamut(&part, reading, frame);
    list_extras(exr, layer, reading);
    return !reading->values->motion_layer || read_motion(exr, reading, frame, error);
}

static bool read_exr(PictureReading *reading, AVFrame *frame, Error *error)
{
    ExrFile *exr = exr_open(reading->data, reading->size, error);
    const bool read = exr && read_opened(exr, reading, frame, error);
    exr_close(exr);
    return read;
}

static bool write_like_source(PictureWriting *writing, const AVFrame *frame, ExrStyle style, Error *error)
{
    ExrLayer layer = *(const ExrLayer *)writing->own->details->data;
    point_at_frame(&layer, frame);
    ExrFile *source = exr_open(writing->own->packet->data, writing->own->packet->size, error);
    const bool written = source && exr_write_like(source, &layer.planes, style, &writing->file, error);
    exr_close(source);
    return written;
}

static bool write_new(PictureWriting *writing, const AVFrame *frame, ExrStyle style, Error *error)
{
    const int count = av_pix_fmt_desc_get(frame->format)->nb_components;
    ExrLayer layer = {.planes = {.count = count, .channels = {"R", "G", "B", "A"}}, .has_alpha = count == 4};
    if (count == 1)
        layer.planes.channels[0][0] = 'Y';
    point_at_frame(&layer, frame);
    const Shape shape = frame_shape(frame);
    const enum AVColorPrimaries primaries = colour_resolve(&shape).primaries;
    ExrPart part = {.display = {0, 0, frame->width - 1, frame->height - 1},
                    .aspect = frame->sample_aspect_ratio.num ? (float)av_q2d(frame->sample_aspect_ratio) : 1,
                    .has_gamut = primaries != AVCOL_PRI_BT709};
    gamut_of(primaries, part.gamut);
    if (writing->origin && writing->origin->has_gamut) {
        part.has_gamut = true;
        memcpy(part.gamut, writing->origin->gamut, sizeof part.gamut);
    }
    if (style.is_half < 0)
        style.is_half = writing->origin && writing->origin->is_half;
    return exr_write_new(&part, &layer.planes, style, &writing->file, error);
}

static bool write_exr(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    ExrStyle style = {-1, -1};
    if (!picture_named_option(writing, "compression", "none,rle,zip1,zip16,piz,pxr24,b44,b44a,dwaa,dwab",
                              &style.compression, error) ||
        !picture_named_option(writing, "format", "float,half", &style.is_half, error))
        return false;
    /* In a sequence, a file's channels may differ from the first one's. */
    if (!writing->own || writing->output->reshaped)
        return write_new(writing, frame, style, error);
    if (format_of((const ExrLayer *)writing->own->details->data) == frame->format &&
        writing->own->width == frame->width && writing->own->height == frame->height)
        return write_like_source(writing, frame, style, error);
    return loss_report(
               writing->media, LOSS_CHANGED, writing->name, error,
               "the EXR gets another size or pixel format, and loses its other channels and attributes") &&
           write_new(writing, frame, style, error);
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return AV_NE("gbrpf32be,gbrapf32be,grayf32be", "gbrpf32le,gbrapf32le,grayf32le");
}

const PictureCodec picture_codec_exr = {
    .read = read_exr,
    .options = "compression,format",
    .states_colour = true,
    .pixel_formats = pixel_formats,
    .write = write_exr,
};
