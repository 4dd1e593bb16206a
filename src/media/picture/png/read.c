#include <string.h>

#include <libavutil/intreadwrite.h>

#include "media/picture/png/chunks.h"

static void read_bytes(png_structp png, uint8_t *bytes, size_t size)
{
    if (memory_file_read(png_get_io_ptr(png), bytes, size) != size)
        png_error(png, "the file is cut short");
}

static enum AVPixelFormat choose_format(png_structp png, png_infop info, bool expands)
{
    static const enum AVPixelFormat formats[] = {
        AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA,      AV_PIX_FMT_RGB48BE,  AV_PIX_FMT_RGBA64BE,
        AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8,       AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_YA16BE,
        AV_PIX_FMT_PAL8,  AV_PIX_FMT_MONOBLACK, AV_PIX_FMT_NONE,
    };
    const int depth = png_get_bit_depth(png, info);
    if (!expands && png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
        png_set_packing(png);
    else if (expands || depth > 1 || png_get_valid(png, info, PNG_INFO_tRNS))
        png_set_expand(png);
    png_read_update_info(png, info);
    const enum AVPixelFormat *format = formats;
    while (*format != AV_PIX_FMT_NONE && (format_png_colour_type(*format) != png_get_color_type(png, info) ||
                                          format_png_depth(*format) != png_get_bit_depth(png, info)))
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

/* The two that may be compressed. */
static bool read_profile_and_xmp(png_structp png, png_infop info, PictureTags *tags, Error *error)
{
    char *name = NULL;
    uint8_t *profile = NULL;
    png_uint_32 size = 0;
    int compression = 0;
    png_get_iCCP(png, info, &name, &compression, &profile, &size);
    png_textp texts = NULL;
    const int count = png_get_text(png, info, &texts, NULL);
    for (int i = 0; i < count; i++)
        if (!strcmp(texts[i].key, XMP_KEYWORD) &&
            !picture_tags_add(tags, TAG_XMP, texts[i].text, strlen(texts[i].text), error))
            return false;
    return picture_tags_add(tags, TAG_PROFILE, profile, size, error);
}

static bool read_picture(png_structp png, png_infop info, PictureFile *file, AVFrame *frame, Error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    const int width = (int)png_get_image_width(png, info);
    const int height = (int)png_get_image_height(png, info);
    if (!picture_size_check(width, height, error))
        return false;
    const int passes = png_set_interlace_handling(png);
    if (!picture_allocate(frame, width, height,
                          choose_format(png, info, file->type->encoder.id == AV_CODEC_ID_APNG), error))
        return false;
    for (ptrdiff_t row = 0; row < (ptrdiff_t)passes * frame->height; row++)
        png_read_row(png, frame->data[0] + row % frame->height * frame->linesize[0], NULL);
    png_read_end(png, info);
    if (frame->format == AV_PIX_FMT_PAL8)
        read_palette(png, info, (void *)frame->data[1]);
    return read_profile_and_xmp(png, info, &file->tags, error);
}

/*
 * pHYs counts pixels to a unit, so a wide pixel has the smaller X. But FFmpeg, which is what writes the chunk
 * without a unit, has it the other way round.
 */
static AVRational read_aspect(const uint8_t *chunk)
{
    AVRational aspect;
    av_reduce(&aspect.num, &aspect.den, AV_RB32(chunk), AV_RB32(chunk + 4), INT_MAX);
    return chunk[8] == PNG_RESOLUTION_UNKNOWN ? aspect : av_inv_q(aspect);
}

/* Debian 12's libpng does not know cICP. */
static void describe_frame(const MemoryFile *file, AVFrame *frame)
{
    frame->color_range = AVCOL_RANGE_JPEG;
    for (PngChunk chunk = {0}; next_png_chunk(file->bytes, file->size, &chunk);) {
        if (chunk_is_one_of(&chunk, "sRGB") && frame->color_trc == AVCOL_TRC_UNSPECIFIED) {
            frame->color_primaries = AVCOL_PRI_BT709;
            frame->color_trc = AVCOL_TRC_IEC61966_2_1;
        } else if (chunk_is_one_of(&chunk, "cICP") && chunk.size == 4) {
            frame->color_primaries = chunk.data[0];
            frame->color_trc = chunk.data[1];
        } else if (chunk_is_one_of(&chunk, "pHYs") && chunk.size == 9 && AV_RB32(chunk.data) &&
                   AV_RB32(chunk.data + 4)) {
            frame->sample_aspect_ratio = read_aspect(chunk.data);
        }
    }
}

bool read_png_chunks(PictureReading *reading, Error *error)
{
    PictureFile *file = reading->file;
    file->lossless = true;
    bool has_transparency = false;
    for (PngChunk chunk = {0}; next_png_chunk(reading->data, reading->size, &chunk);) {
        const bool is_xmp =
            chunk.size >= sizeof XMP_KEYWORD && !memcmp(chunk.data, XMP_KEYWORD, sizeof XMP_KEYWORD);
        has_transparency |= chunk_is_one_of(&chunk, "tRNS");
        if (chunk_is_one_of(&chunk, "PLTE") && has_transparency) {
            picture_file_add_extra(file, EXTRA_LOST,
                                   "its transparency is lost: the tRNS chunk must follow PLTE");
        } else if (chunk_is_one_of(&chunk, "eXIf")) {
            if (!picture_tags_add(&file->tags, TAG_EXIF, chunk.data, chunk.size, error))
                return false;
        } else if (chunk_is_one_of(&chunk, "pHYs") && chunk.size == 9 &&
                   chunk.data[8] == PNG_RESOLUTION_METER) {
            file->tags.dpi_x = AV_RB32(chunk.data) / INCHES_PER_METRE;
            file->tags.dpi_y = AV_RB32(chunk.data + 4) / INCHES_PER_METRE;
        } else if (chunk_is_one_of(&chunk, "acTL") && chunk.size == 8) {
            file->animated = true;
            file->plays = (int)FFMIN(AV_RB32(chunk.data + 4), INT_MAX);
            reading->frames_left = AV_RB32(chunk.data) > 1;
        } else if (chunk_is_one_of(&chunk, "tEXt,zTXt,iTXt") && !is_xmp) {
            picture_file_add_extra(file, EXTRA_REMARK, "a PNG's text goes only into a PNG");
        }
    }
    return true;
}

bool decode_png(const PictureReading *reading, MemoryFile bytes, AVFrame *frame, Error *error)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    bytes.position = 0;
    png_set_read_fn(png, &bytes, read_bytes);
    const bool decoded =
        libav_had_memory(info, error) && read_picture(png, info, reading->file, frame, error);
    png_destroy_read_struct(&png, &info, NULL);
    describe_frame(&bytes, frame);
    return decoded;
}

bool read_png(PictureReading *reading, AVFrame *frame, Error *error)
{
    const MemoryFile bytes = {.bytes = (uint8_t *)reading->data, .size = reading->size};
    return decode_png(reading, bytes, frame, error) && read_png_chunks(reading, error);
}
