#include "route/host.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "net/arena.h"

struct HostPlan {
    const Plan *plan;
    HostStep *take_step;
    void *context;
    ArenaItem places[MAX_TENSORS];
    size_t size;
    uint8_t *arena;
};

HostPlan *host_plan_open(const Plan *plan, HostStep *take_step, void *context, Error *error)
{
    HostPlan *host = memory_new(1, sizeof *host, error);
    if (!host)
        return NULL;
    *host = (HostPlan){.plan = plan, .take_step = take_step, .context = context};
    for (int t = 0; t < plan->tensor_count; t++) {
        const Tensor *tensor = &plan->tensors[t];
        const size_t size = t == plan->features || t == plan->head ? 0 : tensor_bytes(tensor);
        host->places[t] = (ArenaItem){.size = size, .first = tensor->first_step, .last = tensor->last_step};
    }
    host->size = arena_place(host->places, plan->tensor_count);
    host->arena = memory_new(host->size, 1, error);
    if (!host->arena) {
        host_plan_close(host);
        return NULL;
    }
    return host;
}

void host_plan_close(HostPlan *host)
{
    if (host)
        free(host->arena);
    free(host);
}

size_t host_plan_memory(const HostPlan *host)
{
    return host->size;
}

static void *address(const HostPlan *host, int tensor)
{
    return tensor == NO_TENSOR ? NULL : host->arena + host->places[tensor].offset;
}

static StepTensors find_tensors(const HostPlan *host, const Step *step, const Half *features, Half *head)
{
    const Plan *plan = host->plan;
    const int input = step->x != NO_TENSOR ? step->x : step->raw;
    return (StepTensors){
        .size = step_result(plan, step)->size,
        .input_size = input == NO_TENSOR ? (Size){0, 0} : plan->tensors[input].size,
        .x = address(host, step->x),
        .raw = step->raw == plan->features ? features : address(host, step->raw),
        .skip = address(host, step->skip),
        .out = address(host, step->out),
        .out_raw = step->out_raw == plan->head ? head : address(host, step->out_raw),
    };
}

static bool show(const Plan *plan, int tensor, const void *bytes, const TensorObserver *observer,
                 Error *error)
{
    return !observer || tensor == NO_TENSOR || !plan->tensors[tensor].name[0] ||
           observer->see(observer->context, &plan->tensors[tensor], bytes, error);
}

bool host_plan_run(HostPlan *host, const Half *features, Half *head, const TensorObserver *observer,
                   Error *error)
{
    const Plan *plan = host->plan;
    for (int s = 0; s < plan->step_count; s++) {
        const Step *step = &plan->steps[s];
        const StepTensors tensors = find_tensors(host, step, features, head);
        if (!host->take_step(host->context, step, &tensors, error) ||
            !show(plan, step->out, tensors.out, observer, error) ||
            !show(plan, step->out_raw, tensors.out_raw, observer, error))
            return false;
    }
    return true;
}

ProfileRow *host_plan_profile(HostPlan *host, const Half *features, int *row_count, Error *error)
{
    const Plan *plan = host->plan;
    ProfileRow *rows = memory_new((size_t)plan->step_count, sizeof *rows, error);
    Half *head = rows ? memory_new(tensor_bytes(&plan->tensors[plan->head]), 1, error) : NULL;
    bool ok = head != NULL;
    for (int s = 0; ok && s < plan->step_count; s++) {
        const Step *step = &plan->steps[s];
        const StepTensors tensors = find_tensors(host, step, features, head);
        const double start = clock_seconds();
        ok = host->take_step(host->context, step, &tensors, error);
        rows[s].milliseconds = (clock_seconds() - start) * 1000;
        rows[s].flop = step_flop(plan, step);
        step_describe(plan, step, rows[s].name, sizeof rows[s].name);
    }
    free(head);
    if (!ok) {
        free(rows);
        return NULL;
    }
    *row_count = plan->step_count;
    return rows;
}
