#include "media/losses.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "media/text.h"

/* A bad recording can have thousands of damaged or missing places. These limits are for each of the two. */
enum { MOST_SHOWN = 10, MOST_LISTED = 100 };

/* The kind of an entry that only keeps say_once from repeating itself. */
enum { NO_LOSS = LOSS_KIND_COUNT, TEXT_SIZE = 768 };

#define IS_DROPPED " is dropped: "

typedef struct LossEntry {
    int kind;
    char text[TEXT_SIZE];
} LossEntry;

static const char *const kind_names[LOSS_KIND_COUNT] = {"damaged", "missing", "stream", "changed"};

void losses_release(Losses *losses)
{
    free(losses->entries);
    losses->entries = NULL;
    losses->count = 0;
}

static bool is_limited(int kind)
{
    return kind == LOSS_DAMAGED || kind == LOSS_MISSING;
}

/* `place` gets the entry's number among those of its kind, from 1, or 0 if it is not added. */
static bool add_locked(Losses *losses, int kind, const char *text, size_t *place, Error *error)
{
    size_t alike = 0;
    *place = 0;
    for (const LossEntry *entry = losses->entries; entry && entry < losses->entries + losses->count;
         entry++) {
        if (entry->kind == kind && !strcmp(entry->text, text))
            return true;
        alike += entry->kind == kind;
    }
    if (is_limited(kind) && alike > MOST_LISTED)
        return true;
    LossEntry *entries = memory_resize(losses->entries, losses->count + 1, sizeof *entries, error);
    if (!entries)
        return false;
    losses->entries = entries;
    LossEntry *entry = &entries[losses->count++];
    entry->kind = kind;
    snprintf(entry->text, sizeof entry->text, "%s",
             is_limited(kind) && alike == MOST_LISTED ? "there are more, which are not listed" : text);
    *place = alike + 1;
    return true;
}

static bool add(Losses *losses, int kind, const char *text, size_t *place, Error *error)
{
    pthread_mutex_lock(&losses->lock);
    const bool added = add_locked(losses, kind, text, place, error);
    pthread_mutex_unlock(&losses->lock);
    return added;
}

static bool add_and_print(const MediaOptions *media, int kind, LogLevel level, const char *file,
                          const char *text, Error *error)
{
    size_t place = 0;
    if (!add(media->losses, kind, text, &place, error))
        return false;
    if (place && (!is_limited(kind) || place <= MOST_SHOWN))
        log_print(media->log, level, "%s: %s%s", file, text,
                  is_limited(kind) && place == MOST_SHOWN ? " (no more of these will be shown)" : "");
    return true;
}

bool loss_report(const MediaOptions *media, LossKind kind, const char *file, Error *error, const char *format,
                 ...)
{
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (media->strict)
        return FAIL(error, "%s: %s (the run is strict)", file, text);
    return add_and_print(media, (int)kind, LOG_WARNING, file, text, error);
}

bool loss_report_stream(const MediaOptions *media, const char *file, const char *stream, const char *why,
                        Error *error)
{
    return loss_report(media, LOSS_STREAM, file, error, "%s" IS_DROPPED "%s", stream, why);
}

bool say_once(const MediaOptions *media, LogLevel level, const char *file, Error *error, const char *format,
              ...)
{
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return add_and_print(media, NO_LOSS, level, file, text, error);
}

void losses_add_json(Losses *losses, JsonBuilder *json, cJSON *object)
{
    cJSON *array = json_add_array(json, object, "losses");
    pthread_mutex_lock(&losses->lock);
    for (size_t i = 0; i < losses->count; i++) {
        const LossEntry *entry = &losses->entries[i];
        if (entry->kind == NO_LOSS)
            continue;
        cJSON *element = json_add_object(json, array, NULL);
        json_add_string(json, element, "kind", kind_names[entry->kind]);
        json_add_text(json, element, "message", entry->text);
    }
    pthread_mutex_unlock(&losses->lock);
}

void losses_add_dropped_streams(Losses *losses, JsonBuilder *json, cJSON *object)
{
    cJSON *array = json_add_array(json, object, "dropped_streams");
    pthread_mutex_lock(&losses->lock);
    for (size_t i = 0; i < losses->count; i++) {
        LossEntry entry = losses->entries[i];
        char *reason = strstr(entry.text, IS_DROPPED);
        if (entry.kind != LOSS_STREAM || !reason)
            continue;
        *reason = '\0';
        json_add_text(json, array, NULL, entry.text);
    }
    pthread_mutex_unlock(&losses->lock);
}

size_t losses_count(Losses *losses)
{
    size_t count = 0;
    pthread_mutex_lock(&losses->lock);
    for (size_t i = 0; i < losses->count; i++)
        count += losses->entries[i].kind != NO_LOSS;
    pthread_mutex_unlock(&losses->lock);
    return count;
}

bool losses_report_stored(const MediaOptions *media, const char *file, const cJSON *object, Error *error)
{
    const cJSON *array = NULL;
    if (json_has(object, "losses") && !json_array(object, "losses", &array, error))
        return false;
    const cJSON *element = NULL;
    cJSON_ArrayForEach(element, array)
    {
        int kind = 0;
        const char *text = NULL;
        if (!json_choice(element, "kind", kind_names, LOSS_KIND_COUNT, &kind, error) ||
            !json_string(element, "message", &text, error) ||
            !loss_report(media, (LossKind)kind, file, error, "%s", text))
            return false;
    }
    return true;
}
