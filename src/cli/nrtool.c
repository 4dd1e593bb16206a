#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/descriptors.h"
#include "cli/signals.h"
#include "cli/spelling.h"
#include "cli/terminal.h"

static const Command *const tables[] = {network_commands, model_commands, check_commands, chunk_commands};

/* Lists the commands whose names start with `prefix`. */
static void print_commands(const char *prefix)
{
    puts("Usage: nrtool COMMAND [OPTIONS] [ARGUMENTS]\n\nCommands:");
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (const Command *command = tables[t]; command->name; command++)
            if (!strncmp(command->name, prefix, strlen(prefix)))
                printf("  %-16s%s\n", command->name, command->summary);
    puts("\n'nrtool COMMAND --help' lists a command's options; 'nrtool --version' prints the version.");
}

/* Whether `word` is a common option whose value is the next word. */
static bool takes_next_word(const char *word)
{
    CommonOptions values;
    const Option *table = common_options(&values).options;
    Option row;
    for (int index = 0; option_at(table, index, &row); index++) {
        const bool is_letter = row.letter && word[1] == row.letter && !word[2];
        if (row.value_name && (is_letter || (word[1] == '-' && !strcmp(word + 2, row.name))))
            return true;
    }
    return false;
}

/* Removes and returns the first word that is no option, so that the common options may come first. */
static const char *take_word(Call *call)
{
    for (int i = 1; i < call->argc; i++) {
        const char *word = call->argv[i];
        if (word[0] != '-') {
            memmove((void *)&call->argv[i], (const void *)&call->argv[i + 1],
                    (size_t)(call->argc - i) * sizeof(char *));
            call->argc--;
            return word;
        }
        i += takes_next_word(word);
    }
    return NULL;
}

/* The first command whose name is `words`, or goes on from them with another word. */
static const Command *find_command(const char *words)
{
    const size_t length = strlen(words);
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (const Command *command = tables[t]; command->name; command++)
            if (!strncmp(command->name, words, length) &&
                (!command->name[length] || command->name[length] == ' '))
                return command;
    return NULL;
}

static bool refuse_command(const char *words, Error *error)
{
    const char *ends = strchr(words, ' ') ? "" : " "; /* one word is compared with a command's first */
    Misspelling misspelling = {.word = words, .length = strlen(words)};
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (const Command *command = tables[t]; command->name; command++)
            misspelling_offer(&misspelling, command->name, strcspn(command->name, ends));
    if (!misspelling.nearest)
        return FAIL_WITH(error, STATUS_USAGE, "unknown command '%s'; 'nrtool --help' lists them", words);
    return FAIL_WITH(error, STATUS_USAGE, "unknown command '%s'; did you mean '%.*s'?", words,
                     (int)strcspn(misspelling.nearest, ends), misspelling.nearest);
}

static bool answer_without_command(const Call *call, const char *words, Error *error)
{
    for (int i = 1; i < call->argc; i++) {
        if (!strcmp(call->argv[i], "--help") || !strcmp(call->argv[i], "-h")) {
            print_commands(words);
            return true;
        }
        if (!strcmp(call->argv[i], "--version")) {
            puts("nrtool " NR_VERSION);
            return true;
        }
    }
    return FAIL_WITH(error, STATUS_USAGE, "a command is needed; 'nrtool %s%s--help' lists them", words,
                     *words ? " " : "");
}

static bool run(Call *call, Error *error)
{
    char words[128] = "";
    do {
        const char *word = take_word(call);
        if (!word)
            return answer_without_command(call, words, error);
        const size_t used = strlen(words);
        snprintf(words + used, sizeof words - used, "%s%s", used ? " " : "", word);
        call->command = find_command(words);
        if (!call->command)
            return refuse_command(words, error);
    } while (strcmp(call->command->name, words) != 0);
    return call->command->run(call, error);
}

int main(int argc, char **argv)
{
    reserve_standard_descriptors();
    /* So that a failed write is an error like any other, and temporary files are cleared away. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Error error = {0};
    Call call = {.argc = argc, .argv = argv};
    const bool ok = spelling_check_line_ends(argc, argv, &error) && run(&call, &error);
    if (ok)
        error = (Error){0};
    if ((fflush(stdout) || ferror(stdout)) && ok)
        file_error(&error, "standard output", errno);
    const Log log = terminal_log("nrtool", LOG_ERROR);
    if (error.message[0] && error.status != STATUS_BROKEN_PIPE)
        log_print(&log, LOG_ERROR, "%s", error.message);
    if (!ok)
        signals_pass_on();
    return exit_status(error.status);
}
