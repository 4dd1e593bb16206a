/*
 * A block's shared memory. Launched through Vulkan, all blocks on a multiprocessor have 48 KB between them,
 * so each kernel runs one block of several warpgroups there.
 */
#ifndef NR_PTX_WORKSPACE_H
#define NR_PTX_WORKSPACE_H

#include "ptx/dialect.h"

enum { ZERO_BYTES = SLAB_COLUMNS * 16, SHARED_LIMIT = 47 * 1024, DESCRIPTOR_UNIT = 16 };

/* Where things are. Hopper's matrix step needs zeros both below and above every operand. */
typedef struct {
    uint32_t zeros_below, weights, keys, zeros_above;
    uint32_t data_first, zeros_first; /* the low words of the descriptors of `weights`: see hopper.h */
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
    const uint32_t above = keys + key_sets * KEY_VALUE_BYTES;
    const uint32_t below = start % 0x10000 / DESCRIPTOR_UNIT; /* without the block's place in a cluster */
    const uint32_t to_weights = ZERO_BYTES / DESCRIPTOR_UNIT;
    const uint32_t to_above = (weight_bytes + key_sets * KEY_VALUE_BYTES) / DESCRIPTOR_UNIT;
    /* same_in_warp() also keeps ptxas from computing these anew for each product. */
    return (Workspace){start,
                       start + ZERO_BYTES,
                       keys,
                       above,
                       same_in_warp(below + to_weights + (to_above << 16)),
                       same_in_warp(below + (to_weights << 16))};
}

/* Where a word of a lane's keys goes, from the tile's first row in a slab of 64 columns. */
INLINE uint32_t key_word_offset(int word)
{
    const uint32_t token = (lane() >> 2 & 6) | (lane() & 4) << 1;
    return word / 2 * (KEY_BYTES / 2) + (token + word % 2) * 16 + lane() % 4 * 4;
}

#endif
