#include "media/picture/exif.h"

#if HAVE_LIBEXIF

#include <string.h>

#include <libexif/exif-data.h>

#include "media/picture/jpeg/thumbnail.h"

enum { ENTRY_BYTES = 12, ENTRY_VALUE_OFFSET = 8, UNIT_CENTIMETRE = 3 };

static ExifData *load(const AVBufferRef *block, Error *error)
{
    static const char prefix[6] = "Exif\0\0";
    ExifData *data = exif_data_new();
    uint8_t *bytes = av_malloc(sizeof prefix + block->size);
    if (libav_had_memory(data && bytes, error)) {
        memcpy(bytes, prefix, sizeof prefix);
        memcpy(bytes + sizeof prefix, block->data, block->size);
        exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION); /* it would invent tags */
        exif_data_load_data(data, bytes, sizeof prefix + block->size);
    } else {
        exif_data_unref(data);
        data = NULL;
    }
    av_free(bytes);
    return data;
}

/* 0 if the directory has no such number. */
static double number(ExifData *data, ExifIfd directory, ExifTag tag)
{
    const ExifEntry *entry = exif_content_get_entry(data->ifd[directory], tag);
    const ExifByteOrder order = exif_data_get_byte_order(data);
    if (!entry || !entry->components)
        return 0;
    if (entry->format == EXIF_FORMAT_SHORT)
        return exif_get_short(entry->data, order);
    if (entry->format == EXIF_FORMAT_LONG)
        return exif_get_long(entry->data, order);
    if (entry->format != EXIF_FORMAT_RATIONAL)
        return 0;
    const ExifRational ratio = exif_get_rational(entry->data, order);
    return ratio.denominator ? (double)ratio.numerator / ratio.denominator : 0;
}

bool picture_exif_read(const AVBufferRef *block, ExifFacts *facts, Error *error)
{
    ExifData *data = load(block, error);
    if (!data)
        return false;
    const double orientation = number(data, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
    const double unit =
        number(data, EXIF_IFD_0, EXIF_TAG_RESOLUTION_UNIT) == UNIT_CENTIMETRE ? CENTIMETRES_PER_INCH : 1;
    *facts = (ExifFacts){.orientation = orientation <= 8 ? (int)orientation : 0,
                         .dpi_x = unit * number(data, EXIF_IFD_0, EXIF_TAG_X_RESOLUTION),
                         .dpi_y = unit * number(data, EXIF_IFD_0, EXIF_TAG_Y_RESOLUTION)};
    exif_data_unref(data);
    return true;
}

static void store(uint8_t *at, ExifFormat format, ExifByteOrder order, uint32_t value)
{
    if (format == EXIF_FORMAT_SHORT)
        exif_set_short(at, order, (ExifShort)value);
    else
        exif_set_long(at, order, value);
}

/* libexif does not tell where an entry lies, so it is found by its bytes: tag, format, count and value. */
static bool replace(AVBufferRef *block, ExifByteOrder order, ExifTag tag, uint32_t old_value, uint32_t value)
{
    static const ExifFormat formats[] = {EXIF_FORMAT_SHORT, EXIF_FORMAT_LONG};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
        uint8_t entry[ENTRY_BYTES];
        exif_set_short(entry, order, tag);
        exif_set_short(entry + 2, order, formats[i]);
        exif_set_long(entry + 4, order, 1);
        store(entry + ENTRY_VALUE_OFFSET, formats[i], order, old_value);
        uint8_t *found =
            memmem(block->data, block->size, entry, ENTRY_VALUE_OFFSET + exif_format_get_size(formats[i]));
        if (found) {
            store(found + ENTRY_VALUE_OFFSET, formats[i], order, value);
            return true;
        }
    }
    return false;
}

static void set_number(AVBufferRef *block, ExifData *data, ExifIfd directory, ExifTag tag, int value)
{
    const double old_value = number(data, directory, tag);
    if (old_value)
        replace(block, exif_data_get_byte_order(data), tag, (uint32_t)old_value, value);
}

#if HAVE_LIBJPEG
/* The new thumbnail takes the old one's place, which grows if it is the block's end, as it usually is. */
static bool turn_thumbnail(AVBufferRef **block, ExifData *data, Orientation turn, Error *error)
{
    enum { MOST_PADDING = 3, MOST_EXIF_BYTES = 65527 }; /* what a JPEG segment holds */
    const uint8_t *old = data->size ? memmem((*block)->data, (*block)->size, data->data, data->size) : NULL;
    if (!old)
        return true;
    const size_t offset = old - (*block)->data;
    const bool is_last = offset + data->size + MOST_PADDING >= (*block)->size;
    const size_t room = is_last ? FFMAX(data->size, MOST_EXIF_BYTES - (int64_t)offset) : data->size;
    AVBufferRef *turned = thumbnail_turn(data->data, data->size, turn, room);
    bool stored = true;
    if (turned) {
        if (offset + turned->size > (*block)->size)
            stored = libav_had_memory(av_buffer_realloc(block, offset + turned->size) >= 0, error);
        if (stored && replace(*block, exif_data_get_byte_order(data), EXIF_TAG_JPEG_INTERCHANGE_FORMAT_LENGTH,
                              data->size, turned->size)) {
            memcpy((*block)->data + offset, turned->data, turned->size);
            set_number(*block, data, EXIF_IFD_1, EXIF_TAG_ORIENTATION, 1);
        }
    }
    av_buffer_unref(&turned);
    return stored;
}
#endif

bool picture_exif_set_upright(AVBufferRef **block, int width, int height, Orientation turn, Error *error)
{
    ExifData *data = load(*block, error);
    if (!data)
        return false;
    set_number(*block, data, EXIF_IFD_0, EXIF_TAG_ORIENTATION, 1);
    set_number(*block, data, EXIF_IFD_0, EXIF_TAG_IMAGE_WIDTH, width);
    set_number(*block, data, EXIF_IFD_0, EXIF_TAG_IMAGE_LENGTH, height);
    set_number(*block, data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, width);
    set_number(*block, data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, height);
    bool done = true;
    if (turn.flip_x || turn.flip_y || turn.transpose) {
#if HAVE_LIBJPEG
        done = turn_thumbnail(block, data, turn, error);
#endif
    }
    exif_data_unref(data);
    return done;
}

#else

#define NO_LIBEXIF "the picture has Exif data, and this nrfilter was built without libexif"

bool picture_exif_read(const AVBufferRef *block, ExifFacts *facts, Error *error)
{
    (void)block, (void)facts;
    return FAIL(error, NO_LIBEXIF);
}

bool picture_exif_set_upright(AVBufferRef **block, int width, int height, Orientation turn, Error *error)
{
    (void)block, (void)width, (void)height, (void)turn;
    return FAIL(error, NO_LIBEXIF);
}

#endif
