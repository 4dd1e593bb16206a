/* Every allocation of ours goes through here, so that a test can fail each in turn. Release with free(). */
#ifndef NR_BASE_MEMORY_H
#define NR_BASE_MEMORY_H

#include <stddef.h>

#include "base/error.h"

enum { MEMORY_ALIGNMENT = 64 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed and aligned to MEMORY_ALIGNMENT. NULL if the size overflows or the memory is not there. */
void *memory_new(size_t count, size_t size, Error *error);

/* Zeroed, with only malloc's alignment. The pages of a large block cost nothing until they are written. */
void *memory_new_sparse(size_t size, Error *error);

/* Like realloc: on failure the old block stays valid. New bytes are not zeroed, nor specially aligned. */
void *memory_resize(void *block, size_t count, size_t size, Error *error);

char *memory_printf(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool memory_is_zero(const void *bytes, size_t size);

static inline size_t memory_round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

#endif
