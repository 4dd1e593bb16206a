/* What the host and the kernels agree on: the layout of tensors and weights, and the kernels' arguments. */
#ifndef NR_PTX_LAUNCH_H
#define NR_PTX_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t Address;

/*
 * A tensor is kept as [tile][group of 32 channels][lane][16 bytes]. A tile is 4x4 tokens, or in the ViT 16
 * tokens in a row, and belongs to one warp, whose A fragment for a group is then one coalesced load.
 */
enum {
    TILE_SIDE = 4,
    TILE_TOKENS = 16,
    GROUP_CHANNELS = 32,
    WARP = 32,
    WARPGROUP = 128,
    WARPGROUP_TILES = 4,
    FRAGMENT_BYTES = 512,
};

/*
 * Which row of the matrix unit holds a tile's token. Tokens 2n and 2n + 1 share a thread: that serves the
 * pool and the merges, and lets V be transposed into the very order in which the softmax leaves the keys.
 */
static inline uint32_t token_row(uint32_t token)
{
    return (token & 6) | token >> 3 | (token & 1) << 3;
}

/*
 * Weights are a stream of slabs, in the order of their use. A slab is 32 input channels of at most 128
 * columns, as [half of K][column][16 bytes]. The stream is fetched in chunks, and no slab straddles two.
 */
enum { SLAB_COLUMNS = 128, CHUNK_BYTES = 8192 };

/* A chain's block is the warpgroups that work, and one of helpers. */
enum { HELPER_THREADS = WARPGROUP };

/* As long as a tile of the widest tensor, the ViT's hidden layer of 128 groups. */
enum { ZERO_PAGE_BYTES = 128 * FRAGMENT_BYTES };

/* Keys and values of 64 tokens of one head, as the B operands of the two attention products. */
enum { KEY_BYTES = 2048, KEY_VALUE_BYTES = 4096 };

typedef enum {
    /* Whole window blocks of up to 256 channels, by what comes before them */
    PHASE_BLOCK,
    PHASE_DOWN_BLOCK,
    PHASE_MERGE_BLOCK,
    PHASE_PRE_BLOCK,
    PHASE_POST_BLOCK,
    /* Parts of the wider blocks */
    PHASE_LINEAR,
    PHASE_WIDE_DOWN,
    PHASE_WIDE_MERGE,
    PHASE_SLICED_FEED,
    PHASE_WINDOW_HEAD,
    PHASE_EXPAND,
    PHASE_GLOBAL_QKV,
    PHASE_GLOBAL_HEAD,
} PhaseKind;

/*
 * A block of 32 channels has tables after its weights, with a Quad for each lane in each: its scales, and
 * then the adapter or the head, as half_dot.h reads it.
 */
enum { TABLE_FFN_SCALE, TABLE_ATTN_SCALE, TABLE_SKIP_SCALE, TABLE_UP_SCALE };
enum { ADAPTER_TABLES = 10, HEAD_TABLES = 3 };

/* A block of this many groups runs its experts as a pipeline, and has their weights in that order. */
enum { PIPED_GROUPS = 8 };

/*
 * One pass over a level of the network. In a chain it is cut into items, each of which is one column (a share
 * of the output's channels, or one head) for the tiles or windows that one block of threads holds at a time.
 * A tensor's address is 0 where the phase has no use for it.
 */
typedef struct {
    /* The products' B operands, `chunks` chunks for each column: weights, or the ViT's keys and values. */
    _Alignas(16) Address stream;
    Address zeros; /* ZERO_PAGE_BYTES of them, which tiles outside a tensor read */

    /* Tensors */
    Address in, out;
    Address addend; /* is added to a product, times `addend_scale`: a merge's skip, or a residual */
    Address pooled; /* gets pool(out), on the level below */
    Address keys;   /* gets the keys and values that PHASE_GLOBAL_QKV makes */
    Address entry_out, entry_raw, out_raw; /* the plan's tensors of these names; only for an observer */

    /* The weights that are not streamed, named as in BlockWeights */
    Address ffn_scale, attn_scale, addend_scale;
    Address prior, temperature;
    Address half_columns; /* the adapter or the head, as halves: [column][input] */

    /* The next phase's weights, of which each item brings its part from DRAM to L2 */
    Address ahead;
    uint32_t ahead_chunks, ahead_chunks_each;

    /* The counters of all the chains, which PHASE_PRE_BLOCK zeroes since it comes first */
    Address counters;
    uint32_t counter_count;

    uint32_t kind; /* a PhaseKind */

    /* Its items, in a chain */
    uint32_t first_ticket, end_ticket;
    uint32_t columns, chunks;
    uint32_t span;            /* a column is this many of those that the weights were packed in */
    uint32_t shares;          /* the level's windows, or runs of four tiles: a warpgroup takes one */
    uint32_t warpgroups;      /* those of a block that work on an item; the rest let it pass */
    uint32_t is_by_window;    /* a warpgroup takes a window, and not the next four tiles */
    uint32_t progress_needed; /* what a tile's counter shows once the earlier phases are done with it */

    /* The product's K, and the length of the parts that are summed apart, both in groups of 32 channels */
    uint32_t slabs, part_slabs;

    /* The level */
    uint32_t tiles_x, tiles_y, tile_count;
    uint32_t counted_tiles; /* those with a counter: in the ViT, also the padding up to a chunk of keys */
    uint32_t windows_x, windows_y;
    uint32_t stride_x, stride_y; /* from a warpgroup's window to its next, outside a chain */
    uint32_t shift_x, shift_y;   /* 1 where the grid of windows starts a tile before the level does */
    uint32_t lower_width;        /* of the level below, in tokens */
    uint32_t lower_is_row_major; /* the level below is the ViT's */

    /* The arithmetic */
    uint32_t may_meet_nan;        /* the weights do not rule out an overflow that ends in NaN */
    uint32_t blackwell_half_dots; /* the adapter and the head use that generation's rounding */
    uint32_t native_half_dots;    /* the card's own product of halves rounds as they do */
} Phase;

/*
 * Phases that run in one launch. Blocks draw items in order from a ticket counter, and an item waits only
 * for items with earlier tickets. Running blocks hold those, so no order of scheduling can hang it.
 */
typedef struct {
    Address phases;   /* one more than the last is read, and not used */
    Address counters; /* zeroed, and COUNTER_BYTES apart: the next ticket, then each tile's progress */
    uint32_t tickets;
    uint32_t working_warps;
} Chain;

/* A sector of the L2 cache, so that no two counters share one. */
enum { COUNTER_BYTES = 32 };

enum { PLAIN_THREADS = 256 };

typedef struct {
    Address features, seed;
    uint32_t width, pixels;
} NativeNoise;

/* The self-test: each block takes each kind of product, and PROBE_SCALARS halves through each function. */
enum { PROBE_SLABS = 2, PROBE_SCALARS = 1024 };
enum {
    PROBE_QUANTIZE,
    PROBE_ACTIVATION,
    PROBE_EXP_WINDOW,
    PROBE_EXP_GLOBAL,
    PROBE_RCP,
    PROBE_RSQRT,
    PROBE_COUNT
};

/* One block's share: 64 tokens, in the layouts above. Of `features`, 16 channels are read. */
typedef struct {
    uint8_t codes[64 * PROBE_SLABS * GROUP_CHANNELS];
    uint16_t seeds[64 * GROUP_CHANNELS], sums[64 * GROUP_CHANNELS];
    uint16_t features[64 * GROUP_CHANNELS], adapted[2][64 * GROUP_CHANNELS]; /* by arithmetic */
    uint16_t natively_adapted[64 * GROUP_CHANNELS];                          /* by the bare instruction */
    uint16_t scalars[PROBE_SCALARS], results[PROBE_COUNT][PROBE_SCALARS];
} ProbeRound;

typedef struct {
    Address weights; /* and the adapter's tables */
    Address adapter_columns;
    Address rounds;
} Probe;

#endif
