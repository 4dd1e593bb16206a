#include "media/picture/memory_file.h"

#include <string.h>

#include "media/libav.h"

size_t memory_file_read(MemoryFile *file, void *bytes, size_t size)
{
    if (file->position >= file->size)
        return 0;
    size = FFMIN(size, file->size - file->position);
    memcpy(bytes, file->bytes + file->position, size);
    file->position += size;
    return size;
}

/* With the padding that libav wants after a packet's bytes. */
static bool make_room(MemoryFile *file, size_t size)
{
    const size_t limit = INT_MAX - 2 * AV_INPUT_BUFFER_PADDING_SIZE;
    if (size <= file->capacity)
        return true;
    const size_t capacity = FFMIN(size + size / 2, limit);
    uint8_t *bytes = size <= limit ? av_realloc(file->bytes, capacity + AV_INPUT_BUFFER_PADDING_SIZE) : NULL;
    if (!bytes)
        return false;
    file->bytes = bytes;
    file->capacity = capacity;
    return true;
}

size_t memory_file_write(MemoryFile *file, const void *bytes, size_t size)
{
    const size_t end = file->position + size;
    file->failed = file->failed || !make_room(file, end);
    if (file->failed || !size)
        return 0;
    if (end > file->size) {
        memset(file->bytes + file->size, 0, end - file->size + AV_INPUT_BUFFER_PADDING_SIZE);
        file->size = end;
    }
    memcpy(file->bytes + file->position, bytes, size);
    file->position = end;
    return size;
}
