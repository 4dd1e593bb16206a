#include "job/records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const char hex_digits[] = "0123456789abcdef";

bool index_list_append(IndexList *list, int64_t value, Error *error)
{
    if (list->count == list->capacity) {
        const size_t capacity = list->capacity * 2 + 64;
        int64_t *values = memory_resize(list->values, capacity, sizeof *values, error);
        if (!values)
            return false;
        list->values = values;
        list->capacity = capacity;
    }
    list->values[list->count++] = value;
    return true;
}

bool index_list_extend(IndexList *list, const IndexList *longer, Error *error)
{
    while (list->count < longer->count)
        if (!index_list_append(list, longer->values[list->count], error))
            return false;
    return true;
}

void index_list_add(JsonBuilder *builder, cJSON *parent, const char *key, const IndexList *list)
{
    cJSON *array = json_add_array(builder, parent, key);
    for (size_t place = 0; place < list->count; place++)
        json_add_number(builder, array, NULL, (double)list->values[place]);
}

bool index_list_read(const cJSON *object, const char *key, IndexList *list, Error *error)
{
    const cJSON *array = NULL;
    if (!json_array(object, key, &array, error))
        return false;
    int64_t value = 0;
    for (const cJSON *element = array->child; element; element = element->next) {
        if (!json_int64(element, NULL, value + 1, JSON_MAX_INTEGER, &value, error) ||
            !index_list_append(list, value, error)) {
            error_prefix(error, "\"%s\"", key);
            return false;
        }
    }
    return true;
}

size_t index_list_find(const IndexList *list, int64_t value)
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (list->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool index_list_has(const IndexList *list, int64_t value)
{
    const size_t place = index_list_find(list, value);
    return place < list->count && list->values[place] == value;
}

const char *mark_to_text(const FrameMark *mark, char text[MARK_TEXT_SIZE])
{
    char *hex = text + snprintf(text, MARK_TEXT_SIZE, "%" PRId64 " %" PRId64 " ", mark->index, mark->pts);
    for (size_t byte = 0; byte < MEDIA_HASH_BYTES; byte++)
        snprintf(hex + 2 * byte, 3, "%02x", mark->sha256[byte]);
    return hex;
}

/* As a string, because a JSON number cannot hold every timestamp. */
void mark_add(JsonBuilder *builder, cJSON *parent, const char *key, const FrameMark *mark)
{
    char text[MARK_TEXT_SIZE];
    mark_to_text(mark, text);
    json_add_string(builder, parent, key, text);
}

static bool is_hex(const char *text, size_t length)
{
    return strspn(text, hex_digits) == length && !text[length];
}

bool mark_read(const cJSON *object, const char *key, FrameMark *mark, Error *error)
{
    const char *text = NULL;
    if (!json_string(object, key, &text, error))
        return false;
    char *end = NULL;
    mark->index = strtoll(text, &end, 10);
    mark->pts = strtoll(end, &end, 10);
    if (mark->index < 0 || mark->index > JSON_MAX_INTEGER || *end != ' ' ||
        !is_hex(end + 1, 2 * sizeof mark->sha256))
        return FAIL(error, "\"%.120s\" is not a frame's index, timestamp and SHA-256", text);
    for (size_t byte = 0; byte < MEDIA_HASH_BYTES; byte++) {
        const char pair[] = {end[1 + 2 * byte], end[2 + 2 * byte], '\0'};
        mark->sha256[byte] = (uint8_t)strtol(pair, NULL, 16);
    }
    return true;
}

bool hex_read(const cJSON *object, const char *key, char *hex, size_t size, Error *error)
{
    const char *text = NULL;
    if (!json_string(object, key, &text, error))
        return false;
    if (!is_hex(text, size - 1))
        return FAIL(error, "\"%s\" must be %zu hex digits", key, size - 1);
    memcpy(hex, text, size);
    return true;
}
