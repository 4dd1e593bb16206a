#include "model/model.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/storage.h"

#define SYNTHETIC "synthetic"

bool model_is_directory(const char *name)
{
    return strcmp(name, SYNTHETIC) != 0 && !is_builtin_name(name);
}

/* At 512 channels, the file lacks the first feed-forward, and the way to the dead ViT and back. */
static bool is_in_file(const Record *record, const Builtin *builtin)
{
    if (record->channels > builtin->widest_live_block || record->feed == FEED_NONE)
        return false;
    if (record->feed != FEED_SLICED)
        return true;
    const bool is_first_feed = record->layer == 0 && record[-1].channels < record->channels;
    return !is_first_feed && record->parts[0].kind != PART_DOWN;
}

/* The ViT's exit is a merge. With scales of 1, it joins the live blocks on its two sides. */
static void pass_skip_on(const Record *exit, uint8_t *bytes)
{
    const Half one = HALF_ONE;
    const Part *scales = &exit->parts[exit->part_count - 1];
    for (size_t i = 0; i < part_values(scales); i++)
        memcpy(bytes + part_position(scales, i), &one, sizeof one);
}

static bool fill_live_records(const ModelStorage *storage, const Builtin *builtin, Error *error)
{
    const size_t size = (size_t)(builtin->weights_end - builtin->weights);
    size_t offset = 0;
    for (int r = 0; r < storage->layout.record_count; r++) {
        const Record *record = &storage->layout.records[r];
        if (record->feed == FEED_NONE && record->channels <= builtin->widest_live_block)
            pass_skip_on(record, storage->records[r]);
        if (!is_in_file(record, builtin))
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

Model *model_unpack(const char *name, const Builtin *builtin, int threads, Error *error)
{
    Model *model = model_new(name, builtin->block_count, threads, error);
    if (!model || !fill_live_records(model->storage, builtin, error) || !model_finish(model, error)) {
        model_close(model);
        return NULL;
    }
    model->builtin = builtin;
    snprintf(model->source, sizeof model->source, "%s", builtin->hash);
    model->signal = builtin->signal;
    return model;
}

static Model *open_builtin(const char *name, const char *begun_with, int threads, Error *error)
{
    const Builtin *builtin = builtin_find(name, begun_with, error);
    return builtin ? model_unpack(name, builtin, threads, error) : NULL;
}

/* Users write "relight" for "builtin:relight". */
static Model *open_directory(const char *name, int threads, Error *error)
{
    char meant[96];
    snprintf(meant, sizeof meant, DEFAULT_MODEL ":%s", name);
    if (!builtin_find(meant, NULL, &(Error){0}) || !access(name, F_OK))
        return model_load(name, threads, error);
    error_set(error, STATUS_FAILED, "%s: there is no such directory; the built-in model is called %s", name,
              meant);
    return NULL;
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
        model = open_directory(name, threads, error);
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
