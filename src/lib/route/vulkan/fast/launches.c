/* Turns a plan's steps into launches. A narrow block takes one, with its neighbours; a wide one four or five.
 */
#include <assert.h>

#include "route/vulkan/fast/fast.h"

typedef struct {
    FastProgram *program;
    const Plan *plan;
    const FastStyle *style;
    const Step *step; /* being listed, with its weights' places and its result's size */
    FastPlaces places;
    Size size;
    int channels[MAX_FAST_SLOTS];
    Size sizes[MAX_FAST_SLOTS];
} Lister;

static int cells_of(const Lister *lister, int slot)
{
    return lister->channels[slot] / CELL_SIDE;
}

static uint32_t groups_for(int items, int per_group)
{
    return (uint32_t)((items + per_group - 1) / per_group);
}

static int new_slot(Lister *lister, int channels)
{
    const int slot = lister->program->slot_count++;
    assert(slot < MAX_FAST_SLOTS);
    lister->channels[slot] = channels;
    lister->sizes[slot] = lister->size;
    return slot;
}

static void bind_slot(Lister *lister, FastLaunch *launch, int binding, int slot)
{
    launch->slots[binding] = slot;
    if (slot == NO_TENSOR || slot == lister->plan->features || slot == lister->plan->head)
        return;
    ArenaItem *item = &lister->program->slots[slot];
    item->last = (int)(launch - lister->program->launches);
    if (!item->size)
        item->first = item->last;
    item->size = size_area(lister->sizes[slot]) * (size_t)lister->channels[slot] * sizeof(Half);
}

static FastLaunch *add_launch(Lister *lister, const char *name, int source, int result)
{
    assert(lister->program->launch_count < MAX_FAST_LAUNCHES);
    FastLaunch *launch = &lister->program->launches[lister->program->launch_count++];
    const FastPlaces *places = &lister->places;
    *launch = (FastLaunch){.name = name, .step = lister->step};
    launch->parameters = (struct FastParameters){
        .patches_x = lister->size.width / PATCH_SIDE,
        .patches_y = lister->size.height / PATCH_SIDE,
        .shift_x = -lister->step->origin_x / PATCH_SIDE,
        .shift_y = -lister->step->origin_y / PATCH_SIDE,
        .source_cells = source == NO_TENSOR ? 0 : cells_of(lister, source),
        .result_cells = result == NO_TENSOR ? 0 : cells_of(lister, result),
        .w1 = places->w1,
        .w2 = places->w2,
        .w3 = places->w3,
        .qkv = places->qkv,
        .proj = places->proj,
        .prior = places->prior,
        .temperature = places->temperature,
        .ffn_scale = places->ffn_scale,
        .attn_scale = places->attn_scale,
        .skip_scale = places->skip_scale,
        .up_scale = places->up_scale,
        .adapter = places->adapter,
        .head = places->head,
    };
    for (int binding = 0; binding < FAST_BINDINGS; binding++)
        launch->slots[binding] = NO_TENSOR;
    bind_slot(lister, launch, FAST_SOURCE, source);
    bind_slot(lister, launch, FAST_RESULT, result);
    return launch;
}

static int group_tokens(const Lister *lister, const FastLaunch *launch)
{
    return launch->variant.teams * launch->variant.bands * lister->style->shape.m;
}

static void deal_tokens(const Lister *lister, FastLaunch *launch, int across)
{
    launch->groups[0] = (uint32_t)across;
    launch->groups[1] = groups_for((int)size_area(lister->size), group_tokens(lister, launch));
    launch->groups[2] = 1;
}

static void deal_windows(const Lister *lister, FastLaunch *launch, int across)
{
    const int group_width = group_tokens(lister, launch) / WINDOW_TOKENS * WINDOW_SIDE;
    launch->groups[0] = (uint32_t)across;
    launch->groups[1] = groups_for(lister->size.width - lister->step->origin_x, group_width);
    launch->groups[2] = groups_for(lister->size.height - lister->step->origin_y, WINDOW_SIDE);
}

static void set_other_level(const Lister *lister, FastLaunch *launch, int slot)
{
    launch->parameters.other_patches_x = lister->sizes[slot].width / PATCH_SIDE;
    launch->parameters.other_patches_y = lister->sizes[slot].height / PATCH_SIDE;
}

static double product_flop(const Lister *lister, const Matrix *matrix)
{
    return 2.0 * (double)size_area(lister->size) * matrix->rows * matrix->columns * matrix->count;
}

/* `codes` gets the result rounded to E4M3 and `raw` gets it unrounded. Either may be NO_TENSOR. */
static FastLaunch *add_product(Lister *lister, const char *name, const Matrix *matrix, int place, int source,
                               int codes, int raw)
{
    FastLaunch *launch = add_launch(lister, name, source, codes);
    const int width = matrix->columns / CELL_SIDE;
    bind_slot(lister, launch, FAST_EXTRA, raw);
    launch->parameters.flags =
        (codes == NO_TENSOR ? 0 : WITH_CODES) | (raw == NO_TENSOR ? 0 : WITH_RAW_RESULT);
    launch->parameters.result_cells = width;
    launch->parameters.w1 = place;
    launch->variant = fast_choose_variant(lister->style, FAST_PRODUCT, width, cells_of(lister, source));
    launch->flop = product_flop(lister, matrix);
    deal_tokens(lister, launch, width / launch->variant.cells);
    return launch;
}

static void add_residual(Lister *lister, FastLaunch *product, int residual, int scales)
{
    bind_slot(lister, product, FAST_SKIP, residual);
    product->parameters.flags |= WITH_RESIDUAL;
    product->parameters.ffn_scale = scales;
}

static int add_experts(Lister *lister, int source)
{
    const BlockWeights *weights = lister->step->weights;
    const int z = new_slot(lister, weights->channels);
    FastLaunch *launch = add_launch(lister, "experts", source, z);
    launch->parameters.hidden_cells = weights->w1.columns / CELL_SIDE;
    launch->variant = fast_choose_variant(lister->style, FAST_EXPERTS, launch->parameters.hidden_cells,
                                          weights->w1.rows / CELL_SIDE);
    launch->variant.is_sliced = weights->feed == FEED_SLICED;
    launch->flop = product_flop(lister, &weights->w1) + product_flop(lister, &weights->w2);
    deal_tokens(lister, launch, weights->w1.count);
    return z;
}

/* Returns the slot of y. */
static int add_feed_forward(Lister *lister)
{
    const BlockWeights *weights = lister->step->weights;
    const FastPlaces *places = &lister->places;
    const int x = lister->step->x;
    const int y = new_slot(lister, weights->channels);
    FastLaunch *last = NULL;
    if (weights->feed == FEED_VIT) {
        const int hidden = new_slot(lister, weights->w1.columns);
        add_product(lister, "w1", &weights->w1, places->w1, x, hidden, NO_TENSOR)->parameters.flags |=
            WITH_ACTIVATION;
        last = add_product(lister, "w2", &weights->w2, places->w2, hidden, y, NO_TENSOR);
    } else {
        int u = x;
        if (weights->feed == FEED_SLICED) {
            u = new_slot(lister, weights->channels);
            add_product(lister, "w0", &weights->w0, places->w0, x, u, NO_TENSOR);
        }
        last = add_product(lister, "w3", &weights->w3, places->w3, add_experts(lister, u), y, NO_TENSOR);
    }
    add_residual(lister, last, x, places->ffn_scale);
    return y;
}

/* Returns the slot of the heads' results. */
static int add_attention(Lister *lister, int y)
{
    const BlockWeights *weights = lister->step->weights;
    const int heads = weights->channels / HEAD_CHANNELS;
    const double tokens = (double)size_area(lister->size);
    const bool is_global = weights->feed == FEED_VIT;
    const int attended = new_slot(lister, weights->channels);
    const int t = is_global ? new_slot(lister, weights->qkv.columns) : attended;
    FastLaunch *launch = add_launch(lister, "heads", y, t);
    launch->variant = fast_choose_variant(lister->style, FAST_HEADS, 0, cells_of(lister, y));
    launch->flop = product_flop(lister, &weights->qkv);
    if (is_global) {
        launch->parameters.flags = WITH_ALL_KEYS;
        deal_tokens(lister, launch, heads);
        launch = add_launch(lister, "attention", t, attended);
        launch->variant = fast_choose_variant(lister->style, FAST_GLOBAL, 1, 1);
    }
    (is_global ? deal_tokens : deal_windows)(lister, launch, heads);
    launch->flop += 4 * tokens * (is_global ? tokens : WINDOW_TOKENS) * weights->channels;
    return attended;
}

static void add_wide_block(Lister *lister)
{
    const Step *step = lister->step;
    const int y = add_feed_forward(lister);
    FastLaunch *launch = add_product(lister, "proj", &step->weights->proj, lister->places.proj,
                                     add_attention(lister, y), step->out, step->out_raw);
    add_residual(lister, launch, y, lister->places.attn_scale);
}

/* Returns the slot that a merge grows, or NO_TENSOR. `up` is applied before the growing, to a quarter as
 * much. */
static int add_way_up(Lister *lister, const Step *merge)
{
    if (merge->kind == STEP_POST_MERGE || merge->x == NO_TENSOR)
        return merge->x;
    const Size size = lister->size;
    lister->size = lister->sizes[merge->x];
    const int below = new_slot(lister, merge->weights->channels);
    add_product(lister, "up", &merge->weights->up, lister->places.up, merge->x, NO_TENSOR, below);
    lister->size = size;
    return below;
}

static FastLaunch *add_merging_launch(Lister *lister, const char *name, const Step *merge, int result)
{
    const int below = add_way_up(lister, merge);
    FastLaunch *launch = add_launch(lister, name, below, result);
    bind_slot(lister, launch, FAST_SKIP, merge->skip);
    launch->parameters.flags = WITH_MERGE | (below == NO_TENSOR ? 0 : WITH_BELOW);
    if (below != NO_TENSOR)
        set_other_level(lister, launch, below);
    return launch;
}

static void add_resize(Lister *lister)
{
    const Step *step = lister->step;
    FastLaunch *launch = NULL;
    if (step->kind == STEP_POOL) {
        launch = add_launch(lister, "resize", step->raw, step->out);
        launch->parameters.flags = WITH_POOL;
        set_other_level(lister, launch, step->raw);
    } else {
        launch = add_merging_launch(lister, "resize", step, step->out);
    }
    launch->variant = fast_choose_variant(lister->style, FAST_RESIZE, 1, 1);
    launch->groups[0] = 1;
    launch->groups[1] = (uint32_t)launch->parameters.patches_x;
    launch->groups[2] = (uint32_t)launch->parameters.patches_y;
}

/* Whether the block beside it takes this step along. */
static bool is_taken_along(const Step *step)
{
    return step->weights->channels == HEAD_CHANNELS && step->kind != STEP_WINDOW_BLOCK &&
           step->kind != STEP_DOWN;
}

static void add_narrow_block(Lister *lister)
{
    const Step *step = lister->step;
    const Step *before = step[-1].weights == step->weights && is_taken_along(step - 1) ? step - 1 : NULL;
    const Step *after = step[1].weights == step->weights && is_taken_along(step + 1) ? step + 1 : NULL;
    const bool has_head = after && after->kind == STEP_HEAD;
    const int result = has_head ? after->out_raw : step->out;
    FastLaunch *launch = before && before->kind != STEP_ADAPTER
                             ? add_merging_launch(lister, "block", before, result)
                             : add_launch(lister, "block", before ? before->raw : step->x, result);
    struct FastParameters *parameters = &launch->parameters;
    parameters->flags |= (before && before->kind == STEP_ADAPTER ? WITH_ADAPTER : 0) |
                         (has_head ? WITH_HEAD : 0) | (step->out == NO_TENSOR ? 0 : WITH_CODES);
    if (after && after->kind == STEP_POOL) {
        assert(!(parameters->flags & WITH_MERGE)); /* each needs the other level's size */
        parameters->flags |= WITH_POOL;
        bind_slot(lister, launch, FAST_EXTRA, after->out);
        set_other_level(lister, launch, after->out);
    } else if (!after && step->out_raw != NO_TENSOR) {
        parameters->flags |= WITH_RAW_RESULT;
        bind_slot(lister, launch, FAST_EXTRA, step->out_raw);
    }
    parameters->result_cells = step->weights->channels / CELL_SIDE;
    launch->variant = fast_choose_variant(lister->style, FAST_BLOCK, parameters->result_cells, CELL_SIDE);
    launch->flop = step_flop(lister->plan, step);
    deal_windows(lister, launch, 1);
}

static void add_step(Lister *lister, const Step *step)
{
    const BlockWeights *weights = step->weights;
    lister->step = step;
    lister->places = fast_weights_places(weights);
    lister->size = step_result(lister->plan, step)->size;
    assert(lister->size.width % PATCH_SIDE == 0 && lister->size.height % PATCH_SIDE == 0);
    const bool is_narrow =
        weights->feed != FEED_SLICED && weights->channels <= fast_widest_block(lister->style);
    if (step->kind == STEP_WINDOW_BLOCK && is_narrow)
        add_narrow_block(lister);
    else if (step->kind == STEP_WINDOW_BLOCK || step->kind == STEP_GLOBAL_BLOCK)
        add_wide_block(lister);
    else if (step->kind == STEP_DOWN)
        add_product(lister, "down", &weights->down, lister->places.down, step->x, step->out, NO_TENSOR);
    else if (!is_taken_along(step))
        add_resize(lister);
}

void fast_list_launches(FastProgram *program, const Plan *plan, const FastStyle *style)
{
    Lister lister = {.program = program, .plan = plan, .style = style};
    program->plan = plan;
    program->slot_count = plan->tensor_count;
    for (int tensor = 0; tensor < plan->tensor_count; tensor++) {
        lister.channels[tensor] = plan->tensors[tensor].channels;
        lister.sizes[tensor] = plan->tensors[tensor].size;
    }
    for (int step = 0; step < plan->step_count; step++)
        add_step(&lister, &plan->steps[step]);
}
