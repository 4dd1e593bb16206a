#include "media/picture/tags.h"

#include <string.h>

#include <libavutil/avstring.h>

#include "media/pixel/pixel_format.h"

void picture_tags_release(PictureTags *tags)
{
    for (int kind = 0; kind < TAG_KIND_COUNT; kind++)
        av_buffer_unref(&tags->blocks[kind]);
}

bool picture_tags_add(PictureTags *tags, TagKind kind, const void *bytes, size_t size, Error *error)
{
    static const char exif_prefix[6] = "Exif\0\0";
    if (kind == TAG_EXIF && size >= sizeof exif_prefix && !memcmp(bytes, exif_prefix, sizeof exif_prefix)) {
        bytes = (const char *)bytes + sizeof exif_prefix;
        size -= sizeof exif_prefix;
    }
    if (!size || tags->blocks[kind])
        return true;
    tags->blocks[kind] = av_buffer_alloc(size);
    if (!libav_had_memory(tags->blocks[kind], error))
        return false;
    memcpy(tags->blocks[kind]->data, bytes, size);
    return true;
}

const char *picture_tag_name(TagKind kind)
{
    static const char *const names[TAG_KIND_COUNT] = {"Exif data", "XMP data", "IPTC data", "ICC profile"};
    return names[kind];
}

bool profile_suits(const AVBufferRef *profile, enum AVPixelFormat format)
{
    enum { HEADER_BYTES = 128, COLOUR_SPACE_OFFSET = 16 }; /* ICC.1, "Profile header" */
    const char *space = format_planes(format) == PLANES_GREY ? "GRAY" : "RGB ";
    return profile->size >= HEADER_BYTES && !memcmp(profile->data + COLOUR_SPACE_OFFSET, space, 4);
}

#define HOLDS(buffer, text) (memmem((buffer)->data, (buffer)->size, text, sizeof(text) - 1) != NULL)

/* By its name, in ASCII or UTF-16, and by its red: wider profiles mention sRGB too, for its curve. */
bool profile_is_srgb(const AVBufferRef *profile)
{
    const bool has_srgb_red = HOLDS(profile, "XYZ \0\0\0\0\0\0\x6f"); /* X = 0.436 in 16.16 fixed point */
    return has_srgb_red && (HOLDS(profile, "sRGB") || HOLDS(profile, "s\0R\0G\0B"));
}

void xmp_set_digit(AVBufferRef *xmp, const char *property, char digit)
{
    const uint8_t *end = xmp->data + xmp->size;
    const size_t length = strlen(property);
    for (uint8_t *at = xmp->data; (at = memmem(at, end - at, property, length));) {
        /* The value follows `="` in an attribute, and `>` in an element. */
        at += length;
        while (at < end && *at && strchr(" =\"'>", *at))
            at++;
        if (end - at >= 2 && av_isdigit(at[0]) && !av_isdigit(at[1]))
            *at = digit;
    }
}
