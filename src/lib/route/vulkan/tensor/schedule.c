#include "route/vulkan/tensor/schedule.h"

#include "route/vulkan/tensor/packing.h"

/* Buffers beyond the plan's tensors. */
enum {
    BUFFER_PHASES = MAX_TENSORS,
    BUFFER_COUNTERS,
    BUFFER_SLICES,
    BUFFER_HIDDEN,
    BUFFER_QUERIES,
    BUFFER_EVEN_KEYS,
    BUFFER_ODD_KEYS,
    BUFFER_COUNT,
};
_Static_assert(BUFFER_COUNT == MAX_TENSORS + SCRATCH_BUFFERS, "the header counts the buffers");

/* One walk over the plan. The first finds the buffers' lifetimes, and the second their addresses. */
typedef struct {
    Schedule *schedule;
    const Plan *plan;
    Bases bases;
    Scheduled *current;
    uint32_t progress; /* items of the current launch that pass over each tile */
    uint32_t counters;
} Walk;

/* The steps that one block's kernels take together. Any may be NULL. */
typedef struct {
    const Step *entry, *block, *exit;
    const PackedBlock *packed;
    Size size;
} Unit;

static uint32_t divide_up(uint32_t count, uint32_t unit)
{
    return (count + unit - 1) / unit;
}

static Address use_buffer(Walk *walk, int buffer, size_t size)
{
    ArenaItem *item = &walk->schedule->buffers[buffer];
    const int now = walk->schedule->launch_count - 1;
    if (!item->size)
        item->first = now;
    item->size = size > item->size ? size : item->size;
    item->last = now > item->last ? now : item->last;
    return walk->bases.arena + item->offset;
}

static Address use_tensor(Walk *walk, int tensor)
{
    if (tensor == NO_TENSOR)
        return 0;
    if (tensor == walk->plan->features || tensor == walk->plan->head)
        return tensor == walk->plan->head ? walk->bases.head : walk->bases.features;
    return use_buffer(walk, walk->schedule->buffer_of[tensor], tensor_bytes(&walk->plan->tensors[tensor]));
}

/* For a tensor that the kernels keep in registers. */
static Address use_if_observed(Walk *walk, int tensor)
{
    const bool is_observed = walk->schedule->request.scope == PLAN_ALL_TENSORS && tensor != NO_TENSOR &&
                             walk->plan->tensors[tensor].name[0];
    return is_observed ? use_tensor(walk, tensor) : 0;
}

/* A block reads and writes the same tiles, so its output takes the place of an input that is done with. */
static Address use_block_output(Walk *walk, const Step *block)
{
    if (walk->plan->tensors[block->x].last_step == block - walk->plan->steps)
        walk->schedule->buffer_of[block->out] = walk->schedule->buffer_of[block->x];
    return use_tensor(walk, block->out);
}

static Scheduled *add_launch(Walk *walk, Kernel kernel, uint32_t warpgroups, int step)
{
    Schedule *schedule = walk->schedule;
    walk->current = &schedule->launches[schedule->launch_count++];
    *walk->current = (Scheduled){.launch.kernel = kernel, .first_step = step, .end_step = step};
    walk->current->launch.threads =
        warpgroups * WARPGROUP + (kernel_shapes[kernel].items_per_window ? HELPER_THREADS : 0);
    walk->progress = 0;
    return walk->current;
}

static uint32_t warpgroups_of(const Walk *walk)
{
    return walk->current->launch.threads / WARPGROUP;
}

static void set_blocks(Walk *walk, uint32_t items)
{
    const uint32_t multiprocessors = walk->schedule->request.multiprocessors;
    walk->current->launch.blocks = items < multiprocessors ? items : multiprocessors;
}

static Phase make_phase(const Walk *walk, const Unit *unit, PhaseKind kind, PackedPhase weights)
{
    const PackedBlock *packed = unit->packed;
    const Address base = walk->bases.weights;
    Phase phase = {.kind = kind,
                   .weights = base + weights.offset,
                   .columns = weights.columns,
                   .chunks = weights.chunks,
                   .slabs = weights.slabs,
                   .part_slabs = weights.slabs,
                   .zeros = base,
                   .ffn_scale = base + packed->ffn_scale,
                   .attn_scale = base + packed->attn_scale,
                   .skip_scale = base + packed->skip_scale,
                   .up_scale = base + packed->up_scale,
                   .prior = base + packed->prior,
                   .temperature = base + packed->temperature,
                   .half_matrix = {base + packed->half_matrix.fragments, base + packed->half_matrix.columns},
                   .tiles_x = (uint32_t)unit->size.width / TILE_SIDE,
                   .tiles_y = (uint32_t)unit->size.height / TILE_SIDE,
                   .shift_x = unit->block && unit->block->origin_x,
                   .shift_y = unit->block && unit->block->origin_y,
                   .may_meet_nan = packed->may_meet_nan,
                   .blackwell_half_dots = walk->schedule->request.arithmetic == ARITHMETIC_BLACKWELL};
    phase.tile_count = phase.counted_tiles = phase.tiles_x * phase.tiles_y;
    phase.windows_x = divide_up(phase.tiles_x + phase.shift_x, 2);
    phase.windows_y = divide_up(phase.tiles_y + phase.shift_y, 2);
    if (walk->current->launch.kernel == KERNEL_VIT) {
        const uint32_t chunk_tiles = CHUNK_BYTES / KEY_VALUE_BYTES * WARPGROUP_TILES;
        phase.counted_tiles = divide_up(phase.tile_count, chunk_tiles) * chunk_tiles;
    }
    return phase;
}

/* Returns the address of a tensor on the level below the phase's. */
static Address use_lower(Walk *walk, Phase *phase, int tensor)
{
    if (tensor != NO_TENSOR) {
        phase->lower_width = (uint32_t)walk->plan->tensors[tensor].size.width;
        phase->lower_is_row_major = is_row_major(walk->plan, &walk->plan->tensors[tensor]);
    }
    return use_tensor(walk, tensor);
}

static void add_to_chain(Walk *walk, Phase phase, bool is_by_window)
{
    Schedule *schedule = walk->schedule;
    Chain *chain = &walk->current->launch.argument.chain;
    if (!chain->tickets) {
        chain->working_warps = warpgroups_of(walk) * WARPGROUP_TILES;
        chain->phases =
            use_buffer(walk, BUFFER_PHASES, sizeof schedule->phases) + schedule->phase_count * sizeof phase;
        chain->counters = use_buffer(walk, BUFFER_COUNTERS,
                                     (size_t)(walk->counters + 1 + phase.counted_tiles) * COUNTER_BYTES) +
                          (Address)walk->counters * COUNTER_BYTES;
        walk->counters += 1 + phase.counted_tiles;
    }
    const uint32_t warpgroups =
        is_by_window ? phase.windows_x * phase.windows_y : divide_up(phase.counted_tiles, WARPGROUP_TILES);
    phase.is_by_window = is_by_window;
    phase.first_ticket = chain->tickets;
    chain->tickets += divide_up(warpgroups, warpgroups_of(walk)) * phase.columns;
    phase.end_ticket = chain->tickets;
    phase.progress_needed = walk->progress;
    walk->progress += phase.columns;
    schedule->phases[schedule->phase_count++] = phase;
    set_blocks(walk, chain->tickets);
}

static PhaseKind whole_block_kind(const Step *entry)
{
    static const PhaseKind kinds[] = {[STEP_ADAPTER] = PHASE_PRE_BLOCK,
                                      [STEP_DOWN] = PHASE_DOWN_BLOCK,
                                      [STEP_MERGE] = PHASE_MERGE_BLOCK,
                                      [STEP_POST_MERGE] = PHASE_POST_BLOCK};
    return entry ? kinds[entry->kind] : PHASE_BLOCK;
}

static void add_whole_block(Walk *walk, const Unit *unit)
{
    const Step *entry = unit->entry;
    Phase phase = make_phase(walk, unit, whole_block_kind(entry), unit->packed->whole);
    if (!entry) {
        phase.in = use_tensor(walk, unit->block->x);
        phase.out = use_block_output(walk, unit->block);
    } else {
        phase.in = entry->skip != NO_TENSOR ? use_lower(walk, &phase, entry->x)
                                            : use_tensor(walk, entry->x != NO_TENSOR ? entry->x : entry->raw);
        phase.skip = use_tensor(walk, entry->skip);
        phase.entry_out = use_if_observed(walk, entry->out);
        phase.entry_raw = use_if_observed(walk, entry->out_raw);
        phase.out_raw = use_if_observed(walk, unit->block->out_raw);
        phase.out = use_tensor(walk, phase.kind == PHASE_POST_BLOCK ? walk->plan->head : unit->block->out);
    }
    if (unit->exit && unit->exit->kind == STEP_POOL)
        phase.pooled = use_lower(walk, &phase, unit->exit->out);

    KernelLaunch *launch = &walk->current->launch;
    if (kernel_shapes[launch->kernel].items_per_window) {
        add_to_chain(walk, phase, true);
        return;
    }
    set_blocks(walk, divide_up(phase.windows_x * phase.windows_y, warpgroups_of(walk)));
    phase.stride_x = launch->blocks * warpgroups_of(walk) % phase.windows_x;
    phase.stride_y = launch->blocks * warpgroups_of(walk) / phase.windows_x;
    launch->argument.phase = phase;
}

static Phase make_link(const Walk *walk, const Unit *unit, PhaseKind kind, PackedPhase weights, Address in,
                       Address out)
{
    Phase phase = make_phase(walk, unit, kind, weights);
    phase.in = in;
    phase.out = out;
    return phase;
}

static Phase with_residual(const Walk *walk, Phase phase, Address residual, size_t scales)
{
    phase.skip = residual;
    phase.skip_scale = walk->bases.weights + scales;
    return phase;
}

static Phase with_parts(Phase phase, int part)
{
    phase.part_slabs = (uint32_t)part / GROUP_CHANNELS;
    return phase;
}

static void add_wide_entry(Walk *walk, const Unit *unit)
{
    const Step *step = unit->entry;
    const bool is_down = step->kind == STEP_DOWN;
    Phase phase = make_link(walk, unit, is_down ? PHASE_WIDE_DOWN : PHASE_WIDE_MERGE,
                            is_down ? unit->packed->down : unit->packed->up, 0, use_tensor(walk, step->out));
    phase.in = is_down ? use_tensor(walk, step->x) : use_lower(walk, &phase, step->x);
    phase.skip = use_tensor(walk, step->skip);
    add_to_chain(walk, with_parts(phase, step->part), false);
}

static void add_sliced_block(Walk *walk, const Unit *unit)
{
    const PackedBlock *packed = unit->packed;
    const Address x = use_tensor(walk, unit->block->x);
    const Address y = use_block_output(walk, unit->block);
    const Address z = use_buffer(walk, BUFFER_SLICES, tensor_bytes(&walk->plan->tensors[unit->block->x]));
    add_to_chain(walk, make_link(walk, unit, PHASE_SLICED_FEED, packed->feed, x, z), false);
    const Phase contract = make_link(walk, unit, PHASE_LINEAR, packed->contract, z, y);
    add_to_chain(walk, with_residual(walk, contract, x, packed->ffn_scale), false);
    add_to_chain(walk, make_link(walk, unit, PHASE_WINDOW_HEAD, packed->qkv, y, z), true);
    Phase proj = make_link(walk, unit, PHASE_LINEAR, packed->proj, z, y);
    if (unit->exit)
        proj.pooled = use_lower(walk, &proj, unit->exit->out);
    add_to_chain(walk, with_residual(walk, proj, y, packed->attn_scale), false);
}

static void add_vit_block(Walk *walk, const Unit *unit)
{
    const PackedBlock *packed = unit->packed;
    const size_t bytes = tensor_bytes(&walk->plan->tensors[unit->block->x]);
    const uint32_t heads = (uint32_t)unit->block->weights->channels / HEAD_CHANNELS;
    const Address x = use_tensor(walk, unit->block->x);
    const Address y = use_block_output(walk, unit->block);
    const Address hidden = use_buffer(walk, BUFFER_HIDDEN, 4 * bytes);
    const Address queries = use_buffer(walk, BUFFER_QUERIES, bytes);
    add_to_chain(walk, make_link(walk, unit, PHASE_EXPAND, packed->feed, x, hidden), false);
    const Phase contract =
        with_parts(make_link(walk, unit, PHASE_LINEAR, packed->contract, hidden, y), VIT_W2_PART);
    add_to_chain(walk, with_residual(walk, contract, x, packed->ffn_scale), false);

    /* A tile may be a block ahead of another that still reads its keys, but never two. */
    Phase qkv = with_parts(make_link(walk, unit, PHASE_GLOBAL_QKV, packed->qkv, y, queries), VIT_QKV_PART);
    const uint32_t chunks = qkv.counted_tiles / WARPGROUP_TILES * KEY_VALUE_BYTES / CHUNK_BYTES;
    qkv.keys = use_buffer(walk, BUFFER_EVEN_KEYS + (int)(unit->block - walk->plan->steps) % 2,
                          (size_t)heads * chunks * CHUNK_BYTES);
    add_to_chain(walk, qkv, false);
    Phase attention =
        make_link(walk, unit, PHASE_GLOBAL_HEAD, (PackedPhase){0, heads, chunks, 0}, queries, queries);
    attention.weights = qkv.keys;
    add_to_chain(walk, attention, false);

    const Phase proj =
        with_parts(make_link(walk, unit, PHASE_LINEAR, packed->proj, queries, y), VIT_PROJ_PART);
    add_to_chain(walk, with_residual(walk, proj, y, packed->attn_scale), false);
}

static bool is_block(const Step *step)
{
    return step->kind == STEP_WINDOW_BLOCK || step->kind == STEP_GLOBAL_BLOCK;
}

/* Returns the step after the unit. A wide block's entry is a unit of its own. */
static int take_unit(const Walk *walk, int first, Unit *unit)
{
    const PackedWeights *weights = walk->schedule->request.weights;
    const Step *step = &walk->plan->steps[first];
    const Step *end = walk->plan->steps + walk->plan->step_count;
    const Tensor *result = step_result(walk->plan, step);
    /* A `down` is stored with the block before, but packed with the one that it leads to. */
    *unit =
        (Unit){.packed = &weights->blocks[step->weights - weights->model->blocks + (step->kind == STEP_DOWN)],
               .size = result->size};
    if (!is_block(step))
        unit->entry = step++;
    if (!unit->entry || result->channels <= WIDEST_WHOLE_BLOCK) {
        unit->block = step++;
        if (step < end && (step->kind == STEP_POOL || step->kind == STEP_HEAD))
            unit->exit = step++;
    }
    return (int)(step - walk->plan->steps);
}

static Kernel kernel_for(const Unit *unit, int channels)
{
    static const Kernel narrow[] = {[PHASE_BLOCK] = KERNEL_NARROW,
                                    [PHASE_MERGE_BLOCK] = KERNEL_NARROW_MERGE,
                                    [PHASE_PRE_BLOCK] = KERNEL_PRE,
                                    [PHASE_POST_BLOCK] = KERNEL_POST};
    Kernel kernel = KERNEL_EXPERTS_64;
    for (int width = 64; width < channels; width *= 2)
        kernel++;
    return channels == HEAD_CHANNELS ? narrow[whole_block_kind(unit->entry)] : kernel;
}

/* More warpgroups hide each other's waits and share weights, but only once no multiprocessor is left idle. */
static uint32_t warpgroups_for(const Walk *walk, Kernel kernel, Size size)
{
    const KernelShape *shape = &kernel_shapes[kernel];
    const uint32_t most = kernel_warpgroups(walk->schedule->request.modules, kernel);
    if (!shape->items_per_window)
        return most;
    const uint32_t items = divide_up((uint32_t)size_area(size), WINDOW_TOKENS) * shape->items_per_window;
    const uint32_t multiprocessors = walk->schedule->request.multiprocessors;
    const uint32_t wanted = (items + multiprocessors / 4) / multiprocessors;
    return wanted < 1 ? 1 : wanted < most ? wanted : most;
}

static void walk_plan(Schedule *schedule, const Bases *bases)
{
    const Plan *plan = schedule->request.plan;
    Walk walk = {schedule, plan, *bases, .current = NULL};
    schedule->launch_count = schedule->phase_count = 0;
    KernelLaunch *clear = &add_launch(&walk, KERNEL_CLEAR, PLAIN_THREADS / WARPGROUP, 0)->launch;
    for (int step = 0; step < plan->step_count; step = walk.current->end_step) {
        Unit unit;
        const int end = take_unit(&walk, step, &unit);
        const Kernel kernel = kernel_for(&unit, step_result(plan, &plan->steps[step])->channels);
        /* An entry reads other levels without waiting, so it needs the barrier before a launch. */
        if (kernel != walk.current->launch.kernel || !kernel_shapes[kernel].items_per_window || unit.entry ||
            schedule->request.scope == PLAN_ALL_TENSORS)
            add_launch(&walk, kernel, warpgroups_for(&walk, kernel, unit.size), step);
        walk.current->end_step = end;
        if (!unit.block)
            add_wide_entry(&walk, &unit);
        else if (kernel == KERNEL_SLICED)
            add_sliced_block(&walk, &unit);
        else if (kernel == KERNEL_VIT)
            add_vit_block(&walk, &unit);
        else
            add_whole_block(&walk, &unit);
    }
    clear->argument.clearing = (Clearing){use_buffer(&walk, BUFFER_COUNTERS, 0), walk.counters};
    clear->blocks = walk.counters / PLAIN_THREADS + 1;
}

void schedule_build(Schedule *schedule, const ScheduleRequest *request)
{
    *schedule = (Schedule){.request = *request};
    for (int tensor = 0; tensor < MAX_TENSORS; tensor++)
        schedule->buffer_of[tensor] = tensor;
    for (int buffer = BUFFER_PHASES; buffer <= BUFFER_COUNTERS; buffer++)
        schedule->buffers[buffer] = (ArenaItem){.size = COUNTER_BYTES, .last = MAX_LAUNCHES};
    schedule->buffers[BUFFER_PHASES].size = sizeof schedule->phases;
    walk_plan(schedule, &(Bases){0});
    schedule->arena_size = arena_place(schedule->buffers, BUFFER_COUNT);
    schedule->phases_offset = schedule->buffers[BUFFER_PHASES].offset;
}

void schedule_bind(Schedule *schedule, const Bases *bases)
{
    walk_plan(schedule, bases);
}
