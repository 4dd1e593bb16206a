/* libtiff on a file in memory, with its failures as ours. */
#ifndef NR_MEDIA_PICTURE_TIFF_LIBRARY_H
#define NR_MEDIA_PICTURE_TIFF_LIBRARY_H

#include <tiffio.h>

#include "media/picture/types.h"
#include "media/pixel/samples.h"

/* Do not move it while it is open. */
typedef struct {
    TIFF *tiff;
    MemoryFile input;
    Error complaint; /* libtiff's first error, not all of which stop it */
} TiffSession;

/* `mode` is TIFFOpen's. Close a session even if opening failed. */
bool tiff_open_input(TiffSession *session, const uint8_t *bytes, size_t size, Error *error);
bool tiff_open_output(TiffSession *session, MemoryFile *file, const char *mode, Error *error);
void tiff_close(TiffSession *session);

/* Fails with libtiff's complaint. */
bool tiff_fail(const TiffSession *session, Error *error);

/* A SHORT tag's value, or the default that TIFF gives it, or else `otherwise`. */
uint16_t tiff_short(TIFF *tiff, uint32_t tag, uint16_t otherwise);

/* How the samples are cut up. A strip counts as a tile of the picture's width. */
typedef struct {
    uint32_t width, height, tile_width, tile_height;
    int depth, channels;
    bool is_tiled, is_planar, is_float;
} TiffLayout;

TiffLayout tiff_layout(TIFF *tiff);
size_t tiff_tile_row_bytes(const TiffLayout *layout);

/* Start it zeroed. Its size is that of the part inside the picture. */
typedef struct {
    int x, y, width, height, plane;
    uint32_t number;
} TiffTile;

/* Steps through the tiles in the order of their numbers. */
bool tiff_next_tile(const TiffLayout *layout, TiffTile *tile);

/* One channel of a tile whose samples are whole bytes, 4 at most. */
Samples tiff_tile_samples(const TiffLayout *layout, TiffTile tile, const uint8_t *bytes, int channel);

bool read_tiff(PictureReading *reading, AVFrame *frame, Error *error);

#endif
