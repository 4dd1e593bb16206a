#include "model/builtin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define FAMILY_PREFIX DEFAULT_MODEL ":"

enum { LEAST_HASH_DIGITS = 8 };

/* The assembler embeds each file between two symbols. */
#define BUILTIN(symbol, file, ...)                                                                      \
    __asm__(".pushsection .rodata\n.global " #symbol ", " #symbol "_end\n.hidden " #symbol ", " #symbol \
            "_end\n" #symbol ": .incbin \"" file "\"\n" #symbol "_end:\n.popsection");                  \
    extern const uint8_t symbol[], symbol##_end[];
#include "catalogue.inc"
#undef BUILTIN

static const Builtin catalogue[] = {
#define BUILTIN(symbol, file, ...) {__VA_ARGS__, symbol, symbol##_end},
#include "catalogue.inc"
#undef BUILTIN
};

const Builtin *builtin_at(size_t index)
{
    return index < COUNT_OF(catalogue) ? &catalogue[index] : NULL;
}

/* The N of a name that ends in "@N", or -1. */
static int named_edition(const char *name)
{
    const char *at = strchr(name, '@');
    const size_t digits = at ? strspn(at + 1, "0123456789") : 0;
    return digits > 0 && digits < 10 && !at[1 + digits] ? (int)strtol(at + 1, NULL, 10) : -1;
}

static bool names_family(const char *name, const char *family)
{
    const size_t length = named_edition(name) < 0 ? strlen(name) : strcspn(name, "@");
    return length == strlen(family) && !strncmp(name, family, length);
}

static bool names_hash(const char *name, const char *hash)
{
    if (strncmp(name, FAMILY_PREFIX, strlen(FAMILY_PREFIX)) != 0)
        return false;
    const char *digits = name + strlen(FAMILY_PREFIX);
    return strlen(digits) >= LEAST_HASH_DIGITS && !strncmp(digits, hash, strlen(digits));
}

bool is_builtin_name(const char *name)
{
    return names_family(name, DEFAULT_MODEL) || !strncmp(name, FAMILY_PREFIX, strlen(FAMILY_PREFIX));
}

static const Builtin *find_named(const char *name, Error *error)
{
    const Builtin *oldest = NULL;
    const Builtin *newest = NULL;
    for (const Builtin *entry = catalogue; entry < catalogue + COUNT_OF(catalogue); entry++) {
        if (names_hash(name, entry->hash))
            return entry;
        if (!names_family(name, entry->family))
            continue;
        if (entry->edition == named_edition(name))
            return entry;
        oldest = oldest ? oldest : entry;
        newest = entry;
    }
    if (newest && named_edition(name) < 0)
        return newest;
    if (newest && newest == oldest)
        error_set(error, STATUS_FAILED, "%s: this release has only %s@%d", name, newest->family,
                  newest->edition);
    else if (newest)
        error_set(error, STATUS_FAILED, "%s: this release has only the editions %s@%d to %s@%d", name,
                  oldest->family, oldest->edition, newest->family, newest->edition);
    else
        error_set(error, STATUS_FAILED, "%s: this release has no such model; 'nrtool model list' lists them",
                  name);
    return NULL;
}

const Builtin *builtin_find(const char *name, const char *begun_with, Error *error)
{
    if (!begun_with)
        return find_named(name, error);
    for (const Builtin *entry = catalogue; entry < catalogue + COUNT_OF(catalogue); entry++)
        if (!strcmp(entry->family, name) && !strcmp(entry->hash, begun_with))
            return entry;
    for (const char *rest = begun_with; *rest; rest += strspn(rest, " ")) {
        char edition[64];
        const size_t length = strcspn(rest, " ");
        snprintf(edition, sizeof edition, "%.*s", (int)length, rest);
        rest += length;
        if (!names_family(edition, name))
            continue;
        const Builtin *entry = find_named(edition, error);
        if (!entry)
            error_prefix(error, "the work was begun with %s", edition);
        return entry;
    }
    return find_named(name, error);
}
