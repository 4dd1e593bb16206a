/*
 * From a plan to launches, in four passes over its units (units.h). Each fills its own part of the Schedule:
 *
 *     group_launches    neighbouring units of one kernel become one launch
 *     work_in_place     a block's output takes the buffer of an input that is done with
 *     place_buffers     each buffer lives from the first launch that uses it to the last, and gets an offset
 *     schedule_bind     the units' phases get addresses, and a chain's get tickets
 *
 * A launch is of one of two kinds (ptx/launch.h). A kernel for 32 channels takes one Phase, and its
 * warpgroups stride over the windows. Any other takes a Chain of phases, whose items are drawn by ticket.
 * The first launch also zeroes the chains' counters.
 */
#include "route/vulkan/tensor/schedule.h"

#include <assert.h>

#include "base/memory.h"
#include "route/vulkan/tensor/items.h"

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

/*
 * More warpgroups in a block hide each other's waits and share weights, but that pays only once no
 * multiprocessor is left idle. So a chain of whole blocks gets one for each window that a multiprocessor has,
 * rounded up from three quarters. The wider blocks choose phase by phase (items.c).
 */
static uint32_t threads_for(const ScheduleRequest *request, const Unit *unit)
{
    const uint32_t most = kernel_warpgroups(request->modules, unit->kernel);
    if (!kernel_takes_chain(unit->kernel) || unit->kernel == KERNEL_SLICED || unit->kernel == KERNEL_VIT)
        return most * WARPGROUP;
    const uint32_t windows = divide_up((uint32_t)size_area(unit->size), WINDOW_TOKENS);
    const uint32_t wanted = (windows + request->multiprocessors / 4) / request->multiprocessors;
    return at_most((wanted < 1 ? 1 : wanted) * WARPGROUP + HELPER_THREADS, most * WARPGROUP);
}

static bool can_join(const ScheduleRequest *request, const Scheduled *last, const Unit *unit)
{
    /* An observer reads the tensors between launches. */
    if (request->scope == PLAN_ALL_TENSORS)
        return false;
    /* An entry reads other levels without waiting on a counter, so it needs the barrier before a launch. */
    if (unit->entry)
        return false;
    return unit->kernel == last->launch.kernel && kernel_takes_chain(unit->kernel);
}

/* A chain has one counter for its tickets, and one for each tile. All its phases are on one level. */
static uint32_t counters_for(const Unit *first)
{
    if (!kernel_takes_chain(first->kernel))
        return 0;
    PhaseDraft drafts[MAX_UNIT_PHASES];
    unit_draft_phases(first, drafts);
    return 1 + drafts[0].phase.counted_tiles;
}

static void group_launches(Schedule *schedule)
{
    const ScheduleRequest *request = &schedule->request;
    Scheduled *last = NULL;
    for (int step = 0; step < request->plan->step_count; step = last->end_step) {
        const Unit unit = unit_at(request, step);
        if (!last || !can_join(request, last, &unit)) {
            assert(schedule->launch_count < MAX_LAUNCHES);
            last = &schedule->launches[schedule->launch_count++];
            *last = (Scheduled){.launch = {.kernel = unit.kernel, .threads = threads_for(request, &unit)},
                                .first_step = step,
                                .first_counter = schedule->counter_count};
            schedule->counter_count += counters_for(&unit);
        }
        last->end_step = unit.end_step;
    }
}

/* A block without an entry writes only the tiles that it has read, so it can overwrite them. */
static void work_in_place(Schedule *schedule)
{
    const Plan *plan = schedule->request.plan;
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        schedule->buffer_of[buffer] = buffer;
    for (int step = 0; step < plan->step_count;) {
        const Unit unit = unit_at(&schedule->request, step);
        if (!unit.entry && plan->tensors[unit.block->x].last_step == step)
            schedule->buffer_of[unit.block->out] = schedule->buffer_of[unit.block->x];
        step = unit.end_step;
    }
}

/* The features and the head have allocations of their own, which the frame steps share. */
static bool is_in_arena(const Schedule *schedule, BufferUse use)
{
    const Plan *plan = schedule->request.plan;
    return use.size > 0 && use.buffer != plan->features && use.buffer != plan->head;
}

/* Launches are given in rising order. */
static void keep_alive(Schedule *schedule, const PhaseDraft *draft, int launch)
{
    for (const BufferUse *use = draft->uses; use < draft->uses + USE_COUNT; use++) {
        if (!is_in_arena(schedule, *use))
            continue;
        ArenaItem *item = &schedule->buffers[schedule->buffer_of[use->buffer]];
        if (item->size == 0)
            item->first = launch;
        item->last = launch;
        if (use->size > item->size)
            item->size = use->size;
    }
}

static void place_buffers(Schedule *schedule)
{
    for (int launch = 0; launch < schedule->launch_count; launch++) {
        const Scheduled *scheduled = &schedule->launches[launch];
        for (int step = scheduled->first_step; step < scheduled->end_step;) {
            const Unit unit = unit_at(&schedule->request, step);
            PhaseDraft drafts[MAX_UNIT_PHASES];
            const int count = unit_draft_phases(&unit, drafts);
            for (int i = 0; i < count; i++)
                keep_alive(schedule, &drafts[i], launch);
            step = unit.end_step;
        }
    }
    /* A plan of 32 channels alone has no chain, but the first launch still takes the counters' address. */
    const size_t counters = schedule->counter_count > 0 ? schedule->counter_count : 1;
    schedule->buffers[BUFFER_COUNTERS] = (ArenaItem){.size = counters * COUNTER_BYTES, .last = MAX_LAUNCHES};
    schedule->buffers[BUFFER_PHASES] = (ArenaItem){.size = sizeof schedule->phases, .last = MAX_LAUNCHES};
    schedule->arena_size = arena_place(schedule->buffers, BUFFER_COUNT);
    schedule->phases_offset = schedule->buffers[BUFFER_PHASES].offset;
}

void schedule_build(Schedule *schedule, const ScheduleRequest *request)
{
    assert(request->multiprocessors > 0);
    *schedule = (Schedule){.request = *request};
    group_launches(schedule);
    work_in_place(schedule);
    place_buffers(schedule);
}

static Address address_of(const Schedule *schedule, const Bases *bases, BufferUse use)
{
    if (is_in_arena(schedule, use))
        return bases->arena + schedule->buffers[schedule->buffer_of[use.buffer]].offset;
    if (use.size == 0)
        return 0;
    return use.buffer == schedule->request.plan->head ? bases->head : bases->features;
}

static Phase with_addresses(const Schedule *schedule, const Bases *bases, const PhaseDraft *draft)
{
    Phase phase = draft->phase;
    Address *const weights[] = {&phase.stream,       &phase.zeros, &phase.ffn_scale,   &phase.attn_scale,
                                &phase.addend_scale, &phase.prior, &phase.temperature, &phase.half_columns};
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        *weights[i] += bases->weights;
    Address *const buffers[USE_COUNT] = {
        [USE_IN] = &phase.in,
        [USE_OUT] = &phase.out,
        [USE_ADDEND] = &phase.addend,
        [USE_POOLED] = &phase.pooled,
        [USE_KEYS] = &phase.keys,
        [USE_ENTRY_OUT] = &phase.entry_out,
        [USE_ENTRY_RAW] = &phase.entry_raw,
        [USE_OUT_RAW] = &phase.out_raw,
        [USE_STREAM] = &phase.stream,
    };
    for (int kind = 0; kind < USE_COUNT; kind++)
        if (draft->uses[kind].size > 0)
            *buffers[kind] = address_of(schedule, bases, draft->uses[kind]);
    return phase;
}

/* All the warpgroups take a window each, and then move on by as many windows as there are warpgroups. */
static void bind_striding(const Schedule *schedule, const Bases *bases, Scheduled *scheduled)
{
    const Unit unit = unit_at(&schedule->request, scheduled->first_step);
    assert(unit.end_step == scheduled->end_step);
    PhaseDraft drafts[MAX_UNIT_PHASES];
    unit_draft_phases(&unit, drafts);
    Phase phase = with_addresses(schedule, bases, &drafts[0]);
    KernelLaunch *launch = &scheduled->launch;
    const uint32_t warpgroups = launch->threads / WARPGROUP;
    launch->blocks =
        at_most(divide_up(phase.windows_x * phase.windows_y, warpgroups), schedule->request.multiprocessors);
    phase.stride_x = launch->blocks * warpgroups % phase.windows_x;
    phase.stride_y = launch->blocks * warpgroups / phase.windows_x;
    phase.counters = bases->arena + schedule->buffers[BUFFER_COUNTERS].offset;
    phase.counter_count = schedule->counter_count;
    launch->argument.phase = phase;
}

/* The phase before the schedule's last brings that one's weights to L2, from `first` in the packed weights
 * on. */
static void fetch_ahead(Schedule *schedule, const Bases *bases, const PhaseDraft *draft, size_t first)
{
    if (schedule->phase_count < 2 || draft->uses[USE_STREAM].size > 0)
        return;
    Phase *before = &schedule->phases[schedule->phase_count - 2];
    before->ahead = bases->weights + first;
    before->ahead_chunks =
        (uint32_t)((draft->phase.stream - first) / CHUNK_BYTES) + draft->phase.columns * draft->phase.chunks;
    before->ahead_chunks_each = divide_up(before->ahead_chunks, item_count(before));
}

/* Appends the launch's phases to the schedule's. */
static void bind_chain(Schedule *schedule, const Bases *bases, Scheduled *scheduled)
{
    const uint32_t warpgroups = (scheduled->launch.threads - HELPER_THREADS) / WARPGROUP;
    Chain chain = {
        .phases = bases->arena + schedule->phases_offset + (size_t)schedule->phase_count * sizeof(Phase),
        .counters = bases->arena + schedule->buffers[BUFFER_COUNTERS].offset +
                    (Address)scheduled->first_counter * COUNTER_BYTES,
    };
    /* Each item adds 1 to the counters of its tiles, so a finished phase has added its columns to all. */
    uint32_t progress = 0;
    for (int step = scheduled->first_step; step < scheduled->end_step;) {
        const Unit unit = unit_at(&schedule->request, step);
        PhaseDraft drafts[MAX_UNIT_PHASES];
        const int count = unit_draft_phases(&unit, drafts);
        for (int i = 0; i < count; i++) {
            assert(schedule->phase_count + 1 < MAX_PHASES);
            Phase *phase = &schedule->phases[schedule->phase_count++];
            *phase = with_addresses(schedule, bases, &drafts[i]);
            assert(scheduled->first_counter + 1 + phase->counted_tiles <= schedule->counter_count);
            items_choose(phase, warpgroups, schedule->request.multiprocessors);
            if (phase->warpgroups * WARPGROUP_TILES > chain.working_warps)
                chain.working_warps = phase->warpgroups * WARPGROUP_TILES;
            fetch_ahead(schedule, bases, &drafts[i], i ? drafts[i].phase.stream : unit.packed->start);
            phase->first_ticket = chain.tickets;
            chain.tickets += item_count(phase);
            phase->end_ticket = chain.tickets;
            phase->progress_needed = progress;
            progress += phase->columns;
        }
        step = unit.end_step;
    }
    scheduled->launch.argument.chain = chain;
    scheduled->launch.threads = chain.working_warps * WARP + HELPER_THREADS;
    scheduled->launch.blocks = at_most(chain.tickets, schedule->request.multiprocessors);
}

void schedule_bind(Schedule *schedule, const Bases *bases)
{
    assert(schedule->launches[0].launch.kernel == KERNEL_PRE);
    schedule->phase_count = 0;
    for (int launch = 0; launch < schedule->launch_count; launch++) {
        Scheduled *scheduled = &schedule->launches[launch];
        if (kernel_takes_chain(scheduled->launch.kernel))
            bind_chain(schedule, bases, scheduled);
        else
            bind_striding(schedule, bases, scheduled);
    }
}
