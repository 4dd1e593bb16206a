/* The denoiser that train/ makes: docs/model-card.md. */
#include "model/storage.h"

enum { BLOCKS = 31, WIDEST_LIVE_BLOCK = 128 };

/* The files in train/: the records of the live blocks, end to end. */
extern const uint8_t first_weights[], newest_weights[];
extern const uint32_t first_weights_size, newest_weights_size;

static const struct {
    const uint8_t *bytes;
    const uint32_t *size;
    const char *hash; /* of the earlier ones */
} editions[NEWEST_EDITION + 1] = {
    [FIRST_EDITION] = {first_weights, &first_weights_size,
                       "8dc9c7cb39f024c3f8cd932347dbe56d5c4eca57bdc7582a24a7c8548d233896"},
    [NEWEST_EDITION] = {newest_weights, &newest_weights_size, NULL},
};

int edition_for_hash(const char *hash)
{
    for (int edition = FIRST_EDITION; hash && edition < NEWEST_EDITION; edition++)
        if (!strcmp(hash, editions[edition].hash))
            return edition;
    return NEWEST_EDITION;
}

static bool fill_live_records(const ModelStorage *storage, int edition, Error *error)
{
    const uint32_t size = *editions[edition].size;
    size_t offset = 0;
    for (int r = 0; r < storage->layout.record_count; r++) {
        const Record *record = &storage->layout.records[r];
        if (record->channels > WIDEST_LIVE_BLOCK)
            continue;
        if (offset + record->size <= size)
            memcpy(storage->records[r], editions[edition].bytes + offset, record->size);
        offset += record->size;
    }
    return offset == size ||
           FAIL(error, "this program was built with a models/denoise-2.bin of %u bytes, not %zu", size,
                offset);
}

Model *model_builtin(const char *name, int edition, Error *error)
{
    if (edition < FIRST_EDITION || edition > NEWEST_EDITION) {
        error_set(error, STATUS_FAILED, "%s: this release has only the editions builtin@%d to builtin@%d",
                  name, FIRST_EDITION, NEWEST_EDITION);
        return NULL;
    }
    Model *model = model_new(name, BLOCKS, error);
    if (!model || !fill_live_records(model->storage, edition, error) || !model_finish(model, error)) {
        model_close(model);
        return NULL;
    }
    model->edition = edition;
    return model;
}
