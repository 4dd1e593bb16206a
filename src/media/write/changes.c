#include "media/write/changes.h"

#include <libavutil/display.h>

#include "media/compat.h"
#include "media/pixel/bilevel.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/scaler.h"
#include "media/read/dynamic_hdr.h"

/* What --pix-fmt costs was asked for, so it is told, but is no loss. */
static bool report_pixel_loss(const Source *source, const OutputOptions *options, const char *name,
                              const char *what, enum AVPixelFormat to, Error *error)
{
    if (options->pixel_format)
        return say_once(&source->media, LOG_NOTE, name, error, "%s in %s", what, av_get_pix_fmt_name(to));
    return loss_report(&source->media, LOSS_CHANGED, name, error, "%s in %s", what, av_get_pix_fmt_name(to));
}

static bool report_depth(const OutputFormat *output, const Source *source, const OutputOptions *options,
                         const char *name, Error *error)
{
    const enum AVPixelFormat from = source->shape.format;
    const enum AVPixelFormat to = output->shape.format;
    const bool loses_floats = format_is_float(from) && !format_is_float(to);
    if (loses_floats && output->shape.colour.transfer == AVCOL_TRC_SMPTE2084)
        return say_once(&source->media, LOG_NOTE, name, error,
                        "linear light is written as PQ, with 1.0 at 203 nits");
    if (loses_floats)
        return report_pixel_loss(source, options, name, "light above 1.0 is clipped", to, error);
    if (format_is_bilevel(to) && !format_is_bilevel(source->decoded_format))
        return report_pixel_loss(source, options, name, "all is reduced to black and white", to, error);
    char what[64];
    snprintf(what, sizeof what, "%d bits are reduced to %d", format_depth(from), format_depth(to));
    return format_depth(to) >= format_depth(from) ||
           report_pixel_loss(source, options, name, what, to, error);
}

static bool loses_chroma(const OutputFormat *output, const Source *source)
{
    const enum AVPixelFormat stored = source->shape.format;
    const bool is_turned = output->upright && source->orientation.transpose;
    return !format_holds_colour(output->shape.format, is_turned ? format_transposed(stored) : stored);
}

/* Frames are turned only by quarters. */
static bool loses_slant(const OutputFormat *output, const Source *source)
{
    const uint8_t *matrix = stream_side_data(source->video, AV_PKT_DATA_DISPLAYMATRIX, NULL);
    return matrix && output->upright &&
           fabs(remainder(av_display_rotation_get((const void *)matrix), 90)) > 0.5;
}

bool changes_report_format(const OutputFormat *output, const Source *source, const OutputOptions *options,
                           const char *name, Error *error)
{
    const MediaOptions *media = &source->media;
    const enum AVPixelFormat from = source->shape.format;
    const enum AVPixelFormat to = output->shape.format;
    if (name_in(output->container->name, "null"))
        return true;
    if (output->resampled_to_fit &&
        !say_once(media, LOG_NOTE, name, error,
                  "%s cannot hold %dx%d with the source's chroma subsampling, so it gets %s",
                  output->codec->name, output->shape.width, output->shape.height, av_get_pix_fmt_name(to)))
        return false;
    /* A picture's alpha is looked at frame by frame, since it often hides nothing. */
    if (format_has_alpha(from) && !format_has_alpha(to) && !source->first_file &&
        !report_pixel_loss(source, options, name, "the alpha channel is lost", to, error))
        return false;
    if (!report_depth(output, source, options, name, error))
        return false;
    if (loses_slant(output, source) && !loss_report(media, LOSS_CHANGED, source->name, error,
                                                    "its slanted rotation is lost; MP4 and MOV keep it"))
        return false;
    if (crop_hides_something(output->cut_off) &&
        !say_once(media, LOG_NOTE, source->name, error,
                  "what its container hides is cropped off, which leaves %dx%d", output->shape.width,
                  output->shape.height))
        return false;
    if (name_in(output->container->name, "yuv4mpegpipe") && format_planes(from) == PLANES_RGB)
        return loss_report(media, LOSS_CHANGED, name, error,
                           "y4m cannot hold RGB, which becomes %s; -f matroska keeps it",
                           av_get_pix_fmt_name(to));
    return output->pictures || !loses_chroma(output, source) ||
           report_pixel_loss(source, options, name, "some of the colour's resolution is lost", to, error);
}

static const AVFrame *as_decoded(const MediaItem *item)
{
    return item->decoded ? item->decoded : item->frame;
}

/*
 * These hold each frame against the first, so that a range that starts after a change is told of it. They
 * name no frame, so that a stream that goes to and fro is told of once.
 */
static bool report_change(const Source *source, const char *what, const char *from, const char *to,
                          Error *error)
{
    return loss_report(&source->media, LOSS_CHANGED, source->name, error,
                       "the %s changes midway to %s; the output stays %s", what, to, from);
}

static bool report_size(const MediaItem *item, Error *error)
{
    const Source *source = item->source;
    const AVFrame *frame = as_decoded(item);
    if (frame->width == source->shape.width && frame->height == source->shape.height)
        return true;
    char from[32];
    char to[32];
    snprintf(from, sizeof from, "%dx%d", source->shape.width, source->shape.height);
    snprintf(to, sizeof to, "%dx%d", frame->width, frame->height);
    return report_change(source, "size", from, to, error);
}

static bool report_aspect(const MediaItem *item, Error *error)
{
    const Source *source = item->source;
    const AVFrame *frame = as_decoded(item);
    const AVRational first = source->frame_aspect;
    const AVRational now = frame->sample_aspect_ratio;
    if (!now.num || aspects_alike(first, now) || frame->width != source->shape.width ||
        frame->height != source->shape.height)
        return true;
    char from[32];
    char to[32];
    snprintf(from, sizeof from, "%d:%d", FFMAX(source->aspect.num, 1), FFMAX(source->aspect.den, 1));
    snprintf(to, sizeof to, "%d:%d", now.num, now.den);
    return report_change(source, "pixel aspect", from, to, error);
}

/* Another matrix or range is converted, which loses nothing that shows. */
static bool report_pixels(const MediaItem *item, Error *error)
{
    const Source *source = item->source;
    const Shape shape = frame_shape(as_decoded(item));
    const Colour first = colour_resolve(&source->shape);
    const Colour now = colour_resolve(&shape);
    if (shape.format != source->decoded_format && !format_holds(source->shape.format, shape.format) &&
        !report_change(source, "pixel format", av_get_pix_fmt_name(source->shape.format),
                       av_get_pix_fmt_name(shape.format), error))
        return false;
    if (transfer_kind(first.transfer) != transfer_kind(now.transfer))
        return report_change(source, "transfer", av_color_transfer_name(first.transfer),
                             av_color_transfer_name(now.transfer), error);
    return primaries_alike(first.primaries, now.primaries) ||
           report_change(source, "colour gamut", av_color_primaries_name(first.primaries),
                         av_color_primaries_name(now.primaries), error);
}

static bool report_fields(const MediaItem *item, Error *error)
{
    const Source *source = item->source;
    if (source->field_order > AV_FIELD_PROGRESSIVE || frame_field_order(item->frame) == AV_FIELD_PROGRESSIVE)
        return true;
    return report_change(source, "scan", "progressive", "interlaced", error);
}

/* CEA-708, 4.4: three bytes at a time, of which the first says whether the others count. Most are padding. */
static bool has_captions(const AVFrame *frame)
{
    enum { IS_VALID = 4, WITHOUT_PARITY = 0x7f };
    const AVFrameSideData *captions = av_frame_get_side_data(frame, AV_FRAME_DATA_A53_CC);
    for (size_t at = 0; captions && at + 3 <= captions->size; at += 3)
        if ((captions->data[at] & IS_VALID) &&
            ((captions->data[at + 1] | captions->data[at + 2]) & WITHOUT_PARITY))
            return true;
    return false;
}

static bool report_frame_data(const MediaItem *item, bool keeps_captions, Error *error)
{
    const Source *source = item->source;
    const MediaOptions *media = &source->media;
    if (!keeps_captions && has_captions(item->frame) &&
        !loss_report(media, LOSS_CHANGED, source->name, error,
                     "the closed captions are lost with this encoder; libx264 keeps them"))
        return false;
    const unsigned late = dynamic_hdr_kinds(item->frame) & ~source->dynamic_hdr;
    return !late ||
           loss_report(media, LOSS_CHANGED, source->name, error, "%s begins midway, too late to be kept",
                       dynamic_hdr_name(1U << av_log2(late)));
}

static bool report_second_layer(const MediaItem *item, Error *error)
{
    const Source *source = item->source;
    /* In HEVC the layer may be alpha, which newer libraries do decode. */
    return !item->has_second_layer || format_has_alpha(source->decoded_format) ||
           loss_report(&source->media, LOSS_CHANGED, source->name, error,
                       "the video's second layer is lost: the other eye, or alpha");
}

static bool report_reading(const MediaItem *item, Error *error)
{
    return report_size(item, error) && report_aspect(item, error) && report_pixels(item, error) &&
           report_second_layer(item, error);
}

bool changes_report_input(const MediaItem *item, Error *error)
{
    return !item->source->media.has_output || report_reading(item, error);
}

bool changes_report_frame(const OutputFormat *output, bool keeps_captions, const MediaItem *item,
                          Error *error)
{
    if (name_in(output->container->name, "null"))
        return true;
    return report_reading(item, error) && report_fields(item, error) &&
           report_frame_data(item, keeps_captions, error);
}
