/* What the PNG reader and writers share. */
#ifndef NR_MEDIA_PICTURE_PNG_CHUNKS_H
#define NR_MEDIA_PICTURE_PNG_CHUNKS_H

#include <png.h>

#include "media/picture/types.h"

#define XMP_KEYWORD "XML:com.adobe.xmp"
#define INCHES_PER_METRE (100 / CENTIMETRES_PER_INCH)

/* For chunks that libpng does not know, and those that are copied byte for byte. */
typedef struct {
    const uint8_t *name, *data; /* both NULL before the first */
    size_t size;
} PngChunk;

/* Steps through the chunks of a file, which may lack its signature. Start `chunk` zeroed. */
bool next_png_chunk(const uint8_t *file, size_t size, PngChunk *chunk);

/* `names` has commas. */
bool chunk_is_one_of(const PngChunk *chunk, const char *names);

/* `number` may be NULL; else the chunk starts with it, and it is counted up. */
void write_png_chunk(MemoryFile *file, const void *name, uint32_t *number, const uint8_t *data, size_t size);

/* libpng's colour type and bit depth. */
int format_png_colour_type(enum AVPixelFormat format);
int format_png_depth(enum AVPixelFormat format);

/* libpng's callbacks. Its error pointer is an Error. */
void on_png_error(png_structp png, const char *message);
void on_png_warning(png_structp png, const char *message);

bool read_png(PictureReading *reading, AVFrame *frame, Error *error);
bool write_png(PictureWriting *writing, const AVFrame *frame, Error *error);

/* A PNG, or for an APNG one of its frames as a PNG, in which a palette and single bits are expanded. */
bool decode_png(const PictureReading *reading, MemoryFile bytes, AVFrame *frame, Error *error);

bool find_apng_clock(const uint8_t *data, size_t size, AnimationClock *clock);
bool read_apng(PictureReading *reading, AVFrame *frame, Error *error);
void end_reading_apng(void *state);

/* Fills in the file from its chunks alone. */
bool read_png_chunks(PictureReading *reading, Error *error);

#endif
