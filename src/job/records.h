/* The small values that checkpoints, plans and reports share, and their JSON forms. */
#ifndef NR_JOB_RECORDS_H
#define NR_JOB_RECORDS_H

#include "base/json.h"
#include "media/read/item.h"

/* Start it zeroed, and free `values`. */
typedef struct {
    int64_t *values;
    size_t count, capacity;
} IndexList;

bool index_list_append(IndexList *list, int64_t value, Error *error);

/* Appends what `longer` has past the end of `list`. */
bool index_list_extend(IndexList *list, const IndexList *longer, Error *error);

void index_list_add(JsonBuilder *builder, cJSON *parent, const char *key, const IndexList *list);

/* The values must be above 0, and rising. */
bool index_list_read(const cJSON *object, const char *key, IndexList *list, Error *error);

/* The place of the first value that is not below `value`, in a rising list. */
size_t index_list_find(const IndexList *list, int64_t value);
bool index_list_has(const IndexList *list, int64_t value);

enum { MARK_TEXT_SIZE = 2 * 21 + 2 * MEDIA_HASH_BYTES + 1 };

/* Writes "index pts sha256", and returns where the hash starts. */
const char *mark_to_text(const FrameMark *mark, char text[MARK_TEXT_SIZE]);

void mark_add(JsonBuilder *builder, cJSON *parent, const char *key, const FrameMark *mark);
bool mark_read(const cJSON *object, const char *key, FrameMark *mark, Error *error);

/* A string of exactly `size - 1` hex digits. */
bool hex_read(const cJSON *object, const char *key, char *hex, size_t size, Error *error);

#endif
