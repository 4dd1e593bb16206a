#include "media/text.h"

#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>

#include "base/memory.h"

/* The length of the character at `text`, or 0 if it is not one. `flags` are av_utf8_decode's. */
static size_t utf8_length(const char *text, unsigned flags)
{
    const uint8_t *at = (const uint8_t *)text;
    int32_t code = 0;
    if (av_utf8_decode(&code, &at, at + strnlen(text, 4), flags) < 0)
        return 0;
    return (size_t)((const char *)at - text);
}

size_t xml_character_length(const char *text)
{
    return utf8_length(text, AV_UTF8_FLAG_EXCLUDE_XML_INVALID_CONTROL_CODES);
}

void json_add_text(JsonBuilder *builder, cJSON *parent, const char *key, const char *text)
{
    Error ignored = {0};
    char *valid = memory_new(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER), &ignored);
    for (char *end = valid; valid && *text;) {
        const size_t length = utf8_length(text, 0);
        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
        text += length ? length : 1;
    }
    builder->failed |= !valid;
    json_add_string(builder, parent, key, valid);
    free(valid);
}
