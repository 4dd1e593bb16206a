#include "media/picture/tiff/tags.h"

enum {
    TAG_RATING = 18246,
    TAG_GEO_KEYS = 34735,
    TAG_PHOTOSHOP_LAYERS = 37724,
    TAG_WINDOWS_TITLE = 40091,
    TAG_WINDOWS_SUBJECT = 40095,
};

/* A file with one of these has Exif data. */
static bool describes_subject(unsigned tag)
{
    return tag == TIFFTAG_IMAGEDESCRIPTION || tag == TIFFTAG_MAKE || tag == TIFFTAG_MODEL ||
           tag == TIFFTAG_DATETIME || tag == TIFFTAG_ARTIST || tag == TIFFTAG_COPYRIGHT ||
           tag == TAG_RATING || tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD ||
           (tag >= TAG_WINDOWS_TITLE && tag <= TAG_WINDOWS_SUBJECT);
}

static bool belongs_in_exif(unsigned tag)
{
    return describes_subject(tag) || tag == TIFFTAG_ORIENTATION || tag == TIFFTAG_SOFTWARE ||
           tag == TIFFTAG_HOSTCOMPUTER || tag == TIFFTAG_XRESOLUTION || tag == TIFFTAG_YRESOLUTION ||
           tag == TIFFTAG_RESOLUTIONUNIT;
}

/* All but the tags that say how and where the old samples were stored. */
static bool outlives_samples(unsigned tag)
{
    static const uint16_t ranges[][2] = {
        {TIFFTAG_IMAGEWIDTH, TIFFTAG_PHOTOMETRIC},
        {TIFFTAG_FILLORDER, TIFFTAG_FILLORDER},
        {TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPOFFSETS},
        {TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_STRIPBYTECOUNTS},
        {TIFFTAG_PLANARCONFIG, TIFFTAG_PLANARCONFIG},
        {TIFFTAG_FREEOFFSETS, TIFFTAG_GROUP4OPTIONS},
        {TIFFTAG_PREDICTOR, TIFFTAG_PREDICTOR},
        {TIFFTAG_COLORMAP, TIFFTAG_COLORMAP},
        {TIFFTAG_TILEWIDTH, TIFFTAG_DOTRANGE},
        {TIFFTAG_EXTRASAMPLES, TIFFTAG_SAMPLEFORMAT},
        {TIFFTAG_INDEXED, TIFFTAG_JPEGTABLES},
        {TIFFTAG_GLOBALPARAMETERSIFD, TIFFTAG_GLOBALPARAMETERSIFD},
        {TIFFTAG_JPEGPROC, TIFFTAG_YCBCRSUBSAMPLING},
        {TIFFTAG_REFERENCEBLACKWHITE, TIFFTAG_REFERENCEBLACKWHITE},
        {TIFFTAG_MATTEING, TIFFTAG_TILEDEPTH},
        {TIFFTAG_ICCPROFILE, TIFFTAG_ICCPROFILE},
        {TAG_PHOTOSHOP_LAYERS, TAG_PHOTOSHOP_LAYERS},
        {TIFFTAG_LERC_PARAMETERS, TIFFTAG_LERC_PARAMETERS},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(ranges); i++)
        if (tag >= ranges[i][0] && tag <= ranges[i][1])
            return false;
    return true;
}

static bool is_geographic(unsigned tag)
{
    return tag == TAG_GEO_KEYS;
}

static bool leads_to_pictures(unsigned tag)
{
    return tag == TIFFTAG_SUBIFD;
}

static bool holds_layers(unsigned tag)
{
    return tag == TAG_PHOTOSHOP_LAYERS;
}

static bool read_block(TIFF *tiff, uint32_t tag, PictureTags *tags, TagKind kind, Error *error)
{
    uint32_t count = 0;
    void *bytes = NULL;
    return !TIFFGetField(tiff, tag, &count, &bytes) ||
           picture_tags_add(tags, kind, bytes,
                            (size_t)count * TIFFFieldSetGetSize(TIFFFieldWithTag(tiff, tag)), error);
}

static void read_resolution(TIFF *tiff, PictureTags *tags)
{
    float x = 0;
    float y = 0;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    const uint16_t unit = tiff_short(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    const double per_inch = unit == RESUNIT_CENTIMETER ? CENTIMETRES_PER_INCH : unit == RESUNIT_INCH;
    tags->dpi_x = per_inch * x;
    tags->dpi_y = per_inch * y;
}

bool tiff_read_tags(TIFF *tiff, PictureReading *reading, Error *error)
{
    PictureFile *file = reading->file;
    const TiffBytes bytes = {reading->data, reading->size};
    file->orientation = tiff_short(tiff, TIFFTAG_ORIENTATION, 1);
    read_resolution(tiff, &file->tags);
    if (!TIFFLastDirectory(tiff) || tiff_directory_has(bytes, leads_to_pictures))
        picture_file_add_extra(file, EXTRA_LOST, "the further pages are dropped");
    if (tiff_directory_has(bytes, holds_layers))
        picture_file_add_extra(file, EXTRA_LOST, "Photoshop's layers are dropped");
    if (tiff_directory_has(bytes, is_geographic))
        picture_file_add_extra(file, EXTRA_OWN, "the GeoTIFF tags are dropped");
    MemoryFile exif = {0};
    const bool read = (!tiff_directory_has(bytes, describes_subject) ||
                       tiff_directory_copy(&exif, bytes, belongs_in_exif, error)) &&
                      picture_tags_add(&file->tags, TAG_EXIF, exif.bytes, exif.size, error);
    av_free(exif.bytes);
    return read && read_block(tiff, TIFFTAG_XMLPACKET, &file->tags, TAG_XMP, error) &&
           read_block(tiff, TIFFTAG_RICHTIFFIPTC, &file->tags, TAG_IPTC, error) &&
           read_block(tiff, TIFFTAG_ICCPROFILE, &file->tags, TAG_PROFILE, error);
}

TiffBytes tiff_tag_source(const PictureWriting *writing)
{
    const AVBufferRef *exif = writing->tags.blocks[TAG_EXIF];
    if (writing->own && !writing->output->reshaped)
        return (TiffBytes){writing->own->packet->data, writing->own->packet->size};
    return exif ? (TiffBytes){exif->data, exif->size} : (TiffBytes){0};
}

static bool set_block(TIFF *tiff, uint32_t tag, const AVBufferRef *block)
{
    return !block ||
           TIFFSetField(tiff, tag, (uint32_t)(block->size / TIFFFieldSetGetSize(TIFFFieldWithTag(tiff, tag))),
                        block->data);
}

bool tiff_set_tags(TIFF *tiff, const PictureWriting *writing, const AVFrame *frame)
{
    const PictureTags *tags = &writing->tags;
    const AVRational aspect = frame->sample_aspect_ratio;
    if (writing->own && !writing->output->reshaped)
        return set_block(tiff, TIFFTAG_ICCPROFILE, tags->blocks[TAG_PROFILE]);
    if (tags->dpi_x > 0 || (aspect.num && aspect.num != aspect.den)) {
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, tags->dpi_x > 0 ? RESUNIT_INCH : RESUNIT_NONE);
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, tags->dpi_x > 0 ? tags->dpi_x : aspect.den);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, tags->dpi_x > 0 ? tags->dpi_y : aspect.num);
    }
    return set_block(tiff, TIFFTAG_ICCPROFILE, tags->blocks[TAG_PROFILE]) &&
           set_block(tiff, TIFFTAG_XMLPACKET, tags->blocks[TAG_XMP]) &&
           set_block(tiff, TIFFTAG_RICHTIFFIPTC, tags->blocks[TAG_IPTC]);
}

bool tiff_add_tags(PictureWriting *writing, Error *error)
{
    const TiffBytes source = tiff_tag_source(writing);
    return !source.size || tiff_directory_copy(&writing->file, source, outlives_samples, error);
}
