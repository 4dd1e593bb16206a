/*
 * Matrix products A times B, where A is a tile's codes in registers and B is the next slabs of the stream of
 * weights. That stream either stays in shared memory, or passes through the ring there a chunk at a time.
 */
#ifndef NR_PTX_STREAM_H
#define NR_PTX_STREAM_H

#include "ptx/ring.h"

/* `is_resident`, `used` and `held` are constants to the compiler, if loops end with stream_align(). */
typedef struct {
    const Workspace *space;
    bool is_resident;
    Ring ring;
    uint32_t held_slots[2];
    Operand chunk;
    int used; /* bytes of `chunk` */
    int held; /* chunks that are acquired and not yet released */
} Stream;

INLINE Stream resident_stream(const Workspace *space)
{
    return (Stream){.space = space, .is_resident = true, .chunk = operand_at(space, 0)};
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

INLINE void stream_acquire(Stream *stream)
{
    Ring *ring = &stream->ring;
    barrier_wait(filled_barrier(ring, ring->slot), ring->lap);
    stream->chunk = operand_at(stream->space, ring->slot * CHUNK_BYTES);
    stream->held_slots[0] = stream->held_slots[1];
    stream->held_slots[1] = ring->slot;
    ring_advance(ring);
    stream->held++;
    stream->used = 0;
}

/* As multiply(), directly after another. It has no fence, so its registers must be ready before that one. */
INLINE void multiply_more(Stream *stream, Pair *sums, int columns, const Quad *a, int slabs, bool fresh)
{
    const int width = columns < SLAB_COLUMNS ? columns : SLAB_COLUMNS;
    const int across = columns / width;
    UNROLL
    for (int i = 0; i < slabs * across; i++) {
        if (stream_is_at_chunk_end(stream)) {
            if (stream->held)
                matrix_commit();
            if (stream->held == 2) {
                matrix_wait(1);
                stream_release_oldest(stream);
            }
            stream_acquire(stream);
            matrix_begin();
        }
        matrix_step(&sums[i % across * width / 4], width, a[i / across],
                    operand_plus(stream->chunk, stream->used), fresh && i < across);
        stream->used += width * GROUP_CHANNELS;
    }
}

/* Starts sums += a * (the next `slabs` slabs), or sums = that if `fresh`. */
INLINE void multiply(Stream *stream, Pair *sums, int columns, const Quad *a, int slabs, bool fresh)
{
    if (!stream_is_at_chunk_end(stream))
        matrix_begin();
    multiply_more(stream, sums, columns, a, slabs, fresh);
}

/* Waits for the products that were started, and hands back the chunks that are spent. */
INLINE void multiply_finish(Stream *stream)
{
    matrix_commit();
    if (stream->held == 2) {
        matrix_wait(1);
        stream_release_oldest(stream);
    }
    matrix_wait(0);
    if (stream->held && stream_is_at_chunk_end(stream))
        stream_release_oldest(stream);
}

/* As multiply_finish(), and skips the padding up to the next chunk. */
INLINE void stream_align(Stream *stream)
{
    if (!stream->is_resident)
        stream->used = CHUNK_BYTES;
    multiply_finish(stream);
    stream->held = 0;
}

/* For the top of a loop whose body ends with stream_align(): tells the compiler what it cannot yet see. */
INLINE void stream_assume_aligned(Stream *stream)
{
    if (!stream->is_resident)
        stream->used = CHUNK_BYTES;
    stream->held = 0;
}

#endif
