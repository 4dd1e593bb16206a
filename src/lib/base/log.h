/* Messages for the user, one line each on stderr. Safe from any thread. */
#ifndef NR_BASE_LOG_H
#define NR_BASE_LOG_H

typedef enum { LOG_ERROR, LOG_WARNING, LOG_NOTE, LOG_DETAIL } LogLevel;

typedef struct {
    const char *program;
    LogLevel level; /* the last level that is shown */
} Log;

void log_print(const Log *log, LogLevel level, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
