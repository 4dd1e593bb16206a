#include "media/pixel/scaler.h"

#include <libavutil/opt.h>
#include <libswscale/swscale.h>

#include "media/pixel/pixel_format.h"

Shape frame_shape(const AVFrame *frame)
{
    return (Shape){frame->width, frame->height, frame->format, frame_colour(frame)};
}

bool frame_allocate(AVFrame *frame, const Shape *shape, Error *error)
{
    frame->width = shape->width;
    frame->height = shape->height;
    frame->format = shape->format;
    frame_set_colour(frame, shape->colour);
    return libav_check(av_frame_get_buffer(frame, 0), NULL, "cannot hold a frame", error);
}

void scaler_release(Scaler *scaler)
{
    sws_freeContext(scaler->context);
    scaler->context = NULL;
}

/* The two names of BT.601 give one table. */
static const int *coefficients(const Shape *shape)
{
    const enum AVColorSpace matrix = colour_resolve(shape).matrix;
    return sws_getCoefficients(matrix == AVCOL_SPC_SMPTE170M ? SWS_CS_ITU601 : (int)matrix);
}

static bool is_full_range(const Shape *shape)
{
    return colour_resolve(shape).range == AVCOL_RANGE_JPEG;
}

bool same_coding(const Shape *a, const Shape *b)
{
    return is_full_range(a) == is_full_range(b) &&
           (format_planes(a->format) != PLANES_YUV || coefficients(a) == coefficients(b));
}

/* `side` is "src" or "dst". */
static void describe(struct SwsContext *context, const char *side, const Shape *shape)
{
    int site_x = 0;
    int site_y = 0;
    chroma_site(shape, &site_x, &site_y);
    const struct {
        const char *suffix;
        int value;
    } options[] = {
        {"w", shape->width},          {"h", shape->height},
        {"_format", shape->format},   {"_range", is_full_range(shape)},
        {"_h_chr_pos", site_x * 128}, {"_v_chr_pos", site_y * 128},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(options); i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%s", side, options[i].suffix);
        av_opt_set_int(context, name, options[i].value, 0);
    }
}

static bool set_up(Scaler *scaler, const Shape *to, const Shape *from, Error *error)
{
    scaler_release(scaler);
    struct SwsContext *context = sws_alloc_context();
    if (!libav_had_memory(context, error))
        return false;
    describe(context, "src", from);
    describe(context, "dst", to);
    av_opt_set(context, "sws_flags", "bicubic+bitexact+accurate_rnd+full_chroma_int+full_chroma_inp", 0);
    if (sws_init_context(context, NULL, NULL) < 0) {
        sws_freeContext(context);
        return FAIL(error, "cannot convert %s to %s", av_get_pix_fmt_name(from->format),
                    av_get_pix_fmt_name(to->format));
    }
    /* A side that is not YUV has no matrix of its own. */
    const int *from_matrix = coefficients(format_planes(from->format) == PLANES_YUV ? from : to);
    const int *to_matrix = format_planes(to->format) == PLANES_YUV ? coefficients(to) : from_matrix;
    sws_setColorspaceDetails(context, from_matrix, is_full_range(from), to_matrix, is_full_range(to), 0,
                             1 << 16, 1 << 16);
    *scaler = (Scaler){context, *from, *to};
    return true;
}

bool scaler_run(Scaler *scaler, AVFrame *to, const AVFrame *from, Error *error)
{
    const Shape from_shape = frame_shape(from);
    const Shape to_shape = frame_shape(to);
    const bool ready = scaler->context && !memcmp(&scaler->from, &from_shape, sizeof from_shape) &&
                       !memcmp(&scaler->to, &to_shape, sizeof to_shape);
    return (ready || set_up(scaler, &to_shape, &from_shape, error)) &&
           libav_check(sws_scale(scaler->context, (const uint8_t *const *)from->data, from->linesize, 0,
                                 from->height, to->data, to->linesize),
                       NULL, "cannot convert a frame", error);
}
