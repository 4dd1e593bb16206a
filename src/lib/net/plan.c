/* Drafts every step and tensor of the U-net, and then keeps those that the wanted tensors are made from. */
#include "net/plan.h"

#include <assert.h>
#include <stdio.h>

#include "base/memory.h"

enum { FIELD_LEVEL = -1, VIT_LEVEL = LEVEL_COUNT - 1, DRAFT_TENSORS = 2 * MAX_STEPS + 1 };

/* The whole graph, made in one walk down the U and up again. The blocks' own parts say where it turns. */
typedef struct {
    const Geometry *geometry;
    int step_count, tensor_count;
    Step steps[MAX_STEPS];
    Tensor tensors[DRAFT_TENSORS];
    int level;
    int x, raw;                           /* what the next step reads */
    int skips[LEVEL_COUNT + 1];           /* by level, from FIELD_LEVEL */
    int phases[LEVEL_COUNT + 1];          /* likewise */
    const Matrix *downs[LEVEL_COUNT + 1]; /* likewise: the way down from each */
} Draft;

static int add_tensor(Draft *draft, Element element, int channels)
{
    const Size size =
        draft->level == FIELD_LEVEL ? draft->geometry->field : draft->geometry->levels[draft->level];
    assert(draft->tensor_count < DRAFT_TENSORS);
    draft->tensors[draft->tensor_count] = (Tensor){.element = element, .size = size, .channels = channels};
    return draft->tensor_count++;
}

static void name_tensor(Draft *draft, int index, const char *name)
{
    Tensor *tensor = &draft->tensors[index];
    snprintf(tensor->name, sizeof tensor->name, "%s", name);
}

static void name_block(Draft *draft, int block)
{
    Tensor *tensor = &draft->tensors[draft->x];
    snprintf(tensor->name, sizeof tensor->name, "block-%d", block);
    tensor->is_boundary = true;
}

static void name_between(Draft *draft, bool is_transition, uint8_t block)
{
    Tensor *tensor = &draft->tensors[draft->x];
    snprintf(tensor->name, sizeof tensor->name, "%s-%d-%d", is_transition ? "transition" : "pooled", block,
             block + 1);
    tensor->is_boundary = is_transition;
}

/* Every step gets both outputs here; plan_build() leaves out those that nothing reads. */
static Step *add_step(Draft *draft, StepKind kind, const BlockWeights *weights, int x, int raw, int channels)
{
    assert(draft->step_count < MAX_STEPS);
    Step *step = &draft->steps[draft->step_count++];
    *step = (Step){.kind = kind, .weights = weights, .x = x, .raw = raw, .skip = NO_TENSOR};
    step->out = draft->x = add_tensor(draft, ELEMENT_E4M3, channels);
    step->out_raw = draft->raw = kind == STEP_POOL ? NO_TENSOR : add_tensor(draft, ELEMENT_HALF, channels);
    return step;
}

static void add_window_block(Draft *draft, const BlockWeights *weights)
{
    const bool reads_raw = weights->channels == HEAD_CHANNELS && (weights->adapter || weights->skip_scale);
    /* A level's blocks take turns with four grids: in place, and shifted both ways, across, or down. */
    const int phase = draft->phases[draft->level + 1]++ % 4;
    Step *step = add_step(draft, STEP_WINDOW_BLOCK, weights, draft->x, reads_raw ? draft->raw : NO_TENSOR,
                          weights->channels);
    step->origin_x = phase == 1 || phase == 2 ? -WINDOW_SIDE / 2 : 0;
    step->origin_y = phase == 1 || phase == 3 ? -WINDOW_SIDE / 2 : 0;
}

static void descend(Draft *draft, const BlockWeights *weights, int block)
{
    assert(draft->level < VIT_LEVEL);
    draft->skips[draft->level + 1] = draft->x;
    draft->downs[draft->level + 1] = &weights->down;
    draft->level++;
    add_step(draft, STEP_POOL, weights, NO_TENSOR, draft->raw, weights->channels);
    if (weights->down.bytes) {
        if (draft->level != VIT_LEVEL)
            name_between(draft, false, (uint8_t)block);
        add_step(draft, STEP_DOWN, weights, draft->x, NO_TENSOR, weights->down.columns);
    }
    if (draft->level != VIT_LEVEL)
        name_between(draft, true, (uint8_t)block);
}

static bool is_zero(const Matrix *matrix)
{
    for (int i = 0; i < matrix->rows * matrix->columns; i++)
        if (matrix->bytes[i] & 0x7f)
            return false;
    return true;
}

static void ascend(Draft *draft, const BlockWeights *weights, PlanScope scope)
{
    assert(draft->level > FIELD_LEVEL);
    draft->level--;
    Step *step = add_step(draft, weights->head ? STEP_POST_MERGE : STEP_MERGE, weights, draft->x, NO_TENSOR,
                          weights->channels);
    step->skip = draft->skips[draft->level + 1];
    if (weights->head) {
        name_tensor(draft, draft->x, "post-merge");
        name_tensor(draft, draft->raw, "post-merge-raw");
        return;
    }
    step->part = weights->feed == FEED_NONE ? EXIT_UP_PART : weights->up.rows;
    /* No block has a bias, so all that lies below a zero `down` is zero too. */
    if (scope == PLAN_HEAD_ONLY && (is_zero(&weights->up) || is_zero(draft->downs[draft->level + 1])))
        step->x = NO_TENSOR;
}

static void add_block(Draft *draft, const BlockWeights *weights, int block, PlanScope scope)
{
    if (weights->adapter)
        add_step(draft, STEP_ADAPTER, weights, NO_TENSOR, draft->raw, weights->channels);
    if (weights->skip_scale)
        ascend(draft, weights, scope);

    if (weights->feed == FEED_VIT)
        add_step(draft, STEP_GLOBAL_BLOCK, weights, draft->x, NO_TENSOR, weights->channels);
    else if (weights->feed != FEED_NONE)
        add_window_block(draft, weights);

    if (weights->head) {
        name_tensor(draft, draft->raw, "post-block-raw");
        add_step(draft, STEP_HEAD, weights, NO_TENSOR, draft->raw, OUTPUT_LANES);
        name_tensor(draft, draft->raw, "head");
        return;
    }
    name_block(draft, block);
    if (weights->adapter || weights->down.bytes)
        descend(draft, weights, block);
}

/* `needed` starts as the tensors that are wanted, and gains all that they are made from. */
static void mark_needed(const Draft *draft, bool needed[DRAFT_TENSORS])
{
    for (int s = draft->step_count - 1; s >= 0; s--) {
        const Step *step = &draft->steps[s];
        if (!needed[step->out] && (step->out_raw == NO_TENSOR || !needed[step->out_raw]))
            continue;
        const int inputs[] = {step->x, step->raw, step->skip};
        for (size_t i = 0; i < COUNT_OF(inputs); i++)
            if (inputs[i] != NO_TENSOR)
                needed[inputs[i]] = true;
    }
}

/* Appends a step of the draft, unless nothing is left for it to write. */
static void keep_step(Plan *plan, Step step, const int numbers[DRAFT_TENSORS])
{
    int *const operands[] = {&step.x, &step.raw, &step.skip, &step.out, &step.out_raw};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (*operands[i] != NO_TENSOR)
            *operands[i] = numbers[*operands[i]];
    if (step.out == NO_TENSOR && step.out_raw == NO_TENSOR)
        return;
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (*operands[i] == NO_TENSOR)
            continue;
        Tensor *tensor = &plan->tensors[*operands[i]];
        tensor->last_step = plan->step_count;
        if (operands[i] == &step.out || operands[i] == &step.out_raw)
            tensor->first_step = plan->step_count;
    }
    plan->steps[plan->step_count++] = step;
}

void plan_build(Plan *plan, const Model *model, const Geometry *geometry, PlanScope scope)
{
    Draft draft = {.geometry = geometry, .level = FIELD_LEVEL};
    const int features = draft.raw = add_tensor(&draft, ELEMENT_HALF, FEATURE_LANES);
    name_tensor(&draft, features, "features");
    for (int block = 0; block < model->block_count; block++)
        add_block(&draft, &model->blocks[block], block, scope);
    const int head = draft.raw;

    bool needed[DRAFT_TENSORS] = {false};
    for (int t = 0; t < draft.tensor_count; t++)
        needed[t] = t == head || (scope == PLAN_ALL_TENSORS && draft.tensors[t].name[0]);
    mark_needed(&draft, needed);

    *plan = (Plan){.geometry = *geometry};
    int numbers[DRAFT_TENSORS] = {0};
    for (int t = 0; t < draft.tensor_count; t++) {
        numbers[t] = needed[t] ? plan->tensor_count : NO_TENSOR;
        if (!needed[t])
            continue;
        assert(plan->tensor_count < MAX_TENSORS);
        plan->tensors[plan->tensor_count++] = draft.tensors[t];
    }
    for (int s = 0; s < draft.step_count; s++)
        keep_step(plan, draft.steps[s], numbers);
    plan->features = numbers[features];
    plan->head = numbers[head];
}

size_t tensor_bytes(const Tensor *tensor)
{
    return size_area(tensor->size) * (size_t)tensor->channels * (tensor->element == ELEMENT_HALF ? 2 : 1);
}

const Tensor *step_result(const Plan *plan, const Step *step)
{
    return &plan->tensors[step->out != NO_TENSOR ? step->out : step->out_raw];
}

static double matrix_weights(const Matrix *matrix)
{
    return (double)matrix->rows * matrix->columns * matrix->count;
}

/* The multiplies for one token that attends to `keys` others. */
static double block_multiplies(const BlockWeights *weights, double keys)
{
    return matrix_weights(&weights->w0) + matrix_weights(&weights->w1) + matrix_weights(&weights->w2) +
           matrix_weights(&weights->w3) + matrix_weights(&weights->qkv) + matrix_weights(&weights->proj) +
           2 * keys * weights->channels;
}

double step_flop(const Plan *plan, const Step *step)
{
    const double tokens = (double)size_area(step_result(plan, step)->size);
    switch (step->kind) {
    case STEP_ADAPTER:
        return 2 * tokens * FEATURE_LANES * HEAD_CHANNELS;
    case STEP_WINDOW_BLOCK:
        return 2 * tokens * block_multiplies(step->weights, WINDOW_TOKENS);
    case STEP_GLOBAL_BLOCK:
        return 2 * tokens * block_multiplies(step->weights, tokens);
    case STEP_DOWN:
        return 2 * tokens * matrix_weights(&step->weights->down);
    case STEP_MERGE:
        if (step->x == NO_TENSOR)
            return 0;
        return 2 * (double)size_area(plan->tensors[step->x].size) * matrix_weights(&step->weights->up);
    case STEP_HEAD:
        return 2 * tokens * HEAD_CHANNELS * OUTPUT_LANES;
    default:
        return 0;
    }
}

double plan_flop(const Plan *plan)
{
    double flop = 0;
    for (int s = 0; s < plan->step_count; s++)
        flop += step_flop(plan, &plan->steps[s]);
    return flop;
}

void step_describe(const Plan *plan, const Step *step, char *text, size_t size)
{
    static const char *const kinds[] = {
        [STEP_ADAPTER] = "adapter",  [STEP_WINDOW_BLOCK] = "window", [STEP_GLOBAL_BLOCK] = "global",
        [STEP_POOL] = "pool",        [STEP_DOWN] = "down",           [STEP_MERGE] = "merge",
        [STEP_POST_MERGE] = "merge", [STEP_HEAD] = "head",
    };
    const Tensor *result = step_result(plan, step);
    snprintf(text, size, "%s %dx%dx%d%s%s", kinds[step->kind], result->size.width, result->size.height,
             result->channels, result->name[0] ? " " : "", result->name);
}
