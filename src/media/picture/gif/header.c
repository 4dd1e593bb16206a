#include "media/picture/gif/header.h"

#include <string.h>

#include <libavutil/intreadwrite.h>

static int read_bytes(GifFileType *gif, GifByteType *bytes, int size)
{
    return (int)memory_file_read(gif->UserData, bytes, size);
}

/* An extension is a row of blocks, each with its length in front. */
static bool read_extension(GifFileType *gif, GifHeader *header, GifFileType *copy)
{
    int code = 0;
    GifByteType *block = NULL;
    if (DGifGetExtension(gif, &code, &block) != GIF_OK)
        return false;
    const bool is_loop = code == APPLICATION_EXT_FUNC_CODE && block && block[0] == strlen(LOOP_APPLICATION) &&
                         !memcmp(block + 1, LOOP_APPLICATION, block[0]);
    const bool is_remark = !is_loop && (code == APPLICATION_EXT_FUNC_CODE || code == COMMENT_EXT_FUNC_CODE);
    header->has_remarks |= is_remark;
    if (code == GRAPHICS_EXT_FUNC_CODE && block && block[0] == 4)
        header->first_delay = AV_RL16(block + 2);
    if (copy && is_remark)
        EGifPutExtensionLeader(copy, code);
    while (block) {
        /* It counts the repeats, and 0 stands for no end. */
        if (is_loop && block[0] == 3 && block[1] == 1)
            header->plays = AV_RL16(block + 2) ? AV_RL16(block + 2) + 1 : PLAYS_FOR_EVER;
        if (copy && is_remark)
            EGifPutExtensionBlock(copy, block[0], block + 1);
        if (DGifGetExtensionNext(gif, &block) != GIF_OK)
            block = NULL;
    }
    if (copy && is_remark)
        EGifPutExtensionTrailer(copy);
    return true;
}

GifHeader gif_read_header(const AVPacket *packet, GifFileType *copy)
{
    GifHeader header = {.plays = 1};
    MemoryFile bytes = {.bytes = packet->data, .size = packet->size};
    GifFileType *gif = DGifOpen(&bytes, read_bytes, &(int){0});
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    for (bool more = gif; more;)
        more = DGifGetRecordType(gif, &record) == GIF_OK && record == EXTENSION_RECORD_TYPE &&
               read_extension(gif, &header, copy);
    DGifCloseFile(gif, NULL);
    return header;
}

bool read_gif(PictureReading *reading, AVFrame *frame, Error *error)
{
    (void)frame, (void)error;
    PictureFile *file = reading->file;
    const GifHeader header = gif_read_header(file->packet, NULL);
    file->lossless = file->animated = true;
    file->plays = header.plays;
    if (header.has_remarks)
        picture_file_add_extra(file, EXTRA_REMARK, "a GIF's comments and the like go only into a GIF");
    return true;
}
