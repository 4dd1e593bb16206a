#include <string.h>

#include <libavutil/intreadwrite.h>

#include "media/picture/png/chunks.h"

static void write_bytes(png_structp png, uint8_t *bytes, size_t size)
{
    memory_file_write(png_get_io_ptr(png), bytes, size);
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

static void copy_chunks(png_structp png, const PictureWriting *writing)
{
    const AVPacket *source = writing->own->packet;
    for (PngChunk chunk = {0}; next_png_chunk(source->data, source->size, &chunk);)
        if (chunk_is_one_of(&chunk, "gAMA,cHRM,sRGB,cICP,mDCV,cLLI,oFFs,sCAL,tIME,tEXt,zTXt,iTXt") ||
            (chunk_is_one_of(&chunk, "pHYs") && !writing->turned) ||
            (chunk_is_one_of(&chunk, "iCCP") && writing->tags.blocks[TAG_PROFILE]))
            png_write_chunk(png, chunk.name, chunk.data, chunk.size);
}

/* An aspect without a unit is written as FFmpeg reads it; see read_aspect. */
static void set_resolution(png_structp png, png_infop info, const PictureTags *tags, AVRational aspect)
{
    if (tags->dpi_x > 0)
        png_set_pHYs(png, info, av_clipl_int32(llrint(tags->dpi_x * INCHES_PER_METRE)),
                     av_clipl_int32(llrint(tags->dpi_y * INCHES_PER_METRE)), PNG_RESOLUTION_METER);
    else if (aspect.num && aspect.num != aspect.den)
        png_set_pHYs(png, info, aspect.num, aspect.den, PNG_RESOLUTION_UNKNOWN);
}

/* A text chunk: `head` has the keyword and the fields after it. */
static void write_text(png_structp png, const char *name, const char *head, size_t head_size,
                       const AVBufferRef *block, bool in_hex)
{
    png_write_chunk_start(png, (const uint8_t *)name, head_size + block->size * (in_hex ? 2 : 1));
    png_write_chunk_data(png, (const uint8_t *)head, head_size);
    for (size_t i = 0; in_hex && i < block->size; i++) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", block->data[i]);
        png_write_chunk_data(png, (const uint8_t *)digits, 2);
    }
    if (!in_hex)
        png_write_chunk_data(png, block->data, block->size);
    png_write_chunk_end(png);
}

/* PNG has no chunk for IPTC. This text is the form that ImageMagick and ExifTool agree on. */
static void write_new_chunks(png_structp png, const PictureTags *tags, const AVFrame *frame)
{
    static const char xmp_head[] = XMP_KEYWORD "\0\0\0\0";
    const uint8_t colour[] = {colour_resolve(&(Shape){1, 1, frame->format, frame_colour(frame)}).primaries,
                              frame->color_trc, AVCOL_SPC_RGB, 1};
    /* cICP would overrule a profile, which for SDR says more. */
    if (frame->color_trc != AVCOL_TRC_UNSPECIFIED &&
        (!tags->blocks[TAG_PROFILE] || transfer_kind(frame->color_trc) != TRANSFER_SDR))
        png_write_chunk(png, (const uint8_t *)"cICP", colour, sizeof colour);
    if (tags->blocks[TAG_XMP])
        write_text(png, "iTXt", xmp_head, sizeof xmp_head, tags->blocks[TAG_XMP], false);
    if (tags->blocks[TAG_IPTC]) {
        char head[64];
        const int size = snprintf(head, sizeof head, "Raw profile type iptc%c\niptc\n%8zu\n", 0,
                                  tags->blocks[TAG_IPTC]->size);
        write_text(png, "tEXt", head, size, tags->blocks[TAG_IPTC], true);
    }
}

static bool write_picture(png_structp png, png_infop info, const PictureWriting *writing,
                          const AVFrame *frame, int level)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    const AVBufferRef *profile = writing->tags.blocks[TAG_PROFILE];
    const AVBufferRef *exif = writing->tags.blocks[TAG_EXIF];
    if (level >= 0)
        png_set_compression_level(png, level);
    png_set_IHDR(png, info, frame->width, frame->height, format_png_depth(frame->format),
                 format_png_colour_type(frame->format), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (frame->format == AV_PIX_FMT_PAL8)
        write_palette(png, info, frame->data[1]);
    if (!writing->own || writing->turned)
        set_resolution(png, info, &writing->tags, frame->sample_aspect_ratio);
    png_set_benign_errors(png, 1); /* a profile that libpng dislikes is left out */
    if (!writing->own && profile)
        png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, profile->data, profile->size);
    png_write_info_before_PLTE(png, info);
    if (writing->own)
        copy_chunks(png, writing);
    else
        write_new_chunks(png, &writing->tags, frame);
    if (exif)
        png_write_chunk(png, (const uint8_t *)"eXIf", exif->data, exif->size);
    png_write_info(png, info);
    for (ptrdiff_t y = 0; y < frame->height; y++)
        png_write_row(png, frame->data[0] + y * frame->linesize[0]);
    png_write_end(png, NULL);
    return true;
}

bool write_png(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    int level = -1;
    if (!picture_option(writing, "compression_level", -1, 9, &level, error))
        return false;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &writing->file, write_bytes, flush_nothing);
    const bool written = libav_had_memory(info, error) && write_picture(png, info, writing, frame, level);
    png_destroy_write_struct(&png, &info);
    return written;
}

static const char *pixel_formats(const PictureOutput *output)
{
    (void)output;
    return "rgb24,rgba,rgb48be,rgba64be,gray,ya8,gray16be,ya16be,pal8,monob";
}

const PictureCodec picture_codec_png = {
    .read = read_png,
    .options = "compression_level",
    .tag_kinds = ALL_TAG_KINDS,
    .states_colour = true,
    .keeps_orientation = true,
    .pixel_formats = pixel_formats,
    .write = write_png,
};
