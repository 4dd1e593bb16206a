/* The picture formats that libav alone would misread or strip, and how each is recognised. */
#ifndef NR_MEDIA_PICTURE_TYPES_H
#define NR_MEDIA_PICTURE_TYPES_H

#include "media/picture/codec.h"

/* Enough of a file's start to tell its type. */
enum { PICTURE_SIGNATURE_BYTES = 32 };

/* Who cuts an input of this type into packets. */
typedef enum {
    FRAMED_BY_LIBAV,
    FRAMED_WHOLE,         /* the input is one packet */
    FRAMED_WHOLE_IF_NAMED /* so too if its extension says so; else several may follow one another */
} PictureFraming;

struct PictureType {
    const char *name;
    const char *extensions; /* with commas, the usual one first; they also serve for -f */
    AVCodec encoder;        /* only its id, and its name as -c and --stats have it; not for libav */
    PictureFraming framing;
    const PictureCodec *codec; /* NULL if this build lacks `library` */
    const char *library;
};

/* Each gives NULL if there is none. `extension` has no dot. */
const PictureType *picture_type_of_bytes(const uint8_t *start, size_t size);
const PictureType *picture_type_of_extension(const char *extension);
const PictureType *picture_type_of_path(const char *path);
const PictureType *picture_type_of_codec(enum AVCodecID id);

/* Fails, naming the format and the library, if this build cannot handle the type. */
bool picture_type_check(const PictureType *type, Error *error);

extern const PictureCodec picture_codec_png, picture_codec_apng, picture_codec_jpeg, picture_codec_tiff,
    picture_codec_exr, picture_codec_webp, picture_codec_avif, picture_codec_heif, picture_codec_gif,
    picture_codec_dpx, picture_codec_tga, picture_codec_jxl;

#endif
