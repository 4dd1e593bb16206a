#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *out_of_memory(size_t count, size_t size, Error *error)
{
    error_set(error, STATUS_NO_MEMORY, "out of memory (%.1f MiB more were needed)",
              (double)count * (double)size / (1 << 20));
    return NULL;
}

void *memory_new(size_t count, size_t size, Error *error)
{
    size_t bytes = 0;
    void *block = NULL;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        posix_memalign(&block, MEMORY_ALIGNMENT, bytes ? bytes : 1))
        return out_of_memory(count, size, error);
    return memset(block, 0, bytes);
}

void *memory_new_sparse(size_t size, Error *error)
{
    void *block = calloc(size ? size : 1, 1);
    return block ? block : out_of_memory(size, 1, error);
}

void *memory_resize(void *block, size_t count, size_t size, Error *error)
{
    size_t bytes = 0;
    void *resized = __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(block, bytes ? bytes : 1);
    return resized ? resized : out_of_memory(count, size, error);
}

char *memory_printf(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = memory_new(size, 1, error);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

bool memory_is_zero(const void *bytes, size_t size)
{
    const char *first = bytes;
    return !size || (!*first && !memcmp(first, first + 1, size - 1));
}
