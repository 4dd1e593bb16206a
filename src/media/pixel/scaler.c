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
    sws_freeContext(scaler->whole);
    sws_freeContext(scaler->fields[0]);
    sws_freeContext(scaler->fields[1]);
    *scaler = (Scaler){.keeps_fields = scaler->keeps_fields};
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

static int chroma_shift_y(const Shape *shape)
{
    return av_pix_fmt_desc_get(shape->format)->log2_chroma_h;
}

/* Those that one context converts. */
typedef struct {
    int first, step, count;
} Lines;

/* In 256ths of a line's step. A field's chroma lies where the frame's does, so higher in the upper field. */
static int chroma_place_y(const Shape *shape, int site_y, Lines lines)
{
    const int line_of_chroma = lines.first << chroma_shift_y(shape);
    return (site_y * 128 + (line_of_chroma - lines.first) * 256) / lines.step;
}

/* `side` is "src" or "dst". */
static void describe(struct SwsContext *context, const char *side, const Shape *shape, Lines lines)
{
    int site_x = 0;
    int site_y = 0;
    chroma_site(shape, &site_x, &site_y);
    const struct {
        const char *suffix;
        int value;
    } options[] = {
        {"w", shape->width},          {"h", lines.count},
        {"_format", shape->format},   {"_range", is_full_range(shape)},
        {"_h_chr_pos", site_x * 128}, {"_v_chr_pos", chroma_place_y(shape, site_y, lines)},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(options); i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%s", side, options[i].suffix);
        av_opt_set_int(context, name, options[i].value, 0);
    }
}

enum { WHOLE_FRAME = -1 };

/* `field` is 0, 1 or WHOLE_FRAME. A field has only those lines that have whole lines of chroma. */
static Lines lines_of(const Scaler *scaler, int height, int field)
{
    const int shift = FFMAX(chroma_shift_y(&scaler->from), chroma_shift_y(&scaler->to));
    return field == WHOLE_FRAME ? (Lines){0, 1, height} : (Lines){field, 2, height / 2 >> shift << shift};
}

/* The frame as a whole does as well where no line takes anything from its neighbours. */
static bool goes_by_fields(const Scaler *scaler)
{
    const Shape *from = &scaler->from;
    const Shape *to = &scaler->to;
    return scaler->keeps_fields && lines_of(scaler, FFMIN(from->height, to->height), 0).count &&
           (from->height != to->height || chroma_shift_y(from) || chroma_shift_y(to));
}

static struct SwsContext *open_context(const Scaler *scaler, int field, Error *error)
{
    const Shape *from = &scaler->from;
    const Shape *to = &scaler->to;
    struct SwsContext *context = sws_alloc_context();
    if (!libav_had_memory(context, error))
        return NULL;
    describe(context, "src", from, lines_of(scaler, from->height, field));
    describe(context, "dst", to, lines_of(scaler, to->height, field));
    av_opt_set(context, "sws_flags", "bicubic+bitexact+accurate_rnd+full_chroma_int+full_chroma_inp", 0);
    if (sws_init_context(context, NULL, NULL) < 0) {
        sws_freeContext(context);
        error_set(error, STATUS_FAILED, "cannot convert %s to %s", av_get_pix_fmt_name(from->format),
                  av_get_pix_fmt_name(to->format));
        return NULL;
    }
    /* A side that is not YUV has no matrix of its own. */
    const int *from_matrix = coefficients(format_planes(from->format) == PLANES_YUV ? from : to);
    const int *to_matrix = format_planes(to->format) == PLANES_YUV ? coefficients(to) : from_matrix;
    sws_setColorspaceDetails(context, from_matrix, is_full_range(from), to_matrix, is_full_range(to), 0,
                             1 << 16, 1 << 16);
    return context;
}

typedef struct {
    uint8_t *data[4];
    int strides[4];
} Planes;

static Planes planes_of(const AVFrame *frame, Lines lines)
{
    Planes planes = {0};
    const int count = av_pix_fmt_count_planes(frame->format); /* a palette comes after them */
    for (int i = 0; i < 4 && frame->data[i]; i++) {
        planes.data[i] = frame->data[i] + (i < count ? (ptrdiff_t)lines.first * frame->linesize[i] : 0);
        planes.strides[i] = frame->linesize[i] * (i < count ? lines.step : 1);
    }
    return planes;
}

static bool convert(Scaler *scaler, AVFrame *to, const AVFrame *from, int field, Error *error)
{
    struct SwsContext **context = field == WHOLE_FRAME ? &scaler->whole : &scaler->fields[field];
    if (!*context)
        *context = open_context(scaler, field, error);
    const Lines lines = lines_of(scaler, from->height, field);
    const Planes in = planes_of(from, lines);
    const Planes out = planes_of(to, lines);
    return *context && libav_check(sws_scale(*context, (const uint8_t *const *)in.data, in.strides, 0,
                                             lines.count, out.data, out.strides),
                                   NULL, "cannot convert a frame", error);
}

bool scaler_run(Scaler *scaler, AVFrame *to, const AVFrame *from, Error *error)
{
    const Shape from_shape = frame_shape(from);
    const Shape to_shape = frame_shape(to);
    if (memcmp(&scaler->from, &from_shape, sizeof from_shape) != 0 ||
        memcmp(&scaler->to, &to_shape, sizeof to_shape) != 0) {
        scaler_release(scaler);
        scaler->from = from_shape;
        scaler->to = to_shape;
    }
    if (!goes_by_fields(scaler))
        return convert(scaler, to, from, WHOLE_FRAME, error);
    /* Any last lines that the fields leave out keep what the whole frame gives. */
    const bool fields_fill_it = 2 * lines_of(scaler, to->height, 0).count == to->height;
    return (fields_fill_it || convert(scaler, to, from, WHOLE_FRAME, error)) &&
           convert(scaler, to, from, 0, error) && convert(scaler, to, from, 1, error);
}
