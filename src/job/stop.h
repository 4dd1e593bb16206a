/* How a signal asks long work to stop. */
#ifndef NR_JOB_STOP_H
#define NR_JOB_STOP_H

#include <stdatomic.h>

#include "base/error.h"

/* Holds 0, then STATUS_INTERRUPTED or STATUS_TERMINATED. A NULL pointer to one never asks. */
typedef atomic_int StopFlag;

static inline bool stop_asked(const StopFlag *stop)
{
    return stop && atomic_load(stop);
}

/* Fails, with the signal's status, once a stop has been asked for. */
static inline bool stop_check(const StopFlag *stop, Error *error)
{
    if (!stop_asked(stop))
        return true;
    const Status status = (Status)atomic_load(stop);
    return FAIL_WITH(error, status, "stopped by %s", status == STATUS_TERMINATED ? "SIGTERM" : "SIGINT");
}

#endif
