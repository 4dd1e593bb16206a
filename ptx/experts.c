/* Blocks of 64 to 256 channels: a whole stage in one launch, with the weights passing through the ring. */
#include "ptx/block.h"
#include "ptx/chain.h"

INLINE void run_item(WorkingWarp *worker, int groups)
{
    const Phase *phase = worker->phase;
    const Tile tile = worker->item->tiles[worker->warp];
    const Block block = {.phase = phase,
                         .stream = &worker->stream,
                         .groups = groups,
                         .warp = worker->warp,
                         .tile = tile,
                         .may_meet_nan = phase->may_meet_nan,
                         .is_pooled = phase->pooled,
                         .may_be_observed = true};
    const uint32_t kind = phase->kind;

    Quad x[MAX_GROUPS];
    Pair sums[MAX_GROUPS * GROUP_PAIRS];
    const Address from = source_address(phase, kind == PHASE_BLOCK ? phase->in : phase->addend, tile, groups);
    await_tiles(worker);
    if (kind == PHASE_BLOCK) {
        load_groups(x, from, groups);
    } else {
        if (kind == PHASE_DOWN_BLOCK) {
            enter_from_above(&block, sums);
        } else {
            load_groups(x, from, groups);
            enter_from_below(&block, x, sums);
        }
        finish_entry(&block, x, sums);
    }
    feed_forward(&block, x, sums);
    Head head;
    begin_attention(&block, &head, x, sums);
    end_attention(&block, &head, x, sums);
    store_block(&block, sums);
}

CHAIN_KERNEL(experts_64, 4, 4, run_item(&worker, 2))
CHAIN_KERNEL(experts_128, 3, 3, run_item(&worker, 4))
CHAIN_KERNEL(experts_256, 2, 2, run_item(&worker, 8))
