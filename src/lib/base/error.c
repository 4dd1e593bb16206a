#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Names and values from outside must not break the line, or steer the terminal. */
static void mask_controls(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\177')
            *text = '?';
}

void error_set(Error *error, Status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    mask_controls(error->message);
}

void error_prefix(Error *error, const char *format, ...)
{
    const Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    /* A very long name must not push the cause out. */
    vsnprintf(error->message, sizeof error->message / 2, format, arguments);
    va_end(arguments);
    mask_controls(error->message);
    const size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %.*s",
             (int)(sizeof error->message - used - 3), cause.message);
}
