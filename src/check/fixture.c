#include "check/fixture.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { MAX_SIDE = 1 << 16, MAX_CHANNELS = 1 << 16, MAX_BLOCK = 9999, MAX_STYLE = 255 };

/* Block N has the rank 2N, and the transition after it 2N + 1. */
enum { RANK_INPUT = -1, RANK_HEAD = 2 * MAX_BLOCK + 2, RANK_OUTPUT = RANK_HEAD + 1 };

typedef enum { CHECK_BOUNDARIES, CHECK_HEAD, CHECK_OUTPUT, CHECK_COUNT } Check;

static const char *const CHECK_NAMES[] = {"boundaries", "head", "output"};

static bool within(const char *context, bool ok, Error *error)
{
    if (!ok)
        error_prefix(error, "%s", context);
    return ok;
}

const StoredTensor *fixture_find(const Fixture *fixture, const char *name)
{
    for (int i = 0; i < fixture->tensor_count; i++) {
        if (!strcmp(fixture->tensors[i].name, name))
            return &fixture->tensors[i];
    }
    return NULL;
}

static bool is_boundary(const StoredTensor *tensor)
{
    return tensor->shape.kind == SAMPLES_E4M3;
}

static bool check_length(const StoredTensor *tensor, uint64_t length, Error *error)
{
    const Shape *shape = &tensor->shape;
    return length == shape_bytes(shape) ||
           FAIL(error, "%s has %" PRIu64 " bytes, but the shape %dx%dx%d needs %zu", tensor->path, length,
                shape->size.width, shape->size.height, shape->channels, shape_bytes(shape));
}

/* Completes `tensor` with the file that `entry` names, and keeps it in its place in the running order. */
static bool add_tensor(Fixture *fixture, const cJSON *entry, StoredTensor tensor, Error *error)
{
    if (fixture_find(fixture, tensor.name))
        return FAIL(error, "it is listed twice");
    if (fixture->tensor_count == MAX_TENSORS)
        return FAIL(error, "more boundaries are listed than any graph has");
    const char *file = NULL;
    if (!json_string(entry, "file", &file, error))
        return false;
    tensor.path = path_inside(fixture->directory, file, error);
    if (!tensor.path)
        return false;
    int place = fixture->tensor_count++;
    for (; place > 0 && fixture->tensors[place - 1].rank > tensor.rank; place--)
        fixture->tensors[place] = fixture->tensors[place - 1];
    fixture->tensors[place] = tensor;
    uint64_t length = 0;
    return file_size(tensor.path, &length, error) && check_length(&tensor, length, error);
}

static bool read_pair(const cJSON *manifest, const char *key, Size *size, Error *error)
{
    const cJSON *pair = NULL;
    if (!json_array(manifest, key, &pair, error))
        return false;
    if (cJSON_GetArraySize(pair) != 2)
        return FAIL(error, "\"%s\" must be [width, height]", key);
    return within(key,
                  json_int(pair->child, NULL, 1, MAX_SIDE, &size->width, error) &&
                      json_int(pair->child->next, NULL, 1, MAX_SIDE, &size->height, error),
                  error);
}

static bool read_size(const cJSON *entry, Size *size, Error *error)
{
    return json_int(entry, "width", 1, MAX_SIDE, &size->width, error) &&
           json_int(entry, "height", 1, MAX_SIDE, &size->height, error);
}

static bool read_geometry(Fixture *fixture, Error *error)
{
    Size source = {0};
    Size full = {0};
    if (!read_pair(fixture->manifest, "sourceDimensions", &source, error) ||
        !read_pair(fixture->manifest, "fullDimensions", &full, error) ||
        !within("sourceDimensions", geometry_init(&fixture->geometry, source.width, source.height, error),
                error))
        return false;
    const Size field = fixture->geometry.field;
    return (full.width == field.width && full.height == field.height) ||
           FAIL(error, "\"fullDimensions\" is %dx%d, but the field for %dx%d is %dx%d", full.width,
                full.height, source.width, source.height, field.width, field.height);
}

/* `features` and `head` have the field's size, which their entries do not repeat. */
static bool add_field(Fixture *fixture, const char *key, StoredTensor tensor, Error *error)
{
    const cJSON *entry = NULL;
    tensor.shape.kind = SAMPLES_F32;
    tensor.shape.size = fixture->geometry.field;
    return json_object(fixture->manifest, key, &entry, error) &&
           within(key, add_tensor(fixture, entry, tensor, error), error);
}

static bool add_picture(Fixture *fixture, const cJSON *entry, StoredTensor tensor, Error *error)
{
    const Size picture = fixture->geometry.picture;
    Size *size = &tensor.shape.size;
    tensor.shape.channels = RGBA_CHANNELS;
    tensor.shape.has_alpha = true;
    if (!read_size(entry, size, error))
        return false;
    if (size->width != picture.width || size->height != picture.height) {
        return FAIL(error, "it is %dx%d, but the picture is %dx%d", size->width, size->height, picture.width,
                    picture.height);
    }
    return add_tensor(fixture, entry, tensor, error);
}

static bool read_float(const cJSON *object, const char *key, float *value, Error *error)
{
    double number = 0;
    const bool ok = json_number(object, key, -FLT_MAX, FLT_MAX, &number, error);
    *value = (float)number;
    return ok;
}

static bool read_look(const cJSON *manifest, Look *look, Error *error)
{
    const cJSON *conditioning = NULL;
    int64_t seed = 0;
    int style = 0;
    *look = look_defaults();
    const bool ok = json_int64(manifest, "seed", 0, UINT32_MAX, &seed, error) &&
                    json_bool(manifest, "autoMask", &look->auto_mask, error) &&
                    json_object(manifest, "conditioning", &conditioning, error) &&
                    within("conditioning",
                           read_float(conditioning, "localTone", &look->tone, error) &&
                               read_float(conditioning, "localStructure", &look->structure, error) &&
                               read_float(conditioning, "skinStructure", &look->skin, error) &&
                               json_int(conditioning, "style", 0, MAX_STYLE, &style, error),
                           error);
    look->seed = (uint32_t)seed;
    look->style = (Style)style;
    look->noise = NOISE_NATIVE;
    look->history = HISTORY_OFF;
    return ok;
}

static bool read_input(Fixture *fixture, Error *error)
{
    const bool has_proxy = json_has(fixture->manifest, "proxy");
    if (has_proxy == json_has(fixture->manifest, "inputFeatures")) {
        return FAIL(error, "it must have one of \"inputFeatures\" and \"proxy\", but it has %s",
                    has_proxy ? "both" : "neither");
    }
    if (!has_proxy) {
        const StoredTensor features = {
            .name = "features", .shape.channels = FEATURE_LANES, .rank = RANK_INPUT};
        return add_field(fixture, "inputFeatures", features, error);
    }
    const StoredTensor proxy = {.name = "proxy", .shape.kind = SAMPLES_F32, .rank = RANK_INPUT};
    const cJSON *entry = NULL;
    return json_object(fixture->manifest, "proxy", &entry, error) &&
           within("proxy", add_picture(fixture, entry, proxy, error), error) &&
           read_look(fixture->manifest, &fixture->look, error);
}

static bool name_block(const cJSON *entry, StoredTensor *tensor, Error *error)
{
    int block = 0;
    if (!json_int(entry, "block", 0, MAX_BLOCK, &block, error))
        return false;
    snprintf(tensor->name, sizeof tensor->name, "block-%d", block);
    tensor->rank = 2 * block;
    return true;
}

static bool name_transition(const cJSON *entry, StoredTensor *tensor, Error *error)
{
    const char *id = NULL;
    if (!json_string(entry, "id", &id, error))
        return false;
    const long block = strtol(id, NULL, 10);
    if (block < 0 || block > MAX_BLOCK || strspn(id, "0123456789-") != strlen(id) ||
        snprintf(tensor->name, sizeof tensor->name, "transition-%s", id) >= (int)sizeof tensor->name)
        return FAIL(error, "\"id\" must be like \"4-5\"");
    tensor->rank = 2 * (int)block + 1;
    return true;
}

static bool read_boundaries(Fixture *fixture, const char *key,
                            bool (*name)(const cJSON *, StoredTensor *, Error *), Error *error)
{
    const cJSON *list = NULL;
    if (!json_has(fixture->manifest, key))
        return true;
    if (!json_array(fixture->manifest, key, &list, error))
        return false;
    for (const cJSON *entry = list->child; entry; entry = entry->next) {
        StoredTensor tensor = {.shape.kind = SAMPLES_E4M3};
        if (!within(key, name(entry, &tensor, error), error))
            return false;
        const bool ok = read_size(entry, &tensor.shape.size, error) &&
                        json_int(entry, "channels", 1, MAX_CHANNELS, &tensor.shape.channels, error) &&
                        add_tensor(fixture, entry, tensor, error);
        if (!within(tensor.name, ok, error))
            return false;
    }
    return true;
}

static bool read_omissions(Fixture *fixture, Error *error)
{
    if (!json_has(fixture->manifest, "omittedBoundaries"))
        return true;
    if (!json_object(fixture->manifest, "omittedBoundaries", &fixture->omitted, error))
        return false;
    if (cJSON_GetArraySize(fixture->omitted) > MAX_TENSORS)
        return FAIL(error, "more boundaries are omitted than any graph has");
    for (const cJSON *entry = fixture->omitted->child; entry; entry = entry->next) {
        const char *reason = NULL;
        if (!within("omittedBoundaries", json_string(fixture->omitted, entry->string, &reason, error), error))
            return false;
        if (!reason[strspn(reason, " \t\r\n")])
            return FAIL(error, "%.100s is omitted without a reason", entry->string);
        if (fixture_find(fixture, entry->string))
            return FAIL(error, "%s is both compared and omitted", entry->string);
    }
    return true;
}

static bool read_output(Fixture *fixture, Error *error)
{
    static const char *const types[] = {"f32", "u8"};
    const cJSON *entry = NULL;
    int type = 0;
    if (!json_object(fixture->manifest, "nativeOutput", &entry, error) ||
        !within("nativeOutput", json_choice(entry, "dtype", types, COUNT_OF(types), &type, error), error))
        return false;
    const StoredTensor output = {
        .name = "output", .shape.kind = type ? SAMPLES_U8 : SAMPLES_F32, .rank = RANK_OUTPUT};
    if (output.shape.kind == SAMPLES_F32 && !fixture_find(fixture, "proxy"))
        return FAIL(error, "a \"nativeOutput\" of \"f32\" needs \"proxy\"");
    return within("nativeOutput", add_picture(fixture, entry, output, error), error);
}

static bool read_checks(const cJSON *manifest, bool listed[CHECK_COUNT], Error *error)
{
    const cJSON *list = NULL;
    if (!json_array(manifest, "checks", &list, error))
        return false;
    for (const cJSON *entry = list->child; entry; entry = entry->next) {
        int check = 0;
        if (!within("checks", json_choice(entry, NULL, CHECK_NAMES, CHECK_COUNT, &check, error), error))
            return false;
        if (listed[check])
            return FAIL(error, "\"checks\" repeats \"%s\"", CHECK_NAMES[check]);
        listed[check] = true;
    }
    return list->child || FAIL(error, "\"checks\" is empty");
}

static bool pair_checks_with_references(const Fixture *fixture, const bool listed[CHECK_COUNT], Error *error)
{
    static const char *const references[] = {"\"blocks\" or \"transitions\"", "\"referenceHead\"",
                                             "\"nativeOutput\""};
    bool present[CHECK_COUNT] = {[CHECK_HEAD] = json_has(fixture->manifest, "referenceHead"),
                                 [CHECK_OUTPUT] = json_has(fixture->manifest, "nativeOutput")};
    for (int i = 0; i < fixture->tensor_count; i++)
        present[CHECK_BOUNDARIES] |= is_boundary(&fixture->tensors[i]);
    for (int check = 0; check < CHECK_COUNT; check++) {
        if (listed[check] && !present[check])
            return FAIL(error, "the check \"%s\" has no reference in %s", CHECK_NAMES[check],
                        references[check]);
        if (present[check] && !listed[check]) {
            return FAIL(error, "no check uses the reference in %s: \"checks\" lacks \"%s\"",
                        references[check], CHECK_NAMES[check]);
        }
    }
    return true;
}

static bool read_references(Fixture *fixture, Error *error)
{
    const StoredTensor head = {.name = "head", .shape.channels = OUTPUT_LANES, .rank = RANK_HEAD};
    bool listed[CHECK_COUNT] = {false};
    if (!read_checks(fixture->manifest, listed, error))
        return false;
    fixture->checks_boundaries = listed[CHECK_BOUNDARIES];
    return read_boundaries(fixture, "blocks", name_block, error) &&
           read_boundaries(fixture, "transitions", name_transition, error) &&
           read_omissions(fixture, error) && pair_checks_with_references(fixture, listed, error) &&
           (!listed[CHECK_HEAD] || add_field(fixture, "referenceHead", head, error)) &&
           (!listed[CHECK_OUTPUT] || read_output(fixture, error));
}

static bool read_origin(Fixture *fixture, Error *error)
{
    const char *const names[] = {arithmetic_name(ARITHMETIC_ADA), arithmetic_name(ARITHMETIC_BLACKWELL)};
    int arithmetic = ARITHMETIC_ADA;
    if (json_has(fixture->manifest, "arithmetic") &&
        !json_choice(fixture->manifest, "arithmetic", names, COUNT_OF(names), &arithmetic, error))
        return false;
    fixture->arithmetic = (Arithmetic)arithmetic;
    /* To other writers this is an unknown key, which may hold anything. */
    const cJSON *capture = cJSON_GetObjectItemCaseSensitive(fixture->manifest, CAPTURE_KEY);
    if (!json_has(capture, "format"))
        return true;
    fixture->capture = capture;
    return json_check_format(capture, CAPTURE_FORMAT, CAPTURE_VERSION, error);
}

static bool load(Fixture *fixture, const char *directory, Error *error)
{
    fixture->directory = memory_printf(error, "%s", directory);
    fixture->manifest_path = path_join(directory, FIXTURE_MANIFEST, error);
    if (!fixture->directory || !fixture->manifest_path)
        return false;
    fixture->manifest = json_load(fixture->manifest_path, error);
    return fixture->manifest && within(fixture->manifest_path,
                                       read_origin(fixture, error) && read_geometry(fixture, error) &&
                                           read_input(fixture, error) && read_references(fixture, error),
                                       error);
}

Fixture *fixture_open(const char *directory, Error *error)
{
    Fixture *fixture = memory_new(1, sizeof *fixture, error);
    if (fixture && load(fixture, directory, error))
        return fixture;
    fixture_close(fixture);
    return NULL;
}

void fixture_close(Fixture *fixture)
{
    if (!fixture)
        return;
    for (int i = 0; i < fixture->tensor_count; i++)
        free(fixture->tensors[i].path);
    cJSON_Delete(fixture->manifest);
    free(fixture->manifest_path);
    free(fixture->directory);
    free(fixture);
}

static const Tensor *find_boundary(const Plan *plan, const char *name, Error *error)
{
    for (int i = 0; i < plan->tensor_count; i++) {
        if (plan->tensors[i].is_boundary && !strcmp(plan->tensors[i].name, name))
            return &plan->tensors[i];
    }
    error_set(error, STATUS_FAILED, "this model's graph has no boundary %.100s", name);
    return NULL;
}

static bool match_boundary(const StoredTensor *stored, const Plan *plan, Error *error)
{
    const Tensor *tensor = find_boundary(plan, stored->name, error);
    if (!tensor)
        return false;
    const Shape *given = &stored->shape;
    const Shape wanted = shape_of(tensor);
    return shape_equal(given, &wanted) ||
           FAIL(error, "%s has the shape %dx%dx%d, but in this model's graph it is %dx%dx%d", stored->name,
                given->size.width, given->size.height, given->channels, wanted.size.width, wanted.size.height,
                wanted.channels);
}

static bool match_plan(const Fixture *fixture, const Plan *plan, Error *error)
{
    for (int i = 0; i < fixture->tensor_count; i++) {
        if (is_boundary(&fixture->tensors[i]) && !match_boundary(&fixture->tensors[i], plan, error))
            return false;
    }
    for (const cJSON *entry = fixture->omitted ? fixture->omitted->child : NULL; entry; entry = entry->next) {
        if (!find_boundary(plan, entry->string, error))
            return false;
    }
    for (int i = 0; fixture->checks_boundaries && i < plan->tensor_count; i++) {
        const char *name = plan->tensors[i].name;
        if (plan->tensors[i].is_boundary && !fixture_find(fixture, name) && !json_has(fixture->omitted, name))
            return FAIL(error, "%s has neither a reference nor a reason in \"omittedBoundaries\"", name);
    }
    return true;
}

bool fixture_match_plan(const Fixture *fixture, const Plan *plan, Error *error)
{
    return within(fixture->manifest_path, match_plan(fixture, plan, error), error);
}

void *stored_tensor_read(const StoredTensor *tensor, Error *error)
{
    size_t length = 0;
    void *samples = file_read(tensor->path, shape_bytes(&tensor->shape), &length, error);
    if (samples && check_length(tensor, length, error))
        return samples;
    free(samples);
    return NULL;
}

const char *fixture_recorded(const Fixture *fixture, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(fixture->capture, key));
}
