#include "media/picture/png/chunks.h"

#include <string.h>

#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>

#include "media/pixel/pixel_format.h"

enum { SIGNATURE_BYTES = 8, HEAD_BYTES = 8, CHECKSUM_BYTES = 4 };

bool next_png_chunk(const uint8_t *file, size_t size, PngChunk *chunk)
{
    size_t offset = size >= SIGNATURE_BYTES && !png_sig_cmp(file, 0, SIGNATURE_BYTES) ? SIGNATURE_BYTES : 0;
    if (chunk->data)
        offset = chunk->data - file + chunk->size + CHECKSUM_BYTES;
    if (offset + HEAD_BYTES + CHECKSUM_BYTES > size)
        return false;
    *chunk = (PngChunk){file + offset + 4, file + offset + HEAD_BYTES, AV_RB32(file + offset)};
    return chunk->size <= size - offset - HEAD_BYTES - CHECKSUM_BYTES && !chunk_is_one_of(chunk, "IEND");
}

bool chunk_is_one_of(const PngChunk *chunk, const char *names)
{
    char name[5] = {0};
    memcpy(name, chunk->name, 4);
    return name_in(name, names);
}

void write_png_chunk(MemoryFile *file, const void *name, uint32_t *number, const uint8_t *data, size_t size)
{
    uint8_t head[12];
    const size_t head_size = number ? 12 : 8;
    AV_WB32(head, size + head_size - 8);
    memcpy(head + 4, name, 4);
    if (number)
        AV_WB32(head + 8, (*number)++);
    const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE_LE);
    uint8_t checksum[4];
    AV_WB32(checksum, ~av_crc(table, av_crc(table, UINT32_MAX, head + 4, head_size - 4), data, size));
    memory_file_write(file, head, head_size);
    memory_file_write(file, data, size);
    memory_file_write(file, checksum, sizeof checksum);
}

int format_png_colour_type(enum AVPixelFormat format)
{
    if (format == AV_PIX_FMT_PAL8)
        return PNG_COLOR_TYPE_PALETTE;
    return (format_planes(format) == PLANES_RGB ? PNG_COLOR_MASK_COLOR : 0) |
           (format_has_alpha(format) ? PNG_COLOR_MASK_ALPHA : 0);
}

int format_png_depth(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->comp[0].depth;
}

void on_png_error(png_structp png, const char *message)
{
    error_set(png_get_error_ptr(png), STATUS_FAILED, "PNG: %s", message);
    png_longjmp(png, 1);
}

void on_png_warning(png_structp png, const char *message)
{
    (void)png;
    av_log(NULL, AV_LOG_WARNING, "libpng: %s\n", message);
}
