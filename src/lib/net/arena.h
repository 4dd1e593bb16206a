/* Lays buffers out in one allocation, so that those which are never alive together share bytes. */
#ifndef NR_NET_ARENA_H
#define NR_NET_ARENA_H

#include <stddef.h>

enum { ARENA_ALIGNMENT = 256 };

typedef struct {
    size_t size;
    int first, last; /* alive from `first` to `last`, both included, in any unit of time */
    size_t offset;   /* the result */
} ArenaItem;

/* Returns the size of the allocation. */
size_t arena_place(ArenaItem *items, int count);

#endif
