#include "media/picture/tiff/library.h"

static tmsize_t read_bytes(thandle_t file, void *bytes, tmsize_t size)
{
    return (tmsize_t)memory_file_read(file, bytes, size);
}

static tmsize_t write_bytes(thandle_t file, void *bytes, tmsize_t size)
{
    return (tmsize_t)memory_file_write(file, bytes, size);
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    MemoryFile *file = handle;
    file->position = offset + (whence == SEEK_CUR ? file->position : whence == SEEK_END ? file->size : 0);
    return file->position;
}

static int close_nothing(thandle_t file)
{
    (void)file;
    return 0;
}

static toff_t size_of(thandle_t file)
{
    return ((MemoryFile *)file)->size;
}

__attribute__((format(printf, 4, 0))) static int on_error(TIFF *tiff, void *complaint, const char *module,
                                                          const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    char text[256];
    vsnprintf(text, sizeof text, format, arguments);
    if (!((Error *)complaint)->status)
        error_set(complaint, STATUS_FAILED, "TIFF: %s", text);
    return 1;
}

/* Most warnings are of tags that libtiff does not know. Those of a decoder tell of damage. */
__attribute__((format(printf, 4, 0))) static int on_warning(TIFF *tiff, void *complaint, const char *module,
                                                            const char *format, va_list arguments)
{
    if (module && name_in(module, "JPEGLib,Fax3Decode1D,Fax3Decode2D,Fax3DecodeRLE,Fax4Decode"))
        return on_error(tiff, complaint, module, format, arguments);
    return 1;
}

bool tiff_open_output(TiffSession *session, MemoryFile *file, const char *mode, Error *error)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!libav_had_memory(options, error))
        return false;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, &session->complaint);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, &session->complaint);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, INT_MAX);
    session->tiff = TIFFClientOpenExt("the file", mode, file, read_bytes, write_bytes, seek, close_nothing,
                                      size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!session->tiff)
        return tiff_fail(session, error);
    session->complaint = (Error){0};
    return true;
}

bool tiff_open_input(TiffSession *session, const uint8_t *bytes, size_t size, Error *error)
{
    session->input = (MemoryFile){.bytes = (uint8_t *)bytes, .size = size};
    return tiff_open_output(session, &session->input, "r", error);
}

void tiff_close(TiffSession *session)
{
    if (session->tiff)
        TIFFClose(session->tiff);
    session->tiff = NULL;
}

bool tiff_fail(const TiffSession *session, Error *error)
{
    return FAIL(error, "%s",
                session->complaint.status ? session->complaint.message : "the TIFF is damaged or cut short");
}

uint16_t tiff_short(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    if (TIFFFindField(tiff, tag, TIFF_ANY) && !TIFFFieldIsAnonymous(TIFFFindField(tiff, tag, TIFF_ANY)))
        TIFFGetFieldDefaulted(tiff, tag, &otherwise);
    return otherwise;
}

TiffLayout tiff_layout(TIFF *tiff)
{
    TiffLayout layout = {
        .depth = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .channels = tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .is_tiled = TIFFIsTiled(tiff),
        .is_float = tiff_short(tiff, TIFFTAG_SAMPLEFORMAT, 0) == SAMPLEFORMAT_IEEEFP,
    };
    layout.is_planar =
        layout.channels > 1 && tiff_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout.height);
    if (layout.is_tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout.tile_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout.tile_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &layout.tile_height);
        layout.tile_width = layout.width;
        layout.tile_height = FFMIN(layout.tile_height, layout.height);
    }
    return layout;
}

size_t tiff_tile_row_bytes(const TiffLayout *layout)
{
    return ((size_t)layout->tile_width * (layout->is_planar ? 1 : layout->channels) * layout->depth + 7) / 8;
}

bool tiff_next_tile(const TiffLayout *layout, TiffTile *tile)
{
    tile->number += tile->width > 0;
    tile->x += tile->width;
    if (tile->x == (int)layout->width) {
        tile->x = 0;
        tile->y += tile->height;
    }
    if (tile->y == (int)layout->height) {
        tile->y = 0;
        tile->plane++;
    }
    tile->width = (int)FFMIN(layout->tile_width, layout->width - tile->x);
    tile->height = (int)FFMIN(layout->tile_height, layout->height - tile->y);
    return tile->plane < (layout->is_planar ? layout->channels : 1);
}

Samples tiff_tile_samples(const TiffLayout *layout, TiffTile tile, const uint8_t *bytes, int channel)
{
    const int size = layout->depth / 8;
    Samples samples = samples_of_plane(bytes + (layout->is_planar ? 0 : channel * size),
                                       (ptrdiff_t)tiff_tile_row_bytes(layout), tile.width, tile.height,
                                       layout->depth, size);
    samples.step_x *= layout->is_planar ? 1 : layout->channels;
    samples.floating = layout->is_float;
    return samples;
}
