/* Greedy: the largest buffer first, each at the lowest offset that is free for all of its life. */
#include "net/arena.h"

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define UNPLACED SIZE_MAX

static size_t padded_size(const ArenaItem *item)
{
    return memory_round_up(item->size, ARENA_ALIGNMENT);
}

static bool collides(const ArenaItem *item, size_t offset, const ArenaItem *other)
{
    return other->offset != UNPLACED && item->first <= other->last && other->first <= item->last &&
           offset < other->offset + padded_size(other) && other->offset < offset + padded_size(item);
}

static size_t lowest_free_offset(const ArenaItem *item, const ArenaItem *items, int count)
{
    size_t offset = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (int i = 0; i < count; i++) {
            if (collides(item, offset, &items[i])) {
                offset = items[i].offset + padded_size(&items[i]);
                moved = true;
            }
        }
    }
    return offset;
}

static ArenaItem *largest_unplaced(ArenaItem *items, int count)
{
    ArenaItem *largest = NULL;
    for (int i = 0; i < count; i++)
        if (items[i].offset == UNPLACED && (!largest || items[i].size > largest->size))
            largest = &items[i];
    return largest;
}

size_t arena_place(ArenaItem *items, int count)
{
    for (int i = 0; i < count; i++) {
        assert(items[i].first <= items[i].last);
        items[i].offset = UNPLACED;
    }
    size_t total = 0;
    for (ArenaItem *item; (item = largest_unplaced(items, count));) {
        item->offset = lowest_free_offset(item, items, count);
        if (item->offset + padded_size(item) > total)
            total = item->offset + padded_size(item);
    }
    return total;
}
