#include "media/write/output_frame.h"

#include "base/memory.h"
#include "media/compat.h"
#include "media/pixel/linear_light.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/scaler.h"

enum { MOST_STAGES = 3 };

/*
 * The result is packed into the first stage, and converted from each to the next. Mostly there is only
 * one.
 */
struct Canvas {
    const Target *target;
    const Source *source;
    int stage_count;
    Shape shapes[MOST_STAGES];
    AVFrame *stages[MOST_STAGES];
    Scaler scalers[MOST_STAGES];
    AVFrame *finished;
};

/* Copying samples also changes the depth of RGB, and more exactly than libswscale. */
static bool packs_directly(const Shape *from, const Shape *to)
{
    const bool both_rgb =
        format_planes(from->format) == PLANES_RGB && format_planes(to->format) == PLANES_RGB &&
        format_is_float(from->format) == format_is_float(to->format) && format_is_repackable(to->format) &&
        av_pix_fmt_desc_get(to->format)->comp[0].depth >= 8; /* fewer bits want dither */
    return both_rgb || (formats_alike(from->format, to->format) && same_coding(from, to));
}

static void plan_stages(Canvas *canvas)
{
    const Source *source = canvas->source;
    const Shape *last = &canvas->target->shape;
    const bool turned = canvas->target->upright && source->orientation.transpose;
    const Shape first = {last->width, last->height,
                         turned ? format_transposed(source->shape.format) : source->shape.format,
                         colour_resolve(&source->shape)};
    const bool from_floats = format_is_float(first.format);
    const bool relit = from_floats != format_is_float(last->format);
    Shape codes = from_floats ? *last : first;
    codes.format = light_code_format(from_floats ? first.format : last->format);
    codes.colour.range = AVCOL_RANGE_JPEG;
    if (!packs_directly(&first, relit ? &codes : last))
        canvas->shapes[canvas->stage_count++] = first;
    if (relit)
        canvas->shapes[canvas->stage_count++] = codes;
    canvas->shapes[canvas->stage_count++] = *last;
}

Canvas *canvas_open(const Target *target, const Source *source, Error *error)
{
    Canvas *canvas = memory_new(1, sizeof *canvas, error);
    if (!canvas)
        return NULL;
    *canvas = (Canvas){.target = target, .source = source, .finished = av_frame_alloc()};
    plan_stages(canvas);
    bool allocated = canvas->finished;
    for (int i = 0; i < canvas->stage_count; i++) {
        canvas->stages[i] = av_frame_alloc();
        allocated = allocated && canvas->stages[i];
    }
    if (libav_had_memory(allocated, error))
        return canvas;
    canvas_close(canvas);
    return NULL;
}

void canvas_close(Canvas *canvas)
{
    if (!canvas)
        return;
    for (int i = 0; i < MOST_STAGES; i++) {
        av_frame_free(&canvas->stages[i]);
        scaler_release(&canvas->scalers[i]);
    }
    av_frame_free(&canvas->finished);
    free(canvas);
}

/* Keeps the buffers unless the encoder still has them. New ones are cleared, for the bits between samples. */
static bool claim_stage(Canvas *canvas, int stage, Error *error)
{
    AVFrame *frame = canvas->stages[stage];
    if (av_frame_is_writable(frame))
        return true;
    av_frame_unref(frame);
    if (!frame_allocate(frame, &canvas->shapes[stage], error))
        return false;
    for (int i = 0; i < AV_NUM_DATA_POINTERS && frame->buf[i]; i++)
        memset(frame->buf[i]->data, 0, frame->buf[i]->size);
    return true;
}

/* Whether the samples fill all of a frame's bits; rgb0 and odd widths of yuyv422 leave some. */
static bool is_dense(const AVFrame *frame)
{
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    return av_pix_fmt_count_planes(frame->format) > 1 ||
           (av_get_bits_per_pixel(descriptor) == av_get_padded_bits_per_pixel(descriptor) &&
            format_fits(frame->format, frame->width, frame->height));
}

static void pack(const Canvas *canvas, AVFrame *frame, const MediaItem *item, const Picture *result)
{
    const PictureFormat *format = &canvas->source->info.format;
    const Orientation orientation = canvas->source->orientation;
    const int planes = picture_plane_count(format);
    if (frame->format == item->frame->format && frame->width == item->frame->width &&
        frame->height == item->frame->height && !is_dense(frame))
        av_frame_copy(frame, item->frame);
    for (int component = 0; component < planes + format_has_alpha(frame->format); component++) {
        Samples to = frame_samples(frame, component);
        if (component == planes && !format_has_alpha(item->frame->format)) {
            samples_fill_opaque(to);
            continue;
        }
        const Samples before = samples_upright(frame_samples(item->frame, component), orientation);
        if (!canvas->target->upright)
            to = samples_upright(to, orientation);
        if (canvas->target->compare)
            samples_copy(to, before);
        samples_copy(samples_right_part(to, before.width),
                     component < planes ? picture_samples(result, format, component) : before);
    }
}

/* A palette and its like cannot be made again from RGB; but a frame that has not changed need not be. */
static bool find_untouched(const Canvas *canvas, const MediaItem *item, bool *untouched, Error *error)
{
    const Shape *shape = &canvas->target->shape;
    const AVFrame *decoded = item->decoded;
    *untouched = false;
    if (!decoded || decoded->format != shape->format || format_is_repackable(shape->format) ||
        decoded->width != shape->width || decoded->height != shape->height)
        return true;
    uint8_t before[MEDIA_HASH_BYTES];
    uint8_t after[MEDIA_HASH_BYTES];
    if (!frame_hash(item->frame, before, error) || !frame_hash(canvas->stages[0], after, error))
        return false;
    *untouched = !memcmp(before, after, sizeof before);
    return true;
}

static bool convert(Canvas *canvas, Error *error)
{
    for (int i = 1; i < canvas->stage_count; i++) {
        if (!claim_stage(canvas, i, error))
            return false;
        if (format_is_float(canvas->shapes[i].format) != format_is_float(canvas->shapes[i - 1].format))
            light_convert(canvas->stages[i], canvas->stages[i - 1]);
        else if (!scaler_run(&canvas->scalers[i], canvas->stages[i], canvas->stages[i - 1], error))
            return false;
    }
    return true;
}

static bool finish(Canvas *canvas, const AVFrame *samples, const MediaItem *item, Error *error)
{
    const Target *target = canvas->target;
    AVFrame *frame = canvas->finished;
    if (!libav_had_memory(av_frame_ref(frame, samples) >= 0 &&
                              (samples == item->decoded || av_frame_copy_props(frame, item->frame) >= 0),
                          error))
        return false;
    const enum AVFieldOrder order = frame_field_order(item->frame);
    frame_prepare(frame, order == AV_FIELD_PROGRESSIVE ? canvas->source->field_order : order);
    frame_set_colour(frame, target->shape.colour);
    frame->sample_aspect_ratio = target->aspect;
    /* The container, if anything, says which way is up. */
    frame_remove_orientation(frame);
    return true;
}

AVFrame *canvas_paint(Canvas *canvas, const MediaItem *item, const Picture *result, Error *error)
{
    bool untouched = false;
    av_frame_unref(canvas->finished);
    if (!claim_stage(canvas, 0, error))
        return NULL;
    pack(canvas, canvas->stages[0], item, result);
    if (!find_untouched(canvas, item, &untouched, error) || !(untouched || convert(canvas, error)) ||
        !finish(canvas, untouched ? item->decoded : canvas->stages[canvas->stage_count - 1], item, error))
        return NULL;
    return canvas->finished;
}
