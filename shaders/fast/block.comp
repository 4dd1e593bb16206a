// A whole window block of CELLS * 16 channels. Only keys and values leave the registers.
#version 460
#extension GL_GOOGLE_include_directive : require

#define STAGE_PIECES WINDOW_PIECES
#include "fast/common.glsl"
#include "fast/attention.glsl"
#include "fast/places.glsl"
#include "fast/ends.glsl"

const int HIDDEN_CELLS = 8, HEADS = CELLS / HEAD_CELLS;
const bool IS_DENSE = CELLS == HEAD_CELLS; // 32 channels: one perceptron, whose result is not rounded

// The block's state: the left factor of the products that read all channels, and the sum that they lead to.
Factor factors[CELLS];
Sum sums[CELLS];

void start_from(Tile codes, Tile residual, int scales, int cell)
{
    factors[cell] = as_factor(codes);
    sums[cell] = residual_sum(residual, scales, cell);
}

void read_input(Tokens tokens)
{
    if (IS_DENSE && has(WITH_ADAPTER | WITH_MERGE)) {
        Tile raw[HEAD_CELLS];
        if (has(WITH_ADAPTER))
            adapt_features(raw);
        else
            merge_levels(raw);
        FOR(c, HEAD_CELLS) start_from(quantized(raw[c]), raw[c], job.ffn_scale, c);
        return;
    }
    // No block has a bias, so a token that is zero here has the zero key and value that one outside must have.
    FOR(c, CELLS) {
        Tile x = source_tile(tokens, c);
        clear_outside(x, tokens);
        start_from(x, x, job.ffn_scale, c);
    }
}

Tile project(int matrix, int column)
{
    Sum sum = zero_sum();
    FOR(c, CELLS) add_product(sum, factors[c], weights_place(matrix, CELLS, c, column));
    return end_sum(sum);
}

void add_perceptron(inout Sum z[HEAD_CELLS], int expert)
{
    [[dont_unroll]] for (int first = 0; first < HIDDEN_CELLS; first += UNROLL) {
        FOR(turn, UNROLL) {
            const Factor hidden = as_factor(activated(project(job.w1, expert * HIDDEN_CELLS + first + turn)));
            FOR(c, HEAD_CELLS)
                add_product(z[c], hidden, weights_place(job.w2, HIDDEN_CELLS, first + turn, expert * HEAD_CELLS + c));
        }
    }
}

// Adds what 32 channels, of an expert or a head, give to all the channels.
void spread(Tile codes[HEAD_CELLS], int matrix, int index)
{
    FOR(k, HEAD_CELLS) {
        const Factor factor = as_factor(codes[k]);
        FOR(c, CELLS) add_product(sums[c], factor, weights_place(matrix, CELLS, index * HEAD_CELLS + k, c));
    }
}

void feed_forward()
{
    if (IS_DENSE) {
        Sum y[HEAD_CELLS] = {sums[0], sums[1]};
        add_perceptron(y, 0);
        FOR(c, HEAD_CELLS) sums[c] = y[c];
        return;
    }
    [[dont_unroll]] for (int expert = 0; expert < HEADS; expert++) {
        Sum z[HEAD_CELLS] = {zero_sum(), zero_sum()};
        add_perceptron(z, expert);
        spread(Tile[](quantized(end_sum(z[0])), quantized(end_sum(z[1]))), job.w3, expert);
    }
}

void add_head(int head)
{
    Tile low = project(job.qkv, head * HEAD_TILES + KEY), high = project(job.qkv, head * HEAD_TILES + KEY + 1);
    finish_key(low, high);
    barrier();
    stage_tile(low, 0);
    stage_tile(high, 1);
    FOR(c, HEAD_CELLS) stage_tile(quantized(project(job.qkv, head * HEAD_TILES + VALUE + c)), HEAD_CELLS + c);

    low = project(job.qkv, head * HEAD_TILES + QUERY);
    high = project(job.qkv, head * HEAD_TILES + QUERY + 1);
    finish_query(low, high, head, false);
    barrier();
    Tile attended[HEAD_CELLS];
    attend_in_window(Factor[](as_factor(low), as_factor(high)), head, attended);
    spread(attended, job.proj, head);
}

void write_output(Tokens tokens)
{
    const Tile first[HEAD_CELLS] = {end_sum(sums[0]), end_sum(sums[1])};
    if (IS_DENSE && has(WITH_HEAD)) {
        write_head(first);
        return;
    }
    if (has(WITH_CODES))
        FOR(c, CELLS) store_result(quantized(end_sum(sums[c])), tokens, c);
    if (IS_DENSE && has(WITH_POOL))
        write_pool(first);
    if (!IS_DENSE && has(WITH_RAW_RESULT))
        FOR(c, CELLS) store_raw(end_sum(sums[c]), tokens, c);
}

void main()
{
    const Tokens tokens = window_tokens();
    read_input(tokens);
    feed_forward();
    FOR(c, CELLS) {
        const Tile y = end_sum(sums[c]);
        const Tile codes = quantized(y);
        if (IS_DENSE)
            start_from(codes, y, job.attn_scale, c);
        else
            start_from(codes, codes, job.attn_scale, c);
    }
    [[dont_unroll]] for (int head = 0; head < HEADS; head++)
        add_head(head);
    write_output(tokens);
}
