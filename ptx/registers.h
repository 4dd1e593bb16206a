/* What a thread holds. */
#ifndef NR_PTX_REGISTERS_H
#define NR_PTX_REGISTERS_H

#include <stdint.h>

/* Two halves in a register, the first in the low bits. */
typedef uint32_t Pair;

/* Four registers: 16 tokens x 32 E4M3 channels across a warp, as the matrix unit's A, or any 16 bytes. */
typedef struct {
    uint32_t word[4];
} Quad;

#endif
