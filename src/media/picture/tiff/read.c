#include <string.h>

#include "base/memory.h"
#include "media/picture/cmyk.h"
#include "media/picture/tiff/tags.h"

enum { MOST_CHANNELS = 64 };

typedef struct {
    TiffSession session;
    TiffLayout layout;
    int photometric, compression;
    int colours; /* how many channels they take */
    bool has_alpha;
} TiffReading;

static bool is_extra_samples(unsigned tag)
{
    return tag == TIFFTAG_EXTRASAMPLES;
}

/* FFmpeg and others write alpha without saying so. A channel that is declared to be something else is not. */
static void find_alpha(TiffReading *tiff, PictureReading *reading)
{
    uint16_t count = 0;
    uint16_t *kinds = NULL;
    TIFFGetField(tiff->session.tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const bool is_declared =
        count && tiff_directory_has((TiffBytes){reading->data, reading->size}, is_extra_samples);
    tiff->has_alpha = tiff->layout.channels > tiff->colours && tiff->photometric != PHOTOMETRIC_SEPARATED &&
                      tiff->photometric != PHOTOMETRIC_PALETTE &&
                      (!is_declared || kinds[0] != EXTRASAMPLE_UNSPECIFIED);
    reading->file->premultiplied = tiff->has_alpha && is_declared && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    if (tiff->layout.channels > tiff->colours + tiff->has_alpha)
        picture_file_add_extra(reading->file, EXTRA_LOST, "the further channels are dropped");
}

/* Where libav decodes such a file, this is the format that it gives, since hashes depend on it. */
static enum AVPixelFormat choose_format(const TiffReading *tiff)
{
    static const enum AVPixelFormat formats[3][3][2] = {
        {{AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8},
         {AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
         {AV_PIX_FMT_GBRP, AV_PIX_FMT_GBRAP}},
        {{AV_PIX_FMT_GRAY16LE, AV_PIX_FMT_YA16LE},
         {AV_PIX_FMT_RGB48LE, AV_PIX_FMT_RGBA64LE},
         {AV_PIX_FMT_GBRP16LE, AV_PIX_FMT_GBRAP16LE}},
        {{AV_PIX_FMT_GRAYF32, AV_PIX_FMT_GBRAPF32},
         {AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32},
         {AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32}},
    };
    const TiffLayout *layout = &tiff->layout;
    if (tiff->photometric == PHOTOMETRIC_PALETTE)
        return AV_PIX_FMT_PAL8;
    if (tiff->photometric == PHOTOMETRIC_SEPARATED)
        return layout->depth > 8 ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA;
    if (layout->depth == 1 && layout->channels == 1)
        return AV_PIX_FMT_MONOBLACK;
    const int size = layout->is_float ? 2 : layout->depth > 8;
    const enum AVPixelFormat format =
        formats[size][tiff->colours == 1 ? 0 : 1 + layout->is_planar][tiff->has_alpha];
    return size == 1 && TIFFIsBigEndian(tiff->session.tiff) ? av_pix_fmt_swap_endianness(format) : format;
}

static uint16_t bits_at(const uint8_t *row, size_t first, int count)
{
    unsigned value = 0;
    for (size_t bit = first; bit < first + count; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return (uint16_t)value;
}

/* For samples that are packed into bits, or wider than a frame's. */
static void copy_unusual_samples(const TiffReading *tiff, Samples to, const uint8_t *tile, int channel)
{
    const TiffLayout *layout = &tiff->layout;
    for (int y = 0; y < to.height; y++, tile += tiff_tile_row_bytes(layout)) {
        for (int x = 0; x < to.width; x++) {
            const size_t index = layout->is_planar ? (size_t)x : (size_t)x * layout->channels + channel;
            const Samples pixel = samples_part(to, x, y, 1, 1);
            if (layout->is_float) {
                samples_copy(pixel,
                             samples_of_floats(&(float){(float)((const double *)tile)[index]}, 1, 1, 1));
                continue;
            }
            const uint16_t code = layout->depth == 32 ? ((const uint32_t *)tile)[index] >> 16
                                                      : bits_at(tile, index * layout->depth, layout->depth);
            const int depth = tiff->photometric == PHOTOMETRIC_PALETTE ? 8 : FFMIN(layout->depth, 16);
            samples_copy(pixel, samples_of_plane(&code, sizeof code, 1, 1, depth, sizeof code));
        }
    }
}

static void place_tile(const TiffReading *tiff, TiffTile tile, const uint8_t *bytes, AVFrame *frame)
{
    const TiffLayout *layout = &tiff->layout;
    if (frame->format == AV_PIX_FMT_MONOBLACK) {
        for (ptrdiff_t y = 0; y < tile.height; y++)
            memcpy(frame->data[0] + (tile.y + y) * frame->linesize[0] + tile.x / 8,
                   bytes + y * tiff_tile_row_bytes(layout), (tile.width + 7) / 8);
        return;
    }
    const int components = av_pix_fmt_desc_get(frame->format)->nb_components;
    const bool is_usual =
        layout->depth == 8 || layout->depth == 16 || (layout->depth == 32 && layout->is_float);
    for (int component = 0; component < components; component++) {
        /* libav has no grey floats with alpha, so that grey goes into all three colours. */
        const bool is_alpha = tiff->has_alpha && component == components - 1;
        const int channel = is_alpha ? tiff->colours : FFMIN(component, tiff->colours - 1);
        const Samples to =
            samples_part(frame_samples(frame, component), tile.x, tile.y, tile.width, tile.height);
        if (layout->is_planar && channel != tile.plane)
            continue;
        if (is_usual)
            samples_copy(to, tiff_tile_samples(layout, tile, bytes, channel));
        else
            copy_unusual_samples(tiff, to, bytes, channel);
    }
}

static bool read_tiles(TiffReading *tiff, AVFrame *frame, Error *error)
{
    const TiffLayout *layout = &tiff->layout;
    const size_t row_bytes = tiff_tile_row_bytes(layout);
    uint8_t *bytes = memory_new_sparse(row_bytes * layout->tile_height, error);
    bool read = bytes;
    for (TiffTile tile = {0}; read && tiff_next_tile(layout, &tile);) {
        const tmsize_t size =
            (tmsize_t)row_bytes * (layout->is_tiled ? (int)layout->tile_height : tile.height);
        const tmsize_t got = layout->is_tiled
                                 ? TIFFReadEncodedTile(tiff->session.tiff, tile.number, bytes, size)
                                 : TIFFReadEncodedStrip(tiff->session.tiff, tile.number, bytes, size);
        read = (got == size && !tiff->session.complaint.status) || tiff_fail(&tiff->session, error);
        if (read)
            place_tile(tiff, tile, bytes, frame);
    }
    free(bytes);
    return read;
}

static void read_palette(const TiffReading *tiff, uint32_t *palette)
{
    uint16_t *red = NULL;
    uint16_t *green = NULL;
    uint16_t *blue = NULL;
    const int count =
        TIFFGetField(tiff->session.tiff, TIFFTAG_COLORMAP, &red, &green, &blue) ? 1 << tiff->layout.depth : 0;
    /* Some old programs store 8 bits where 16 belong. */
    int shift = 0;
    for (int i = 0; i < count; i++)
        shift = (red[i] | green[i] | blue[i]) > UINT8_MAX ? 8 : shift;
    memset(palette, 0, AVPALETTE_SIZE);
    for (int i = 0; i < AVPALETTE_COUNT; i++)
        palette[i] =
            0xffU << 24 | (i < count ? red[i] >> shift << 16 | green[i] >> shift << 8 | blue[i] >> shift : 0);
}

static void invert_grey(AVFrame *frame)
{
    const AVComponentDescriptor *grey = av_pix_fmt_desc_get(frame->format)->comp;
    const bool is_bits = frame->format == AV_PIX_FMT_MONOBLACK;
    const int count = is_bits ? (frame->width + 7) / 8 : frame->width;
    for (ptrdiff_t y = 0; y < frame->height; y++)
        for (ptrdiff_t x = 0; x < count; x++)
            for (int byte = 0; byte < (grey->depth + 7) / 8; byte++)
                frame->data[0][y * frame->linesize[0] + x * grey->step + byte] ^= UINT8_MAX;
}

/* libtiff's own conversion, which knows every subsampling and the old form of JPEG. */
static bool read_luma_chroma(TiffReading *tiff, AVFrame *frame, Error *error)
{
    const int width = (int)tiff->layout.width;
    const int height = (int)tiff->layout.height;
    if (!picture_allocate(frame, width, height, AV_PIX_FMT_RGB24, error))
        return false;
    uint32_t *pixels = memory_new((size_t)width * height, sizeof *pixels, error);
    const int as_stored = tiff_short(tiff->session.tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    const bool read =
        pixels && (TIFFReadRGBAImageOriented(tiff->session.tiff, width, height, pixels, as_stored, 1) ||
                   tiff_fail(&tiff->session, error));
    for (int component = 0; read && component < 3; component++) {
        Samples from =
            samples_of_plane(pixels, (ptrdiff_t)sizeof *pixels * width, width, height, 8, sizeof *pixels);
        from.shift = 8 * component;
        samples_copy(frame_samples(frame, component), from);
    }
    free(pixels);
    return read;
}

/* As FFmpeg writes the frames of a video. */
static bool is_video_frame(const TiffReading *tiff, const PictureFile *file)
{
    const float *levels = NULL;
    TIFF *handle = tiff->session.tiff;
    return TIFFGetField(handle, TIFFTAG_REFERENCEBLACKWHITE, &levels) && levels[0] >= 15 && levels[0] <= 16 &&
           !tiff->layout.is_tiled && !tiff->layout.is_planar && tiff->layout.depth == 8 && file->lossless &&
           !TIFFIsBigEndian(handle) && !TIFFIsBigTIFF(handle) && !file->tags.blocks[TAG_PROFILE];
}

static bool check_kind(const TiffReading *tiff, const PictureReading *reading, Error *error)
{
    const TiffLayout *layout = &tiff->layout;
    TIFF *handle = tiff->session.tiff;
    uint32_t subfile = 0;
    uint16_t inner_count = 0;
    void *inner = NULL;
    TIFFGetField(handle, TIFFTAG_SUBFILETYPE, &subfile);
    TIFFGetField(handle, TIFFTAG_SUBIFD, &inner_count, &inner);
    if (((subfile & FILETYPE_REDUCEDIMAGE) && inner_count) ||
        picture_file_find(reading->file, 12, "CR\2\0", 4))
        return FAIL(error,
                    "it is a camera's raw file, whose first picture is only a preview: develop it first");
    if (!TIFFIsCODECConfigured(tiff->compression))
        return FAIL(error, "this libtiff does not support TIFF's compression %d", tiff->compression);
    const int kind = tiff_short(handle, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const bool depth_is_known = layout->is_float
                                    ? layout->depth == 16 || layout->depth == 32 || layout->depth == 64
                                    : (layout->depth >= 1 && layout->depth <= 16) || layout->depth == 32;
    if (!depth_is_known || (kind != SAMPLEFORMAT_UINT && kind != SAMPLEFORMAT_VOID && !layout->is_float))
        return FAIL(error, "a TIFF of %s%d-bit samples is not supported",
                    kind == SAMPLEFORMAT_INT ? "signed " : "", layout->depth);
    if (layout->channels < tiff->colours || layout->channels > MOST_CHANNELS || !layout->tile_width ||
        !layout->tile_height || layout->tile_width > MEDIA_MAX_SIDE || layout->tile_height > MEDIA_MAX_SIDE)
        return FAIL(error, "a TIFF of %d channels in tiles of %ux%u is not supported", layout->channels,
                    layout->tile_width, layout->tile_height);
    return true;
}

static bool check_colours(const TiffReading *tiff, Error *error)
{
    const bool is_float = tiff->layout.is_float;
    switch (tiff->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_CFA:
        return true;
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_YCBCR:
    case PHOTOMETRIC_SEPARATED:
        return !is_float || FAIL(error, "a TIFF of floats must be RGB, or grey with black at 0");
    case PHOTOMETRIC_PALETTE:
        return tiff->layout.depth <= 8 ||
               FAIL(error, "a TIFF's palette of over 256 colours is not supported");
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        return FAIL(error, "a TIFF in Lab colours is not supported: convert it to RGB");
    default:
        return FAIL(error, "a TIFF with the photometric interpretation %d is not supported",
                    tiff->photometric);
    }
}

static bool read_samples(TiffReading *tiff, PictureReading *reading, AVFrame *frame, Error *error)
{
    PictureFile *file = reading->file;
    const TiffLayout *layout = &tiff->layout;
    find_alpha(tiff, reading);
    file->is_half = layout->is_float && layout->depth == 16;
    if (layout->depth == (layout->is_float ? 64 : 32))
        picture_file_add_extra(file, EXTRA_LOST, "the samples are reduced to half their bits");
    if (!picture_allocate(frame, layout->width, layout->height, choose_format(tiff), error) ||
        !read_tiles(tiff, frame, error))
        return false;
    if (tiff->photometric == PHOTOMETRIC_PALETTE)
        read_palette(tiff, (void *)frame->data[1]);
    if (tiff->photometric == PHOTOMETRIC_MINISWHITE)
        invert_grey(frame);
    if (tiff->photometric != PHOTOMETRIC_SEPARATED)
        return true;
    if (!cmyk_to_rgb(file, frame, error))
        return false;
    if (layout->depth > 8)
        file->stored_format = AV_PIX_FMT_RGB48;
    else
        frame->format = AV_PIX_FMT_RGB0;
    return true;
}

static bool read_session(TiffReading *tiff, PictureReading *reading, AVFrame *frame, Error *error)
{
    TIFF *handle = tiff->session.tiff;
    tiff->layout = tiff_layout(handle);
    tiff->compression = tiff_short(handle, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    uint16_t photometric = tiff->layout.channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISWHITE;
    TIFFGetField(handle, TIFFTAG_PHOTOMETRIC, &photometric);
    tiff->photometric = photometric;
    tiff->colours = photometric == PHOTOMETRIC_SEPARATED                                 ? 4
                    : photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR ? 3
                                                                                         : 1;
    const bool is_old_jpeg = tiff->compression == COMPRESSION_OJPEG;
    reading->file->lossless = tiff->compression != COMPRESSION_JPEG && !is_old_jpeg;
    if (photometric == PHOTOMETRIC_YCBCR && tiff->layout.channels == 1)
        tiff->photometric = PHOTOMETRIC_MINISBLACK, tiff->colours = 1;
    if (!picture_size_check((int)FFMIN(tiff->layout.width, INT_MAX), (int)FFMIN(tiff->layout.height, INT_MAX),
                            error) ||
        !check_kind(tiff, reading, error) || !check_colours(tiff, error) ||
        !tiff_read_tags(handle, reading, error))
        return false;
    if (photometric == PHOTOMETRIC_CFA ||
        (photometric == PHOTOMETRIC_YCBCR && is_video_frame(tiff, reading->file)))
        return true;
    if (tiff->photometric == PHOTOMETRIC_YCBCR) {
        if (tiff->compression != COMPRESSION_JPEG || tiff->layout.is_planar)
            return read_luma_chroma(tiff, frame, error);
        TIFFSetField(handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    return read_samples(tiff, reading, frame, error);
}

bool read_tiff(PictureReading *reading, AVFrame *frame, Error *error)
{
    TiffReading tiff = {0};
    const bool read = tiff_open_input(&tiff.session, reading->data, reading->size, error) &&
                      read_session(&tiff, reading, frame, error);
    tiff_close(&tiff.session);
    return read;
}
