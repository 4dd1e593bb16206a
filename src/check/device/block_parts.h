/*
 * Fused kernels never store what lies inside a block. But other weights can make a block hand one of its
 * inner values out: with a zero projection and a residual scale of 1, say, its output is its feed-forward's.
 * So any route can be compared with the plain C part by part, on the very kernels that it always runs.
 */
#ifndef NR_CHECK_DEVICE_BLOCK_PARTS_H
#define NR_CHECK_DEVICE_BLOCK_PARTS_H

#include "model/model.h"

/* In running order. Each adds to what those before it exercise. */
typedef enum {
    BLOCK_INPUT,
    BLOCK_RESIDUAL,
    BLOCK_EXPERTS,
    BLOCK_FEED_FORWARD,
    BLOCK_VALUES,
    BLOCK_SOFTMAX,
    BLOCK_SCORES,
    BLOCK_PROJECTION, /* the whole block */
    BLOCK_PART_COUNT,
} BlockPart;

const char *block_part_name(BlockPart part);
bool block_has_part(const BlockWeights *weights, BlockPart part);

/* The matrices and scales that stand in for a block's own. Release with free(). */
typedef struct StandIns StandIns;

StandIns *stand_ins_new(Error *error);

/* Weights with which the block ends after `part`. They borrow from both arguments, until the next call. */
BlockWeights block_up_to(const BlockWeights *weights, BlockPart part, StandIns *stand_ins);

#endif
