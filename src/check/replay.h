/* Runs the network again with instruments, to see the tensors that fused kernels never store. */
#ifndef NR_CHECK_REPLAY_H
#define NR_CHECK_REPLAY_H

#include "route/filter.h"

/* Belongs to the thread that uses the route. Close it before the route. */
typedef struct {
    Network *network;
    const Plan *plan;
    Half *head;
} Replay;

Replay *replay_open(Route *route, const Geometry *geometry, Error *error);
void replay_close(Replay *replay);

/* Whether fixtures hold this tensor of the plan: the features, the head and the boundaries. */
bool replay_shows(const Plan *plan, const Tensor *tensor);

/*
 * Shows the observer those tensors in running order, as a route holds them.
 * Fails if the instrumented run's head is not `head`, which the fused kernels gave.
 */
bool replay_run(Replay *replay, const Half *features, const Half *head, const TensorObserver *observer,
                Error *error);

/* The same for the last frame of an idle filter. */
bool replay_filter(Replay *replay, Filter *filter, const TensorObserver *observer, Error *error);

/* Fails with the first difference between two heads of the plan. `labels` say whose each is. */
bool heads_agree(const Plan *plan, const Half *a, const Half *b, const char *const labels[2], Error *error);

#endif
