/*
 * OpenEXR's C++ library, for C. Its own C core cannot decode DWA or luma and chroma in Debian 12's version.
 * No exception leaves these functions.
 */
#ifndef NR_MEDIA_PICTURE_EXR_LIBRARY_H
#define NR_MEDIA_PICTURE_EXR_LIBRARY_H

#ifdef __cplusplus
extern "C" {
#endif

#include "base/error.h"
#include "frame/picture.h"
#include "media/picture/memory_file.h"

typedef struct ExrFile ExrFile;

enum { EXR_NAME_SIZE = 256 };

/* Both corners are inside it. */
typedef struct {
    int64_t left, top, right, bottom;
} ExrWindow;

typedef struct {
    const char *name; /* may be empty */
    ExrWindow data, display;
    int64_t tile_side; /* the longer one; 0 for scan lines */
    int channel_count;
    float aspect;
    bool is_deep, has_levels, has_remarks, has_gamut;
    Chromaticity gamut[4]; /* red, green, blue, white */
} ExrPart;

typedef struct {
    const char *name;
    bool is_half, is_integer, is_subsampled;
} ExrChannel;

/* Reads only the headers, and borrows the bytes. Names last until the file is closed. */
ExrFile *exr_open(const uint8_t *bytes, size_t size, Error *error);
void exr_close(ExrFile *file);

int exr_part_count(const ExrFile *file);
ExrPart exr_part(const ExrFile *file, int part);
ExrChannel exr_channel(const ExrFile *file, int part, int index);

/* Some channels of one part, each with floats for all of the display window. */
typedef struct {
    int part, count;
    char channels[4][EXR_NAME_SIZE];
    /* The file has Y, RY and BY where the first three channels are named R, G and B. */
    bool is_luma_chroma;
    float *planes[4];
    ptrdiff_t strides[4]; /* in floats */
} ExrPlanes;

/* Leaves the pixels outside the data window alone. */
bool exr_read(ExrFile *file, const ExrPlanes *planes, Error *error);

/* Each is -1 to follow the source, or without one for ZIP and floats. */
typedef struct {
    int compression; /* as OpenEXR numbers them */
    int is_half;
} ExrStyle;

/* Writes the source again, with the planes in place of those channels, and without their smaller levels. */
bool exr_write_like(ExrFile *source, const ExrPlanes *planes, ExrStyle style, MemoryFile *to, Error *error);

/* Of `part`, the display window, the aspect and the gamut count. */
bool exr_write_new(const ExrPart *part, const ExrPlanes *planes, ExrStyle style, MemoryFile *to,
                   Error *error);

#ifdef __cplusplus
}
#endif

#endif
