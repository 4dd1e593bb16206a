/* The models inside the library, as models/catalogue lists them. */
#ifndef NR_MODEL_BUILTIN_H
#define NR_MODEL_BUILTIN_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "model/signal.h"

#define DEFAULT_MODEL "builtin"

typedef struct {
    const char *family; /* "builtin" or "builtin:NAME", which alone stands for its newest edition */
    int edition;
    int block_count;
    int widest_live_block; /* in channels; every wider block is zero, and is left out of the file */
    Signal signal;
    const char *hash; /* model_hash of the weights */
    const char *summary;
    const uint8_t *weights, *weights_end; /* the live records, end to end: train/common/records.py */
} Builtin;

/* NULL past the last. The editions of a family rise. */
const Builtin *builtin_at(size_t index);

/* Whether the name is of the kind that builtin_find takes, so that it cannot be a directory's. */
bool is_builtin_name(const char *name);

/*
 * `name` is FAMILY@EDITION, FAMILY, or "builtin:" and at least 8 digits of a hash.
 *
 * `begun_with` is NULL, or what stored work was begun with: a model's hash, or a FAMILY@EDITION for each
 * family, with spaces between. An edition there of the bare FAMILY that `name` asks for takes the place of
 * the newest.
 */
const Builtin *builtin_find(const char *name, const char *begun_with, Error *error);

#endif
