/* The denoiser that train/ makes: docs/model-card.md. */
#include "model/storage.h"

enum { BLOCKS = 31, WIDEST_LIVE_BLOCK = 128 };

/* train/builtin.bin: the records of the live blocks, end to end. */
extern const uint8_t builtin_weights[];
extern const uint32_t builtin_weights_size;

static bool fill_live_records(const ModelStorage *storage, Error *error)
{
    size_t offset = 0;
    for (int r = 0; r < storage->layout.record_count; r++) {
        const Record *record = &storage->layout.records[r];
        if (record->channels > WIDEST_LIVE_BLOCK)
            continue;
        if (offset + record->size <= builtin_weights_size)
            memcpy(storage->records[r], builtin_weights + offset, record->size);
        offset += record->size;
    }
    return offset == builtin_weights_size ||
           FAIL(error, "this program was built with a train/builtin.bin of %u bytes, not %zu",
                builtin_weights_size, offset);
}

Model *model_builtin(Error *error)
{
    Model *model = model_new("builtin", BLOCKS, error);
    if (!model || !fill_live_records(model->storage, error) || !model_finish(model, error)) {
        model_close(model);
        return NULL;
    }
    model->is_builtin = true;
    return model;
}
