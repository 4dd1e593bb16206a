/* File names are any bytes, but JSON, XML and HTML are UTF-8. */
#ifndef NR_BASE_UTF8_H
#define NR_BASE_UTF8_H

#include <string.h>

#include <libavutil/avstring.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The length of the character at `text`, or 0 if it is not one. `flags` are av_utf8_decode's. */
static inline size_t utf8_length(const char *text, unsigned flags)
{
    const uint8_t *at = (const uint8_t *)text;
    int32_t code = 0;
    return av_utf8_decode(&code, &at, at + strnlen(text, 4), flags) < 0 ? 0
                                                                        : (size_t)((const char *)at - text);
}

#endif
