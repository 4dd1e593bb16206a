/* A plan as launches of the tensor-core kernels. It knows addresses, but not the API that runs it. */
#ifndef NR_ROUTE_VULKAN_TENSOR_SCHEDULE_H
#define NR_ROUTE_VULKAN_TENSOR_SCHEDULE_H

#include "net/arena.h"
#include "route/route.h"
#include "route/vulkan/tensor/catalogue.h"
#include "route/vulkan/tensor/weights.h"

enum { MAX_PHASES = 192, MAX_LAUNCHES = MAX_STEPS, SCRATCH_BUFFERS = 7 };

typedef struct {
    const Plan *plan;
    PlanScope scope;
    const PackedWeights *weights;
    const char *modules;
    Arithmetic arithmetic;
    uint32_t multiprocessors;
} ScheduleRequest;

typedef struct {
    Address weights, arena, features, head;
} Bases;

typedef struct {
    KernelLaunch launch;
    int first_step, end_step;
} Scheduled;

typedef struct {
    ScheduleRequest request;
    int launch_count, phase_count;
    Scheduled launches[MAX_LAUNCHES];
    Phase phases[MAX_PHASES]; /* to be copied to `phases_offset` in the arena */
    int buffer_of[MAX_TENSORS];
    ArenaItem buffers[MAX_TENSORS + SCRATCH_BUFFERS];
    size_t arena_size, phases_offset;
} Schedule;

/* Settles all but the addresses. Borrows what the request points to. */
void schedule_build(Schedule *schedule, const ScheduleRequest *request);
void schedule_bind(Schedule *schedule, const Bases *bases);

#endif
