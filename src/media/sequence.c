#include "media/sequence.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

typedef struct {
    int prefix_length, digits;
    const char *suffix; /* NULL if the name has no number */
} Parts;

static Parts split(const char *name)
{
    Parts parts = {0};
    for (const char *mark = strchr(name, '%'); mark; mark = strchr(mark + 1, '%')) {
        const size_t length = strspn(mark + 1, "0123456789");
        if (length <= 2 && mark[1 + length] == 'd')
            parts = (Parts){(int)(mark - name), (int)strtol(mark + 1, NULL, 10), mark + length + 2};
    }
    return parts;
}

bool media_is_pattern(const char *name)
{
    return split(name).suffix != NULL;
}

bool media_numbered_name(const char *pattern, int64_t number, char *name, size_t size, Error *error)
{
    const Parts parts = split(pattern);
    if (!parts.suffix)
        return FAIL_WITH(error, STATUS_USAGE, "%s: the name has no %%d or %%04d for the frame number",
                         pattern);
    const int length = snprintf(name, size, "%.*s%0*" PRId64 "%s", parts.prefix_length, pattern, parts.digits,
                                number, parts.suffix);
    return (length >= 0 && (size_t)length < size) || FAIL(error, "%.200s: the name is too long", pattern);
}

static char *append_escaped(char *to, const char *text, size_t length, const char *special, char escape)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr(special, text[i]))
            *to++ = escape;
        *to++ = text[i];
    }
    return to;
}

/* The pattern in another syntax: `number` stands for the number, and special characters are escaped. */
static char *translate(const char *pattern, const char *lead, const char *number, const char *special,
                       char escape, Error *error)
{
    const Parts parts = split(pattern);
    char *text = memory_new(strlen(lead) + strlen(number) + 2 * strlen(pattern) + 1, 1, error);
    if (text && parts.suffix) {
        char *end = append_escaped(stpcpy(text, lead), pattern, parts.prefix_length, special, escape);
        append_escaped(stpcpy(end, number), parts.suffix, strlen(parts.suffix), special, escape);
    }
    return text;
}

char *sequence_url(const char *pattern, Error *error)
{
    char number[16];
    snprintf(number, sizeof number, "%%0%dd", split(pattern).digits);
    return translate(pattern, "file:", number, "%", '%', error);
}

/* The number that gives exactly this name, or -1. */
static int number_of(const char *pattern, const char *name)
{
    const Parts parts = split(pattern);
    const size_t end = strlen(name) - (parts.suffix ? strlen(parts.suffix) : 0);
    char digits[16];
    snprintf(digits, sizeof digits, "%.*s", (int)end - parts.prefix_length, name + parts.prefix_length);
    const long number = strtol(digits, NULL, 10);
    char again[PATH_MAX];
    Error ignored = {0};
    const bool fits =
        number < INT_MAX / 2 && media_numbered_name(pattern, number, again, sizeof again, &ignored);
    return fits && !strcmp(again, name) ? (int)number : -1;
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static NumberRun find_run(int *numbers, size_t count, int first)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    NumberRun run = {.first = first};
    for (size_t i = 0; i < count; i++) {
        if (run.first < 0)
            run.first = numbers[i];
        if (numbers[i] >= 0 && numbers[i] == run.first + run.count)
            run.count++;
        else if (numbers[i] > run.first)
            run.gap = true;
    }
    return run;
}

/* The names that look like the pattern's; number_of tells which are. Release with globfree. */
static bool find_names(const char *pattern, glob_t *found, Error *error)
{
    char *wildcard = translate(pattern, "", "[0-9]*", "*?[\\", '\\', error);
    if (!wildcard)
        return false;
    glob(wildcard, GLOB_NOSORT, NULL, found);
    free(wildcard);
    return true;
}

bool sequence_list(const char *pattern, PathList *files, Error *error)
{
    glob_t found = {0};
    bool ok = find_names(pattern, &found, error);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        if (number_of(pattern, found.gl_pathv[i]) >= 0)
            ok = path_list_add(files, found.gl_pathv[i], error);
    globfree(&found);
    return ok;
}

bool sequence_scan(const char *pattern, int first, NumberRun *run, Error *error)
{
    glob_t found = {0};
    if (!find_names(pattern, &found, error))
        return false;
    const size_t count = found.gl_pathc;
    int *numbers = memory_new(count + 1, sizeof *numbers, error);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = number_of(pattern, found.gl_pathv[i]);
    globfree(&found);
    if (!numbers)
        return false;
    *run = find_run(numbers, count, first);
    free(numbers);
    if (run->count)
        return true;
    return first < 0 ? FAIL(error, "no file has such a name")
                     : FAIL(error, "no file has the number %d", first);
}
