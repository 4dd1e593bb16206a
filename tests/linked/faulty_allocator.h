#ifndef NR_TESTS_LINKED_FAULTY_ALLOCATOR_H
#define NR_TESTS_LINKED_FAULTY_ALLOCATOR_H

#include <stdbool.h>

/* Is asked about each of our allocations, from any thread. A test may define its own. */
bool allocation_is_refused(void);

#endif
