/* Messages for the user, one line each. Where they go is up to the program or the host. */
#ifndef NR_BASE_LOG_H
#define NR_BASE_LOG_H

#include "nrfilter/nrfilter.h"

/* Only the programs log errors: the library returns them. */
typedef enum {
    LOG_ERROR = 0,
    LOG_WARNING = NR_LOG_WARNING,
    LOG_NOTE = NR_LOG_NOTE,
    LOG_DETAIL = NR_LOG_DETAIL,
} LogLevel;

/* A zeroed Log drops everything. */
typedef struct {
    LogLevel level; /* the last level that is shown */
    NrLogFunction *write;
    void *context;
} Log;

void log_print(const Log *log, LogLevel level, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
