#include "base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool fail_at(const char *text, const char *place, const char *name, const char *cause, Error *error)
{
    int line = 1;
    for (const char *at = text; at < place; at++)
        line += *at == '\n';
    error_set(error, STATUS_FAILED, "line %d: %s", line, cause);
    error_prefix(error, "%s", name);
    return false;
}

/*
 * cJSON takes a NUL for white space, cuts a string short at \u0000, and has no limit that a caller can
 * set.
 */
static bool check_text(const char *text, size_t size, const char *name, Error *error)
{
    if (size > JSON_MAX_BYTES)
        return FAIL(error, "%s: it has %zu bytes; the limit is %d", name, size, JSON_MAX_BYTES);
    const char *nul = memchr(text, '\0', size);
    if (nul)
        return fail_at(text, nul, name, "not JSON in UTF-8: it has a zero byte", error);
    int depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        if (in_string && text[i] == '\\') {
            i++;
            if (size - i >= 5 && !memcmp(text + i, "u0000", 5))
                return fail_at(text, text + i, name, "a string holds \\u0000", error);
        } else if (text[i] == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
            if (depth > JSON_MAX_DEPTH)
                return FAIL(error, "%s: it is nested more than %d deep", name, JSON_MAX_DEPTH);
        }
    }
    return true;
}

cJSON *json_parse(const char *text, size_t size, const char *name, Error *error)
{
    if (!check_text(text, size, name, error))
        return NULL;
    const char *end = text;
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(text, size, &end, false);
    while (root && end < text + size && strchr(" \t\r\n", *end))
        end++;
    if (!root && errno == ENOMEM)
        error_set(error, STATUS_NO_MEMORY, "%s: out of memory", name);
    else if (!root)
        fail_at(text, end, name, "not valid JSON", error);
    else if (end < text + size)
        fail_at(text, end, name, "more text follows the JSON value", error);
    else if (!cJSON_IsObject(root))
        fail_at(text, text, name, "expected a JSON object", error);
    else
        return root;
    cJSON_Delete(root);
    return NULL;
}

cJSON *json_load(const char *path, Error *error)
{
    size_t size = 0;
    char *text = file_read(path, JSON_MAX_BYTES, &size, error);
    cJSON *root = text ? json_parse(text, size, path, error) : NULL;
    free(text);
    return root;
}

bool json_has(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return item && !cJSON_IsNull(item);
}

static bool must_be(const cJSON *item, const char *what, Error *error)
{
    return item->string ? FAIL(error, "\"%.200s\" must be %s", item->string, what)
                        : FAIL(error, "each element must be %s", what);
}

static const cJSON *find(const cJSON *object, const char *key, Error *error)
{
    if (!object) {
        error_set(error, STATUS_FAILED, "an element is missing");
        return NULL;
    }
    if (!key)
        return object;
    if (!cJSON_IsObject(object)) {
        must_be(object, "an object", error);
        return NULL;
    }
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    if (!item) {
        error_set(error, STATUS_FAILED, "\"%s\" is missing", key);
        return NULL;
    }
    for (const cJSON *later = item->next; later; later = later->next) {
        if (!strcmp(later->string, key)) {
            error_set(error, STATUS_FAILED, "\"%s\" is given twice", key);
            return NULL;
        }
    }
    return item;
}

static const cJSON *find_typed(const cJSON *object, const char *key, int types, const char *what,
                               Error *error)
{
    const cJSON *item = find(object, key, error);
    return item && ((item->type & types) || must_be(item, what, error)) ? item : NULL;
}

bool json_int64(const cJSON *object, const char *key, int64_t min, int64_t max, int64_t *value, Error *error)
{
    const cJSON *item = find(object, key, error);
    if (!item)
        return false;
    min = min < -JSON_MAX_INTEGER ? -JSON_MAX_INTEGER : min;
    max = max > JSON_MAX_INTEGER ? JSON_MAX_INTEGER : max;
    const double number = cJSON_GetNumberValue(item); /* NaN for another type */
    if (number >= (double)min && number <= (double)max && number == floor(number)) {
        *value = (int64_t)number;
        return true;
    }
    char what[96];
    snprintf(what, sizeof what, "a whole number from %" PRId64 " to %" PRId64, min, max);
    return must_be(item, what, error);
}

bool json_int(const cJSON *object, const char *key, int min, int max, int *value, Error *error)
{
    int64_t wide = 0;
    if (!json_int64(object, key, min, max, &wide, error))
        return false;
    *value = (int)wide;
    return true;
}

bool json_number(const cJSON *object, const char *key, double min, double max, double *value, Error *error)
{
    const cJSON *item = find(object, key, error);
    if (!item)
        return false;
    const double number = cJSON_GetNumberValue(item);
    if (number >= min && number <= max && isfinite(number)) {
        *value = number;
        return true;
    }
    char what[96];
    snprintf(what, sizeof what, "a number from %g to %g", min, max);
    return must_be(item, what, error);
}

bool json_bool(const cJSON *object, const char *key, bool *value, Error *error)
{
    const cJSON *item = find_typed(object, key, cJSON_True | cJSON_False, "true or false", error);
    if (item)
        *value = cJSON_IsTrue(item);
    return item != NULL;
}

bool json_string(const cJSON *object, const char *key, const char **value, Error *error)
{
    const cJSON *item = find_typed(object, key, cJSON_String, "a string", error);
    if (item)
        *value = item->valuestring;
    return item != NULL;
}

bool json_array(const cJSON *object, const char *key, const cJSON **value, Error *error)
{
    *value = find_typed(object, key, cJSON_Array, "a list", error);
    return *value != NULL;
}

bool json_object(const cJSON *object, const char *key, const cJSON **value, Error *error)
{
    *value = find_typed(object, key, cJSON_Object, "an object", error);
    return *value != NULL;
}

bool json_choice(const cJSON *object, const char *key, const char *const *names, int count, int *index,
                 Error *error)
{
    const cJSON *item = find(object, key, error);
    if (!item)
        return false;
    char what[256] = "";
    for (int i = 0; i < count; i++) {
        if (cJSON_IsString(item) && !strcmp(item->valuestring, names[i])) {
            *index = i;
            return true;
        }
        const size_t used = strlen(what);
        const char *joint = i == count - 1 ? " or " : ", ";
        snprintf(what + used, sizeof what - used, "%s\"%s\"", i ? joint : "", names[i]);
    }
    return must_be(item, what, error);
}

bool json_check_format(const cJSON *object, const char *format, int newest, Error *error)
{
    int index = 0;
    int version = 0;
    if (!json_choice(object, "format", &format, 1, &index, error)) {
        error_prefix(error, "not a file of the kind \"%s\"", format);
        return false;
    }
    return json_int(object, "version", 1, INT_MAX, &version, error) &&
           (version <= newest || FAIL(error, "this is %s version %d, and this release reads up to version %d",
                                      format, version, newest));
}

JsonBuilder json_begin(const char *format, int version)
{
    JsonBuilder builder = {.root = cJSON_CreateObject()};
    builder.failed = !builder.root;
    if (format) {
        json_add_string(&builder, builder.root, "format", format);
        json_add_number(&builder, builder.root, "version", version);
    }
    return builder;
}

void json_discard(JsonBuilder *builder)
{
    cJSON_Delete(builder->root);
    builder->root = NULL;
}

static cJSON *add(JsonBuilder *builder, cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    builder->failed = true;
    return NULL;
}

cJSON *json_add_object(JsonBuilder *builder, cJSON *parent, const char *key)
{
    return add(builder, parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(JsonBuilder *builder, cJSON *parent, const char *key)
{
    return add(builder, parent, key, cJSON_CreateArray());
}

void json_add_string(JsonBuilder *builder, cJSON *parent, const char *key, const char *value)
{
    add(builder, parent, key, value ? cJSON_CreateString(value) : cJSON_CreateNull());
}

void json_add_number(JsonBuilder *builder, cJSON *parent, const char *key, double value)
{
    add(builder, parent, key, cJSON_CreateNumber(value));
}

void json_add_bool(JsonBuilder *builder, cJSON *parent, const char *key, bool value)
{
    add(builder, parent, key, cJSON_CreateBool(value));
}

bool json_write(const JsonBuilder *builder, OutputFile *file, Error *error)
{
    char *text = builder->failed ? NULL : cJSON_Print(builder->root);
    if (!text)
        return FAIL(error, "%s: out of memory", file->name);
    const bool ok =
        output_file_write(file, text, strlen(text), error) && output_file_write(file, "\n", 1, error);
    cJSON_free(text);
    return ok;
}

char *json_to_line(const JsonBuilder *builder, Error *error)
{
    char *text = builder->failed ? NULL : cJSON_PrintUnformatted(builder->root);
    char *line = text ? memory_printf(error, "%s", text) : NULL;
    if (!text)
        error_set(error, STATUS_NO_MEMORY, "out of memory");
    cJSON_free(text);
    return line;
}

bool json_save(const JsonBuilder *builder, const char *path, int flags, Error *error)
{
    OutputFile *file = output_file_open(path, flags, error);
    const bool ok = file && json_write(builder, file, error) && output_file_commit(file, error);
    output_file_close(file);
    return ok;
}
