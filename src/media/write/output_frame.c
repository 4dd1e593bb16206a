#include "media/write/output_frame.h"

#include "base/memory.h"
#include "media/compat.h"
#include "media/picture/light.h"
#include "media/pixel/bilevel.h"
#include "media/pixel/linear_light.h"
#include "media/pixel/pixel_format.h"
#include "media/pixel/scaler.h"
#include "media/write/labels.h"

enum { MOST_STAGES = 3 };

/*
 * The result is packed into the first stage, and converted from each to the next. Mostly there is only
 * one.
 */
struct OutputFrame {
    const OutputFormat *output;
    const Source *source;
    int stage_count;
    Shape shapes[MOST_STAGES];
    AVFrame *stages[MOST_STAGES];
    Scaler scalers[MOST_STAGES];
    AVFrame *finished;

    /* For a source with an odd matrix. An output with that matrix is packed from stored samples, any other
     * from RGB. */
    bool packs_rgb;
    Picture recoded; /* the result as stored samples, or for --compare the source as RGB */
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

static void plan_stages(OutputFrame *out)
{
    const Source *source = out->source;
    const Crop crop = out->output->cut_off;
    Shape uncropped = out->output->shape;
    uncropped.width += crop.left + crop.right;
    uncropped.height += crop.top + crop.bottom;
    const Shape *last = &uncropped;
    const bool turned = out->output->upright && source->orientation.transpose;
    Shape first = {last->width, last->height,
                   turned ? format_transposed(source->shape.format) : source->shape.format,
                   colour_resolve(&source->shape)};
    out->packs_rgb = source->odd_matrix && (format_planes(last->format) != PLANES_YUV ||
                                            last->colour.matrix != first.colour.matrix);
    if (out->packs_rgb) {
        first.format = format_has_alpha(first.format) ? AV_PIX_FMT_GBRAP16 : AV_PIX_FMT_GBRP16;
        first.colour = colour_resolve(&first);
    }
    const bool from_floats = format_is_float(first.format);
    const bool relit = from_floats != format_is_float(last->format);
    Shape codes = from_floats ? *last : first;
    codes.format = light_code_format(from_floats ? first.format : last->format);
    codes.colour.range = AVCOL_RANGE_JPEG;
    if (!packs_directly(&first, relit ? &codes : last))
        out->shapes[out->stage_count++] = first;
    if (relit)
        out->shapes[out->stage_count++] = codes;
    out->shapes[out->stage_count++] = *last;
}

OutputFrame *output_frame_open(const OutputFormat *output, const Source *source, Error *error)
{
    OutputFrame *out = memory_new(1, sizeof *out, error);
    if (!out)
        return NULL;
    *out = (OutputFrame){.output = output, .source = source, .finished = av_frame_alloc()};
    plan_stages(out);
    bool allocated = out->finished;
    for (int i = 0; i < out->stage_count; i++) {
        out->stages[i] = av_frame_alloc();
        out->scalers[i].keeps_fields = output->keeps_fields;
        allocated = allocated && out->stages[i];
    }
    const PictureFormat *recoded = out->packs_rgb ? &source->info.format : &source->stored_format;
    if (libav_had_memory(allocated, error) &&
        (!source->odd_matrix || picture_open(&out->recoded, recoded, error)))
        return out;
    output_frame_close(out);
    return NULL;
}

void output_frame_close(OutputFrame *out)
{
    if (!out)
        return;
    for (int i = 0; i < MOST_STAGES; i++) {
        av_frame_free(&out->stages[i]);
        scaler_release(&out->scalers[i]);
    }
    av_frame_free(&out->finished);
    picture_close(&out->recoded);
    free(out);
}

/* Keeps the buffers unless the encoder still has them. New ones are cleared, for the bits between samples. */
static bool claim_stage(OutputFrame *out, int stage, Error *error)
{
    AVFrame *frame = out->stages[stage];
    if (av_frame_is_writable(frame))
        return true;
    av_frame_unref(frame);
    if (!frame_allocate(frame, &out->shapes[stage], error))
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

static void pack(const OutputFrame *out, AVFrame *frame, const MediaItem *item, const Picture *result)
{
    const PictureFormat *format = out->packs_rgb ? &out->source->info.format : &out->source->stored_format;
    const Orientation orientation = out->source->orientation;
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
        const Samples before = out->packs_rgb && component < planes
                                   ? picture_samples(&out->recoded, format, component)
                                   : samples_upright(frame_samples(item->frame, component), orientation);
        if (!out->output->upright)
            to = samples_upright(to, orientation);
        if (out->output->compare)
            samples_copy(to, before);
        samples_copy(samples_right_part(to, before.width),
                     component < planes ? picture_samples(result, format, component) : before);
        if (component == planes || !out->output->picture.multiplies_first)
            continue;
        picture_multiply_again(samples_right_part(to, before.width), item->frame, component, orientation);
        if (out->output->compare)
            picture_multiply_again(to, item->frame, component, orientation);
    }
}

/* A palette and its like cannot be made again from RGB; but a frame that has not changed need not be. */
static bool find_untouched(const OutputFrame *out, const MediaItem *item, bool *untouched, Error *error)
{
    const Shape *shape = &out->output->shape;
    const AVFrame *decoded = item->decoded;
    *untouched = false;
    if (!decoded || decoded->format != shape->format || format_is_repackable(shape->format) ||
        decoded->width != shape->width || decoded->height != shape->height)
        return true;
    uint8_t before[MEDIA_HASH_BYTES];
    uint8_t after[MEDIA_HASH_BYTES];
    if (!frame_hash(item->frame, before, error) || !frame_hash(out->stages[0], after, error))
        return false;
    *untouched = !memcmp(before, after, sizeof before);
    return true;
}

static bool convert(OutputFrame *out, Error *error)
{
    const PictureOutput *picture = &out->output->picture;
    if (picture->converts_gamut && !picture_convert_gamut(out->stages[0], &out->source->info.format, error))
        return false;
    for (int i = 1; i < out->stage_count; i++) {
        if (!claim_stage(out, i, error))
            return false;
        if (format_is_float(out->shapes[i].format) != format_is_float(out->shapes[i - 1].format))
            light_convert(out->stages[i], out->stages[i - 1]);
        else if (format_is_bilevel(out->shapes[i].format) && format_is_bilevel(out->source->decoded_format))
            bilevel_from_grey(out->stages[i], out->stages[i - 1]);
        else if (!scaler_run(&out->scalers[i], out->stages[i], out->stages[i - 1], error))
            return false;
    }
    if (picture->premultiplied && !picture->multiplies_first)
        picture_multiply_by_alpha(out->stages[out->stage_count - 1]);
    return true;
}

static bool finish(OutputFrame *out, const AVFrame *samples, const MediaItem *item, Error *error)
{
    const OutputFormat *output = out->output;
    AVFrame *frame = out->finished;
    if (!libav_had_memory(av_frame_ref(frame, samples) >= 0 &&
                              (samples == item->decoded || av_frame_copy_props(frame, item->frame) >= 0),
                          error))
        return false;
    const enum AVFieldOrder order = frame_field_order(item->frame);
    frame_prepare(frame, order == AV_FIELD_PROGRESSIVE ? out->source->field_order : order);
    frame_set_colour(frame, output->shape.colour);
    frame->sample_aspect_ratio = output->aspect;
    /* The container, if anything, says which way is up. */
    frame_remove_orientation(frame);
    if (!crop_hides_something(output->cut_off))
        return true;
    /* Packed formats such as yuyv422 can be cut only between pairs of pixels. */
    const int shift =
        av_pix_fmt_count_planes(frame->format) == 1 ? av_pix_fmt_desc_get(frame->format)->log2_chroma_w : 0;
    frame->crop_left = output->cut_off.left >> shift << shift;
    frame->crop_right = frame->width - output->shape.width - frame->crop_left;
    frame->crop_top = output->cut_off.top;
    frame->crop_bottom = output->cut_off.bottom;
    return libav_check(av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED), NULL, "cannot crop a frame",
                       error);
}

AVFrame *output_frame_make(OutputFrame *out, const MediaItem *item, const Picture *result, Error *error)
{
    bool untouched = false;
    av_frame_unref(out->finished);
    if (!claim_stage(out, 0, error))
        return NULL;
    if (out->packs_rgb && out->output->compare) {
        item_fill_picture(item, &out->recoded);
    } else if (out->source->odd_matrix && !out->packs_rgb) {
        odd_matrix_from_rgb(out->source->odd_matrix, &out->recoded, &item->stored, result);
        result = &out->recoded;
    }
    pack(out, out->stages[0], item, result);
    if (out->output->labels)
        labels_draw(out->stages[0], colour_resolve(&out->shapes[0]));
    if (!find_untouched(out, item, &untouched, error) || !(untouched || convert(out, error)) ||
        !finish(out, untouched ? item->decoded : out->stages[out->stage_count - 1], item, error))
        return NULL;
    return out->finished;
}
