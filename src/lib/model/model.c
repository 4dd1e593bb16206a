#include "model/model.h"

#include <stdio.h>

#include "base/clock.h"
#include "model/storage.h"

#define SYNTHETIC "synthetic"

bool model_is_directory(const char *name)
{
    return strcmp(name, SYNTHETIC) != 0 && !is_builtin_name(name);
}

static bool fill_live_records(const ModelStorage *storage, const Builtin *builtin, Error *error)
{
    const size_t size = (size_t)(builtin->weights_end - builtin->weights);
    size_t offset = 0;
    for (int r = 0; r < storage->layout.record_count; r++) {
        const Record *record = &storage->layout.records[r];
        if (record->channels > builtin->widest_live_block)
            continue;
        if (offset + record->size <= size)
            memcpy(storage->records[r], builtin->weights + offset, record->size);
        offset += record->size;
    }
    if (offset != size)
        return FAIL(error, "this build has %zu bytes for %s@%d, whose live blocks take %zu", size,
                    builtin->family, builtin->edition, offset);
    return true;
}

static Model *open_builtin(const char *name, const char *begun_with, int threads, Error *error)
{
    const Builtin *builtin = builtin_find(name, begun_with, error);
    Model *model = builtin ? model_new(name, builtin->block_count, threads, error) : NULL;
    if (!model || !fill_live_records(model->storage, builtin, error) || !model_finish(model, error)) {
        model_close(model);
        return NULL;
    }
    model->builtin = builtin;
    snprintf(model->source, sizeof model->source, "%s", builtin->hash);
    model->signal = builtin->signal;
    return model;
}

bool model_suits(const Model *model, const char *name, const char *begun_with)
{
    if (strcmp(model->name, name) != 0)
        return false;
    return !model->builtin || model->builtin == builtin_find(name, begun_with, &(Error){0});
}

Model *model_open(const char *name, const char *begun_with, int threads, const Log *log, Error *error)
{
    const double start = clock_seconds();
    Model *model = NULL;
    if (is_builtin_name(name))
        model = open_builtin(name, begun_with, threads, error);
    else if (model_is_directory(name))
        model = model_load(name, threads, error);
    else
        model = model_synthesize(MAX_BLOCKS, 1, threads, error);
    if (!model)
        return NULL;
    if (model->builtin && !model_suits(model, name, NULL))
        log_print(log, LOG_NOTE, "keeping to %s@%d, with which this work was begun", model->builtin->family,
                  model->builtin->edition);
    log_print(log, LOG_DETAIL, "model %s: %d blocks, ready in %.2f s", model->name, model->block_count,
              clock_seconds() - start);
    return model;
}
