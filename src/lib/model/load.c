#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "model/manifest.h"
#include "model/storage.h"

enum { PIECE = 1 << 16 };

typedef struct {
    char *manifest_path, *stage_directory;
    cJSON *json;
    Manifest manifest;
    char *stage_paths[MAX_STAGES];
    Model *model;
} Loader;

static bool find_stage_files(Loader *loader, Error *error)
{
    for (int s = 0; s < loader->manifest.stage_count; s++) {
        const ManifestStage *stage = &loader->manifest.stages[s];
        const char *path = loader->stage_paths[s] = path_inside(loader->stage_directory, stage->file, error);
        if (!path) {
            error_prefix(error, "%s", loader->manifest_path);
            return false;
        }
        uint64_t size = 0;
        if (!file_size(path, &size, error))
            return false;
        if (size != (uint64_t)stage->size)
            return FAIL(error, "%s: it has %" PRIu64 " bytes, but the manifest says %d", path, size,
                        stage->size);
    }
    return true;
}

/* Gives each record its share of the piece of a stage that lies from `start` to `end`. */
static void deal_piece(const Loader *loader, const ManifestStage *stage, const uint8_t *piece, size_t start,
                       size_t end)
{
    const Manifest *manifest = &loader->manifest;
    for (int r = 0; r < manifest->layout.record_count; r++) {
        const size_t offset = (size_t)manifest->places[r].offset;
        const size_t record_end = offset + record_least_size(&manifest->layout.records[r]);
        const size_t from = offset > start ? offset : start;
        const size_t to = record_end < end ? record_end : end;
        if (manifest->places[r].stage == stage && from < to)
            memcpy(loader->model->storage->records[r] + (from - offset), piece + (from - start), to - from);
    }
}

static bool read_pieces(const Loader *loader, size_t index, FILE *file, Sha256 *hash, Error *error)
{
    const ManifestStage *stage = &loader->manifest.stages[index];
    uint8_t piece[PIECE];
    for (size_t start = 0; start < (size_t)stage->size; start += PIECE) {
        const size_t left = (size_t)stage->size - start;
        const size_t size = left < PIECE ? left : PIECE;
        if (fread(piece, 1, size, file) != size)
            return FAIL_FILE(error, loader->stage_paths[index], ferror(file) ? errno : ENODATA);
        sha256_add(hash, piece, size);
        if (!memory_is_zero(piece, size))
            deal_piece(loader, stage, piece, start, start + size);
    }
    char digest[SHA256_HEX_SIZE];
    sha256_finish(hash, digest);
    return !strcasecmp(digest, stage->sha256) ||
           FAIL(error, "%s: it is damaged: its SHA-256 is not the manifest's", loader->stage_paths[index]);
}

static bool read_stage(void *context, size_t index, Error *error)
{
    const Loader *loader = context;
    FILE *file = fopen(loader->stage_paths[index], "rbe");
    if (!file)
        return FAIL_FILE(error, loader->stage_paths[index], errno);
    Sha256 *hash = sha256_open(error);
    const bool ok = hash && read_pieces(loader, index, file, hash, error);
    sha256_close(hash);
    fclose(file);
    return ok;
}

/* The manifest holds the hash of every stage, so it stands for them all. */
static bool name_source(const Loader *loader, Error *error)
{
    char *text = json_to_line(&(JsonBuilder){.root = loader->json}, error);
    const bool ok = text && sha256_bytes(text, strlen(text), loader->model->source, error);
    free(text);
    return ok;
}

static bool load(Loader *loader, const char *directory, int threads, Error *error)
{
    struct stat status;
    if (stat(directory, &status))
        return FAIL_FILE(error, directory, errno);
    if (!S_ISDIR(status.st_mode))
        return FAIL(error, "%s: not a model, which is a directory with a manifest.json in it", directory);
    loader->manifest_path = path_join(directory, "manifest.json", error);
    loader->stage_directory = path_join(directory, "model", error);
    if (!loader->manifest_path || !loader->stage_directory)
        return false;
    loader->json = json_load(loader->manifest_path, error);
    if (!loader->json)
        return false;
    if (!manifest_read(&loader->manifest, loader->json, error)) {
        error_prefix(error, "%s", loader->manifest_path);
        return false;
    }
    if (!find_stage_files(loader, error))
        return false;
    loader->model = model_new(directory, loader->manifest.layout.block_count, threads, error);
    if (!loader->model) {
        error_prefix(error, "%s", directory);
        return false;
    }
    loader->model->signal = loader->manifest.signal;
    return model_for_each(loader->model->storage, (size_t)loader->manifest.stage_count, read_stage, loader,
                          error) &&
           model_finish(loader->model, error) && name_source(loader, error);
}

Model *model_load(const char *directory, int threads, Error *error)
{
    Loader *loader = memory_new(1, sizeof *loader, error);
    if (!loader)
        return NULL;
    Model *model = NULL;
    if (load(loader, directory, threads, error))
        model = loader->model;
    else
        model_close(loader->model);
    for (int s = 0; s < loader->manifest.stage_count; s++)
        free(loader->stage_paths[s]);
    cJSON_Delete(loader->json);
    free(loader->stage_directory);
    free(loader->manifest_path);
    free(loader);
    return model;
}
