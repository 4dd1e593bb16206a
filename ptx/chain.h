/* Running a Chain: drawing items, and waiting for and announcing tiles. */
#ifndef NR_PTX_CHAIN_H
#define NR_PTX_CHAIN_H

#include "ptx/stream.h"
#include "ptx/tile.h"

enum { RING_BYTES = RING_SLOTS * CHUNK_BYTES };

typedef struct {
    Chain chain;
    const Phase *phase; /* in shared memory */
    Stream stream;
    uint32_t warp;
    uint32_t row, column; /* the item */
    uint32_t ticket;      /* the next one, in thread 0 */
    Address next_phase;
} Worker;

INLINE void draw_ticket(Worker *worker)
{
    if (thread_index() == 0)
        worker->ticket = fetch_and_increment(worker->chain.counters);
}

INLINE Worker worker_start(const Workspace *space, Chain chain)
{
    Worker worker = {
        chain, &space->control->phase, {.space = space}, warp_index(), .next_phase = chain.phases};
    draw_ticket(&worker);
    workspace_init(space);
    if (thread_index() == 0)
        space->control->phase.end_ticket = 0;
    operands_written();
    return worker;
}

/* The first warp brings the ticket, and the phase that it belongs to, into shared memory. */
INLINE void announce_ticket(Worker *worker, Control *control)
{
    const uint32_t ticket = shuffle(worker->ticket, 0);
    if (lane() == 0)
        control->ticket = ticket;
    ROLLED
    while (ticket < worker->chain.tickets && ticket >= control->phase.end_ticket) {
        sync_warp();
        if (lane() < sizeof(Phase) / sizeof(Quad))
            store_shared_quad(shared_address(&control->phase) + lane() * 16,
                              load_quad(worker->next_phase + (Address)lane() * 16));
        worker->next_phase += sizeof(Phase);
        sync_warp();
    }
}

/* False when no item is left. */
INLINE bool next_item(Worker *worker)
{
    Control *control = worker->stream.space->control;
    sync_block();
    if (worker->warp == 0)
        announce_ticket(worker, control);
    sync_block();
    const uint32_t ticket = shuffle(control->ticket, 0);
    if (ticket >= worker->chain.tickets)
        return false;
    worker->row = ticket - worker->phase->first_ticket;
    worker->column = 0;
    return true;
}

INLINE void start_weights(Worker *worker)
{
    Stream *stream = &worker->stream;
    const uint32_t chunks = worker->phase->chunks;
    const int32_t first_chunk = (int32_t)(worker->column * chunks - stream->next_chunk);
    stream->supply =
        (Supply){worker->phase->weights + (int64_t)first_chunk * CHUNK_BYTES, stream->next_chunk + chunks};
    ring_start(stream->space, stream->supply, stream->next_chunk, worker->row == 0);
    stream_assume_aligned(stream);
}

INLINE Address progress_address(const Worker *worker, uint32_t tile)
{
    return worker->chain.counters + (Address)(tile + 1) * COUNTER_BYTES;
}

INLINE void wait_for_tile(const Worker *worker, uint32_t tile)
{
    const uint32_t needed = worker->phase->progress_needed;
    if (needed == 0)
        return;
    ROLLED
    for (uint32_t polls = 0; load_acquire(progress_address(worker, tile)) < needed;) {
        count_poll(&polls);
        pause_briefly();
    }
}

/* Follows the warp's stores. */
INLINE void announce_tile(const Worker *worker, uint32_t tile)
{
    sync_warp();
    if (lane() == 0)
        increment_release(progress_address(worker, tile));
}

#endif
