#include "media/picture/types.h"

#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

/* configure defines each HAVE_ macro as 1 or 0. */
#define CODEC_IF_1(codec) (&(codec))
#define CODEC_IF_0(codec) NULL
#define CODEC_IF_VALUE(have, codec) CODEC_IF_##have(codec)
#define CODEC_IF(have, codec) CODEC_IF_VALUE(have, codec)

static const PictureType types[] = {
    {"PNG", "png", {.id = AV_CODEC_ID_PNG, .name = "png"}, FRAMED_BY_LIBAV, &picture_codec_png, NULL},
    {"APNG", "apng", {.id = AV_CODEC_ID_APNG, .name = "apng"}, FRAMED_BY_LIBAV, &picture_codec_apng, NULL},
    {"DPX", "dpx", {.id = AV_CODEC_ID_DPX, .name = "dpx"}, FRAMED_BY_LIBAV, &picture_codec_dpx, NULL},
    {"JPEG",
     "jpg,jpeg,jfif,jpe,jif,mpo",
     {.id = AV_CODEC_ID_MJPEG, .name = "mjpeg"},
     FRAMED_WHOLE_IF_NAMED,
     CODEC_IF(HAVE_LIBJPEG, picture_codec_jpeg),
     "libjpeg"},
    {"TIFF",
     "tif,tiff",
     {.id = AV_CODEC_ID_TIFF, .name = "tiff"},
     FRAMED_WHOLE,
     CODEC_IF(HAVE_LIBTIFF, picture_codec_tiff),
     "libtiff"},
    {"OpenEXR",
     "exr",
     {.id = AV_CODEC_ID_EXR, .name = "exr"},
     FRAMED_WHOLE,
     CODEC_IF(HAVE_OPENEXR, picture_codec_exr),
     "the OpenEXR library"},
    {"WebP",
     "webp",
     {.id = AV_CODEC_ID_WEBP, .name = "libwebp"},
     FRAMED_WHOLE_IF_NAMED,
     CODEC_IF(HAVE_LIBWEBP, picture_codec_webp),
     "libwebp"},
    {"AVIF",
     "avif,avifs",
     {.id = AV_CODEC_ID_AV1, .name = "libaom-av1"},
     FRAMED_WHOLE,
     CODEC_IF(HAVE_LIBAVIF, picture_codec_avif),
     "libavif"},
    {"HEIC",
     "heic,heif,hif",
     {.id = AV_CODEC_ID_HEVC, .name = "libx265"},
     FRAMED_WHOLE,
     CODEC_IF(HAVE_LIBHEIF, picture_codec_heif),
     "libheif"},
    {"GIF",
     "gif",
     {.id = AV_CODEC_ID_GIF, .name = "gif"},
     FRAMED_BY_LIBAV,
     CODEC_IF(HAVE_GIFLIB, picture_codec_gif),
     "giflib"},
};

/* A dot in `bytes` stands for any byte. */
#define SIGNATURE(bytes, id) {bytes, sizeof(bytes) - 1, id}
static const struct {
    const char *bytes;
    size_t size;
    enum AVCodecID id;
} signatures[] = {
    SIGNATURE("\x89PNG", AV_CODEC_ID_PNG),     SIGNATURE("\xff\xd8\xff", AV_CODEC_ID_MJPEG),
    SIGNATURE("II*\0", AV_CODEC_ID_TIFF),      SIGNATURE("MM\0*", AV_CODEC_ID_TIFF),
    SIGNATURE("II+\0", AV_CODEC_ID_TIFF),      SIGNATURE("MM\0+", AV_CODEC_ID_TIFF),
    SIGNATURE("GIF8.a", AV_CODEC_ID_GIF),
    SIGNATURE("v/1\x01", AV_CODEC_ID_EXR),     SIGNATURE("RIFF....WEBP", AV_CODEC_ID_WEBP),
    SIGNATURE("....ftypavi", AV_CODEC_ID_AV1), SIGNATURE("....ftyphei", AV_CODEC_ID_HEVC),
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
