#include "media/picture/png_codec.h"

#include <png.h>

#include <libavutil/intreadwrite.h>

#include "media/option_values.h"
#include "media/pixel/pixel_format.h"

enum {
    SIGNATURE_BYTES = 8,
    CHUNK_OVERHEAD = 12,
    WIDTH_OFFSET = 16,
    HEIGHT_OFFSET = 20,
    COLOUR_TYPE_OFFSET = 25
};

static const enum AVPixelFormat formats[] = {
    AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA,      AV_PIX_FMT_RGB48BE,  AV_PIX_FMT_RGBA64BE,
    AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8,       AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_YA16BE,
    AV_PIX_FMT_PAL8,  AV_PIX_FMT_MONOBLACK, AV_PIX_FMT_NONE,
};

const enum AVPixelFormat *png_pixel_formats(void)
{
    return formats;
}

static int colour_type(enum AVPixelFormat format)
{
    if (format == AV_PIX_FMT_PAL8)
        return PNG_COLOR_TYPE_PALETTE;
    return (format_planes(format) == PLANES_RGB ? PNG_COLOR_MASK_COLOR : 0) |
           (format_has_alpha(format) ? PNG_COLOR_MASK_ALPHA : 0);
}

static int bit_depth(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->comp[0].depth;
}

static void on_error(png_structp png, const char *message)
{
    error_set(png_get_error_ptr(png), STATUS_FAILED, "PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    av_log(NULL, AV_LOG_WARNING, "libpng: %s\n", message);
}

typedef struct {
    const uint8_t *name, *data;
    size_t size;
} Chunk;

/* Steps through a file's chunks. `offset` starts at SIGNATURE_BYTES. */
static bool next_chunk(const AVBufferRef *file, size_t *offset, Chunk *chunk)
{
    if (*offset + CHUNK_OVERHEAD > file->size)
        return false;
    const uint8_t *at = file->data + *offset;
    *chunk = (Chunk){at + 4, at + 8, AV_RB32(at)};
    *offset += chunk->size + CHUNK_OVERHEAD;
    return *offset <= file->size && memcmp(chunk->name, "IEND", 4) != 0;
}

static bool chunk_in(const Chunk *chunk, const char *names)
{
    char name[5] = {0};
    memcpy(name, chunk->name, 4);
    return name_in(name, names);
}

static void read_bytes(png_structp png, uint8_t *bytes, size_t size)
{
    AVBufferRef *rest = png_get_io_ptr(png);
    if (size > rest->size)
        png_error(png, "the file is cut short");
    memcpy(bytes, rest->data, size);
    rest->data += size;
    rest->size -= size;
}

static enum AVPixelFormat choose_format(png_structp png, png_infop info)
{
    const int depth = png_get_bit_depth(png, info);
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
        png_set_packing(png);
    else if (depth > 1 || png_get_valid(png, info, PNG_INFO_tRNS))
        png_set_expand(png);
    png_read_update_info(png, info);
    const enum AVPixelFormat *format = formats;
    while (*format != AV_PIX_FMT_NONE && (colour_type(*format) != png_get_color_type(png, info) ||
                                          bit_depth(*format) != png_get_bit_depth(png, info)))
        format++;
    return *format;
}

static void read_palette(png_structp png, png_infop info, uint32_t *palette)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int colour_count = 0;
    int alpha_count = 0;
    png_get_PLTE(png, info, &colours, &colour_count);
    png_get_tRNS(png, info, &alphas, &alpha_count, NULL);
    for (ptrdiff_t i = 0; i < AVPALETTE_COUNT; i++) {
        const png_color colour = i < colour_count ? colours[i] : (png_color){0};
        const uint32_t alpha = i < alpha_count ? alphas[i] : UINT8_MAX;
        palette[i] = alpha << 24 | colour.red << 16 | colour.green << 8 | colour.blue;
    }
}

static void read_profile(png_structp png, png_infop info, AVFrame *frame)
{
    char *name = NULL;
    uint8_t *profile = NULL;
    png_uint_32 size = 0;
    int compression = 0;
    if (!png_get_iCCP(png, info, &name, &compression, &profile, &size))
        return;
    AVFrameSideData *side = av_frame_new_side_data(frame, AV_FRAME_DATA_ICC_PROFILE, size);
    if (!side)
        png_error(png, "out of memory");
    memcpy(side->data, profile, size);
}

static bool read_picture(png_structp png, png_infop info, AVFrame *frame, Error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    frame->width = (int)png_get_image_width(png, info);
    frame->height = (int)png_get_image_height(png, info);
    if (!picture_size_check(frame->width, frame->height, error))
        return false;
    const int passes = png_set_interlace_handling(png);
    frame->format = choose_format(png, info);
    if (!libav_check(av_frame_get_buffer(frame, 0), NULL, "cannot hold the picture", error))
        return false;
    if (frame->format == AV_PIX_FMT_MONOBLACK) /* libpng leaves the last bits of a row alone */
        memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    for (ptrdiff_t row = 0; row < (ptrdiff_t)passes * frame->height; row++)
        png_read_row(png, frame->data[0] + row % frame->height * frame->linesize[0], NULL);
    png_read_end(png, info);
    if (frame->format == AV_PIX_FMT_PAL8)
        read_palette(png, info, (void *)frame->data[1]);
    read_profile(png, info, frame);
    return true;
}

static uint32_t exif_number(const Chunk *exif, size_t offset, size_t bytes)
{
    uint32_t number = 0;
    for (size_t i = 0; offset + bytes <= exif->size && i < bytes; i++)
        number = number << 8 | exif->data[offset + (exif->data[0] == 'M' ? i : bytes - 1 - i)];
    return number;
}

/* From 1 to 8, or anything else if the first directory does not say. */
static uint32_t exif_orientation(const Chunk *exif)
{
    enum { ENTRY_BYTES = 12, VALUE_OFFSET = 8, ORIENTATION_TAG = 0x112 };
    const size_t directory = exif_number(exif, 4, 4);
    for (size_t i = 0; i < exif_number(exif, directory, 2); i++) {
        const size_t entry = directory + 2 + i * ENTRY_BYTES;
        if (exif_number(exif, entry, 2) == ORIENTATION_TAG)
            return exif_number(exif, entry + VALUE_OFFSET, 2);
    }
    return 0;
}

static bool read_orientation(AVFrame *frame, Error *error)
{
    enum { ONE = 1 << 16, FIRST_TURN = 2 };
    static const int32_t turns[][4] = {{-ONE, 0, 0, ONE}, {-ONE, 0, 0, -ONE}, {ONE, 0, 0, -ONE},
                                       {0, ONE, ONE, 0},  {0, ONE, -ONE, 0},  {0, -ONE, -ONE, 0},
                                       {0, -ONE, ONE, 0}};
    uint32_t orientation = 0;
    Chunk chunk;
    for (size_t offset = SIGNATURE_BYTES; next_chunk(frame->opaque_ref, &offset, &chunk);)
        if (chunk_in(&chunk, "eXIf"))
            orientation = exif_orientation(&chunk);
    if (orientation - FIRST_TURN >= FF_ARRAY_ELEMS(turns))
        return true;
    const int32_t *turn = turns[orientation - FIRST_TURN];
    const int32_t matrix[] = {turn[0], turn[1], 0, turn[2], turn[3], 0, 0, 0, 1 << 30};
    AVFrameSideData *side = av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, sizeof matrix);
    return libav_had_memory(side && memcpy(side->data, matrix, sizeof matrix), error);
}

/* Debian 12's libpng does not know cICP. */
static void read_colour_tags(AVFrame *frame)
{
    Chunk chunk;
    frame->color_range = AVCOL_RANGE_JPEG;
    for (size_t offset = SIGNATURE_BYTES; next_chunk(frame->opaque_ref, &offset, &chunk);) {
        if (chunk_in(&chunk, "sRGB") && frame->color_trc == AVCOL_TRC_UNSPECIFIED) {
            frame->color_primaries = AVCOL_PRI_BT709;
            frame->color_trc = AVCOL_TRC_IEC61966_2_1;
        } else if (chunk_in(&chunk, "cICP") && chunk.size == 4) {
            frame->color_primaries = chunk.data[0];
            frame->color_trc = chunk.data[1];
        }
    }
}

bool png_decode(const AVPacket *packet, AVFrame *frame, Error *error)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    AVBufferRef rest = {.data = packet->data, .size = packet->size};
    png_set_read_fn(png, &rest, read_bytes);
    frame->opaque_ref = av_buffer_alloc(packet->size);
    const bool decoded =
        libav_had_memory(info && frame->opaque_ref, error) && read_picture(png, info, frame, error);
    png_destroy_read_struct(&png, &info, NULL);
    if (decoded) {
        memcpy(frame->opaque_ref->data, packet->data, packet->size);
        read_colour_tags(frame);
    }
    return decoded && read_orientation(frame, error);
}

static void write_bytes(png_structp png, uint8_t *bytes, size_t size)
{
    avio_write(png_get_io_ptr(png), bytes, (int)size);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void write_palette(png_structp png, png_infop info, const uint8_t *palette)
{
    png_color colours[AVPALETTE_COUNT];
    png_byte alphas[AVPALETTE_COUNT];
    int alpha_count = 0;
    for (ptrdiff_t i = 0; i < AVPALETTE_COUNT; i++) {
        const uint32_t entry = AV_RN32(palette + 4 * i);
        colours[i] = (png_color){entry >> 16 & UINT8_MAX, entry >> 8 & UINT8_MAX, entry & UINT8_MAX};
        alphas[i] = entry >> 24;
        if (alphas[i] != UINT8_MAX)
            alpha_count = (int)i + 1;
    }
    png_set_PLTE(png, info, colours, AVPALETTE_COUNT);
    if (alpha_count)
        png_set_tRNS(png, info, alphas, alpha_count, NULL);
}

/* Byte for byte, but for a profile that does not suit the new colour type, or Exif for another size. */
static void copy_chunks(png_structp png, const AVFrame *frame)
{
    const AVBufferRef *source = frame->opaque_ref;
    const bool recoloured =
        (source->data[COLOUR_TYPE_OFFSET] ^ colour_type(frame->format)) & PNG_COLOR_MASK_COLOR;
    const bool resized = (int)AV_RB32(source->data + WIDTH_OFFSET) != frame->width ||
                         (int)AV_RB32(source->data + HEIGHT_OFFSET) != frame->height;
    Chunk chunk;
    for (size_t offset = SIGNATURE_BYTES; next_chunk(source, &offset, &chunk);)
        if (chunk_in(&chunk, "gAMA,cHRM,sRGB,cICP,mDCV,cLLI,pHYs,tEXt,zTXt,iTXt") ||
            (chunk_in(&chunk, "eXIf") && !resized) || (chunk_in(&chunk, "iCCP") && !recoloured))
            png_write_chunk(png, chunk.name, chunk.data, chunk.size);
}

static void describe_picture(png_structp png, png_infop info, const AVFrame *frame)
{
    const AVRational aspect = frame->sample_aspect_ratio;
    if (aspect.num && aspect.num != aspect.den)
        png_set_pHYs(png, info, aspect.num, aspect.den, PNG_RESOLUTION_UNKNOWN);
    const AVFrameSideData *profile = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    png_set_benign_errors(png, 1); /* a profile that libpng dislikes is left out */
    if (profile)
        png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, profile->data, profile->size);
}

static void write_colour_tags(png_structp png, const AVFrame *frame)
{
    const uint8_t tags[] = {colour_resolve(&(Shape){1, 1, frame->format, frame_colour(frame)}).primaries,
                            frame->color_trc, AVCOL_SPC_RGB, 1};
    if (frame->color_trc != AVCOL_TRC_UNSPECIFIED)
        png_write_chunk(png, (const uint8_t *)"cICP", tags, sizeof tags);
}

static bool write_picture(png_structp png, png_infop info, const AVFrame *frame, int level)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    if (level >= 0)
        png_set_compression_level(png, level);
    png_set_IHDR(png, info, frame->width, frame->height, bit_depth(frame->format), colour_type(frame->format),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (frame->format == AV_PIX_FMT_PAL8)
        write_palette(png, info, frame->data[1]);
    if (!frame->opaque_ref)
        describe_picture(png, info, frame);
    png_write_info_before_PLTE(png, info);
    if (frame->opaque_ref)
        copy_chunks(png, frame);
    else
        write_colour_tags(png, frame);
    png_write_info(png, info);
    for (ptrdiff_t y = 0; y < frame->height; y++)
        png_write_row(png, frame->data[0] + y * frame->linesize[0]);
    png_write_end(png, NULL);
    return true;
}

bool png_encode(const AVFrame *frame, int level, AVPacket *packet, Error *error)
{
    AVIOContext *memory = NULL;
    if (!libav_had_memory(avio_open_dyn_buf(&memory) >= 0, error))
        return false;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, memory, write_bytes, flush_nothing);
    bool encoded = libav_had_memory(info, error) && write_picture(png, info, frame, level);
    png_destroy_write_struct(&png, &info);
    avio_flush(memory);
    const bool whole = !memory->error;
    uint8_t *bytes = NULL;
    const int size = avio_close_dyn_buf(memory, &bytes);
    encoded = encoded &&
              libav_had_memory(whole && size > 0 && av_packet_from_data(packet, bytes, size) >= 0, error);
    if (!encoded)
        av_free(bytes);
    packet->pts = packet->dts = frame->pts;
    packet->flags = AV_PKT_FLAG_KEY;
    return encoded;
}
