/*
 * A block's shared memory. Launched through Vulkan, all blocks on a multiprocessor have 48 KB between them,
 * so each kernel runs one block of several warpgroups there.
 */
#ifndef NR_PTX_WORKSPACE_H
#define NR_PTX_WORKSPACE_H

#include "ptx/dialect.h"

enum { ZERO_BYTES = SLAB_COLUMNS * 16, SHARED_LIMIT = 47 * 1024 };

/* Where things are. Hopper's matrix step needs zeros both below and above every operand. */
typedef struct {
    uint32_t zeros_below, weights, keys, zeros_above;
} Workspace;

/* Declares `name`, and `name_memory->extra` of the given type. */
#define DECLARE_WORKSPACE(name, weight_bytes, key_sets, Extra)                            \
    typedef struct {                                                                      \
        uint8_t operands[2 * ZERO_BYTES + (weight_bytes) + (key_sets) * KEY_VALUE_BYTES]; \
        Extra extra;                                                                      \
    } Memory;                                                                             \
    _Static_assert(sizeof(Memory) < SHARED_LIMIT, "more shared memory loses the device"); \
    SHARED(Memory, name##_memory);                                                        \
    const Workspace name = workspace_at(shared_address(name##_memory), weight_bytes, key_sets)

INLINE Workspace workspace_at(uint32_t start, uint32_t weight_bytes, uint32_t key_sets)
{
    const uint32_t keys = start + ZERO_BYTES + weight_bytes;
    return (Workspace){start, start + ZERO_BYTES, keys, keys + key_sets * KEY_VALUE_BYTES};
}

/* Where a word of a lane's keys goes, from the tile's first row in a slab of 64 columns. */
INLINE uint32_t key_word_offset(int word)
{
    const uint32_t token = (lane() >> 2 & 6) | (lane() & 4) << 1;
    return word / 2 * (KEY_BYTES / 2) + (token + word % 2) * 16 + lane() % 4 * 4;
}

#endif
