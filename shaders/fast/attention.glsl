// One head's attention. Its share of t is six tiles: two each of q, k and v.

const int QUERY = 0, KEY = 2, VALUE = 4, HEAD_TILES = 6, KEY_CELLS = WINDOW_TOKENS / CELL_SIDE;

void make_unit(inout Tile low, inout Tile high)
{
    Tile scale;
    MAP(scale, fma(AT(low), AT(low), AT(high) * AT(high)))
    scale = sum_across(scale);
    MAP(scale, inverse_length(AT(scale)))
    MAP(low, AT(low) * AT(scale))
    MAP(high, AT(high) * AT(scale))
}

void finish_query(inout Tile low, inout Tile high, int head, bool is_global)
{
    const f16vec2 temperature = unpackFloat2x16(weights[job.temperature + head].x);
    const f16vec2 gain = is_global ? PAIR(5.65625) : PAIR(1.0);
    make_unit(low, high);
    MAP(low, quantize(AT(low) * gain * temperature))
    MAP(high, quantize(AT(high) * gain * temperature))
}

void finish_key(inout Tile low, inout Tile high)
{
    make_unit(low, high);
    MAP(low, round_to_e4m3(AT(low)))
    MAP(high, round_to_e4m3(AT(high)))
}

// Of the 16 keys from 16 * `cell` on. The stage holds each token's key, and then its value.
Tile score_keys(Sum seed, Factor query[HEAD_CELLS], int cell)
{
    FOR(c, HEAD_CELLS) add_scores(seed, query[c], stage_place(cell * CELL_SIDE, 2 * c));
    return end_sum(seed);
}

void mix_values(inout Sum mixed[HEAD_CELLS], Tile shares, int cell)
{
    const Factor factor = as_factor(shares);
    FOR(c, HEAD_CELLS) add_values(mixed[c], factor, stage_place(cell * CELL_SIDE, 2 * (HEAD_CELLS + c)));
}

// The weights hold it as [head][16 keys][query][key].
Sum prior_sum(int head, int cell)
{
    Tile prior;
    LOAD_TILE(prior, weights, job.prior + ((head * KEY_CELLS + cell) * WINDOW_TOKENS + number_in_window(band)) * 2, 2);
    return start_sum(prior);
}

// The window's keys and values must be on the stage.
void attend_in_window(Factor query[HEAD_CELLS], int head, out Tile attended[HEAD_CELLS])
{
    Tile e[KEY_CELLS];
    FOR(cell, KEY_CELLS) {
        const Tile scores = score_keys(prior_sum(head, cell), query, cell);
        MAP(e[cell], exp_window(AT(scores)))
    }
    Tile scale;
    MAP(scale, (AT(e[0]) + AT(e[1])) + (AT(e[2]) + AT(e[3])))
    scale = sum_across(scale);
    MAP(scale, reciprocal(AT(scale)))

    // RDNA3 loads values one by one. If their 128 addresses were the same for every head, they would be kept in
    // registers, and spill. A zero that the compiler cannot see makes them differ.
    const int first = CHAINS ? 0 : job.zero * head;
    Sum mixed[HEAD_CELLS] = {zero_sum(), zero_sum()};
    FOR(cell, KEY_CELLS) {
        MAP(e[cell], round_to_e4m3(AT(e[cell]) * AT(scale)))
        mix_values(mixed, e[cell], first + cell);
    }
    FOR(c, HEAD_CELLS) attended[c] = quantized(end_sum(mixed[c]));
}
