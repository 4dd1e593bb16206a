/* The phases of each kind of block. The formulas use the names of the plan's steps and of BlockWeights. */
#include "route/vulkan/tensor/units.h"

#include <assert.h>

#include "route/vulkan/tensor/packing.h"

/* Tiles whose keys and values, for one head, fill a chunk of the stream. */
enum { TILES_PER_KEY_CHUNK = CHUNK_BYTES / KEY_VALUE_BYTES * WARPGROUP_TILES };

static PhaseKind whole_block_kind(const Step *entry)
{
    static const PhaseKind kinds[] = {[STEP_ADAPTER] = PHASE_PRE_BLOCK,
                                      [STEP_DOWN] = PHASE_DOWN_BLOCK,
                                      [STEP_MERGE] = PHASE_MERGE_BLOCK,
                                      [STEP_POST_MERGE] = PHASE_POST_BLOCK};
    return entry ? kinds[entry->kind] : PHASE_BLOCK;
}

static Kernel kernel_for(const Step *entry, int channels)
{
    static const Kernel narrow[] = {[PHASE_BLOCK] = KERNEL_NARROW,
                                    [PHASE_MERGE_BLOCK] = KERNEL_NARROW_MERGE,
                                    [PHASE_PRE_BLOCK] = KERNEL_PRE,
                                    [PHASE_POST_BLOCK] = KERNEL_POST};
    switch (channels) {
    case 32:
        assert(whole_block_kind(entry) != PHASE_DOWN_BLOCK); /* a `down` doubles the channels */
        return narrow[whole_block_kind(entry)];
    case 64:
        return KERNEL_EXPERTS_64;
    case 128:
        return KERNEL_EXPERTS_128;
    case 256:
        return KERNEL_EXPERTS_256;
    case 512:
        return KERNEL_SLICED;
    default:
        assert(channels == 1024);
        return KERNEL_VIT;
    }
}

Unit unit_at(const ScheduleRequest *request, int first_step)
{
    const Plan *plan = request->plan;
    assert(first_step < plan->step_count);
    const Step *step = &plan->steps[first_step];
    const Tensor *result = step_result(plan, step);
    /* A `down` is stored with the block before it, but packed with the one that it leads to. */
    const ptrdiff_t block = step->weights - request->weights->model->blocks + (step->kind == STEP_DOWN);
    Unit unit = {.request = request, .packed = &request->weights->blocks[block], .size = result->size};
    if (step->kind != STEP_WINDOW_BLOCK && step->kind != STEP_GLOBAL_BLOCK)
        unit.entry = step++;
    if (!unit.entry || result->channels <= WIDEST_WHOLE_BLOCK) {
        unit.block = step++;
        if (step < plan->steps + plan->step_count && (step->kind == STEP_POOL || step->kind == STEP_HEAD))
            unit.exit = step++;
    }
    unit.end_step = (int)(step - plan->steps);
    unit.kernel = kernel_for(unit.entry, result->channels);
    return unit;
}

static BufferUse tensor_use(const Unit *unit, int tensor)
{
    if (tensor == NO_TENSOR)
        return (BufferUse){0};
    return (BufferUse){tensor, tensor_bytes(&unit->request->plan->tensors[tensor])};
}

/* For a tensor that the kernels keep in registers, and store only for digests and captures. */
static BufferUse use_if_observed(const Unit *unit, int tensor)
{
    const ScheduleRequest *request = unit->request;
    const bool is_observed =
        request->scope == PLAN_ALL_TENSORS && tensor != NO_TENSOR && request->plan->tensors[tensor].name[0];
    return tensor_use(unit, is_observed ? tensor : NO_TENSOR);
}

/* For a tensor on the level below the phase's, whose layout the kernel must be told. */
static void use_lower_tensor(const Unit *unit, PhaseDraft *draft, UseKind kind, int tensor)
{
    if (tensor == NO_TENSOR)
        return;
    const Plan *plan = unit->request->plan;
    draft->uses[kind] = tensor_use(unit, tensor);
    draft->phase.lower_width = (uint32_t)plan->tensors[tensor].size.width;
    draft->phase.lower_is_row_major = is_row_major(plan, &plan->tensors[tensor]);
}

static PhaseDraft start_draft(const Unit *unit, PhaseKind kind, PackedPhase weights, BufferUse in,
                              BufferUse out)
{
    const PackedBlock *packed = unit->packed;
    Phase phase = {.kind = kind,
                   .stream = weights.offset,
                   .columns = weights.columns,
                   .chunks = weights.chunks,
                   .slabs = weights.slabs,
                   .part_slabs = weights.slabs,
                   .zeros = 0, /* the packed weights start with them */
                   .ffn_scale = packed->ffn_scale,
                   .attn_scale = packed->attn_scale,
                   .addend_scale = packed->skip_scale,
                   .prior = packed->prior,
                   .temperature = packed->temperature,
                   .half_columns = packed->half_columns,
                   .tiles_x = (uint32_t)unit->size.width / TILE_SIDE,
                   .tiles_y = (uint32_t)unit->size.height / TILE_SIDE,
                   .shift_x = unit->block && unit->block->origin_x,
                   .shift_y = unit->block && unit->block->origin_y,
                   .may_meet_nan = packed->may_meet_nan,
                   .blackwell_half_dots = unit->request->arithmetic == ARITHMETIC_BLACKWELL,
                   .native_half_dots = unit->request->has_exact_half_product};
    phase.tile_count = phase.tiles_x * phase.tiles_y;
    phase.counted_tiles = phase.tile_count;
    if (unit->kernel == KERNEL_VIT)
        phase.counted_tiles = divide_up(phase.tile_count, TILES_PER_KEY_CHUNK) * TILES_PER_KEY_CHUNK;
    /* A window is 2x2 tiles. */
    phase.windows_x = divide_up(phase.tiles_x + phase.shift_x, 2);
    phase.windows_y = divide_up(phase.tiles_y + phase.shift_y, 2);
    return (PhaseDraft){phase, {[USE_IN] = in, [USE_OUT] = out}};
}

/* The product's K is summed `length` channels at a time, and the parts are then added as halves. */
static void sum_by_parts(PhaseDraft *draft, int length)
{
    draft->phase.part_slabs = (uint32_t)length / GROUP_CHANNELS;
}

/* out = dot(in, weights, residual * scales), where `scales` is an offset in the packed weights. */
static PhaseDraft draft_linear(const Unit *unit, PackedPhase weights, BufferUse in, BufferUse residual,
                               size_t scales, BufferUse out)
{
    PhaseDraft draft = start_draft(unit, PHASE_LINEAR, weights, in, out);
    draft.uses[USE_ADDEND] = residual;
    draft.phase.addend_scale = scales;
    return draft;
}

/* Up to WIDEST_WHOLE_BLOCK channels, one phase is the entry, the block and the exit. */
static int draft_whole_block(const Unit *unit, PhaseDraft *draft)
{
    const Step *entry = unit->entry;
    const Step *block = unit->block;
    const PhaseKind kind = whole_block_kind(entry);
    const int out = kind == PHASE_POST_BLOCK ? unit->request->plan->head : block->out;
    *draft = start_draft(unit, kind, unit->packed->whole, (BufferUse){0}, tensor_use(unit, out));
    if (kind == PHASE_BLOCK)
        draft->uses[USE_IN] = tensor_use(unit, block->x);
    else if (kind == PHASE_PRE_BLOCK)
        draft->uses[USE_IN] = tensor_use(unit, entry->raw);
    else if (kind == PHASE_DOWN_BLOCK)
        draft->uses[USE_IN] = tensor_use(unit, entry->x);
    else
        use_lower_tensor(unit, draft, USE_IN, entry->x);
    if (entry) {
        draft->uses[USE_ADDEND] = tensor_use(unit, entry->skip);
        draft->uses[USE_ENTRY_OUT] = use_if_observed(unit, entry->out);
        draft->uses[USE_ENTRY_RAW] = use_if_observed(unit, entry->out_raw);
        draft->uses[USE_OUT_RAW] = use_if_observed(unit, block->out_raw);
    }
    assert(kernel_takes_chain(unit->kernel) || (draft->phase.tiles_x | draft->phase.tiles_y) % 2 == 0);
    if (unit->exit && unit->exit->kind == STEP_POOL)
        use_lower_tensor(unit, draft, USE_POOLED, unit->exit->out);
    draft->phase.is_by_window = kernel_takes_chain(unit->kernel);
    return 1;
}

/* The `down` or the merge that leads to 512 or 1024 channels. */
static int draft_wide_entry(const Unit *unit, PhaseDraft *draft)
{
    const Step *entry = unit->entry;
    const BufferUse out = tensor_use(unit, entry->out);
    if (entry->kind == STEP_DOWN) {
        *draft = start_draft(unit, PHASE_WIDE_DOWN, unit->packed->down, tensor_use(unit, entry->x), out);
    } else {
        *draft = start_draft(unit, PHASE_WIDE_MERGE, unit->packed->up, (BufferUse){0}, out);
        use_lower_tensor(unit, draft, USE_IN, entry->x);
        draft->uses[USE_ADDEND] = tensor_use(unit, entry->skip);
    }
    sum_by_parts(draft, entry->part);
    return 1;
}

/*
 * A block of 512 channels, from x to y:
 *
 *     z = the slices' feed-forward of x, through w0, w1 and w2
 *     y = dot(z, w3, x * ffn_scale)
 *     z = window attention of dot(y, qkv)
 *     y = dot(z, proj, y * attn_scale), which is also pooled if the stage ends here
 */
static int draft_sliced_block(const Unit *unit, PhaseDraft *drafts)
{
    const PackedBlock *packed = unit->packed;
    const BufferUse x = tensor_use(unit, unit->block->x);
    const BufferUse y = tensor_use(unit, unit->block->out);
    const BufferUse z = {BUFFER_SLICES, x.size};
    drafts[0] = start_draft(unit, PHASE_SLICED_FEED, packed->feed, x, z);
    drafts[1] = draft_linear(unit, packed->contract, z, x, packed->ffn_scale, y);
    drafts[2] = start_draft(unit, PHASE_WINDOW_HEAD, packed->qkv, y, z);
    drafts[2].phase.is_by_window = true;
    drafts[3] = draft_linear(unit, packed->proj, z, y, packed->attn_scale, y);
    if (unit->exit)
        use_lower_tensor(unit, &drafts[3], USE_POOLED, unit->exit->out);
    return 4;
}

/*
 * A block of the ViT, from x to y:
 *
 *     hidden = act(dot(x, w1)), with four times the channels
 *     y = dot(hidden, w2, x * ffn_scale)
 *     queries, keys and values = dot(y, qkv)
 *     queries = their attention to all the keys and values
 *     y = dot(queries, proj, y * attn_scale)
 */
static int draft_vit_block(const Unit *unit, PhaseDraft *drafts)
{
    const PackedBlock *packed = unit->packed;
    const BufferUse x = tensor_use(unit, unit->block->x);
    const BufferUse y = tensor_use(unit, unit->block->out);
    const BufferUse hidden = {BUFFER_HIDDEN, 4 * x.size};
    const BufferUse queries = {BUFFER_QUERIES, x.size};
    drafts[0] = start_draft(unit, PHASE_EXPAND, packed->feed, x, hidden);
    drafts[1] = draft_linear(unit, packed->contract, hidden, x, packed->ffn_scale, y);
    sum_by_parts(&drafts[1], VIT_W2_PART);

    /*
     * One tile may write the next block's keys while another still reads this block's. It cannot get two
     * blocks ahead, since attention waits for every tile, so the blocks take turns with two buffers.
     */
    const bool is_odd = (unit->block - unit->request->plan->steps) % 2;
    const uint32_t heads = (uint32_t)unit->block->weights->channels / HEAD_CHANNELS;
    const uint32_t chunks = drafts[0].phase.counted_tiles / TILES_PER_KEY_CHUNK;
    const BufferUse keys = {is_odd ? BUFFER_ODD_KEYS : BUFFER_EVEN_KEYS,
                            (size_t)heads * chunks * CHUNK_BYTES};
    drafts[2] = start_draft(unit, PHASE_GLOBAL_QKV, packed->qkv, y, queries);
    drafts[2].uses[USE_KEYS] = keys;
    sum_by_parts(&drafts[2], VIT_QKV_PART);
    const PackedPhase by_head = {.columns = heads, .chunks = chunks};
    drafts[3] = start_draft(unit, PHASE_GLOBAL_HEAD, by_head, queries, queries);
    drafts[3].uses[USE_STREAM] = keys;

    drafts[4] = draft_linear(unit, packed->proj, queries, y, packed->attn_scale, y);
    sum_by_parts(&drafts[4], VIT_PROJ_PART);
    return 5;
}

int unit_draft_phases(const Unit *unit, PhaseDraft drafts[MAX_UNIT_PHASES])
{
    if (!unit->block)
        return draft_wide_entry(unit, drafts);
    if (unit->kernel == KERNEL_SLICED)
        return draft_sliced_block(unit, drafts);
    if (unit->kernel == KERNEL_VIT)
        return draft_vit_block(unit, drafts);
    return draft_whole_block(unit, drafts);
}
