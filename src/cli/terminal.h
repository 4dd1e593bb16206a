/* How the programs report: messages on stderr, and an exit status. */
#ifndef NR_CLI_TERMINAL_H
#define NR_CLI_TERMINAL_H

#include "base/error.h"
#include "base/log.h"

/* Prints each message up to `level` as "PROGRAM: MESSAGE". Safe from any thread. Borrows the name. */
Log terminal_log(const char *program, LogLevel level);

/* As the man pages list them. Safe in a signal handler. */
int exit_status(Status status);

#endif
