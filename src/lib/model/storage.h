/* A model while it is being made: model_new, then fill its records, then model_finish. */
#ifndef NR_MODEL_STORAGE_H
#define NR_MODEL_STORAGE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/sha256.h"
#include "model/layout.h"

struct ModelStorage {
    Layout layout;
    uint8_t *memory;               /* sparse, so that the dead records of a shallow model take no room */
    uint8_t *records[MAX_RECORDS]; /* as a file holds them, at their layout's size */
    Half *plain[MAX_RECORDS];      /* each record's halves, unpacked */
    BlockWeights blocks[MAX_BLOCKS];
    int threads;
    atomic_int owners;
    pthread_mutex_t hash_lock;
    char hash[SHA256_HEX_SIZE]; /* empty until it is first asked for */
};

/* Every record is zero. */
Model *model_new(const char *name, int block_count, int threads, Error *error);

/* Makes the blocks from the records. */
bool model_finish(Model *model, Error *error);

/* Reads a model directory. */
Model *model_load(const char *directory, int threads, Error *error);

/* Makes a built-in model from its live records. `builtin` must outlive it. */
Model *model_unpack(const char *name, const Builtin *builtin, int threads, Error *error);

/* Runs `task` for each item on the model's threads. Of several failures, it reports the lowest item's. */
typedef bool ModelTask(void *context, size_t item, Error *error);
bool model_for_each(const ModelStorage *storage, size_t items, ModelTask *task, void *context, Error *error);

#endif
