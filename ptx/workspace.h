/* A block's shared memory. A launch through Vulkan must stay under 47 KB of it. */
#ifndef NR_PTX_WORKSPACE_H
#define NR_PTX_WORKSPACE_H

#include "ptx/dialect.h"

enum { RING_SLOTS = 4, ZERO_BYTES = SLAB_COLUMNS * 16 };

/* Hopper's matrix step needs zeros both below and above every operand. */
#define WORKSPACE(weight_bytes, warpgroups)                                \
    struct {                                                               \
        Control control;                                                   \
        uint8_t operands[(weight_bytes) + (warpgroups) * KEY_VALUE_BYTES]; \
        uint8_t zeros_above[ZERO_BYTES];                                   \
    }

typedef struct {
    uint8_t zeros_below[ZERO_BYTES];
    uint64_t arrivals[RING_SLOTS];
    uint32_t departures[RING_SLOTS];
    uint32_t ticket;
    _Alignas(128) Phase phase;
} Control;

/* Where things are in shared memory. Every member is a constant to the compiler. */
typedef struct {
    Control *control;
    uint32_t weights, keys, zeros_above;
    int warpgroups;
} Workspace;

INLINE Workspace workspace_at(Control *control, uint32_t weight_bytes, int warpgroups)
{
    const uint32_t weights = shared_address(control) + (uint32_t)sizeof *control;
    const uint32_t keys = weights + weight_bytes;
    return (Workspace){control, weights, keys, keys + warpgroups * KEY_VALUE_BYTES, warpgroups};
}

#define DECLARE_WORKSPACE(name, weight_bytes, warpgroups)                          \
    typedef WORKSPACE(weight_bytes, warpgroups) Memory;                            \
    _Static_assert(sizeof(Memory) < 47000, "more shared memory loses the device"); \
    SHARED(Memory, memory);                                                        \
    const Workspace name = workspace_at(&memory->control, weight_bytes, warpgroups)

/* Where a word of a lane's keys goes, from the tile's first row in a slab of 64 columns. */
INLINE uint32_t key_word_offset(int word)
{
    const uint32_t token = (lane() >> 2 & 6) | (lane() & 4) << 1;
    return word / 2 * (KEY_BYTES / 2) + (token + word % 2) * 16 + lane() % 4 * 4;
}

/* The chunks that one item takes through the ring. Chunks are numbered on from item to item. */
typedef struct {
    Address source; /* of chunk 0, were the numbers to start there */
    uint32_t end;
} Supply;

/* Far longer than any launch runs: only a fault in the kernels could get here, and it must not hang the GPU.
 */
INLINE void count_poll(uint32_t *polls)
{
    if (++*polls == 1U << 22)
        abort_launch();
}

#endif
