/* The metadata that picture formats have in common. */
#ifndef NR_MEDIA_PICTURE_TAGS_H
#define NR_MEDIA_PICTURE_TAGS_H

#include "media/libav.h"

#define CENTIMETRES_PER_INCH 2.54

typedef enum {
    TAG_EXIF,    /* from its TIFF header on, without JPEG's "Exif\0\0" */
    TAG_XMP,     /* XML */
    TAG_IPTC,    /* IIM records, without Photoshop's wrapping */
    TAG_PROFILE, /* ICC */
    TAG_KIND_COUNT,
} TagKind;

/* Start it zeroed. */
typedef struct {
    AVBufferRef *blocks[TAG_KIND_COUNT]; /* NULL where there is none */
    double dpi_x, dpi_y;                 /* 0 if unknown */
} PictureTags;

void picture_tags_release(PictureTags *tags);

/* Copies the bytes, unless there are none or the tags have a block of that kind already. */
bool picture_tags_add(PictureTags *tags, TagKind kind, const void *bytes, size_t size, Error *error);

/* For messages: "Exif data" and so on. */
const char *picture_tag_name(TagKind kind);

/* Whether an ICC profile is for such samples: a grey one is not for RGB, nor a CMYK one for either. */
bool profile_suits(const AVBufferRef *profile, enum AVPixelFormat format);

/* Whether it says only what viewers assume without one. */
bool profile_is_srgb(const AVBufferRef *profile);

/* Sets a property of one digit, such as tiff:Orientation, wherever the XMP block has it. */
void xmp_set_digit(AVBufferRef *xmp, const char *property, char digit);

#endif
