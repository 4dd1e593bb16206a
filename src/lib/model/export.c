#include <stdlib.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/sha256.h"
#include "model/storage.h"

enum { RECORD_ALIGNMENT = 16 };

typedef struct {
    char id[8], file[24], sha256[SHA256_HEX_SIZE];
    size_t size;
    OutputFile *output;
} StageFile;

typedef struct {
    const ModelStorage *storage;
    Signal signal;
    const char *directory;
    StageFile stages[STAGE_COUNT];
    struct {
        int stage;
        size_t offset;
    } places[MAX_RECORDS];
} Exporter;

static void place_records(Exporter *exporter, bool compact)
{
    const Layout *layout = &exporter->storage->layout;
    bool zero[MAX_RECORDS] = {false};
    int zeros = -1; /* the longest record of zeros, within which the others lie */
    for (int r = 0; compact && r < layout->record_count; r++) {
        zero[r] = memory_is_zero(exporter->storage->records[r], layout->records[r].size);
        if (zero[r] && (zeros < 0 || layout->records[r].size > layout->records[zeros].size))
            zeros = r;
    }
    for (int r = 0; r < layout->record_count; r++) {
        if (zero[r] && r != zeros)
            continue;
        const Record *record = &layout->records[r];
        StageFile *stage = &exporter->stages[record->stage];
        exporter->places[r].stage = record->stage;
        exporter->places[r].offset = memory_round_up(stage->size, RECORD_ALIGNMENT);
        stage->size = exporter->places[r].offset + record->size;
    }
    for (int r = 0; r < layout->record_count; r++)
        if (zero[r])
            exporter->places[r] = exporter->places[zeros];
}

static bool write_stage(void *context, size_t index, Error *error)
{
    Exporter *exporter = context;
    const ModelStorage *storage = exporter->storage;
    StageFile *stage = &exporter->stages[index];
    uint8_t *bytes = memory_new(stage->size, 1, error);
    if (!bytes)
        return false;
    for (int r = 0; r < storage->layout.record_count; r++)
        if (exporter->places[r].stage == (int)index)
            memcpy(bytes + exporter->places[r].offset, storage->records[r], storage->layout.records[r].size);
    const bool ok = sha256_bytes(bytes, stage->size, stage->sha256, error) &&
                    output_file_write(stage->output, bytes, stage->size, error) &&
                    output_file_flush(stage->output, error);
    free(bytes);
    return ok;
}

static void describe(const Exporter *exporter, JsonBuilder *json)
{
    const Layout *layout = &exporter->storage->layout;
    json_add_number(json, json_add_object(json, json->root, "totals"), "blockCount", layout->block_count);
    if (exporter->signal != SIGNAL_DISPLAY)
        json_add_string(json, json->root, "signal", signal_names[exporter->signal]);
    cJSON *stages = json_add_array(json, json->root, "stages");
    for (int s = 0; s < STAGE_COUNT; s++) {
        const StageFile *stage = &exporter->stages[s];
        cJSON *item = json_add_object(json, stages, NULL);
        json_add_string(json, item, "id", stage->id);
        json_add_string(json, item, "file", stage->file);
        json_add_number(json, item, "packedByteLength", (double)stage->size);
        json_add_string(json, item, "sha256", stage->sha256);
    }
    cJSON *tensors = json_add_array(json, json->root, "tensors");
    for (int r = 0; r < layout->record_count; r++) {
        const Record *record = &layout->records[r];
        cJSON *item = json_add_object(json, tensors, NULL);
        json_add_string(json, item, "name", record->name);
        json_add_number(json, item, "block", record->block);
        json_add_number(json, item, "layer", record->layer);
        json_add_string(json, item, "parameter", record->parameter);
        json_add_string(json, item, "stage", exporter->stages[exporter->places[r].stage].id);
        json_add_number(json, item, "stageOffset", (double)exporter->places[r].offset);
        json_add_number(json, item, "byteLength", (double)record->size);
    }
}

static OutputFile *open_output(const Exporter *exporter, const char *folder, const char *name, Error *error)
{
    char *path = memory_printf(error, "%s/%s%s", exporter->directory, folder, name);
    char *parent = path ? path_directory(path, error) : NULL;
    OutputFile *file = parent && file_make_directories(parent, error)
                           ? output_file_open(path, OUTPUT_OVERWRITE, error)
                           : NULL;
    free(parent);
    free(path);
    return file;
}

/* No file gets its name until all are written, so a full disk leaves an earlier model as it was. */
static bool write_files(Exporter *exporter, OutputFile *manifest, Error *error)
{
    for (int s = 0; s < STAGE_COUNT; s++) {
        StageFile *stage = &exporter->stages[s];
        snprintf(stage->id, sizeof stage->id, "s%02d", (uint8_t)s);
        snprintf(stage->file, sizeof stage->file, "stages/s%02d.bin", (uint8_t)s);
        stage->output = open_output(exporter, "model/", stage->file, error);
        if (!stage->output)
            return false;
    }
    if (!model_for_each(exporter->storage, STAGE_COUNT, write_stage, exporter, error))
        return false;
    JsonBuilder json = json_begin(NULL, 0);
    describe(exporter, &json);
    bool ok = json_write(&json, manifest, error) && output_file_flush(manifest, error);
    json_discard(&json);
    for (int s = 0; ok && s < STAGE_COUNT; s++)
        ok = output_file_commit(exporter->stages[s].output, error);
    return ok && output_file_commit(manifest, error);
}

bool model_export(const Model *model, const char *directory, bool compact, Error *error)
{
    if (!*directory)
        return FAIL_WITH(error, STATUS_USAGE, "the directory's name is empty");
    Exporter exporter = {.storage = model->storage, .signal = model->signal, .directory = directory};
    place_records(&exporter, compact);
    OutputFile *manifest = open_output(&exporter, "", "manifest.json", error);
    const bool ok = manifest && write_files(&exporter, manifest, error);
    for (int s = 0; s < STAGE_COUNT; s++)
        output_file_close(exporter.stages[s].output);
    output_file_close(manifest);
    return ok;
}
