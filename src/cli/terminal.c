#include "cli/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void print_line(void *program, NrLogLevel level, const char *line)
{
    const char *wipe_progress = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    fprintf(stderr, "%s%s: %s%s\n", wipe_progress, (const char *)program,
            level == NR_LOG_WARNING ? "warning: " : "", line);
}

Log terminal_log(const char *program, LogLevel level)
{
    return (Log){.level = level, .write = print_line, .context = (void *)program};
}

int exit_status(Status status)
{
    enum { KILLED_BY = 128 }; /* a shell adds the signal's number to this */
    switch (status) {
    case STATUS_OK:
        return 0;
    case STATUS_USAGE:
        return 2;
    case STATUS_UNAVAILABLE:
        return 3;
    case STATUS_BROKEN_PIPE:
        return KILLED_BY + SIGPIPE;
    case STATUS_INTERRUPTED:
        return KILLED_BY + SIGINT;
    case STATUS_TERMINATED:
        return KILLED_BY + SIGTERM;
    default:
        return 1;
    }
}
