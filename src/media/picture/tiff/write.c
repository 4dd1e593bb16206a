#include <string.h>

#include "base/memory.h"
#include "media/picture/tiff/tags.h"
#include "media/pixel/pixel_format.h"

enum { JPEG_QUALITY = 95, ROWS_PER_STRIP = 16 };

/* How the source was stored if it was a TIFF, as far as that suits the new samples. */
typedef struct {
    TiffLayout layout;
    int compression, predictor, fill_order; /* the last two are 0 for no such tag */
    bool is_big, has_fax_options;
    uint16_t palette[3][AVPALETTE_COUNT];
} TiffStyle;

static bool compression_suits(int compression, const AVFrame *frame)
{
    switch (compression) {
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
        return frame->format == AV_PIX_FMT_MONOBLACK;
    case COMPRESSION_JPEG:
        return frame->format == AV_PIX_FMT_RGB24 || frame->format == AV_PIX_FMT_GRAY8;
    default:
        return compression == COMPRESSION_NONE || compression == COMPRESSION_PACKBITS ||
               compression == COMPRESSION_LZW || compression == COMPRESSION_DEFLATE ||
               compression == COMPRESSION_ZSTD || compression == COMPRESSION_LZMA;
    }
}

/* A frame has a palette only if it is the source's, untouched. The source has it with more bits. */
static void take_palette(TiffStyle *style, TIFF *source, int depth, const uint32_t *palette)
{
    uint16_t *colours[3] = {0};
    const int count =
        TIFFGetField(source, TIFFTAG_COLORMAP, &colours[0], &colours[1], &colours[2]) ? 1 << depth : 0;
    for (int i = 0; i < AVPALETTE_COUNT; i++) {
        for (int colour = 0; colour < 3; colour++) {
            const int coarse = (int)(palette[i] >> (16 - 8 * colour) & UINT8_MAX);
            style->palette[colour][i] =
                i < count && colours[colour][i] >> 8 == coarse ? colours[colour][i] : coarse * 257;
        }
    }
}

static bool follow_source(TiffStyle *style, const PictureFile *own, const AVFrame *frame, Error *error)
{
    TiffSession source = {0};
    if (!tiff_open_input(&source, own->packet->data, own->packet->size, error))
        return false;
    const TiffLayout layout = tiff_layout(source.tiff);
    if (layout.is_tiled && layout.tile_width % 16 == 0 && layout.tile_height % 16 == 0) {
        style->layout.is_tiled = true;
        style->layout.tile_width = layout.tile_width;
        style->layout.tile_height = layout.tile_height;
    }
    const int compression = tiff_short(source.tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (compression_suits(compression, frame))
        style->compression = compression;
    style->layout.is_planar =
        layout.is_planar && style->layout.channels > 1 && compression != COMPRESSION_JPEG;
    style->predictor = tiff_short(source.tiff, TIFFTAG_PREDICTOR, 0);
    uint16_t fill_order = 0;
    TIFFGetField(source.tiff, TIFFTAG_FILLORDER, &fill_order);
    style->fill_order = fill_order;
    if (frame->format == AV_PIX_FMT_PAL8)
        take_palette(style, source.tiff, layout.depth, (const void *)frame->data[1]);
    const uint32_t fax_tag =
        compression == COMPRESSION_CCITTFAX3 ? TIFFTAG_GROUP3OPTIONS : TIFFTAG_GROUP4OPTIONS;
    style->has_fax_options = style->compression == compression &&
                             (compression == COMPRESSION_CCITTFAX3 || compression == COMPRESSION_CCITTFAX4) &&
                             TIFFGetField(source.tiff, fax_tag, &(uint32_t){0});
    style->is_big = TIFFIsBigTIFF(source.tiff);
    tiff_close(&source);
    return true;
}

static bool choose_style(TiffStyle *style, const PictureWriting *writing, const AVFrame *frame, Error *error)
{
    static const int compressions[] = {COMPRESSION_NONE, COMPRESSION_PACKBITS, COMPRESSION_LZW,
                                       COMPRESSION_ADOBE_DEFLATE};
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const bool is_float = format_is_float(frame->format);
    *style = (TiffStyle){
        .layout = {frame->width, frame->height, frame->width, FFMIN(ROWS_PER_STRIP, frame->height),
                   .depth =
                       is_float && writing->origin && writing->origin->is_half ? 16 : format->comp[0].depth,
                   .channels = format->nb_components, .is_float = is_float},
        .compression = COMPRESSION_ADOBE_DEFLATE,
        .predictor = PREDICTOR_HORIZONTAL,
    };
    int named = -1;
    if ((writing->own && !follow_source(style, writing->own, frame, error)) ||
        !picture_named_option(writing, "compression_algo", "raw,packbits,lzw,deflate", &named, error))
        return false;
    style->compression = named < 0 ? style->compression : compressions[named];
    if (style->predictor > PREDICTOR_NONE)
        style->predictor = is_float                              ? PREDICTOR_FLOATINGPOINT
                           : format_is_repackable(frame->format) ? PREDICTOR_HORIZONTAL
                                                                 : PREDICTOR_NONE;
    return true;
}

static void set_style(TIFF *tiff, const TiffStyle *style, const PictureWriting *writing, const AVFrame *frame)
{
    const TiffLayout *layout = &style->layout;
    const bool is_jpeg = style->compression == COMPRESSION_JPEG;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, layout->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, layout->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, layout->depth);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, layout->channels);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, layout->is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, layout->is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, style->compression);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 frame->format == AV_PIX_FMT_PAL8 ? PHOTOMETRIC_PALETTE
                 : layout->channels < 3           ? PHOTOMETRIC_MINISBLACK
                 : is_jpeg                        ? PHOTOMETRIC_YCBCR
                                                  : PHOTOMETRIC_RGB);
    if (frame->format == AV_PIX_FMT_PAL8)
        TIFFSetField(tiff, TIFFTAG_COLORMAP, style->palette[0], style->palette[1], style->palette[2]);
    if (layout->channels % 2 == 0)
        TIFFSetField(
            tiff, TIFFTAG_EXTRASAMPLES, 1,
            &(uint16_t){writing->output->premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA});
    if (is_jpeg) {
        TIFFSetField(tiff, TIFFTAG_JPEGQUALITY, JPEG_QUALITY);
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        if (layout->channels == 3)
            TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1);
    }
    if (style->predictor && TIFFFindField(tiff, TIFFTAG_PREDICTOR, TIFF_ANY))
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, style->predictor);
    if (style->has_fax_options)
        TIFFSetField(
            tiff, style->compression == COMPRESSION_CCITTFAX3 ? TIFFTAG_GROUP3OPTIONS : TIFFTAG_GROUP4OPTIONS,
            0);
    if (style->fill_order)
        TIFFSetField(tiff, TIFFTAG_FILLORDER, FILLORDER_MSB2LSB);
    if (layout->is_tiled) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, layout->tile_width);
        TIFFSetField(tiff, TIFFTAG_TILELENGTH, layout->tile_height);
    } else {
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, layout->tile_height);
    }
}

static void fill_tile(const TiffLayout *layout, TiffTile tile, const AVFrame *frame, uint8_t *bytes)
{
    memset(bytes, 0, tiff_tile_row_bytes(layout) * layout->tile_height);
    for (ptrdiff_t y = 0; layout->depth == 1 && y < tile.height; y++)
        memcpy(bytes + y * tiff_tile_row_bytes(layout),
               frame->data[0] + (tile.y + y) * frame->linesize[0] + tile.x / 8, (tile.width + 7) / 8);
    for (int channel = 0; layout->depth > 1 && channel < layout->channels; channel++)
        if (!layout->is_planar || channel == tile.plane)
            samples_copy(
                tiff_tile_samples(layout, tile, bytes, channel),
                samples_part(frame_samples(frame, channel), tile.x, tile.y, tile.width, tile.height));
}

static bool write_tiles(TiffSession *session, const TiffLayout *layout, const AVFrame *frame, Error *error)
{
    const size_t row_bytes = tiff_tile_row_bytes(layout);
    uint8_t *bytes = memory_new(layout->tile_height, row_bytes, error);
    bool written = bytes;
    for (TiffTile tile = {0}; written && tiff_next_tile(layout, &tile);) {
        fill_tile(layout, tile, frame, bytes);
        const tmsize_t size =
            (tmsize_t)row_bytes * (layout->is_tiled ? (int)layout->tile_height : tile.height);
        written =
            (layout->is_tiled ? TIFFWriteEncodedTile(session->tiff, tile.number, bytes, size)
                              : TIFFWriteEncodedStrip(session->tiff, tile.number, bytes, size)) == size ||
            tiff_fail(session, error);
    }
    free(bytes);
    return written;
}

static bool write_by_libtiff(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    TiffStyle style;
    if (!choose_style(&style, writing, frame, error))
        return false;
    const char mode[] = {'w', tiff_is_big_endian(tiff_tag_source(writing)) ? 'b' : 'l',
                         style.is_big ? '8' : '4', 0};
    TiffSession session = {0};
    if (!tiff_open_output(&session, &writing->file, mode, error))
        return false;
    set_style(session.tiff, &style, writing, frame);
    const bool written = (tiff_set_tags(session.tiff, writing, frame) || tiff_fail(&session, error)) &&
                         write_tiles(&session, &style.layout, frame, error) &&
                         (TIFFFlush(session.tiff) || tiff_fail(&session, error));
    tiff_close(&session);
    return written;
}

/* libav writes the YCbCr that only it writes and reads. */
static bool write_tiff(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    return (format_planes(frame->format) == PLANES_YUV ? picture_write_by_libav(writing, frame, error)
                                                       : write_by_libtiff(writing, frame, error)) &&
           tiff_add_tags(writing, error);
}

#define FORMATS "rgb24,rgba,rgb48le,rgba64le,gray,ya8,gray16le,ya16le,monob,gbrpf32le,gbrapf32le,grayf32le"

/* TIFF's palette has no alpha, as that of another format may. */
static const char *pixel_formats(const PictureOutput *output)
{
    if (!output->own)
        return FORMATS;
    return format_planes(output->source_format) == PLANES_YUV && !output->reshaped ? FORMATS
               ",yuv444p,yuv440p,yuv422p,yuv420p,yuv411p,yuv410p"
                                                                                   : FORMATS ",pal8";
}

const PictureCodec picture_codec_tiff = {
    .read = read_tiff,
    .options = "compression_algo",
    .tag_kinds = ALL_TAG_KINDS,
    .keeps_orientation = true,
    .pixel_formats = pixel_formats,
    .write = write_tiff,
};
