/* Threads that share out the items of a loop. */
#ifndef NR_BASE_POOL_H
#define NR_BASE_POOL_H

#include <stddef.h>

#include "base/error.h"

typedef struct Pool Pool;

/* `worker` is below pool_size() and no two running calls share it, so it can index scratch memory. */
typedef void PoolTask(void *context, size_t item, int worker);

/* `threads` counts the caller; 0 means usable_cpus(). */
Pool *pool_open(int threads, Error *error);
void pool_close(Pool *pool);
int pool_size(const Pool *pool);

/* Returns when `task` has run for every item, in any order. One caller at a time, and not from a task. */
void pool_run(Pool *pool, size_t items, PoolTask *task, void *context);

#endif
