/* What the host tells the fast kernels. This file is both C and GLSL. */
#ifndef NR_ROUTE_VULKAN_FAST_PARAMETERS_H
#define NR_ROUTE_VULKAN_FAST_PARAMETERS_H

#ifdef GL_core_profile
#define FAST_CONSTANT(name, value) const int name = value;
#else
#define FAST_CONSTANT(name, value) enum { name = (value) };
#endif

/*
 * Every number is a half, even where its value is an E4M3's. Memory is counted in pieces of 8 halves. A
 * tensor is [patch][16 channels][token][channel], where a patch is 4x4 tokens: every level is whole patches,
 * and so is every window, shifted or not. A matrix is [16 columns][16 rows], in cells of 16x16 whose inner
 * order suits the device.
 */
FAST_CONSTANT(PIECE_HALVES, 8)
FAST_CONSTANT(CELL_SIDE, 16)
FAST_CONSTANT(CELL_PIECES, 32)
FAST_CONSTANT(PATCH_SIDE, 4)

/* A token's row in a window's shared memory: its key and value, and one piece that spreads rows over banks.
 */
FAST_CONSTANT(STAGE_ROW_PIECES, 9)

FAST_CONSTANT(FAST_WEIGHTS, 0)
FAST_CONSTANT(FAST_SOURCE, 1)
FAST_CONSTANT(FAST_SKIP, 2) /* a residual, or what a merge adds to */
FAST_CONSTANT(FAST_RESULT, 3)
FAST_CONSTANT(FAST_EXTRA, 4) /* a second result: unrounded, or pooled */
FAST_CONSTANT(FAST_BINDINGS, 5)

/* Specialisation constants. shaders/fast/common.glsl explains them. */
FAST_CONSTANT(ID_GROUP_THREADS, 0)
FAST_CONSTANT(ID_TEAM_THREADS, 1)
FAST_CONSTANT(ID_BANDS, 2)
FAST_CONSTANT(ID_CELLS, 3)
FAST_CONSTANT(ID_UNROLL, 4)
FAST_CONSTANT(ID_M, 5)
FAST_CONSTANT(ID_N, 6)
FAST_CONSTANT(ID_K, 7)
FAST_CONSTANT(ID_CHAINS, 8)
FAST_CONSTANT(ID_LANE_WEIGHTS, 9)
FAST_CONSTANT(ID_SLICED, 10)
FAST_CONSTANT(ID_KEEPS_LOOPS, 11)
FAST_CONSTANT(ID_COUNT, 12)

/* Flags */
FAST_CONSTANT(WITH_ADAPTER, 1)
FAST_CONSTANT(WITH_MERGE, 2)
FAST_CONSTANT(WITH_BELOW, 4) /* the merge has a lower level */
FAST_CONSTANT(WITH_POOL, 8)
FAST_CONSTANT(WITH_HEAD, 16)
FAST_CONSTANT(WITH_RESIDUAL, 32)
FAST_CONSTANT(WITH_ACTIVATION, 64)
FAST_CONSTANT(WITH_CODES, 128)
FAST_CONSTANT(WITH_RAW_RESULT, 256)
FAST_CONSTANT(WITH_ALL_KEYS, 512) /* the ViT's attention, in place of a window's */

/* For each thread, of a sum, a left and a right factor, probe.comp writes a length and up to 8 places. */
FAST_CONSTANT(PROBE_PLACES, 8)

struct FastParameters {
    int flags, zero;
    int patches_x, patches_y;             /* of the result */
    int other_patches_x, other_patches_y; /* of the level that a pool or a merge comes from or goes to */
    int shift_x, shift_y;                 /* of the windows, in patches */
    int source_cells, result_cells;       /* channels over 16 */
    int hidden_cells;                     /* of an expert */

    /* Places in the weights. A product's own are in `w1` and `ffn_scale`. */
    int w1, w2, w3, qkv, proj, prior, temperature, ffn_scale, attn_scale, skip_scale, up_scale, adapter, head;
};

#endif
