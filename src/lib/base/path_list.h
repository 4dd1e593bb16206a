/* A list of file names that owns them. */
#ifndef NR_BASE_PATH_LIST_H
#define NR_BASE_PATH_LIST_H

#include <stddef.h>

#include "base/error.h"

/* Start it zeroed. */
typedef struct {
    char **paths;
    size_t count, capacity;
} PathList;

/* Appends a copy. */
bool path_list_add(PathList *list, const char *path, Error *error);
void path_list_clear(PathList *list);

#endif
