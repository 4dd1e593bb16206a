#include "check/fixture_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "check/digests.h"
#include "check/replay.h"

#define BLOCK_PREFIX "block-"
#define TRANSITION_PREFIX "transition-"

enum { FILE_NAME_SIZE = 32 };

static void name_file(const Tensor *tensor, char name[FILE_NAME_SIZE])
{
    snprintf(name, FILE_NAME_SIZE, "%s.%s", tensor->name, tensor->is_boundary ? "e4m3" : "f32");
}

static void remove_files(const FixtureWriter *writer)
{
    const int directory = open(writer->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return;
    unlinkat(directory, FIXTURE_MANIFEST, 0);
    for (int i = 0; i < writer->plan->tensor_count; i++) {
        char name[FILE_NAME_SIZE];
        name_file(&writer->plan->tensors[i], name);
        if (replay_shows(writer->plan, &writer->plan->tensors[i]))
            unlinkat(directory, name, 0);
    }
    close(directory);
}

static void add_pair(JsonBuilder *json, const char *key, Size size)
{
    cJSON *pair = json_add_array(json, json->root, key);
    json_add_number(json, pair, NULL, size.width);
    json_add_number(json, pair, NULL, size.height);
}

static void begin_manifest(FixtureWriter *writer)
{
    JsonBuilder *json = &writer->json;
    *json = json_begin(NULL, 0);
    add_pair(json, "sourceDimensions", writer->plan->geometry.picture);
    add_pair(json, "fullDimensions", writer->plan->geometry.field);
    cJSON *checks = json_add_array(json, json->root, "checks");
    json_add_string(json, checks, NULL, "boundaries");
    json_add_string(json, checks, NULL, "head");
    writer->capture = json_add_object(json, json->root, CAPTURE_KEY);
    json_add_string(json, writer->capture, "format", CAPTURE_FORMAT);
    json_add_number(json, writer->capture, "version", CAPTURE_VERSION);
    writer->blocks = json_add_array(json, json->root, "blocks");
    writer->transitions = json_add_array(json, json->root, "transitions");
}

FixtureWriter *fixture_writer_open(const char *directory, const Plan *plan, bool overwrite, Error *error)
{
    FixtureWriter *writer = memory_new(1, sizeof *writer, error);
    if (!writer)
        return NULL;
    if (mkdir(directory, 0777) && !(overwrite && errno == EEXIST)) {
        file_error(error, directory, errno);
        free(writer);
        return NULL;
    }
    *writer = (FixtureWriter){.directory = directory, .plan = plan, .is_partial = true};
    remove_files(writer);
    begin_manifest(writer);
    return writer;
}

void fixture_writer_close(FixtureWriter *writer)
{
    if (!writer)
        return;
    if (writer->is_partial) {
        remove_files(writer);
        rmdir(writer->directory);
    }
    json_discard(&writer->json);
    free(writer);
}

static cJSON *add_entry(FixtureWriter *writer, const Tensor *tensor)
{
    JsonBuilder *json = &writer->json;
    if (!tensor->is_boundary) {
        const bool is_head = tensor == &writer->plan->tensors[writer->plan->head];
        return json_add_object(json, json->root, is_head ? "referenceHead" : "inputFeatures");
    }
    const bool is_block = !strncmp(tensor->name, BLOCK_PREFIX, strlen(BLOCK_PREFIX));
    cJSON *entry = json_add_object(json, is_block ? writer->blocks : writer->transitions, NULL);
    if (is_block)
        json_add_number(json, entry, "block", strtod(tensor->name + strlen(BLOCK_PREFIX), NULL));
    else
        json_add_string(json, entry, "id", tensor->name + strlen(TRANSITION_PREFIX));
    json_add_number(json, entry, "width", tensor->size.width);
    json_add_number(json, entry, "height", tensor->size.height);
    json_add_number(json, entry, "channels", tensor->channels);
    return entry;
}

static bool write_tensor(const char *path, const Tensor *tensor, const void *bytes, Error *error)
{
    const Shape shape = shape_of(tensor);
    if (!tensor_is_widened(tensor))
        return file_write(path, 0, bytes, shape_bytes(&shape), error);
    float *floats = samples_widen(bytes, shape_samples(&shape), error);
    const bool ok = floats && file_write(path, 0, floats, shape_bytes(&shape), error);
    free(floats);
    return ok;
}

bool fixture_writer_add(void *context, const Tensor *tensor, const void *bytes, Error *error)
{
    FixtureWriter *writer = context;
    char name[FILE_NAME_SIZE];
    char digest[DIGEST_HEX_SIZE];
    if (!tensor_digest(tensor, bytes, digest, error))
        return false;
    name_file(tensor, name);
    json_add_string(&writer->json, add_entry(writer, tensor), "file", name);
    if (!writer->digests)
        writer->digests = json_add_object(&writer->json, writer->capture, "digests");
    json_add_string(&writer->json, writer->digests, tensor->name, digest);
    char *path = path_join(writer->directory, name, error);
    const bool ok = path && write_tensor(path, tensor, bytes, error);
    free(path);
    return ok;
}

bool fixture_writer_commit(FixtureWriter *writer, Error *error)
{
    char *path = path_join(writer->directory, FIXTURE_MANIFEST, error);
    writer->is_partial = !path || !json_save(&writer->json, path, 0, error);
    free(path);
    return !writer->is_partial;
}
