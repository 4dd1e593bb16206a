/* A network's weights. A Model never changes once it is open, so any thread may read it. */
#ifndef NR_MODEL_MODEL_H
#define NR_MODEL_MODEL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/half.h"
#include "base/log.h"
#include "model/builtin.h"

enum { HEAD_CHANNELS = 32, WINDOW_SIDE = 8, WINDOW_TOKENS = 64, FEATURE_LANES = 16, OUTPUT_LANES = 4 };

/* Sets of feature lanes, one bit each. */
enum {
    NOISE_LANES = 7,
    STYLE_LANE = 1 << 10,
    TONE_LANE = 1 << 11,
    STRUCTURE_LANE = 1 << 12, /* with auto-mask it holds 1, and the structure is in the next two */
    SKIN_LANE = 1 << 13,
    AUTO_MASK_LANES = 3 << 13
};

/* `count` E4M3 matrices end to end, in the file's fragment order, with the NaN codes replaced by 0x00. */
typedef struct {
    const uint8_t *bytes; /* NULL where the block has no such matrix */
    int rows;             /* K, the input channels of one matrix */
    int columns;          /* N, its output channels */
    int count;
} Matrix;

/* One of the `count` matrices. */
static inline Matrix matrix_slice(const Matrix *matrix, int index)
{
    const size_t size = (size_t)matrix->rows * (size_t)matrix->columns;
    return (Matrix){matrix->bytes + (size_t)index * size, matrix->rows, matrix->columns, 1};
}

static inline int matrix_offset(const Matrix *matrix, int k, int n)
{
    return k / 32 * 32 * matrix->columns + n / 16 * 512 + n % 8 * 64 + k % 8 / 2 * 16 + n % 16 / 8 * 8 +
           k % 32 / 16 * 4 + k % 16 / 8 * 2 + k % 2;
}

static inline uint8_t matrix_at(const Matrix *matrix, int k, int n)
{
    return matrix->bytes[matrix_offset(matrix, k, n)];
}

/* What a block does before its attention. */
typedef enum {
    FEED_NONE,    /* the exit from the ViT, which is only a merge */
    FEED_DENSE,   /* C = 32: w1, w2 */
    FEED_EXPERTS, /* C = 64 to 256: C/32 of w1 and w2, then w3 */
    FEED_SLICED,  /* C = 512: w0, 8 of w1 and w2, then w3 */
    FEED_VIT,     /* C = 1024: w1, w2 */
} FeedKind;

/* Pointers are NULL for the parts that a block lacks. Halves are aligned and in plain row-major order. */
typedef struct {
    FeedKind feed;
    int channels;
    Matrix w0, w1, w2, w3, qkv, proj, up, down;
    const Half *ffn_scale, *attn_scale, *skip_scale, *up_scale; /* [channels] */
    const Half *prior;                                          /* [head][query][key] */
    const Half *temperature;                                    /* [head], already rounded to half */
    const Half *adapter;                                        /* [FEATURE_LANES][32] */
    const Half *head;                                           /* [32][OUTPUT_LANES] */
} BlockWeights;

typedef struct ModelStorage ModelStorage;

typedef struct NrModel {
    char *name; /* as the user gave it */
    int block_count;
    BlockWeights *blocks;
    Half blend_scale;
    Signal signal;
    unsigned lanes_read; /* the set of those for which the adapter has a weight */
    bool is_synthetic;
    const Builtin *builtin; /* or NULL */
    char source[65];        /* names what it was opened from; unlike model_hash, it costs nothing */
    ModelStorage *storage;
} Model;

/*
 * `name` is a model directory, "synthetic", or a built-in model's; builtin_find explains those, and
 * `begun_with`. Loading, hashing and exporting it use `threads`, as pool_open counts them.
 */
Model *model_open(const char *name, const char *begun_with, int threads, const Log *log, Error *error);
Model *model_synthesize(int block_count, uint32_t seed, int threads, Error *error);

/* Adds an owner. Each owner calls model_close, and the last one frees the model. */
Model *model_retain(Model *model);
void model_close(Model *model);

bool model_is_directory(const char *name);

/* Whether model_open with these arguments would give this model again. */
bool model_suits(const Model *model, const char *name, const char *begun_with);

/* Writes a model directory; its manifest comes last. With `compact`, all-zero records share their bytes. */
bool model_export(const Model *model, const char *directory, bool compact, Error *error);

/* Bytes of weights. */
size_t model_size(const Model *model);

/*
 * SHA-256 that names the weights and their signal, whatever the stages, order and padding that they were
 * stored with. Only the first call takes time.
 */
bool model_hash(const Model *model, char hex[65], Error *error);

#endif
