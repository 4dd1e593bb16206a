/* File names are any bytes, but JSON, XML and HTML are UTF-8. */
#ifndef NR_MEDIA_TEXT_H
#define NR_MEDIA_TEXT_H

#include "base/json.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The length of the character at `text`, or 0 if it is not one that XML allows. */
size_t xml_character_length(const char *text);

/* Like json_add_string, for text from outside: each byte that is not UTF-8 becomes U+FFFD. */
void json_add_text(JsonBuilder *builder, cJSON *parent, const char *key, const char *text);

#endif
