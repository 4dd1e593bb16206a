/* Reading and writing JSON with cJSON, with checks and messages. Walk arrays with cJSON_ArrayForEach. */
#ifndef NR_BASE_JSON_H
#define NR_BASE_JSON_H

#include <stddef.h>
#include <stdint.h>

#include <cjson/cJSON.h>

#include "base/error.h"
#include "base/output_file.h"

enum { JSON_MAX_BYTES = 16 << 20, JSON_MAX_DEPTH = 64 };

/* The largest whole number that is read and written exactly. */
#define JSON_MAX_INTEGER INT64_C(999999999999999)

/* The top must be an object. Messages give the file (`name`) and the line. Release with cJSON_Delete. */
cJSON *json_load(const char *path, Error *error);
cJSON *json_parse(const char *text, size_t size, const char *name, Error *error);

/* A key whose value is null counts as absent. For optional keys: `!json_has(...) || json_int(...)`. */
bool json_has(const cJSON *object, const char *key);

/*
 * Getters fail if the key is missing, is there twice, or has the wrong type or range. Messages name the key;
 * the caller adds the file with error_prefix. A NULL key means `object` itself, as for an array's element.
 * Strings, arrays and objects are borrowed from the tree.
 */
bool json_int(const cJSON *object, const char *key, int min, int max, int *value, Error *error);
bool json_int64(const cJSON *object, const char *key, int64_t min, int64_t max, int64_t *value, Error *error);
bool json_number(const cJSON *object, const char *key, double min, double max, double *value, Error *error);
bool json_bool(const cJSON *object, const char *key, bool *value, Error *error);
bool json_string(const cJSON *object, const char *key, const char **value, Error *error);
bool json_array(const cJSON *object, const char *key, const cJSON **value, Error *error);
bool json_object(const cJSON *object, const char *key, const cJSON **value, Error *error);

/* A string that is one of `count` names; gives its index. */
bool json_choice(const cJSON *object, const char *key, const char *const *names, int count, int *index,
                 Error *error);

/*
 * Our own files have "format": FORMAT and "version": N. Refuses another format, or a version past
 * `newest`.
 */
bool json_check_format(const cJSON *object, const char *format, int newest, Error *error);

/* How such a file starts, for side_file_open. */
#define JSON_SIGNATURE(format) "{\"format\": \"" format "\""

/* A tree being built. It remembers a failed allocation for json_write, so no other call needs a check. */
typedef struct {
    cJSON *root;
    bool failed;
} JsonBuilder;

/* An object with "format" and "version", or an empty one if `format` is NULL. Release with json_discard. */
JsonBuilder json_begin(const char *format, int version);
void json_discard(JsonBuilder *builder);

/* These add to `parent`: under `key` if it is an object, or with a NULL key at the end of an array. */
cJSON *json_add_object(JsonBuilder *builder, cJSON *parent, const char *key);
cJSON *json_add_array(JsonBuilder *builder, cJSON *parent, const char *key);
void json_add_string(JsonBuilder *builder, cJSON *parent, const char *key, const char *value);
void json_add_number(JsonBuilder *builder, cJSON *parent, const char *key, double value);
void json_add_bool(JsonBuilder *builder, cJSON *parent, const char *key, bool value);

/* Without white space; to be freed. */
char *json_to_line(const JsonBuilder *builder, Error *error);

/* Does not commit the file. */
bool json_write(const JsonBuilder *builder, OutputFile *file, Error *error);

/* `path` and `flags` are output_file_open's. */
bool json_save(const JsonBuilder *builder, const char *path, int flags, Error *error);

#endif
