/* Command lines, read from tables. It goes through getopt_long, so only one thread may parse at a time. */
#ifndef NR_CLI_OPTIONS_H
#define NR_CLI_OPTIONS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <limits.h>

#include "base/error.h"
#include "base/log.h"
#include "filter/options.h"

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

/* The options of both programs. */
typedef struct {
    ComputeOptions compute;
    bool quiet, verbose;
    char default_cache[PATH_MAX];
} CommonOptions;

/* Sets the defaults, and returns the group that fills them. */
OptionGroup common_options(CommonOptions *values);
Log common_log(const CommonOptions *values, const char *program);

/* For a NULL name: $NRFILTER_MODEL, else the built-in denoiser. */
const char *model_or_default(const char *name);

#endif
