/* nrtool's commands. Each file of them has a table, which ends with a row without a name. */
#ifndef NR_CLI_COMMANDS_H
#define NR_CLI_COMMANDS_H

#include "cli/options.h"
#include "job/engine.h"

typedef struct Command Command;

/* One use of a command. */
typedef struct {
    const Command *command;
    int argc;
    char **argv; /* the words but for the command's name, after a first one that is skipped */

    /* Set by command_parse. */
    CommonOptions common;
    Log log;
    Operands operands;
} Call;

struct Command {
    const char *name;      /* one or two words */
    const char *arguments; /* for the usage line */
    const char *summary;
    int min_operands, max_operands;
    bool (*run)(Call *call, Error *error); /* the error's status becomes the exit status */
};

/*
 * Parses the common options, and the command's own if `options` is not NULL. False means that the command
 * must return false at once: the usage was wrong, or --help was answered and `error` is left clear.
 */
bool command_parse(Call *call, const Option *options, void *values, Error *error);

/* An engine for the common options, with nothing open yet. */
Engine command_engine(const Call *call);

extern const Command model_commands[], network_commands[], check_commands[], chunk_commands[];

#endif
