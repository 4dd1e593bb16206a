#include "media/picture/gif/records.h"

#include <string.h>

#include <libavutil/intreadwrite.h>

static int read_bytes(GifFileType *gif, GifByteType *bytes, int size)
{
    return (int)memory_file_read(gif->UserData, bytes, size);
}

/* An extension is a row of blocks, each with its length in front. */
static bool read_extension(GifRecords *records, GifFileType *copy)
{
    GifFileType *gif = records->gif;
    int code = 0;
    GifByteType *block = NULL;
    if (DGifGetExtension(gif, &code, &block) != GIF_OK)
        return false;
    const bool is_loop = code == APPLICATION_EXT_FUNC_CODE && block && block[0] == strlen(LOOP_APPLICATION) &&
                         !memcmp(block + 1, LOOP_APPLICATION, block[0]);
    const bool is_remark = !is_loop && (code == APPLICATION_EXT_FUNC_CODE || code == COMMENT_EXT_FUNC_CODE);
    records->has_remarks |= is_remark;
    if (code == GRAPHICS_EXT_FUNC_CODE && block)
        DGifExtensionToGCB(block[0], block + 1, &records->control);
    if (copy && is_remark)
        EGifPutExtensionLeader(copy, code);
    while (block) {
        /* It counts the repeats, and 0 stands for no end. */
        if (is_loop && block[0] == 3 && block[1] == 1)
            records->plays = AV_RL16(block + 2) ? AV_RL16(block + 2) + 1 : PLAYS_FOR_EVER;
        if (copy && is_remark)
            EGifPutExtensionBlock(copy, block[0], block + 1);
        if (DGifGetExtensionNext(gif, &block) != GIF_OK)
            block = NULL;
    }
    if (copy && is_remark)
        EGifPutExtensionTrailer(copy);
    return true;
}

bool gif_open(GifRecords *records, const uint8_t *bytes, size_t size, Error *error)
{
    int code = 0;
    *records = (GifRecords){{.bytes = (uint8_t *)bytes, .size = size}, .plays = 1};
    records->gif = DGifOpen(&records->bytes, read_bytes, &code);
    return records->gif || FAIL(error, "the GIF is damaged or cut short");
}

void gif_close(GifRecords *records)
{
    DGifCloseFile(records->gif, NULL);
    records->gif = NULL;
}

GifFound gif_next_picture(GifRecords *records, GifFileType *copy)
{
    records->control = (GraphicsControlBlock){.TransparentColor = NO_TRANSPARENT_COLOR};
    /* Many a file lacks its last byte, or has stray ones between its records. */
    while (records->bytes.position < records->bytes.size) {
        GifRecordType record = UNDEFINED_RECORD_TYPE;
        DGifGetRecordType(records->gif, &record);
        if (record == TERMINATE_RECORD_TYPE)
            break;
        if (record == IMAGE_DESC_RECORD_TYPE)
            return DGifGetImageHeader(records->gif) == GIF_OK ? GIF_FOUND_PICTURE : GIF_FOUND_DAMAGE;
        if (record == EXTENSION_RECORD_TYPE && !read_extension(records, copy))
            return GIF_FOUND_DAMAGE;
    }
    return GIF_FOUND_END;
}
