#include "filter/identity.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "model/builtin.h"

enum { SHORT_TEXT_SIZE = 64 };

void identity_add(JsonBuilder *builder, cJSON *parent, const Identity *identity)
{
    json_add_number(builder, parent, "frame_version", identity->frame_version);
    json_add_string(builder, parent, "arithmetic", identity->arithmetic);
    json_add_string(builder, parent, "model", identity->model);
    json_add_string(builder, parent, "frame_options", identity->frame_options);
    json_add_string(builder, parent, "file_options", identity->file_options);
    if (identity->masks)
        json_add_string(builder, parent, "masks", identity->masks);
}

bool identity_read(const cJSON *object, Identity *identity, Error *error)
{
    identity->masks = NULL;
    return json_int(object, "frame_version", 1, INT_MAX, &identity->frame_version, error) &&
           json_string(object, "arithmetic", &identity->arithmetic, error) &&
           json_string(object, "model", &identity->model, error) &&
           json_string(object, "frame_options", &identity->frame_options, error) &&
           json_string(object, "file_options", &identity->file_options, error) &&
           (!json_has(object, "masks") || json_string(object, "masks", &identity->masks, error));
}

static size_t word_length(const char *word)
{
    return strcspn(word, " ");
}

static const char *next_word(const char *word)
{
    word += word_length(word);
    return word + (*word == ' ');
}

static bool same_word(const char *a, const char *b)
{
    return word_length(a) == word_length(b) && !strncmp(a, b, word_length(a));
}

/* The first of `words` that `others` lacks, or NULL. */
static const char *first_extra_word(const char *words, const char *others)
{
    for (const char *word = words; *word; word = next_word(word)) {
        const char *other = others;
        while (*other && !same_word(word, other))
            other = next_word(other);
        if (!*other)
            return word;
    }
    return NULL;
}

static bool match_options(const char *before, const char *now, Error *error)
{
    const char *gone = first_extra_word(before, now);
    const char *added = first_extra_word(now, before);
    if (gone && added)
        return FAIL(error, "the options differ: %.*s before, %.*s now", (int)word_length(gone), gone,
                    (int)word_length(added), added);
    if (gone || added)
        return FAIL(error, "the options differ: %.*s %s", (int)word_length(gone ? gone : added),
                    gone ? gone : added, gone ? "before, but not now" : "now, but not before");
    return !strcmp(before, now) || FAIL(error, "the options differ: %s before, %s now", before, now);
}

/* The start of a text, or the name of the built-in model whose hash it starts with. */
static const char *shortened(const char *text, char buffer[SHORT_TEXT_SIZE])
{
    snprintf(buffer, SHORT_TEXT_SIZE, DEFAULT_MODEL ":%.16s", text);
    const Builtin *builtin = builtin_find(buffer, NULL, &(Error){0});
    if (builtin)
        snprintf(buffer, SHORT_TEXT_SIZE, "%s@%d", builtin->family, builtin->edition);
    else
        snprintf(buffer, SHORT_TEXT_SIZE, "%.16s", text);
    return buffer;
}

static bool match_text(const char *name, const char *before, const char *now, Error *error)
{
    if (!now || !strcmp(before, now))
        return true;
    /* Of several models, with a + between, show the first that differs. */
    for (size_t length = 0; before[length = strcspn(before, "+")] && !strncmp(before, now, length + 1);) {
        before += length + 1;
        now += length + 1;
    }
    char texts[2][SHORT_TEXT_SIZE];
    return FAIL(error, "the %s differs: %s before, %s now", name, shortened(before, texts[0]),
                shortened(now, texts[1]));
}

bool identity_match(const Identity *before, const Identity *now, Error *error)
{
    if (before->frame_version != now->frame_version)
        return FAIL(error, "the frame version differs: %d before, %d now", before->frame_version,
                    now->frame_version);
    return match_options(before->frame_options, now->frame_options, error) &&
           match_options(before->file_options, now->file_options, error) &&
           match_text("mask", before->masks ? before->masks : "none", now->masks, error) &&
           match_text("model", before->model, now->model, error) &&
           match_text("arithmetic", before->arithmetic, now->arithmetic, error);
}
