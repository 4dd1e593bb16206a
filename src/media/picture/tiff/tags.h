/* A TIFF's metadata, which lies among the tags that describe its samples. */
#ifndef NR_MEDIA_PICTURE_TIFF_TAGS_H
#define NR_MEDIA_PICTURE_TIFF_TAGS_H

#include "media/picture/tiff/directory.h"
#include "media/picture/tiff/library.h"

bool tiff_read_tags(TIFF *tiff, PictureReading *reading, Error *error);

/* The source's own file or its Exif block, whose byte order the new file must have. It may be empty. */
TiffBytes tiff_tag_source(const PictureWriting *writing);

/* The first sets what libtiff writes. The second adds the rest to the finished file. */
bool tiff_set_tags(TIFF *tiff, const PictureWriting *writing, const AVFrame *frame);
bool tiff_add_tags(PictureWriting *writing, Error *error);

#endif
