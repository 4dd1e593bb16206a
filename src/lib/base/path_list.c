#include "base/path_list.h"

#include <stdlib.h>

#include "base/memory.h"

bool path_list_add(PathList *list, const char *path, Error *error)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 16;
        char **paths = (char **)memory_resize((void *)list->paths, capacity, sizeof *paths, error);
        if (!paths)
            return false;
        list->paths = paths;
        list->capacity = capacity;
    }
    char *copy = memory_printf(error, "%s", path);
    if (copy)
        list->paths[list->count++] = copy;
    return copy != NULL;
}

void path_list_clear(PathList *list)
{
    for (size_t place = 0; place < list->count; place++)
        free(list->paths[place]);
    free((void *)list->paths);
    *list = (PathList){0};
}
