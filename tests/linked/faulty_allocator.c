/*
 * Linked with --wrap, so that it sees our own allocations and no library's. The one that $FAIL_ALLOCATION
 * numbers, counting from 1, is refused, and the file $FAILED_MARK is made to show that the run got so far.
 */
#include "tests/linked/faulty_allocator.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

int real_posix_memalign(void **block, size_t alignment, size_t size) __asm__("__real_posix_memalign");
int faulty_posix_memalign(void **block, size_t alignment, size_t size) __asm__("__wrap_posix_memalign");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *faulty_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *faulty_realloc(void *block, size_t size) __asm__("__wrap_realloc");

__attribute__((weak)) bool allocation_is_refused(void)
{
    static atomic_long count;
    const char *chosen = getenv("FAIL_ALLOCATION");
    const char *mark = getenv("FAILED_MARK");
    if (!chosen || !mark || ++count != strtol(chosen, NULL, 10))
        return false;
    const int file = creat(mark, 0666);
    if (file >= 0)
        close(file);
    return true;
}

int faulty_posix_memalign(void **block, size_t alignment, size_t size)
{
    return allocation_is_refused() ? ENOMEM : real_posix_memalign(block, alignment, size);
}

void *faulty_calloc(size_t count, size_t size)
{
    return allocation_is_refused() ? NULL : real_calloc(count, size);
}

void *faulty_realloc(void *block, size_t size)
{
    return allocation_is_refused() ? NULL : real_realloc(block, size);
}
