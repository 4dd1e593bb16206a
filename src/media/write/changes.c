#include "media/write/changes.h"

#include "media/compat.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/scaler.h"

static const AVFrame *as_decoded(const MediaItem *item)
{
    return item->decoded ? item->decoded : item->frame;
}

static bool report_size(const MediaItem *item, Error *error)
{
    const Source *source = item->source;
    const AVFrame *frame = as_decoded(item);
    if (!item->breaks_history)
        return true;
    return loss_report(&source->media, LOSS_CHANGED, source->name, error,
                       "the size changes to %dx%d at frame %" PRId64 "; the output stays %dx%d", frame->width,
                       frame->height, item->index, source->shape.width, source->shape.height);
}

/* These name no frame, so that a stream that goes to and fro is told of once. */
static bool report_change(const Source *source, const char *what, const char *from, const char *to,
                          Error *error)
{
    return loss_report(&source->media, LOSS_CHANGED, source->name, error,
                       "the %s changes midway to %s; the output stays %s", what, to, from);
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

bool changes_report(const OutputFormat *output, const MediaItem *item, Error *error)
{
    if (name_in(output->container->name, "null"))
        return true;
    return report_size(item, error) && report_aspect(item, error) && report_pixels(item, error) &&
           report_fields(item, error);
}
