/* How a failure travels: a function returns false or NULL and fills the caller's Error with one line. */
#ifndef NR_BASE_ERROR_H
#define NR_BASE_ERROR_H

#include <stdbool.h>

/* The values are the programs' exit statuses. */
typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_UNAVAILABLE = 3,
    STATUS_INTERRUPTED = 130,
    STATUS_BROKEN_PIPE = 141,
    STATUS_TERMINATED = 143,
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
