/* Writes weights in the layouts that ptx/launch.h describes, and reads tensors back from theirs. */
#ifndef NR_ROUTE_VULKAN_TENSOR_PACKING_H
#define NR_ROUTE_VULKAN_TENSOR_PACKING_H

#include "net/plan.h"
#include "ptx/launch.h"

/* With `bytes` NULL it only counts. */
typedef struct {
    uint8_t *bytes;
    size_t at;
} Packer;

/* Pads with zeros until `origin` is a multiple of `unit` bytes back. Returns the new position. */
size_t pack_padding(Packer *packer, size_t origin, size_t unit);

/* `slabs` times 32 rows from slab `first_slab` on, of `columns` columns from `first_column` on. */
void pack_slabs(Packer *packer, const Matrix *matrix, int first_slab, int slabs, int first_column,
                int columns);

/* The same with the two halves of the columns taken from two places. */
void pack_split_slabs(Packer *packer, const Matrix *matrix, int left_column, int right_column);

/* Each of these returns where it starts, or 0 if there is nothing to pack. */
size_t pack_scales(Packer *packer, const Half *scales, int channels);
size_t pack_temperatures(Packer *packer, const Half *temperatures, int heads);
size_t pack_priors(Packer *packer, const Half *priors, int heads);

/* The adapter or the head. */
typedef struct {
    const Half *weights; /* [input][output] */
    int inputs, outputs;
} HalfMatrix;

/* Returns where they start. */
size_t pack_half_columns(Packer *packer, const HalfMatrix *matrix);

/* The tables that follow the weights of a block of 32 channels. `scales` may be NULL. */
void pack_scale_table(Packer *packer, const Half *scales);
void pack_half_tables(Packer *packer, const HalfMatrix *matrix);

/* Where a token's channel lies among a tile's E4M3 codes, and among its halves as sums of one group. */
size_t code_index(int token, int channel);
size_t sum_index(int token, int channel);

/* Whether the tensor is on the ViT's level, where a tile is 16 tokens in row-major order. */
bool is_row_major(const Plan *plan, const Tensor *tensor);

/* From tiles to [y][x][channel]. */
void untile(const Plan *plan, const Tensor *tensor, const void *tiled, void *plain);

#endif
