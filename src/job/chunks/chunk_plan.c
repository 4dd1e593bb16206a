#include "job/chunks/chunk_plan.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "frame/cuts.h"
#include "model/builtin.h"

#define PLAN_FORMAT "nrfilter-plan"

enum { PLAN_VERSION = 1 };

static const struct {
    const char *name, *key;
} families[PLAN_FAMILIES] = {
    {DEFAULT_MODEL, "builtin_edition"},
    {DEFAULT_MODEL ":relight", "relight_edition"},
};

static const struct {
    const char *name;
    size_t offset;
} text_options[] = {
    {"raw", offsetof(InputOptions, raw)},
    {"fps", offsetof(InputOptions, fps)},
    {"in-matrix", offsetof(InputOptions, matrix)},
    {"in-range", offsetof(InputOptions, range)},
    {"in-transfer", offsetof(InputOptions, transfer)},
    {"in-primaries", offsetof(InputOptions, primaries)},
    {"layer", offsetof(InputOptions, layer)},
    {"vf", offsetof(InputOptions, graph)},
    {"from", offsetof(InputOptions, from)},
    {"to", offsetof(InputOptions, to)},
};

/* The options after these count towards a plan's hash only if they are given, so that stored plans keep
 * theirs. */
enum { ALWAYS_HASHED = 6 };

static const char *text_option(const SourceSettings *settings, size_t place)
{
    return *(const char *const *)((const char *)&settings->input + text_options[place].offset);
}

static bool read_options(const cJSON *object, SourceSettings *settings, Error *error)
{
    for (size_t place = 0; place < COUNT_OF(text_options); place++) {
        const char *name = text_options[place].name;
        const char **field = (const char **)((char *)&settings->input + text_options[place].offset);
        if (json_has(object, name) && !json_string(object, name, field, error))
            return false;
    }
    double scene_cut = 0;
    const bool ok =
        json_int64(object, "start", 0, JSON_MAX_INTEGER, &settings->input.start, error) &&
        json_int64(object, "frames", NOT_GIVEN, JSON_MAX_INTEGER, &settings->input.frames, error) &&
        json_bool(object, "sequence", &settings->sequence, error) &&
        json_int(object, "start-number", NOT_GIVEN, INT_MAX, &settings->start_number, error) &&
        json_number(object, "scene-cut", 0, 1, &scene_cut, error);
    settings->scene_cut = (float)scene_cut;
    bool are_apart = false;
    if (!ok || (json_has(object, "fields-apart") && !json_bool(object, "fields-apart", &are_apart, error)))
        return false;
    settings->fields = are_apart ? FIELDS_APART : FIELDS_TOGETHER;
    return true;
}

static void add_options(JsonBuilder *json, cJSON *object, const SourceSettings *settings)
{
    for (size_t place = 0; place < COUNT_OF(text_options); place++)
        if (text_option(settings, place))
            json_add_string(json, object, text_options[place].name, text_option(settings, place));
    json_add_number(json, object, "start", (double)settings->input.start);
    json_add_number(json, object, "frames", (double)settings->input.frames);
    json_add_bool(json, object, "sequence", settings->sequence);
    json_add_number(json, object, "start-number", settings->start_number);
    json_add_number(json, object, "scene-cut", settings->scene_cut);
    json_add_bool(json, object, "fields-apart", settings->fields == FIELDS_APART);
}

static bool read_chunks(ChunkPlan *plan, const cJSON *array, Error *error)
{
    const int count = cJSON_GetArraySize(array);
    if (count < 1 || count > MAX_CHUNKS)
        return FAIL(error, "a plan has 1 to %d chunks, not %d", MAX_CHUNKS, count);
    plan->chunks = memory_new((size_t)count, sizeof *plan->chunks, error);
    const int64_t start = plan->source.input.start;
    int64_t next = start;
    for (const cJSON *object = array->child; plan->chunks && object; object = object->next) {
        Chunk *chunk = &plan->chunks[plan->chunk_count];
        if (!json_int64(object, "first", next, next, &chunk->first, error) ||
            !json_int64(object, "frames", 1, JSON_MAX_INTEGER - next, &chunk->frames, error) ||
            !json_int64(object, "overlap", 0, next - start, &chunk->overlap, error)) {
            error_prefix(error, "chunk %d", plan->chunk_count);
            return false;
        }
        next += chunk->frames;
        plan->chunk_count++;
    }
    return plan->chunks != NULL;
}

static bool read_marks(ChunkPlan *plan, const cJSON *array, Error *error)
{
    plan->marks = memory_new((size_t)cJSON_GetArraySize(array), sizeof *plan->marks, error);
    for (const cJSON *text = array->child; plan->marks && text; text = text->next) {
        FrameMark *mark = &plan->marks[plan->mark_count++];
        if (!mark_read(text, NULL, mark, error))
            return false;
        if (mark > plan->marks && mark->index <= mark[-1].index)
            return FAIL(error, "\"source_frames\" is out of order at frame %" PRId64, mark->index);
    }
    return plan->marks != NULL;
}

static void hash_number(Sha256 *hash, int64_t number)
{
    char text[24];
    sha256_add(hash, text, (size_t)snprintf(text, sizeof text, "%" PRId64 " ", number));
}

/* From the values, not the text: a plan that was saved again, or made again elsewhere, is the same plan. */
static bool work_out_id(ChunkPlan *plan, Error *error)
{
    Sha256 *hash = sha256_open(error);
    if (!hash)
        return false;
    sha256_add(hash, plan->print.own.content, sizeof plan->print.own.content);
    for (size_t place = 0; place < COUNT_OF(text_options); place++) {
        const char *text = text_option(&plan->source, place);
        const char *name = text_options[place].name;
        if (place >= ALWAYS_HASHED && text)
            sha256_add(hash, name, strlen(name) + 1);
        if (place < ALWAYS_HASHED || text)
            sha256_add(hash, text ? text : "", text ? strlen(text) + 1 : 1);
    }
    if (plan->source.fields == FIELDS_APART)
        sha256_add(hash, "fields-apart", sizeof "fields-apart");
    hash_number(hash, plan->chunk_count);
    for (const Chunk *chunk = plan->chunks; chunk < plan->chunks + plan->chunk_count; chunk++) {
        hash_number(hash, chunk->first);
        hash_number(hash, chunk->frames);
        hash_number(hash, chunk->overlap);
    }
    for (size_t place = 0; place < plan->cuts.count; place++)
        hash_number(hash, plan->cuts.values[place]);
    sha256_finish(hash, plan->id);
    sha256_close(hash);
    return true;
}

/* A plan from before a model came has no key for it, and keeps to its first edition. */
static bool read_editions(ChunkPlan *plan, Error *error)
{
    for (int family = 0; family < PLAN_FAMILIES; family++) {
        const char *key = families[family].key;
        const bool is_named = family == 0 || json_has(plan->tree, key);
        plan->editions[family] = 1;
        if (is_named && !json_int(plan->tree, key, 1, INT_MAX, &plan->editions[family], error))
            return false;
        const size_t used = strlen(plan->edition_names);
        snprintf(plan->edition_names + used, sizeof plan->edition_names - used, "%s%s@%d", used ? " " : "",
                 families[family].name, plan->editions[family]);
    }
    return true;
}

static bool read_plan(ChunkPlan *plan, Error *error)
{
    const cJSON *root = plan->tree;
    const cJSON *part = NULL;
    int frame_version = 0;
    return json_check_format(root, PLAN_FORMAT, PLAN_VERSION, error) &&
           json_int(root, "frame_version", 1, INT_MAX, &frame_version, error) &&
           (frame_version == FRAME_VERSION ||
            FAIL(error, "the frame version differs: %d in the plan, %d here", frame_version,
                 FRAME_VERSION)) &&
           read_editions(plan, error) &&
           (!json_has(root, "allows_fast") || json_bool(root, "allows_fast", &plan->allows_fast, error)) &&
           (!json_has(root, "allows_cpu_fast") ||
            json_bool(root, "allows_cpu_fast", &plan->allows_cpu_fast, error)) &&
           (!json_has(root, "allows_labels") ||
            json_bool(root, "allows_labels", &plan->allows_labels, error)) &&
           json_string(root, "input", &plan->input, error) &&
           input_print_read(root, true, &plan->print, error) && json_object(root, "options", &part, error) &&
           read_options(part, &plan->source, error) && index_list_read(root, "cuts", &plan->cuts, error) &&
           json_array(root, "chunks", &part, error) && read_chunks(plan, part, error) &&
           json_array(root, "source_frames", &part, error) && read_marks(plan, part, error) &&
           work_out_id(plan, error);
}

bool chunk_plan_parse(ChunkPlan *plan, const char *text, size_t size, const char *name, Error *error)
{
    plan->tree = json_parse(text, size, name, error);
    if (!plan->tree)
        return false;
    const bool ok = read_plan(plan, error);
    if (!ok)
        error_prefix(error, "%s", name);
    return ok;
}

bool chunk_plan_load(ChunkPlan *plan, const char *path, Error *error)
{
    size_t size = 0;
    char *text = file_read(path, JSON_MAX_BYTES, &size, error);
    const bool ok = text && chunk_plan_parse(plan, text, size, path, error);
    free(text);
    return ok;
}

bool chunk_plan_write(const ChunkPlan *plan, OutputFile *file, Error *error)
{
    JsonBuilder json = json_begin(PLAN_FORMAT, PLAN_VERSION);
    json_add_number(&json, json.root, "frame_version", FRAME_VERSION);
    for (int family = 0; family < PLAN_FAMILIES; family++)
        json_add_number(&json, json.root, families[family].key, plan->editions[family]);
    json_add_bool(&json, json.root, "allows_fast", plan->allows_fast);
    json_add_bool(&json, json.root, "allows_cpu_fast", plan->allows_cpu_fast);
    json_add_bool(&json, json.root, "allows_labels", plan->allows_labels);
    json_add_string(&json, json.root, "input", plan->input);
    input_print_add(&json, json.root, &plan->print);
    add_options(&json, json_add_object(&json, json.root, "options"), &plan->source);
    index_list_add(&json, json.root, "cuts", &plan->cuts);
    cJSON *chunks = json_add_array(&json, json.root, "chunks");
    for (const Chunk *chunk = plan->chunks; chunk < plan->chunks + plan->chunk_count; chunk++) {
        cJSON *object = json_add_object(&json, chunks, NULL);
        json_add_number(&json, object, "first", (double)chunk->first);
        json_add_number(&json, object, "frames", (double)chunk->frames);
        json_add_number(&json, object, "overlap", (double)chunk->overlap);
    }
    cJSON *marks = json_add_array(&json, json.root, "source_frames");
    for (size_t place = 0; place < plan->mark_count; place++)
        mark_add(&json, marks, NULL, &plan->marks[place]);
    const bool ok = json_write(&json, file, error);
    json_discard(&json);
    return ok;
}

void chunk_plan_clear(ChunkPlan *plan)
{
    free(plan->cuts.values);
    free(plan->chunks);
    free(plan->marks);
    cJSON_Delete(plan->tree);
    *plan = (ChunkPlan){0};
}

void chunk_plan_choose_editions(ChunkPlan *plan, const ChunkPlan *earlier)
{
    for (int family = 0; family < PLAN_FAMILIES; family++) {
        const Builtin *newest = builtin_find(families[family].name, NULL, &(Error){0});
        plan->editions[family] = earlier ? earlier->editions[family] : newest->edition;
    }
}

int chunk_plan_split_shots(const ChunkPlan *plan)
{
    int count = 0;
    for (int place = 1; place < plan->chunk_count; place++)
        count += !index_list_has(&plan->cuts, plan->chunks[place].first);
    return count;
}

static const char *conflicting_option(const SourceSettings *planned, const SourceSettings *given)
{
    for (size_t place = 0; place < COUNT_OF(text_options); place++) {
        const char *text = text_option(given, place);
        if (text && (!text_option(planned, place) || strcmp(text, text_option(planned, place)) != 0))
            return text_options[place].name;
    }
    if (given->scene_cut != CUTS_DEFAULT_THRESHOLD && given->scene_cut != planned->scene_cut)
        return "scene-cut";
    if (given->fields != FIELDS_AUTO && given->fields != planned->fields)
        return "fields";
    if (planned->sequence && given->start_number != NOT_GIVEN && given->start_number != planned->start_number)
        return "start-number";
    return NULL;
}

bool chunk_plan_apply(const ChunkPlan *plan, SourceSettings *settings, Error *error)
{
    const char *name = conflicting_option(&plan->source, settings);
    if (name)
        return FAIL(error, "--%s differs from the plan's; give it to nrtool split", name);
    /* Where motion comes from is no part of a plan. */
    const SourceSettings given = *settings;
    *settings = plan->source;
    settings->input.motion_layer = given.input.motion_layer;
    settings->input.motion_scale = given.input.motion_scale;
    if (!settings->sequence)
        settings->start_number = given.start_number;
    return true;
}
