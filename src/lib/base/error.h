/* How a failure travels: a function returns false or NULL and fills the caller's Error with one line. */
#ifndef NR_BASE_ERROR_H
#define NR_BASE_ERROR_H

#include <stdbool.h>

/* What kind of failure it was. The programs turn it into an exit status, and the library into an NrStatus. */
typedef enum {
    STATUS_OK,
    STATUS_FAILED,      /* all that is none of the others */
    STATUS_USAGE,       /* the caller asked for something wrong */
    STATUS_UNAVAILABLE, /* a route or a device is missing, too small, or lost */
    STATUS_NO_MEMORY,
    STATUS_BROKEN_PIPE,
    STATUS_INTERRUPTED, /* the user asked for a stop */
    STATUS_TERMINATED,  /* the system did */
} Status;

/* Owned by one thread at a time. Start it zeroed. */
typedef struct {
    Status status;
    char message[1024];
} Error;

/* Replaces what `error` holds. */
void error_set(Error *error, Status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Puts "CONTEXT: " in front of the message, usually a file name. */
void error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return FAIL(...)`. Macros, so that the compiler and the analyser see the `false`. */
#define FAIL_WITH(error, status, ...) (error_set(error, status, __VA_ARGS__), false)
#define FAIL(error, ...) FAIL_WITH(error, STATUS_FAILED, __VA_ARGS__)

#endif
