#ifndef NR_VAPOURSYNTH_FAILURE_H
#define NR_VAPOURSYNTH_FAILURE_H

#include <stdbool.h>
#include <stdio.h>

/* Writes a message into an NrError, as the library does, and is false. */
#define FAIL(error, ...) (snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), false)

#endif
