/* A file in memory, for libraries that read and write through callbacks. */
#ifndef NR_MEDIA_PICTURE_MEMORY_FILE_H
#define NR_MEDIA_PICTURE_MEMORY_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* To write one, start it zeroed and release `bytes` with av_free. To read one, set `bytes` and `size`. */
typedef struct {
    uint8_t *bytes;
    size_t size, position, capacity;
    bool failed; /* a write found no memory, or went past the 2 GiB that a packet holds */
} MemoryFile;

/* Both work at `position`, and move it. They return how many bytes they moved. */
size_t memory_file_read(MemoryFile *file, void *bytes, size_t size);
size_t memory_file_write(MemoryFile *file, const void *bytes, size_t size);

#endif
