/* Blocks of 64 to 256 channels: a whole stage in one launch, with the weights passing through the ring. */
#include "ptx/block.h"
#include "ptx/chain.h"

INLINE void run_item(Worker *worker, int groups)
{
    const Phase *phase = worker->phase;
    const uint32_t window = worker->row * worker->stream.space->warpgroups + worker->warp / WARPGROUP_TILES;
    start_weights(worker);
    const Tile tile = tile_in_window_number(phase, window, worker->warp);
    const Block block = {phase, &worker->stream, groups, worker->warp, tile, phase->may_meet_nan};

    Quad x[MAX_GROUPS];
    Pair sums[MAX_GROUPS * GROUP_PAIRS];
    if (phase->kind == PHASE_BLOCK) {
        if (tile.is_inside)
            wait_for_tile(worker, tile.index);
        load_groups(x, source_address(phase, phase->in, tile, groups), groups);
    } else {
        if (phase->kind == PHASE_DOWN_BLOCK)
            enter_from_above(&block, sums);
        else
            enter_from_below(&block, sums);
        finish_entry(&block, x, sums);
    }
    run_block(&block, x, sums);
    draw_ticket(worker);
    store_block(&block, sums);
    if (tile.is_inside)
        announce_tile(worker, tile.index);
}

#define EXPERTS_KERNEL(channels)                                                          \
    KERNEL(experts_##channels, (Chain chain))                                             \
    {                                                                                     \
        LAUNCH_BOUNDS(EXPERTS##channels##_GROUPS *WARPGROUP, EXPERTS##channels##_BLOCKS); \
        DECLARE_WORKSPACE(space, RING_BYTES, EXPERTS##channels##_GROUPS);                 \
        for (Worker worker = worker_start(&space, chain); next_item(&worker);)            \
            run_item(&worker, (channels) / GROUP_CHANNELS);                               \
    }

EXPERTS_KERNEL(64)
EXPERTS_KERNEL(128)
EXPERTS_KERNEL(256)
