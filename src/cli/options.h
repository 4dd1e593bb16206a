/* Command lines, read from tables. It goes through getopt_long, so only one thread may parse at a time. */
#ifndef NR_CLI_OPTIONS_H
#define NR_CLI_OPTIONS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"
#include "base/log.h"
#include "route/route.h"

/* Each names the type of the field that it fills. Texts point into the command line. */
typedef enum {
    OPTION_FLAG,   /* bool; takes no value, and sets it to true */
    OPTION_UNSET,  /* bool; takes no value, and sets it to false */
    OPTION_INT,    /* int */
    OPTION_UINT32, /* uint32_t */
    OPTION_INT64,  /* int64_t */
    OPTION_FLOAT,  /* float */
    OPTION_CHOICE, /* an enum: the place of the word in `value_name`, which reads "a|b|c" */
    OPTION_SIZE,   /* Size, from WxH */
    OPTION_TEXT,   /* const char *; never empty */
    OPTION_PAIRS,  /* const char *[max + 1], ending in NULL; each use adds one KEY=VALUE */
} OptionType;

typedef struct {
    const char *name; /* without its dashes */
    OptionType type;
    size_t offset;          /* of the field in the group's values */
    const char *value_name; /* NULL for flags. With "X|off", a number may be the word off, which is 0 */
    const char *help;
    double min, max; /* of a number, or of each side of a size. A default outside them means "not given" */
    char letter;
    unsigned affects; /* the table's own bits, for options_describe */
} Option;

typedef struct {
    const char *title;
    const Option *options; /* ends with a row without a name */
    void *values;          /* holds the defaults, then what was parsed */
} OptionGroup;

typedef struct {
    const char *program; /* "nrtool" */
    const char *usage;   /* what the help prints after "Usage: ", and before the options */
    const OptionGroup *groups;
    size_t group_count;
    int min_operands, max_operands;
} Syntax;

typedef struct {
    char **words; /* within argv */
    int count;
    bool answered; /* --help or --version was printed: there is nothing more to do */
} Operands;

/*
 * Skips argv[0], and reorders the rest so that the operands come last. Fails with STATUS_USAGE.
 * Without a `usage`, the words are a stored set of options, which cannot ask for --help or --version.
 */
bool options_parse(const Syntax *syntax, int argc, char **argv, Operands *operands, Error *error);

/*
 * The canonical form of the options that have a bit of `affects`: "--name=value" for each that differs from
 * `defaults`, in the table's order, with a space between. Bytes other than plain ASCII are written as %XX.
 * Leaving the defaults out keeps stored forms valid when a release adds an option.
 */
void options_describe(FILE *file, const Option *options, const void *values, const void *defaults,
                      unsigned affects);

/* The options of both programs. */
typedef struct {
    const char *model; /* for model_open */
    RouteKind route;
    int device, threads;
    bool quiet, verbose;
} CommonOptions;

/* Sets the defaults, and returns the group that fills them. */
OptionGroup common_options(CommonOptions *values);
Log common_log(const CommonOptions *values, const char *program);
RouteRequest common_route_request(const CommonOptions *values);

/* Opens a route and says which it is: as a note if `auto` chose it or its arithmetic is unusual. */
Route *common_open_route(const RouteRequest *request, const Model *model, const Log *log, Error *error);

#endif
