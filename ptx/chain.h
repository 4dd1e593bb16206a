/*
 * Running a Chain. Three helper warps keep a block's working warps from waiting: a filler streams weights
 * into the ring, on from item to item, and two stewards take turns to see an item through. A steward draws
 * the ticket, waits for the item's tiles, and afterwards tells other blocks that they are done.
 */
#ifndef NR_PTX_CHAIN_H
#define NR_PTX_CHAIN_H

#include "ptx/stream.h"
#include "ptx/tile.h"

enum { MAX_WORKING_WARPS = 4 * WARPGROUP_TILES, MAX_SLOTS = 5, STEWARDS = 2, HELPER_REGISTERS = 32 };

/* The next ticket is drawn when this much of an item is left to fetch. Sooner would unbalance the blocks. */
enum { LEAD_CHUNKS = 1 };

typedef struct {
    Phase phase;
    Tile tiles[MAX_WORKING_WARPS];
    uint32_t column;
    uint32_t busy_warps;
    bool is_past_end;
    uint64_t is_due, is_drawn, is_ready, is_stored; /* barriers, passed in this order */
} Item;

typedef struct {
    Item items[STEWARDS];
    SlotBarriers slots[MAX_SLOTS];
} Control;

/* A working warp and its item. */
typedef struct {
    Stream stream;
    uint32_t warp;
    uint32_t count; /* of the items that it has finished */
    const Item *item;
    const Phase *phase;
} WorkingWarp;

/* 2^25 polls take far longer than any launch. Only a bug gets there, and it must not hang the GPU. */
INLINE void count_poll(uint32_t *polls)
{
    if (++*polls == 1U << 25)
        abort_launch();
    pause_briefly();
}

/* If any warp is stuck, a helper ends up waiting for it. So only the helpers' waits need a limit. */
INLINE void helper_wait(uint32_t barrier, uint32_t parity)
{
    ROLLED
    for (uint32_t polls = 0; !barrier_has_passed(barrier, parity);)
        count_poll(&polls);
}

INLINE Address progress_address(const Chain *chain, uint32_t tile)
{
    return chain->counters + (Address)(tile + 1) * COUNTER_BYTES;
}

INLINE void wait_for_tile(const Chain *chain, const Phase *phase, uint32_t tile)
{
    const uint32_t needed = phase->progress_needed;
    ROLLED
    for (uint32_t polls = 0; needed && load_acquire(progress_address(chain, tile)) < needed;)
        count_poll(&polls);
}

INLINE Quad load_phase_part(Address phase)
{
    return lane() < sizeof(Phase) / sizeof(Quad) ? load_quad(phase + (Address)lane() * 16) : (Quad){0};
}

/* Tickets only rise, so the phase is the item's last one or a later one. `part` is of the next. */
INLINE void find_phase(Item *item, uint32_t ticket, Address *next_phase, Quad part)
{
    ROLLED
    for (bool is_next = true; ticket >= item->phase.end_ticket; is_next = false) {
        sync_warp();
        if (lane() < sizeof(Phase) / sizeof(Quad))
            store_shared_quad(shared_address(&item->phase) + lane() * 16,
                              is_next ? part : load_phase_part(*next_phase));
        *next_phase += sizeof(Phase);
        sync_warp();
    }
}

INLINE uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Each lane places one working warp. Returns whether that warp's tile has a counter. */
INLINE bool place_item(Item *item, uint32_t ticket, uint32_t *tile_index)
{
    const Phase *phase = &item->phase;
    const uint32_t first_share = (ticket - phase->first_ticket) / phase->columns * phase->warpgroups;
    const uint32_t busy_warps = smaller(phase->warpgroups, phase->shares - first_share) * WARPGROUP_TILES;
    const uint32_t number = first_share * WARPGROUP_TILES + lane();
    const Tile tile = phase->is_by_window ? tile_in_window_number(phase, number / WARPGROUP_TILES, number)
                                          : tile_number(phase, number);
    item->busy_warps = busy_warps;
    item->column = (ticket - phase->first_ticket) % phase->columns;
    if (lane() >= busy_warps)
        return false;
    item->tiles[lane()] = tile;
    *tile_index = tile.index;
    return phase->is_by_window ? tile.is_inside : number < phase->counted_tiles;
}

INLINE void prefetch_ahead(const Phase *phase, uint32_t ticket)
{
    const uint32_t first = (ticket - phase->first_ticket) * phase->ahead_chunks_each;
    if (first < phase->ahead_chunks)
        prefetch_chunks(phase->ahead + (Address)first * CHUNK_BYTES,
                        smaller(phase->ahead_chunks_each, phase->ahead_chunks - first));
}

INLINE void run_steward(const Chain *chain, Item *item)
{
    const Phase *phase = &item->phase;
    Address next_phase = chain->phases;
    item->phase.end_ticket = 0;
    for (uint32_t parity = 0;; parity ^= 1) {
        const Quad part = load_phase_part(next_phase); /* arrives while the ticket is drawn */
        helper_wait(shared_address(&item->is_due), parity);
        const uint32_t ticket = shuffle(lane() == 0 ? fetch_and_increment(chain->counters) : 0, 0);
        item->is_past_end = ticket >= chain->tickets;
        if (ticket >= chain->tickets)
            break;
        uint32_t tile = 0;
        find_phase(item, ticket, &next_phase, part);
        const bool is_counted = place_item(item, ticket, &tile);
        warp_arrives(shared_address(&item->is_drawn));

        if (phase->kind == PHASE_GLOBAL_HEAD) {
            ROLLED
            for (uint32_t other = lane(); other < phase->counted_tiles; other += WARP)
                wait_for_tile(chain, phase, other);
        } else if (is_counted) {
            wait_for_tile(chain, phase, tile);
        }
        warp_arrives(shared_address(&item->is_ready));
        prefetch_ahead(phase, ticket);

        helper_wait(shared_address(&item->is_stored), parity);
        if (is_counted)
            increment_release(progress_address(chain, tile));
    }
    warp_arrives(shared_address(&item->is_drawn));
}

/* An item's chunks. Two packed columns that share their A come by turns, and lie `apart` chunks apart. */
typedef struct {
    Address first;
    uint32_t apart;
} Supply;

INLINE void fill_slots(const Workspace *space, Ring *ring, Supply supply, uint32_t first, uint32_t end)
{
    ROLLED
    for (uint32_t turn = first; turn < end; turn++) {
        const uint32_t chunk = supply.apart ? turn / 2 + turn % 2 * supply.apart : turn;
        helper_wait(emptied_barrier(ring, ring->slot), ring->lap ^ 1);
        fetch_chunk(space->weights + ring->slot * CHUNK_BYTES, supply.first + (Address)chunk * CHUNK_BYTES,
                    filled_barrier(ring, ring->slot));
        ring_advance(ring);
    }
}

INLINE void run_filler(const Workspace *space, Control *control, Ring ring)
{
    warp_arrives(shared_address(&control->items[0].is_due));
    for (uint32_t count = 0;; count++) {
        const Item *item = &control->items[count % STEWARDS];
        const uint32_t next_is_due = shared_address(&control->items[(count + 1) % STEWARDS].is_due);
        const uint32_t parity = count / STEWARDS % 2;
        helper_wait(shared_address(&item->is_drawn), parity);
        if (item->is_past_end) {
            warp_arrives(next_is_due);
            return;
        }
        const uint32_t chunks = item->phase.chunks;
        const Address from = item->phase.stream + (Address)item->column * chunks * CHUNK_BYTES;
        const bool is_paired = item->phase.span == 2 && item->phase.kind != PHASE_WINDOW_HEAD;
        const Supply supply = {from, is_paired ? chunks / 2 : 0};
        const uint32_t early = chunks > ring.slots + LEAD_CHUNKS ? chunks - LEAD_CHUNKS : chunks;
        /* Weights can be fetched at any time, but keys and values only once this launch has made them. */
        if (item->phase.kind == PHASE_GLOBAL_HEAD)
            helper_wait(shared_address(&item->is_ready), parity);
        fill_slots(space, &ring, supply, 0, early);
        helper_wait(shared_address(&item->is_ready), parity);
        warp_arrives(next_is_due);
        fill_slots(space, &ring, supply, early, chunks);
    }
}

INLINE void init_barriers(const Chain *chain, Control *control, const Ring *ring)
{
    for (uint32_t slot = 0; slot < ring->slots; slot++) {
        barrier_init(filled_barrier(ring, slot), FETCH_ARRIVALS);
        barrier_init(emptied_barrier(ring, slot), chain->working_warps);
    }
    for (Item *item = control->items; item < control->items + STEWARDS; item++) {
        barrier_init(shared_address(&item->is_due), 1);
        barrier_init(shared_address(&item->is_drawn), 1);
        barrier_init(shared_address(&item->is_ready), 1);
        barrier_init(shared_address(&item->is_stored), chain->working_warps);
    }
}

/* Returns true in the working warps. The helpers do all their work here. */
INLINE bool start_chain(const Chain *chain, const Workspace *space, Control *control, WorkingWarp *worker)
{
    const Ring ring = {shared_address(control->slots), (space->keys - space->weights) / CHUNK_BYTES, 0, 0};
    const uint32_t warp = warp_index();
    workspace_init(space);
    if (thread_index() == 0)
        init_barriers(chain, control, &ring);
    operands_written();
    sync_block();
    if (warp >= chain->working_warps) {
        LOWER_REGISTERS(HELPER_REGISTERS);
        if (warp == chain->working_warps)
            run_filler(space, control, ring);
        else if (warp <= chain->working_warps + STEWARDS)
            run_steward(chain, &control->items[warp % STEWARDS]);
    }
    *worker = (WorkingWarp){{.space = space, .ring = ring}, .warp = warp};
    return warp < chain->working_warps;
}

/* Must come before a warp reads any tensor. What does not depend on other items is best done first. */
INLINE void await_tiles(const WorkingWarp *worker)
{
    barrier_wait(shared_address(&worker->item->is_ready), worker->count / STEWARDS % 2);
}

/* A warp that has no part in an item still takes its turn at each slot. */
INLINE void let_item_pass(WorkingWarp *worker)
{
    Ring *ring = &worker->stream.ring;
    ROLLED
    for (uint32_t left = worker->phase->chunks; left; left--) {
        ROLLED
        while (!barrier_has_passed(filled_barrier(ring, ring->slot), ring->lap))
            pause_briefly();
        warp_arrives(emptied_barrier(ring, ring->slot));
        ring_advance(ring);
    }
}

/* False when no item is left. */
INLINE bool begin_item(WorkingWarp *worker, const Control *control)
{
    worker->item = &control->items[worker->count % STEWARDS];
    worker->phase = &worker->item->phase;
    barrier_wait(shared_address(&worker->item->is_drawn), worker->count / STEWARDS % 2);
    stream_assume(&worker->stream, CHUNK_BYTES);
    return !worker->item->is_past_end;
}

INLINE bool is_busy(const WorkingWarp *worker)
{
    return worker->warp < worker->item->busy_warps;
}

INLINE void end_item(WorkingWarp *worker)
{
    warp_arrives(shared_address(&worker->item->is_stored));
    worker->count++;
}

/* As many slots as fit beside the keys. */
#define RING_BYTES(key_sets)                                                                          \
    ((SHARED_LIMIT - 2 * ZERO_BYTES - (key_sets) * KEY_VALUE_BYTES - sizeof(Control)) / CHUNK_BYTES * \
     CHUNK_BYTES)

/* A thread starts with an even share of a multiprocessor's registers, and then gets some of the helpers'. */
#define EVEN_REGISTERS(warpgroups) (65536 / WARPGROUP / ((warpgroups) + 1) / 8 * 8)
#define WORKING_REGISTERS(warpgroups) \
    (EVEN_REGISTERS(warpgroups) + (EVEN_REGISTERS(warpgroups) - HELPER_REGISTERS) / (warpgroups) / 8 * 8)

/* `most_warpgroups` is what Hopper's registers allow. `run_item` is an expression that may use `worker`. */
#define CHAIN_KERNEL(name, most_warpgroups, key_sets, run_item)                                \
    KERNEL(name, (Chain chain))                                                                \
    {                                                                                          \
        LAUNCH_BOUNDS(((most_warpgroups) - FEWER_WARPGROUPS) * WARPGROUP + HELPER_THREADS, 1); \
        DECLARE_WORKSPACE(space, RING_BYTES(key_sets), key_sets, Control);                     \
        WorkingWarp worker;                                                                    \
        if (!start_chain(&chain, &space, &space_memory->extra, &worker))                       \
            return;                                                                            \
        RAISE_REGISTERS(WORKING_REGISTERS(most_warpgroups));                                   \
        for (; begin_item(&worker, &space_memory->extra); end_item(&worker))                   \
            is_busy(&worker) ? (run_item) : let_item_pass(&worker);                            \
    }

#endif
