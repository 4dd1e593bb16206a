#include "media/picture/types.h"

#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

/* configure defines each HAVE_ macro as 1 or 0. */
#define IF_1(codec) (&picture_codec_##codec)
#define IF_0(codec) NULL
#define IF_VALUE(have, codec) IF_##have(codec)
#define IF(have, codec) IF_VALUE(have, codec)
#define CODED(codec, encoder) {.id = AV_CODEC_ID_##codec, .name = (encoder)}

static const PictureType types[] = {
    {"PNG", "png", CODED(PNG, "png"), FRAMED_BY_LIBAV, &picture_codec_png, NULL},
    {"APNG", "apng", CODED(APNG, "apng"), FRAMED_WHOLE, &picture_codec_apng, NULL},
    {"DPX", "dpx", CODED(DPX, "dpx"), FRAMED_BY_LIBAV, &picture_codec_dpx, NULL},
    {"TGA", "tga", CODED(TARGA, "targa"), FRAMED_BY_LIBAV, &picture_codec_tga, NULL},
    {"JPEG", "jpg,jpeg,jfif,jpe,jif,mpo", CODED(MJPEG, "mjpeg"), FRAMED_WHOLE_IF_NAMED,
     IF(HAVE_LIBJPEG, jpeg), "libjpeg"},
    {"TIFF", "tif,tiff", CODED(TIFF, "tiff"), FRAMED_WHOLE, IF(HAVE_LIBTIFF, tiff), "libtiff"},
    {"OpenEXR", "exr", CODED(EXR, "exr"), FRAMED_WHOLE, IF(HAVE_OPENEXR, exr), "the OpenEXR library"},
    {"WebP", "webp", CODED(WEBP, "libwebp"), FRAMED_WHOLE_IF_NAMED, IF(HAVE_LIBWEBP, webp), "libwebp"},
    {"AVIF", "avif,avifs", CODED(AV1, "libaom-av1"), FRAMED_WHOLE, IF(HAVE_LIBAVIF, avif), "libavif"},
    {"HEIC", "heic,heif,hif", CODED(HEVC, "libx265"), FRAMED_WHOLE, IF(HAVE_LIBHEIF, heif), "libheif"},
    {"GIF", "gif", CODED(GIF, "gif"), FRAMED_WHOLE, IF(HAVE_GIFLIB, gif), "giflib"},
    {"JPEG XL", "jxl", CODED(JPEGXL, "libjxl"), FRAMED_WHOLE, IF(HAVE_LIBJXL, jxl), "libjxl"},
};

/* A dot in `bytes` stands for any byte. */
#define SIGNATURE(bytes, id) {bytes, sizeof(bytes) - 1, id}
static const struct {
    const char *bytes;
    size_t size;
    enum AVCodecID id;
} signatures[] = {
    SIGNATURE("\x89PNG", AV_CODEC_ID_PNG),
    SIGNATURE("\xff\xd8\xff", AV_CODEC_ID_MJPEG),
    SIGNATURE("II*\0", AV_CODEC_ID_TIFF),
    SIGNATURE("MM\0*", AV_CODEC_ID_TIFF),
    SIGNATURE("II+\0", AV_CODEC_ID_TIFF),
    SIGNATURE("MM\0+", AV_CODEC_ID_TIFF),
    SIGNATURE("GIF8.a", AV_CODEC_ID_GIF),
    SIGNATURE("\xff\x0a", AV_CODEC_ID_JPEGXL),
    SIGNATURE("\0\0\0\x0cJXL ", AV_CODEC_ID_JPEGXL),
    SIGNATURE("v/1\x01", AV_CODEC_ID_EXR),
    SIGNATURE("RIFF....WEBP", AV_CODEC_ID_WEBP),
    SIGNATURE("....ftypavi", AV_CODEC_ID_AV1),
    SIGNATURE("....ftyphei", AV_CODEC_ID_HEVC),
};

static bool starts_with(const uint8_t *start, size_t size, const char *signature, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (i >= size || (signature[i] != '.' && (uint8_t)signature[i] != start[i]))
            return false;
    return true;
}

const PictureType *picture_type_of_bytes(const uint8_t *start, size_t size)
{
    /* This brand is for HEIF with any codec; the brands after it tell which. */
    if (starts_with(start, size, "....ftypmif1", 12))
        return picture_type_of_codec(
            memmem(start, FFMIN(size, AV_RB32(start)), "avif", 4) ? AV_CODEC_ID_AV1 : AV_CODEC_ID_HEVC);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(signatures); i++)
        if (starts_with(start, size, signatures[i].bytes, signatures[i].size))
            return picture_type_of_codec(signatures[i].id);
    return NULL;
}

const PictureType *picture_type_of_extension(const char *extension)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(types); i++)
        if (av_match_name(extension, types[i].extensions))
            return &types[i];
    return NULL;
}

const PictureType *picture_type_of_path(const char *path)
{
    const char *dot = strrchr(av_basename(path), '.');
    return dot && dot[1] ? picture_type_of_extension(dot + 1) : NULL;
}

const PictureType *picture_type_of_codec(enum AVCodecID id)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(types); i++)
        if (types[i].encoder.id == id)
            return &types[i];
    return NULL;
}

bool picture_type_check(const PictureType *type, Error *error)
{
    return type->codec ||
           FAIL(error, "%s needs %s, and this nrfilter was built without it", type->name, type->library);
}
