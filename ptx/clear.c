/* Zeroes the counters of a frame's chains. */
#include "ptx/dialect.h"

KERNEL(clear_counters, (Clearing clearing))
{
    LAUNCH_BOUNDS(PLAIN_THREADS, 1);
    const uint32_t index = block_index() * PLAIN_THREADS + thread_index();
    if (index < clearing.count)
        store_word(clearing.counters + (Address)index * COUNTER_BYTES, 0);
}
