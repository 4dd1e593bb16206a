/* A model while it is being made: model_new, then fill its records, then model_finish. */
#ifndef NR_MODEL_STORAGE_H
#define NR_MODEL_STORAGE_H

#include "model/layout.h"

struct ModelStorage {
    Layout layout;
    uint8_t *memory;               /* sparse, so that the dead records of a shallow model take no room */
    uint8_t *records[MAX_RECORDS]; /* as a file holds them, at their layout's size */
    Half *plain[MAX_RECORDS];      /* each record's halves, unpacked */
    BlockWeights blocks[MAX_BLOCKS];
};

/* Every record is zero. */
Model *model_new(const char *name, int block_count, Error *error);

/* Makes the blocks from the records. */
bool model_finish(Model *model, Error *error);

Model *model_builtin(const char *name, int edition, Error *error);

/* Reads a model directory. */
Model *model_load(const char *directory, Error *error);

/* Runs `task` for each item on all CPUs. Of several failures, it reports the lowest item's. */
typedef bool ModelTask(void *context, size_t item, Error *error);
bool model_for_each(size_t items, ModelTask *task, void *context, Error *error);

#endif
