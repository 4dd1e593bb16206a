/*
 * Matrix products A times B, where A is a tile's codes in registers and B is the next slabs of the stream of
 * weights. That stream either stays in shared memory, or passes through the ring there a chunk at a time.
 */
#ifndef NR_PTX_STREAM_H
#define NR_PTX_STREAM_H

#include "ptx/ring.h"

/*
 * Products run while the warp goes on, in batches that finish in order. A Mark counts the batches up to some
 * point, and holds until multiply_finish().
 */
typedef int Mark;

typedef struct {
    const Workspace *space;
    Ring ring;
    uint32_t held_slots[2]; /* the newer one last */
    Operand chunk;

    /* The rest are constants to the compiler, if loops begin with stream_assume(). */
    bool is_resident;
    int used;          /* bytes of `chunk` */
    int held;          /* chunks that are acquired and not yet released */
    Mark last_uses[2]; /* of those */
    int awaited;       /* chunks after those that are known to have arrived */
    Mark started, finished;
} Stream;

INLINE Stream resident_stream(const Workspace *space)
{
    return (Stream){.space = space, .is_resident = true, .chunk = operand_at(space, 0, 0)};
}

/* Follow with operands_written() and a barrier. */
INLINE void load_resident_weights(const Workspace *space, Address weights, uint32_t threads)
{
    UNROLL
    for (uint32_t first = 0; first < space->keys - space->weights; first += threads * 16) {
        const uint32_t offset = first + thread_index() * 16;
        if (offset < space->keys - space->weights)
            store_shared_quad(space->weights + offset, load_quad(weights + offset));
    }
}

INLINE void stream_release_oldest(Stream *stream)
{
    warp_arrives(
        emptied_barrier(&stream->ring, stream->held == 2 ? stream->held_slots[0] : stream->held_slots[1]));
    stream->held--;
}

INLINE bool stream_is_at_chunk_end(const Stream *stream)
{
    return !stream->is_resident && stream->used == CHUNK_BYTES;
}

/*
 * Waits now for the next chunks, so that no wait need come between their products. With none held, any ring
 * has room for them.
 */
INLINE void stream_await(Stream *stream, int chunks)
{
    Ring ring = stream->ring;
    UNROLL
    for (int i = 0; i < chunks; i++) {
        barrier_wait(filled_barrier(&ring, ring.slot), ring.lap);
        ring_advance(&ring);
    }
    stream->awaited = chunks;
}

INLINE void stream_acquire(Stream *stream)
{
    Ring *ring = &stream->ring;
    if (!stream->awaited)
        stream_await(stream, 1);
    stream->awaited--;
    stream->chunk = operand_at(stream->space, ring->slot, CHUNK_BYTES);
    stream->held_slots[0] = stream->held_slots[1];
    stream->held_slots[1] = ring->slot;
    stream->last_uses[0] = stream->last_uses[1];
    ring_advance(ring);
    stream->held++;
    stream->used = 0;
}

/* Ends the batch that matrix_begin() began. */
INLINE Mark end_batch(Stream *stream)
{
    matrix_commit();
    return ++stream->started;
}

/* Waits for the batches up to the mark, and hands back the chunks that are spent. */
INLINE void multiply_wait(Stream *stream, Mark mark)
{
    if (mark > stream->finished) {
        matrix_wait(stream->started - mark);
        stream->finished = mark;
    }
    if (stream->held == 2 && stream->last_uses[0] <= stream->finished)
        stream_release_oldest(stream);
    if (stream->held == 1 && stream->last_uses[1] <= stream->finished && stream_is_at_chunk_end(stream))
        stream_release_oldest(stream);
}

/* Starts sums += a * (the next `slabs` slabs), or sums = that if `fresh`. */
INLINE Mark multiply(Stream *stream, Pair *sums, int columns, const Quad *a, int slabs, bool fresh)
{
    const int width = columns < SLAB_COLUMNS ? columns : SLAB_COLUMNS;
    const int across = columns / width;
    UNROLL
    for (int i = 0; i < slabs * across; i++) {
        if (stream_is_at_chunk_end(stream)) {
            if (stream->held == 2)
                multiply_wait(stream, stream->last_uses[0]);
            stream_acquire(stream);
        }
        if (i == 0 || stream->used == 0)
            matrix_begin();
        matrix_step(&sums[i % across * width / 4], width, a[i / across],
                    operand_plus(stream->chunk, stream->used), fresh && i < across);
        stream->used += width * GROUP_CHANNELS;
        if (i + 1 == slabs * across || stream_is_at_chunk_end(stream))
            stream->last_uses[1] = end_batch(stream);
    }
    return stream->started;
}

/* For the top of a loop whose body ends with multiply_finish(): tells the compiler what it cannot yet see. */
INLINE void stream_assume(Stream *stream, int used)
{
    stream->used = used;
    stream->awaited = 0;
    stream->held = !stream->is_resident && used < CHUNK_BYTES;
    stream->started = stream->finished = stream->last_uses[0] = stream->last_uses[1] = 0;
}

/* Waits for all the products that were started. */
INLINE void multiply_finish(Stream *stream)
{
    if (stream->held == 2)
        multiply_wait(stream, stream->last_uses[0]);
    multiply_wait(stream, stream->started);
    stream_assume(stream, stream->used);
}

/* As multiply_finish(), and skips the padding up to the next chunk. */
INLINE void stream_align(Stream *stream)
{
    if (!stream->is_resident)
        stream->used = CHUNK_BYTES;
    multiply_finish(stream);
}

#endif
