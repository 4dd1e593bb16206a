/* The slots through which weights pass: one warp fills them, and every working warp reads each in turn. */
#ifndef NR_PTX_RING_H
#define NR_PTX_RING_H

#ifdef GENERATION_HOPPER
#include "ptx/hopper.h"
#else
#include "ptx/ada.h"
#endif

typedef struct {
    uint64_t filled, emptied;
} SlotBarriers;

/* A reader's or the filler's place in the ring. */
typedef struct {
    uint32_t barriers; /* of slot 0 */
    uint32_t slots;
    uint32_t slot, lap;
} Ring;

INLINE uint32_t filled_barrier(const Ring *ring, uint32_t slot)
{
    return ring->barriers + slot * (uint32_t)sizeof(SlotBarriers);
}

INLINE uint32_t emptied_barrier(const Ring *ring, uint32_t slot)
{
    return filled_barrier(ring, slot) + (uint32_t)sizeof(uint64_t);
}

INLINE void ring_advance(Ring *ring)
{
    const bool wraps = ring->slot == ring->slots - 1;
    ring->slot = wraps ? 0 : ring->slot + 1;
    ring->lap ^= wraps;
}

INLINE void barrier_wait(uint32_t barrier, uint32_t parity)
{
    ROLLED
    while (!barrier_has_passed(barrier, parity)) {
    }
}

/* The warp has finished with what the barrier guards. */
INLINE void warp_arrives(uint32_t barrier)
{
    sync_warp();
    barrier_arrive(barrier, lane() == 0);
}

#endif
