/*
 * Moves a TIFF's descriptive tags, with their Exif and GPS directories, from one file to another, value for
 * value. libtiff would round each fraction to a float, and libexif sees only a file's first 64 KiB.
 */
#ifndef NR_MEDIA_PICTURE_TIFF_DIRECTORY_H
#define NR_MEDIA_PICTURE_TIFF_DIRECTORY_H

#include "base/error.h"
#include "media/picture/memory_file.h"

/* A TIFF, a BigTIFF or an Exif block. Whatever in it points outside it is passed over. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} TiffBytes;

typedef bool TagChoice(unsigned tag);

static inline bool tiff_is_big_endian(TiffBytes file)
{
    return file.size && file.bytes[0] == 'M';
}

/* Whether the first directory has a tag that is chosen. */
bool tiff_directory_has(TiffBytes file, TagChoice *is_chosen);

/*
 * Adds the chosen tags of the first directory of `from` to that of `to`, where they replace their like.
 * `to` has the same byte order, or is empty and becomes an Exif block.
 */
bool tiff_directory_copy(MemoryFile *to, TiffBytes from, TagChoice *is_chosen, Error *error);

#endif
