// One head's attention for 64 queries: a window, or a run of the ViT's tokens. The input is as qkv gives it.
// A thread scores keys column_lane() + 8j, which are those that sum64 adds first.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "network/numbers.glsl"
#include "network/tile.glsl"

const int QUERY = 0, KEY = 2, VALUE = 4, HEAD_GROUPS = 6; // in groups of 16 channels
const int OUTSIDE = -1;

#define HEAD int(gl_WorkGroupID.x)
#define OWN_RUN (int(gl_WorkGroupID.y) + job.first_group)
#define IS_GLOBAL (job.mode == ATTENTION_GLOBAL)
#define TOKEN_COUNT (job.width * job.height)

ivec2 corner; // of the window

int token_of(int run, int number)
{
    if (IS_GLOBAL)
        return 64 * run + number < TOKEN_COUNT ? 64 * run + number : OUTSIDE;
    ivec2 at = corner + ivec2((number >> 2 & 4) | (number & 3), (number >> 3 & 4) | (number >> 2 & 3));
    return all(lessThan(uvec2(at), uvec2(job.width, job.height))) ? at.y * job.width + at.x : OUTSIDE;
}

// Negative for a token that is OUTSIDE.
int group_of(int token, int group)
{
    return token * (job.input_channels >> 4) + HEAD * HEAD_GROUPS + group;
}

// exp_global or exp_window of base/arithmetic.c: the slope, the offset and the bounds. The last three are
// raised by 8192, where a float's last bit is 1/1024, so that the fma's only rounding is that to a half
// in [1, 2).
vec4 exponential(vec4 score)
{
    vec4 terms = IS_GLOBAL ? vec4(0.08953857421875, 8193.708984375, 8193.439453125, 8193.9775390625)
                           : vec4(0.044921875, 8193.30078125, 8193.03125, 8193.5693359375);
    precise vec4 t = fma(score, terms.xxxx, terms.yyyy);
    t = mix(clamp(t, terms.z, terms.w), terms.zzzz, is_nan(score));
    return FLOATS(((BITS(t) & 0x3ffu) << (IS_GLOBAL ? 17 : 18)) + (112u << 23));
}

// e for 32 keys of a run.
mat4 score(int run, int first_key)
{
    mat4 sums = mat4(0);
    if (!IS_GLOBAL) {
        int prior = job.extra + (HEAD * 64 + row_lane()) * 64 + first_key + column_lane();
        [[unroll]] for (int i = 0; i < 4; i++)
            [[unroll]] for (int j = 0; j < 4; j++)
                sums[i][j] = FLOATS(weights[prior + 16 * 64 * i + 8 * j]);
    }
    int query = group_of(token_of(OWN_RUN, STAGED_ROW), QUERY);
    int key = group_of(token_of(run, first_key + STAGED_COLUMN), KEY);
    [[dont_unroll]] for (int group = 0; group < 2; group++) {
        uvec2 row = load_pair(query + group, STAGED_PAIR);
        uvec2 column = load_pair(key + group, STAGED_QUAD >> 1);
        barrier();
        stage_row(row);
        stage_column(quad_of(column, STAGED_QUAD));
        barrier();
        add_group(sums);
    }
    [[unroll]] for (int i = 0; i < 4; i++)
        sums[i] = exponential(sums[i]);
    return sums;
}

// Every e is a normal half, and 64 of them cannot overflow.
vec4 add_normal(vec4 a, vec4 b)
{
    precise vec4 sum = a + b;
    return round_normal(sum);
}

// Thread number `row` gets that row's sum, four times over.
vec4 sum64(mat4 low, mat4 high)
{
    low = transpose(low);
    high = transpose(high);
    vec4 t = add_normal(add_normal(low[0], low[1]), add_normal(low[2], low[3]));
    t = add_normal(add_normal(t, add_normal(high[0], high[1])), add_normal(high[2], high[3]));
    gather_rows(mat4(t.xxxx, t.yyyy, t.zzzz, t.wwww));
    if (thread() >= TILE_ROWS)
        return vec4(0);
    vec4 even = gathered(0).xxxx, odd = gathered(1).xxxx;
    [[unroll]] for (int g = 2; g < 8; g += 2) {
        even = add_normal(even, gathered(g).xxxx);
        odd = add_normal(odd, gathered(g + 1).xxxx);
    }
    return add_normal(even, odd);
}

uint value_code(int run, int key)
{
    int group = group_of(token_of(run, key), VALUE);
    return group < 0 ? 0u : inputs[4 * group + (STAGED_CHANNEL >> 2)] >> 8 * (STAGED_CHANNEL & 3) & 0xffu;
}

// sums = dot(Q(shares), values, sums), for 32 keys of a run.
void weigh(inout mat4 sums, mat4 shares, int run, int first_key)
{
    shares = transpose(shares);
    [[dont_unroll]] for (int group = 0; group < 2; group++) {
        int key = first_key + 16 * group + 2 * STAGED_QUAD;
        uint quad = value_code(run, key) | value_code(run, key + 1) << 8 | value_code(run, key + 8) << 16 |
                    value_code(run, key + 9) << 24;
        barrier();
        uvec4 low = quantize(shares[0]), high = quantize(shares[1]);
        [[unroll]] for (int i = 0; i < 4; i++)
            stage_terms(row_lane() + 16 * i, column_lane(), uvec2(low[i], high[i]));
        stage_column(quad);
        barrier();
        add_group(sums);
        shares = mat4(shares[2], shares[3], shares[0], shares[1]);
    }
}

void set_row_scale(vec4 total)
{
    if (thread() < TILE_ROWS)
        row_scales[thread()] = half_rcp(total).x;
}

void main()
{
    uint across = uint(job.width - job.origin_x + 7) / 8;
    corner = 8 * ivec2(uint(OWN_RUN) % across, uint(OWN_RUN) / across) + ivec2(job.origin_x, job.origin_y);
    fill_decoded();

    int run_count = IS_GLOBAL ? TOKEN_COUNT + 63 >> 6 : 1;
    mat4 sums = mat4(0);
    vec4 total = vec4(0);
    for (int run = 0; run < run_count; run++) {
        mat4 low, high = mat4(0);
        [[dont_unroll]] for (int first_key = 0; first_key < 64; first_key += 32) {
            low = high;
            high = score(run, first_key);
        }
        total = half_add(total.xxxx, sum64(low, high).xxxx);
        if (!IS_GLOBAL) {
            set_row_scale(total);
            low = scale_rows(low);
            high = scale_rows(high);
        }
        [[dont_unroll]] for (int first_key = 0; first_key < 64; first_key += 32) {
            weigh(sums, low, run, first_key);
            low = high;
        }
    }
    if (IS_GLOBAL) {
        set_row_scale(half_add(total, -half_mul(exponential(vec4(0)), vec4(64 * run_count - TOKEN_COUNT))));
        sums = scale_rows(sums);
    }
    [[dont_unroll]] for (int i = 0; i < 4; i++) {
        int token = token_of(OWN_RUN, row_lane() + 16 * i);
        if (token != OUTSIDE)
            store((token * job.channels >> 2) + 8 * HEAD + column_lane(), sums[0]);
        sums = rotate(sums, sums[0]);
    }
}
