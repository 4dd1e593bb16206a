#include "api/saved_state.h"

#include <string.h>

#include "api/call.h"
#include "base/sha256.h"
#include "filter/chain_models.h"

#define STATE_FORMAT "nrfilter-state"

enum { STATE_VERSION = 1, LABEL_SIZE = 2048, OPTIONS_SIZE = 1024, CHECKSUM_SIZE = SHA256_HEX_SIZE - 1 };

/* What decides the owner's frames. `identity` points into the rest. */
typedef struct {
    Identity identity;
    char picture[PICTURE_TEXT_SIZE], options[OPTIONS_SIZE];
} StateLabel;

static bool make_label(StateLabel *label, const StateOwner *owner, Error *error)
{
    *label = (StateLabel){.identity = {.frame_options = label->options, .file_options = ""}};
    picture_describe(owner->format, label->picture);
    FILE *file = fmemopen(label->options, sizeof label->options - 1, "w");
    if (!file)
        return FAIL_WITH(error, STATUS_NO_MEMORY, "out of memory");
    const FilterOptions defaults = filter_defaults();
    chain_describe_earlier(file, &owner->options->chain);
    options_describe(file, filter_options, owner->options, &defaults, AFFECTS_FRAMES);
    const bool fits = !fflush(file) && ftell(file) < OPTIONS_SIZE - 2;
    fclose(file);
    if (!fits)
        return FAIL_WITH(error, STATUS_USAGE,
                         "the options do not fit in a saved state; shorten the masks' names");
    return filter_identify(owner->filter, &label->identity, error);
}

size_t saved_state_size(const Filter *filter)
{
    return LABEL_SIZE + filter_state_size(filter) + CHECKSUM_SIZE;
}

static bool write_label(const StateOwner *owner, int64_t next_index, char text[LABEL_SIZE], Error *error)
{
    StateLabel label;
    if (!make_label(&label, owner, error))
        return false;
    JsonBuilder json = json_begin(STATE_FORMAT, STATE_VERSION);
    json_add_string(&json, json.root, "picture", label.picture);
    identity_add(&json, json.root, &label.identity);
    json_add_number(&json, json.root, "next_index", (double)next_index);
    json_add_bool(&json, json.root, "has_history", filter_has_state(owner->filter));
    const bool ok = !json.failed && cJSON_PrintPreallocated(json.root, text, LABEL_SIZE, false);
    json_discard(&json);
    if (!ok)
        return FAIL_WITH(error, STATUS_NO_MEMORY, "out of memory");
    return true;
}

bool saved_state_write(const StateOwner *owner, int64_t next_index, uint8_t *bytes, Error *error)
{
    const size_t checked_size = saved_state_size(owner->filter) - CHECKSUM_SIZE;
    memset(bytes, 0, checked_size);
    if (!write_label(owner, next_index, (char *)bytes, error))
        return false;
    if (filter_has_state(owner->filter) && !filter_save_state(owner->filter, bytes + LABEL_SIZE, error))
        return false;
    char checksum[SHA256_HEX_SIZE];
    if (!sha256_bytes(bytes, checked_size, checksum, error))
        return false;
    memcpy(bytes + checked_size, checksum, CHECKSUM_SIZE);
    return true;
}

static bool check_sum(const uint8_t *bytes, size_t size, Error *error)
{
    if (size < LABEL_SIZE + CHECKSUM_SIZE)
        return FAIL(error, "it has only %zu bytes", size);
    char checksum[SHA256_HEX_SIZE];
    if (!sha256_bytes(bytes, size - CHECKSUM_SIZE, checksum, error))
        return false;
    if (memcmp(checksum, bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE) != 0)
        return FAIL(error, "it is damaged, or its size is not the one that was saved");
    return true;
}

static bool match_label(const cJSON *root, const StateOwner *owner, SavedState *state, Error *error)
{
    StateLabel now;
    Identity before;
    const char *picture = NULL;
    if (!json_check_format(root, STATE_FORMAT, STATE_VERSION, error) ||
        !identity_read(root, &before, error) || !json_string(root, "picture", &picture, error) ||
        !make_label(&now, owner, error))
        return false;
    if (strcmp(picture, now.picture) != 0)
        return FAIL(error, "the picture differs: %s before, %s now", picture, now.picture);
    state->needs_exact_route = owner->options->compute.route == ROUTE_AUTO &&
                               route_is_fast(filter_route_info(owner->filter)->kind) &&
                               !strcmp(before.arithmetic, arithmetic_name(ARITHMETIC_ADA));
    if (state->needs_exact_route)
        now.identity.arithmetic = before.arithmetic;
    char models[MODELS_LABEL_SIZE];
    if (!filter_models_for(owner->filter, before.model, state->models, error) ||
        !chain_models_label(state->models, models, error))
        return false;
    state->needs_models = strcmp(models, now.identity.model) != 0;
    now.identity.model = models;
    return identity_match(&before, &now.identity, error);
}

static bool read_label(const StateOwner *owner, const uint8_t *bytes, SavedState *state, bool *has_history,
                       Error *error)
{
    char text[LABEL_SIZE + 1] = "";
    memcpy(text, bytes, LABEL_SIZE);
    cJSON *root = json_parse(text, strlen(text), "its label", error);
    const bool ok = root && match_label(root, owner, state, error) &&
                    json_int64(root, "next_index", 0, 2 * MAX_API_INDEX, &state->next_index, error) &&
                    json_bool(root, "has_history", has_history, error);
    cJSON_Delete(root);
    return ok;
}

bool saved_state_read(const StateOwner *owner, const uint8_t *bytes, size_t size, SavedState *state,
                      Error *error)
{
    bool has_history = false;
    bool ok = check_sum(bytes, size, error) && read_label(owner, bytes, state, &has_history, error);
    if (ok && size != saved_state_size(owner->filter))
        ok = FAIL(error, "it has %zu bytes, not %zu", size, saved_state_size(owner->filter));
    if (ok) {
        state->history = has_history ? bytes + LABEL_SIZE : NULL;
        return true;
    }
    if (error->status != STATUS_NO_MEMORY)
        error->status = STATUS_USAGE;
    error_prefix(error, "cannot restore the state");
    return false;
}
