/*
 * The one place that knows every file that a command reads or writes, so that nothing is written over another
 * of them, with or without -y. Names that lead to one file, by links or otherwise, count as the same.
 */
#ifndef NR_JOB_FILES_LEDGER_H
#define NR_JOB_FILES_LEDGER_H

#include "job/settings.h"

typedef struct Ledger Ledger;

/* What a command names beside its settings. */
typedef struct {
    const char *const *inputs, *const *outputs; /* `count` of each, in pairs */
    size_t count;
    const char *model;         /* or NULL */
    const char *const *chunks; /* to be joined */
    size_t chunk_count;
} CommandFiles;

/*
 * Enters the inputs with their frames and playlist members, the model, the plan, the motion files, the
 * outputs and the side files. Fails if one that is written is also another.
 */
Ledger *ledger_open(const JobSettings *settings, const CommandFiles *files, Error *error);
void ledger_close(Ledger *ledger);

/* The same check, for a command that writes no numbered pictures. */
bool ledger_check(const JobSettings *settings, const CommandFiles *files, Error *error);

/* For a picture of a numbered output, whose name is known only when its turn comes. Safe from any thread. */
bool ledger_check_picture(const Ledger *ledger, const char *path, Error *error);

/*
 * For a command that is not one job: enter what it reads, and then check each file before it is written.
 * `role` is for messages, such as "the suite". Of `files`, the outputs do not count.
 */
Ledger *ledger_new(Error *error);
bool ledger_add_file(Ledger *ledger, const char *path, const char *role, Error *error);
bool ledger_add_inputs(Ledger *ledger, const JobSettings *settings, const CommandFiles *files, Error *error);
bool ledger_check_write(const Ledger *ledger, const char *path, const char *role, Error *error);

#endif
