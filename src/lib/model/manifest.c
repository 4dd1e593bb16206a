#include "model/manifest.h"

#include <limits.h>
#include <stdlib.h>

#include "base/sha256.h"

const char *const signal_names[SIGNAL_COUNT] = {"display", "coded", "unclamped"};

static const ManifestStage *find_stage(const Manifest *manifest, const char *id)
{
    for (int s = 0; s < manifest->stage_count; s++)
        if (!strcmp(manifest->stages[s].id, id))
            return &manifest->stages[s];
    return NULL;
}

static bool read_stage(Manifest *manifest, const cJSON *item, Error *error)
{
    ManifestStage stage = {0};
    if (!json_string(item, "id", &stage.id, error) || !json_string(item, "file", &stage.file, error) ||
        !json_int(item, "packedByteLength", 0, MAX_STAGE_BYTES, &stage.size, error) ||
        !json_string(item, "sha256", &stage.sha256, error))
        return false;
    const size_t digits = strspn(stage.sha256, "0123456789abcdefABCDEF");
    if (digits != SHA256_HEX_SIZE - 1 || stage.sha256[digits])
        return FAIL(error, "\"sha256\" must be 64 hex digits");
    if (find_stage(manifest, stage.id))
        return FAIL(error, "an earlier stage has the same \"id\"");
    if (manifest->stage_count == MAX_STAGES)
        return FAIL(error, "a model may have at most %d stages", MAX_STAGES);
    manifest->stages[manifest->stage_count++] = stage;
    return true;
}

static bool read_place(const Manifest *manifest, const cJSON *item, const Record *record,
                       ManifestPlace *place, Error *error)
{
    const char *id = NULL;
    int size = 0;
    if (place->stage)
        return FAIL(error, "it is listed twice");
    if (!json_string(item, "stage", &id, error) ||
        !json_int(item, "stageOffset", 0, MAX_STAGE_BYTES, &place->offset, error) ||
        !json_int(item, "byteLength", 0, MAX_STAGE_BYTES, &size, error))
        return false;
    place->stage = find_stage(manifest, id);
    if (!place->stage)
        return FAIL(error, "its stage \"%s\" is not listed", id);
    if (size > place->stage->size - place->offset)
        return FAIL(error, "%d bytes at offset %d run past the end of %s, which has %d", size, place->offset,
                    place->stage->file, place->stage->size);
    if ((size_t)size < record_least_size(record))
        return FAIL(error, "it is too short: %d bytes, where %zu are needed", size,
                    record_least_size(record));
    return true;
}

/* A record that the layout does not know is left alone. */
static bool read_tensor(Manifest *manifest, const cJSON *item, Error *error)
{
    const char *name = NULL;
    if (!json_string(item, "name", &name, error))
        return false;
    for (int r = 0; r < manifest->layout.record_count; r++) {
        const Record *record = &manifest->layout.records[r];
        if (!strcmp(record->name, name) && !read_place(manifest, item, record, &manifest->places[r], error)) {
            error_prefix(error, "%s", name);
            return false;
        }
    }
    return true;
}

static bool read_list(Manifest *manifest, const cJSON *root, const char *key,
                      bool (*read_item)(Manifest *, const cJSON *, Error *), Error *error)
{
    const cJSON *list = NULL;
    if (!json_array(root, key, &list, error))
        return false;
    int index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        if (!read_item(manifest, item, error)) {
            error_prefix(error, "%s[%d]", key, index);
            return false;
        }
    }
    return true;
}

bool manifest_read(Manifest *manifest, const cJSON *root, Error *error)
{
    const cJSON *totals = NULL;
    int block_count = 0;
    int signal = SIGNAL_DISPLAY;
    if (json_has(root, "signal") && !json_choice(root, "signal", signal_names, SIGNAL_COUNT, &signal, error))
        return false;
    manifest->signal = (Signal)signal;
    if (!json_object(root, "totals", &totals, error) ||
        !json_int(totals, "blockCount", 0, INT_MAX, &block_count, error) ||
        !layout_init(&manifest->layout, block_count, error) ||
        !read_list(manifest, root, "stages", read_stage, error) ||
        !read_list(manifest, root, "tensors", read_tensor, error))
        return false;
    for (int r = 0; r < manifest->layout.record_count; r++)
        if (!manifest->places[r].stage)
            return FAIL(error, "the record %s is missing", manifest->layout.records[r].name);
    return true;
}

static bool list_stage(const char *stage_directory, const cJSON *stage, PathList *files, Error *error)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(stage, "file"));
    if (!name)
        return true;
    char *path = path_join(stage_directory, name, error);
    const bool ok = path && path_list_add(files, path, error);
    free(path);
    return ok;
}

bool manifest_list_files(const char *directory, PathList *files, Error *error)
{
    char *path = path_join(directory, "manifest.json", error);
    char *stage_directory = path ? path_join(directory, "model", error) : NULL;
    bool ok = stage_directory && path_list_add(files, path, error);
    cJSON *root = ok ? json_load(path, error) : NULL;
    ok = ok && (root || error->status != STATUS_NO_MEMORY); /* the loader will say what else is wrong */
    const cJSON *stages = cJSON_GetObjectItemCaseSensitive(root, "stages");
    for (const cJSON *stage = stages ? stages->child : NULL; ok && stage; stage = stage->next)
        ok = list_stage(stage_directory, stage, files, error);
    cJSON_Delete(root);
    free(stage_directory);
    free(path);
    return ok;
}
