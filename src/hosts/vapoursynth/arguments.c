#include "arguments.h"

#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"

enum { NAME_SIZE = 64, NUMBER_SIZE = 32 };

static const char *argument_name(int option, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%s", nr_option_name(option));
    for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    return name;
}

static const char *argument_type(int option)
{
    switch (nr_option_type(option)) {
    case NR_OPTION_FLAG:
    case NR_OPTION_INTEGER:
        return "int";
    case NR_OPTION_NUMBER:
        return "float";
    default:
        return "data"; /* also for a number or "off": VapourSynth turns a script's number into text */
    }
}

char *arguments_signature(void)
{
    char *signature = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&signature, &size);
    if (!text)
        return NULL;
    fputs("clip:vnode;", text);
    char name[NAME_SIZE];
    for (int option = 0; nr_option_name(option); option++)
        fprintf(text, "%s:%s:opt;", argument_name(option, name), argument_type(option));
    fputs("preroll:int:opt;", text);
    if (fclose(text) == 0)
        return signature;
    free(signature);
    return NULL;
}

/* With a decimal point, whatever locale a previewer has set. 15 digits give back what the script said. */
static bool print_number(double value, char text[NUMBER_SIZE], NrError *error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return FAIL(error, "out of memory");
    locale_t hosts = uselocale(plain);
    snprintf(text, NUMBER_SIZE, "%.15g", value);
    uselocale(hosts);
    freelocale(plain);
    return true;
}

static bool set_option(const VSMap *arguments, const char *name, const VSAPI *vs, NrOptions *options,
                       NrError *error)
{
    char number[NUMBER_SIZE];
    const char *value = number;
    switch (vs->mapGetType(arguments, name)) {
    case ptInt:
        snprintf(number, sizeof number, "%" PRId64, vs->mapGetInt(arguments, name, 0, NULL));
        break;
    case ptFloat:
        if (!print_number(vs->mapGetFloat(arguments, name, 0, NULL), number, error))
            return false;
        break;
    case ptData:
        value = vs->mapGetData(arguments, name, 0, NULL);
        if (strlen(value) != (size_t)vs->mapGetDataSize(arguments, name, 0, NULL))
            return FAIL(error, "%s: the value has a NUL in it", name);
        break;
    default:
        return true; /* not given */
    }
    return nr_options_set(options, name, value, error) == NR_OK;
}

/* The program's, so that both choose the same route. */
static bool set_default_cache(NrOptions *options, NrError *error)
{
    const char *given = getenv("XDG_CACHE_HOME");
    const bool is_given = given && *given == '/';
    const char *root = is_given ? given : getenv("HOME");
    char path[PATH_MAX];
    return !root ||
           snprintf(path, sizeof path, "%s%s/nrfilter", root, is_given ? "" : "/.cache") >= PATH_MAX ||
           nr_options_set(options, "cache", path, error) == NR_OK;
}

bool arguments_to_options(const VSMap *arguments, const VSAPI *vs, NrOptions *options, NrError *error)
{
    char name[NAME_SIZE];
    if (!set_default_cache(options, error))
        return false;
    for (int option = 0; nr_option_name(option); option++)
        if (!set_option(arguments, argument_name(option, name), vs, options, error))
            return false;
    return true;
}
