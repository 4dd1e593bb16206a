#include "api/host_format.h"

#include <string.h>

#include "api/call.h"
#include "base/half.h"
#include "base/memory.h"
#include "frame/colour_tags.h"
#include "net/geometry.h"

/* Where one component lies in a host's frame. `first` and `step` count samples along a row. */
typedef struct {
    int plane, first, step;
} ComponentPlace;

enum { ALPHA = 3 };

struct HostLayout {
    const char *name;
    PlaneKind planes;
    int shift_x, shift_y;
    ComponentPlace components[4]; /* in a Picture's order, then alpha; a missing one has a step of 0 */
};

static const HostLayout layouts[] = {
    [NR_LAYOUT_YUV444] = {"YUV444", PLANES_YUV, 0, 0, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [NR_LAYOUT_YUV422] = {"YUV422", PLANES_YUV, 1, 0, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [NR_LAYOUT_YUV420] = {"YUV420", PLANES_YUV, 1, 1, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [NR_LAYOUT_YUV440] = {"YUV440", PLANES_YUV, 0, 1, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [NR_LAYOUT_YUV411] = {"YUV411", PLANES_YUV, 2, 0, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [NR_LAYOUT_YUV410] = {"YUV410", PLANES_YUV, 2, 2, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [NR_LAYOUT_RGB_PLANAR] = {"RGB_PLANAR", PLANES_RGB, 0, 0, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [NR_LAYOUT_GREY] = {"GREY", PLANES_GREY, 0, 0, {{0, 0, 1}}},
    [NR_LAYOUT_RGB] = {"RGB", PLANES_RGB, 0, 0, {{0, 0, 3}, {0, 1, 3}, {0, 2, 3}}},
    [NR_LAYOUT_BGR] = {"BGR", PLANES_RGB, 0, 0, {{0, 2, 3}, {0, 1, 3}, {0, 0, 3}}},
    [NR_LAYOUT_RGBA] = {"RGBA", PLANES_RGB, 0, 0, {{0, 0, 4}, {0, 1, 4}, {0, 2, 4}, {0, 3, 4}}},
    [NR_LAYOUT_BGRA] = {"BGRA", PLANES_RGB, 0, 0, {{0, 2, 4}, {0, 1, 4}, {0, 0, 4}, {0, 3, 4}}},
    [NR_LAYOUT_YUYV] = {"YUYV", PLANES_YUV, 1, 0, {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}},
    [NR_LAYOUT_UYVY] = {"UYVY", PLANES_YUV, 1, 0, {{0, 1, 2}, {0, 0, 4}, {0, 2, 4}}},
    [NR_LAYOUT_NV12] = {"NV12", PLANES_YUV, 1, 1, {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}},
    [NR_LAYOUT_P010] = {"P010", PLANES_YUV, 1, 1, {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}},
};

static bool has_valid_depth(const NrFormat *format)
{
    switch (format->layout) {
    case NR_LAYOUT_YUYV:
    case NR_LAYOUT_UYVY:
    case NR_LAYOUT_NV12:
        return !format->is_float && format->depth == 8;
    case NR_LAYOUT_P010:
        return !format->is_float && format->depth > 8 && format->depth <= 16;
    default:
        return format->is_float ? format->depth == 16 || format->depth == 32
                                : format->depth >= 8 && format->depth <= 16;
    }
}

static bool check_samples(const NrFormat *format, Error *error)
{
    if (format->width < 1 || format->height < 1 || format->width > MAX_PICTURE_SIDE ||
        format->height > MAX_PICTURE_SIDE)
        return FAIL_WITH(error, STATUS_USAGE, "the picture is %dx%d; each side must be from 1 to %d",
                         format->width, format->height, MAX_PICTURE_SIDE);
    if (format->layout < 1 || format->layout >= (int)COUNT_OF(layouts))
        return FAIL_WITH(error, STATUS_USAGE, "the layout %d is not an NrLayout", format->layout);
    const char *name = layouts[format->layout].name;
    if (!has_valid_depth(format))
        return FAIL_WITH(error, STATUS_USAGE, "the layout %s cannot have %s of %d bits", name,
                         format->is_float ? "floats" : "integers", format->depth);
    if ((format->layout == NR_LAYOUT_YUYV || format->layout == NR_LAYOUT_UYVY) && format->width % 2)
        return FAIL_WITH(error, STATUS_USAGE, "the layout %s needs an even width, not %d", name,
                         format->width);
    return true;
}

static bool check_tags(const NrFormat *format, Error *error)
{
    const struct {
        const char *name;
        int code, highest;
    } tags[] = {{"range", format->range, NR_RANGE_FULL},
                {"matrix", format->matrix, 255},
                {"primaries", format->primaries, 255},
                {"transfer", format->transfer, 255},
                {"chroma_location", format->chroma_location, 5}};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (tags[i].code < 0 || tags[i].code > tags[i].highest)
            return FAIL_WITH(error, STATUS_USAGE, "the format's %s is %d; it must be from 0 to %d",
                             tags[i].name, tags[i].code, tags[i].highest);
    return true;
}

static bool set_colour(PictureFormat *picture, const NrFormat *format, Error *error)
{
    const bool is_yuv = picture->planes == PLANES_YUV;
    if (picture->planes == PLANES_RGB || format->is_float)
        picture->full_range = true;
    else
        picture->full_range = format->range == NR_RANGE_UNKNOWN ? !is_yuv : format->range == NR_RANGE_FULL;
    const bool is_untagged_float = format->is_float && tag_is_missing(format->transfer);
    picture->transfer = is_untagged_float ? TRANSFER_LINEAR : transfer_of_tag(format->transfer);
    if (!set_primaries_from_tag(picture, format->primaries))
        set_primaries_from_tag(picture, guess_primaries_tag(format->transfer));
    set_chroma_site_from_tag(picture, format->chroma_location);

    int matrix = format->matrix;
    if (tag_is_missing(matrix))
        matrix = guess_matrix_tag(format->width, format->height, format->primaries, format->transfer);
    if (is_yuv && !set_matrix_from_tag(picture, matrix))
        return FAIL_WITH(error, STATUS_USAGE,
                         "the matrix with the code %d is not supported; convert to RGB first", matrix);
    return true;
}

bool host_format_init(HostFormat *host, const NrFormat *format, Error *error)
{
    if (!format)
        return FAIL_WITH(error, STATUS_USAGE, "the format is NULL");
    if (!api_check_size(format, format->size, sizeof *format, "NrFormat", error) ||
        !check_samples(format, error) || !check_tags(format, error))
        return false;
    const HostLayout *layout = &layouts[format->layout];
    *host = (HostFormat){.picture = {.width = format->width,
                                     .height = format->height,
                                     .planes = layout->planes,
                                     .depth = format->is_float ? FLOAT_DEPTH : format->depth,
                                     .chroma_shift_x = layout->shift_x,
                                     .chroma_shift_y = layout->shift_y},
                         .layout = layout,
                         .sample_bytes = (format->depth + 7) / 8,
                         .unused_low_bits = format->layout == NR_LAYOUT_P010 ? 16 - format->depth : 0,
                         .is_half = format->is_float && format->depth == 16};
    return set_colour(&host->picture, format, error);
}

bool host_frame_check(const HostFormat *host, const NrFrame *frame, Error *error)
{
    /* So that no row's address overflows. */
    const ptrdiff_t widest_stride = PTRDIFF_MAX / MAX_PICTURE_SIDE / 2;
    if (!api_check_size(frame, frame->size, sizeof *frame, "NrFrame", error))
        return false;
    for (int component = 0; component < picture_plane_count(&host->picture); component++) {
        const ComponentPlace *place = &host->layout->components[component];
        const ptrdiff_t row_bytes =
            (ptrdiff_t)picture_plane_width(&host->picture, component) * place->step * host->sample_bytes;
        const ptrdiff_t stride = frame->strides[place->plane];
        if (!frame->planes[place->plane])
            return FAIL_WITH(error, STATUS_USAGE, "plane %d of the frame is NULL", place->plane);
        if ((stride > -row_bytes && stride < row_bytes) || stride > widest_stride || stride < -widest_stride)
            return FAIL_WITH(error, STATUS_USAGE,
                             "plane %d of the frame has a stride of %td, but rows of %td bytes", place->plane,
                             stride, row_bytes);
    }
    return true;
}

static size_t alpha_row_bytes(const HostFormat *host)
{
    return host->layout->components[ALPHA].step ? (size_t)host->picture.width * (size_t)host->sample_bytes
                                                : 0;
}

size_t host_alpha_size(const HostFormat *host)
{
    return alpha_row_bytes(host) * (size_t)host->picture.height;
}

/* A row of one component. `step` is in bytes. */
typedef struct {
    uint8_t *first;
    ptrdiff_t step;
} SampleRow;

/* Inlined for each `bytes`, so that memcpy becomes one move. */
static inline void move_samples(SampleRow to, SampleRow from, int count, size_t bytes)
{
    for (int x = 0; x < count; x++)
        memcpy(to.first + x * to.step, from.first + x * from.step, bytes);
}

static void copy_row(SampleRow to, SampleRow from, int count, int bytes)
{
    if (to.step == bytes && from.step == bytes)
        memcpy(to.first, from.first, (size_t)count * (size_t)bytes);
    else if (bytes == 1)
        move_samples(to, from, count, 1);
    else if (bytes == 2)
        move_samples(to, from, count, 2);
    else
        move_samples(to, from, count, 4);
}

static void read_row(const HostFormat *host, SampleRow ours, SampleRow theirs, int count)
{
    for (int x = 0; x < count; x++) {
        uint16_t word = 0;
        memcpy(&word, theirs.first + x * theirs.step, sizeof word);
        if (host->is_half) {
            const float value = half_to_float(word);
            memcpy(ours.first + x * ours.step, &value, sizeof value);
        } else {
            word >>= host->unused_low_bits;
            memcpy(ours.first + x * ours.step, &word, sizeof word);
        }
    }
}

static void write_row(const HostFormat *host, SampleRow ours, SampleRow theirs, int count)
{
    for (int x = 0; x < count; x++) {
        uint16_t word = 0;
        if (host->is_half) {
            float value = 0;
            memcpy(&value, ours.first + x * ours.step, sizeof value);
            word = half_from_double(value);
        } else {
            memcpy(&word, ours.first + x * ours.step, sizeof word);
            word = (uint16_t)(word << host->unused_low_bits);
        }
        memcpy(theirs.first + x * theirs.step, &word, sizeof word);
    }
}

static SampleRow host_row(const HostFormat *host, const NrFrame *frame, int component, int y)
{
    const ComponentPlace *place = &host->layout->components[component];
    uint8_t *row = (uint8_t *)frame->planes[place->plane] + y * frame->strides[place->plane];
    return (SampleRow){row + place->first * host->sample_bytes, place->step * host->sample_bytes};
}

static void copy_frame(const HostFormat *host, const NrFrame *frame, const Picture *picture, uint8_t *alpha,
                       bool to_host)
{
    const PictureFormat *format = &host->picture;
    const bool converts = host->is_half || host->unused_low_bits > 0;
    for (int plane = 0; plane < picture_plane_count(format); plane++) {
        const int width = picture_plane_width(format, plane);
        for (int y = 0; y < picture_plane_height(format, plane); y++) {
            const SampleRow ours = {picture->planes[plane] + y * picture->strides[plane],
                                    picture_sample_bytes(format)};
            const SampleRow theirs = host_row(host, frame, plane, y);
            if (converts)
                (to_host ? write_row : read_row)(host, ours, theirs, width);
            else
                copy_row(to_host ? theirs : ours, to_host ? ours : theirs, width, host->sample_bytes);
        }
    }
    for (int y = 0; alpha && y < format->height; y++) {
        const SampleRow ours = {alpha + (size_t)y * alpha_row_bytes(host), host->sample_bytes};
        const SampleRow theirs = host_row(host, frame, ALPHA, y);
        copy_row(to_host ? theirs : ours, to_host ? ours : theirs, format->width, host->sample_bytes);
    }
}

void host_frame_read(const HostFormat *host, const NrFrame *frame, const Picture *picture, uint8_t *alpha)
{
    copy_frame(host, frame, picture, alpha, false);
}

void host_frame_write(const HostFormat *host, const NrFrame *frame, const Picture *picture, uint8_t *alpha)
{
    copy_frame(host, frame, picture, alpha, true);
}
