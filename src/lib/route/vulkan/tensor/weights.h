/* A model's weights in one buffer, each block's in the order that its kernels read them. */
#ifndef NR_ROUTE_VULKAN_TENSOR_WEIGHTS_H
#define NR_ROUTE_VULKAN_TENSOR_WEIGHTS_H

#include "base/pool.h"
#include "model/model.h"
#include "ptx/launch.h"

enum { MAX_MODEL_BLOCKS = 71, WIDEST_WHOLE_BLOCK = 256 };

/* The weights of one phase. */
typedef struct {
    size_t offset;
    uint32_t columns, chunks, slabs;
} PackedPhase;

/* Offsets into the buffer, which starts with the page of zeros. */
typedef struct {
    size_t start;
    PackedPhase whole; /* up to WIDEST_WHOLE_BLOCK channels: the `down` or `up` before it, then the block */
    PackedPhase down, up, feed, contract, qkv, proj; /* the wider ones; `down` is the one that leads here */
    size_t ffn_scale, attn_scale, skip_scale, prior, temperature, half_columns;
    bool may_meet_nan;
} PackedBlock;

typedef struct {
    const Model *model;
    PackedBlock blocks[MAX_MODEL_BLOCKS];
    size_t size;
} PackedWeights;

/* Borrows the model. */
void weights_lay_out(PackedWeights *packed, const Model *model);

/* Fills `packed->size` bytes, and finds which blocks may meet NaN. */
void weights_pack(PackedWeights *packed, Pool *pool, void *bytes);

#endif
