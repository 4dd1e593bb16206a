/* A block: feed-forward, the heads' q, k and v, attention, and the projection back. */
#include "base/memory.h"
#include "route/reference/work.h"

static void quantize_all(const Half *values, int count, E4m3 *codes)
{
    for (int i = 0; i < count; i++)
        codes[i] = quantize(values[i]);
}

/* result = dot(act(dot(x, w1[expert])), w2[expert], seed) by part */
static void perceptron(const StepWork *work, const E4m3 *x, int expert, const Half *seed, int part,
                       Half *result)
{
    Half hidden[MAX_HIDDEN];
    E4m3 active[MAX_HIDDEN];
    work_dot(work, x, &work->w1, expert, NULL, 0, hidden);
    for (int n = 0; n < work->weights->w1.columns; n++)
        active[n] = activation(hidden[n]);
    work_dot(work, active, &work->w2, expert, seed, part, result);
}

/* result = dot(z, w3, seed), with z the experts' results side by side. Expert e reads x + e * stride. */
static void mix_experts(const StepWork *work, const E4m3 *x, size_t stride, const Half *seed, Half *result)
{
    const Matrix *w2 = &work->weights->w2;
    Half joined[MAX_BLOCK_CHANNELS] = {0};
    E4m3 z[MAX_BLOCK_CHANNELS];
    for (int e = 0; e < w2->count; e++)
        perceptron(work, x + (size_t)e * stride, e, NULL, 0, joined + (size_t)e * (size_t)w2->columns);
    quantize_all(joined, w2->count * w2->columns, z);
    work_dot(work, z, &work->w3, 0, seed, 0, result);
}

static void feed_forward(const StepWork *work, const E4m3 *x, const Half *raw, Half *y)
{
    const BlockWeights *weights = work->weights;
    const int channels = weights->channels;
    Half seed[MAX_BLOCK_CHANNELS];
    for (int c = 0; c < channels; c++)
        seed[c] = half_mul(raw ? raw[c] : e4m3_to_half(x[c]), weights->ffn_scale[c]);

    if (weights->feed == FEED_EXPERTS) {
        mix_experts(work, x, 0, seed, y);
    } else if (weights->feed == FEED_SLICED) {
        E4m3 u[MAX_BLOCK_CHANNELS];
        work_dot(work, x, &work->w0, 0, NULL, 0, y);
        quantize_all(y, channels, u);
        mix_experts(work, u, (size_t)weights->w1.rows, seed, y);
    } else {
        perceptron(work, x, 0, seed, weights->feed == FEED_VIT ? VIT_W2_PART : 0, y);
    }

    if (weights->feed != FEED_DENSE)
        for (int c = 0; c < channels; c++)
            y[c] = e4m3_to_half(quantize(y[c]));
}

/* Turns one head's share of t into its q, k and v. */
static void prepare_head(const Half *t, Half temperature, bool is_global, E4m3 *head)
{
    Half unit[HEAD_CHANNELS];
    unit_vector(t, unit);
    for (int c = 0; c < HEAD_CHANNELS; c++) {
        const Half scaled = is_global ? half_mul(unit[c], half_from_double(5.65625)) : unit[c];
        head[QUERY + c] = quantize(half_mul(scaled, temperature));
    }
    unit_vector(t + KEY, unit);
    quantize_all(unit, HEAD_CHANNELS, head + KEY);
    quantize_all(t + VALUE, HEAD_CHANNELS, head + VALUE);
}

static void before_attention(void *context, size_t token, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const int channels = work->weights->channels;
    const bool is_global = work->weights->feed == FEED_VIT;
    const size_t first = token * (size_t)channels;
    Half *y = work->y + first;
    feed_forward(work, work->tensors->x + first, work->tensors->raw ? work->tensors->raw + first : NULL, y);

    E4m3 codes[MAX_BLOCK_CHANNELS];
    Half t[3 * MAX_BLOCK_CHANNELS];
    quantize_all(y, channels, codes);
    work_dot(work, codes, &work->qkv, 0, NULL, is_global ? VIT_QKV_PART : 0, t);
    for (int h = 0; h < channels / HEAD_CHANNELS; h++)
        prepare_head(t + (size_t)h * HEAD_SIZE, work->weights->temperature[h], is_global,
                     work_head(work, token, h));
}

static void after_attention(void *context, size_t token, int worker)
{
    (void)worker;
    const StepWork *work = context;
    const int channels = work->weights->channels;
    const size_t first = token * (size_t)channels;
    Half out[MAX_BLOCK_CHANNELS];
    for (int c = 0; c < channels; c++)
        out[c] = half_mul(work->y[first + c], work->weights->attn_scale[c]);
    work_dot(work, work->attended + first, &work->proj, 0, out,
             work->weights->feed == FEED_VIT ? VIT_PROJ_PART : 0, out);
    work_store(work, token, channels, out);
}

bool work_run_block(StepWork *work, Pool *pool, Error *error)
{
    const size_t tokens = size_area(work->tensors->size);
    const size_t elements = tokens * (size_t)work->weights->channels;
    work->y = memory_new(elements, sizeof *work->y, error);
    work->heads = memory_new(elements, 3, error);
    work->attended = memory_new(elements, 1, error);
    if (!work->y || !work->heads || !work->attended)
        return false;
    pool_run(pool, tokens, before_attention, work);
    if (work->step->kind == STEP_WINDOW_BLOCK)
        work_attend_windows(work, pool);
    else if (!work_attend_globally(work, pool, error))
        return false;
    pool_run(pool, tokens, after_attention, work);
    return true;
}
