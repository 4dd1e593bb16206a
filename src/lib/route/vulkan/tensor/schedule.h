/* A plan as launches of the tensor-core kernels. It knows addresses, but not the API that runs it. */
#ifndef NR_ROUTE_VULKAN_TENSOR_SCHEDULE_H
#define NR_ROUTE_VULKAN_TENSOR_SCHEDULE_H

#include "net/arena.h"
#include "route/route.h"
#include "route/vulkan/tensor/units.h"

/* The network of 71 blocks has 143 phases in chains, and never more launches than steps. */
enum { MAX_PHASES = 192, MAX_LAUNCHES = MAX_STEPS };

/* Where the four allocations start on the device. */
typedef struct {
    Address weights, arena, features, head;
} Bases;

/* A launch, and the steps of the plan that it takes: from `first_step` up to, but without, `end_step`. */
typedef struct {
    KernelLaunch launch;
    int first_step, end_step;
    uint32_t first_counter; /* of a chain, in BUFFER_COUNTERS */
} Scheduled;

typedef struct {
    ScheduleRequest request;
    int launch_count, phase_count;
    uint32_t counter_count;
    Scheduled launches[MAX_LAUNCHES]; /* in running order, with a barrier after each */
    Phase phases[MAX_PHASES];         /* the chains'; to be copied to `phases_offset` in the arena */
    int buffer_of[BUFFER_COUNT];      /* where each tensor or scratch buffer lies, among `buffers` */
    ArenaItem buffers[BUFFER_COUNT];
    size_t arena_size, phases_offset;
} Schedule;

/* Chooses the launches and their kernels, and lays out the arena. Borrows what the request points to. */
void schedule_build(Schedule *schedule, const ScheduleRequest *request);

/* Once `arena_size` bytes are allocated: fills in the phases, and each launch's argument and blocks. */
void schedule_bind(Schedule *schedule, const Bases *bases);

#endif
