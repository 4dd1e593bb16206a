#include "check/replay.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "check/samples.h"

static Half *new_halves(const Tensor *tensor, Error *error)
{
    return memory_new(tensor_bytes(tensor), 1, error);
}

Replay *replay_open(Route *route, const Geometry *geometry, Error *error)
{
    Replay *replay = memory_new(1, sizeof *replay, error);
    if (!replay)
        return NULL;
    replay->network = network_open(route, geometry, PLAN_ALL_TENSORS, error);
    if (replay->network) {
        replay->plan = network_plan(replay->network);
        replay->head = new_halves(&replay->plan->tensors[replay->plan->head], error);
    }
    if (replay->head)
        return replay;
    replay_close(replay);
    return NULL;
}

void replay_close(Replay *replay)
{
    if (!replay)
        return;
    network_close(replay->network);
    free(replay->head);
    free(replay);
}

bool replay_shows(const Plan *plan, const Tensor *tensor)
{
    return tensor->is_boundary || tensor == &plan->tensors[plan->features] ||
           tensor == &plan->tensors[plan->head];
}

bool heads_agree(const Plan *plan, const Half *a, const Half *b, const char *const labels[2], Error *error)
{
    const Shape shape = shape_of(&plan->tensors[plan->head]);
    const size_t count = shape_samples(&shape);
    if (!memcmp(a, b, count * sizeof *a))
        return true;
    float *left = samples_widen(a, count, error);
    float *right = samples_widen(b, count, error);
    if (left && right) {
        const Comparison comparison = samples_compare(&shape, left, right);
        char place[COMPARISON_TEXT_SIZE];
        comparison_describe(&comparison, labels, place);
        error_set(error, STATUS_FAILED,
                  "this route gave two different heads for the same features, first at %s", place);
    }
    free(left);
    free(right);
    return false;
}

static bool show_boundary(void *context, const Tensor *tensor, const void *bytes, Error *error)
{
    const TensorObserver *observer = context;
    return !tensor->is_boundary || observer->see(observer->context, tensor, bytes, error);
}

bool replay_run(Replay *replay, const Half *features, const Half *head, const TensorObserver *observer,
                Error *error)
{
    static const char *const labels[2] = {"fused", "instrumented"};
    const Plan *plan = replay->plan;
    TensorObserver inner = *observer;
    const TensorObserver boundaries = {show_boundary, &inner};
    return observer->see(observer->context, &plan->tensors[plan->features], features, error) &&
           network_run(replay->network, features, replay->head, &boundaries, error) &&
           heads_agree(plan, head, replay->head, labels, error) &&
           observer->see(observer->context, &plan->tensors[plan->head], head, error);
}

bool replay_filter(Replay *replay, Filter *filter, const TensorObserver *observer, Error *error)
{
    const Plan *plan = replay->plan;
    Half *features = new_halves(&plan->tensors[plan->features], error);
    Half *head = features ? new_halves(&plan->tensors[plan->head], error) : NULL;
    const bool ok = head && filter_read_network(filter, features, head, error) &&
                    replay_run(replay, features, head, observer, error);
    free(features);
    free(head);
    return ok;
}
