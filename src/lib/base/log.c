#include "base/log.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

void log_print(const Log *log, LogLevel level, const char *format, ...)
{
    if (level > log->level || !log->write)
        return;
    char line[3 * PATH_MAX]; /* two file names, and what is said of them */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    log->write(log->context, (NrLogLevel)level, line);
}
