// dot(input, matrix, residual * scale) by part. Several matrices give their results side by side. If the
// input is wider than one of them, each reads a slice of it; if not, all read the whole.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "network/numbers.glsl"
#include "network/tile.glsl"

#define FIRST_ROW ((int(gl_WorkGroupID.y) + job.first_group) * TILE_ROWS)
#define FIRST_CHANNEL (int(gl_WorkGroupID.x) * TILE_COLUMNS)
#define ROW_COUNT (job.width * job.height)

int quad_at(int row)
{
    return (row * job.channels + FIRST_CHANNEL >> 2) + column_lane();
}

mat4 seeds()
{
    mat4 sums = mat4(0);
    if (job.residual_bytes != 0) {
        vec4 scale = weight_vector(job.residual_scale + FIRST_CHANNEL + 4 * column_lane());
        [[dont_unroll]] for (int i = 0; i < 4; i++) {
            int row = min(FIRST_ROW + row_lane() + 16 * i, ROW_COUNT - 1);
            sums = rotate(sums, half_mul(load_residual(quad_at(row)), scale));
        }
    }
    return sums;
}

mat4 multiply()
{
    uint matrix = uint(FIRST_CHANNEL) / uint(job.matrix_columns);
    int n = FIRST_CHANNEL - int(matrix) * job.matrix_columns + STAGED_CHANNEL;
    int slice = job.input_channels > job.matrix_rows ? int(matrix) * job.matrix_rows : 0;
    int input_group = min(FIRST_ROW + STAGED_ROW, ROW_COUNT - 1) * job.input_channels + slice >> 4;
    int weight = job.matrix + (int(matrix) * job.matrix_rows * job.matrix_columns >> 2) + (n >> 4) * 128 +
                 (n & 7) * 16 + (n >> 3 & 1) * 2 + STAGED_QUAD * 4;
    int last_group = (job.matrix_rows >> 4) - 1;

    uvec2 pair = load_pair(input_group, STAGED_PAIR);
    uint quad = weights[weight];
    mat4 sums = seeds();
    mat4 parts = mat4(0);
    for (int first = 0; first <= last_group; first += job.part >> 4) {
        [[dont_unroll]] for (int group = first; group < first + (job.part >> 4); group++) {
            barrier();
            stage_row(pair);
            stage_column(quad);
            barrier();
            int next = min(group + 1, last_group); // its loads are under way during this one's sums
            pair = load_pair(input_group + next, STAGED_PAIR);
            quad = weights[weight + (next >> 1) * 8 * job.matrix_columns + (next & 1)];
            add_group(sums);
        }
        if (first == 0) {
            parts = sums;
        } else {
            [[unroll]] for (int i = 0; i < 4; i++)
                parts[i] = half_add(parts[i], sums[i]);
        }
        sums = mat4(0);
    }
    return parts;
}

// All of act() but its last two roundings. For no half does the float's rounding in an fma change the result.
vec4 activate(vec4 x)
{
    vec4 b = clamp(x, -4.0, 4.0);
    precise vec4 p = fma(vec4(-0.055908203125), abs(b), vec4(0.447265625));
    p = fma(b, round_normal(p), vec4(0.89453125));
    precise vec4 product = x * round_normal(p);
    return product;
}

vec4 squares(int lane)
{
    return half_fma(gathered(lane), gathered(lane), half_mul(gathered(lane + 4), gathered(lane + 4)));
}

// unit() of each row of the tile, before its last rounding.
mat4 normalize_rows(mat4 rows)
{
    gather_rows(rows);
    if (thread() < TILE_ROWS) {
        vec4 r = half_add(half_add(squares(0), squares(2)), half_add(squares(1), squares(3)));
        r = half_add(r.xyxy, r.zwzw);
        row_scales[thread()] = half_rsqrt(half_add(r.xxxx, r.yyyy)).x;
    }
    return scale_rows(rows);
}

// A query times its head's temperature, and in the ViT first times the half nearest to sqrt(32).
vec4 temper(vec4 unit, int head)
{
    vec4 query = round_half(unit);
    if (job.mode == PRODUCT_GLOBAL_HEADS)
        query = half_mul(query, vec4(5.65625));
    precise vec4 product = query * FLOATS(weights[job.extra + head]);
    return product;
}

void main()
{
    const uint QUERY = 0, VALUE = 2;
    uint role = job.mode >= PRODUCT_WINDOW_HEADS ? gl_WorkGroupID.x % 3 : VALUE;
    fill_decoded();
    mat4 sums = multiply();
    if (role != VALUE)
        sums = normalize_rows(sums);
    int end = min(FIRST_ROW + TILE_ROWS, ROW_COUNT);
    [[dont_unroll]] for (int row = FIRST_ROW + row_lane(); row < end; row += 16) {
        vec4 x = sums[0];
        if (job.mode == PRODUCT_ACTIVATE)
            x = activate(x);
        else if (role == QUERY)
            x = temper(x, int(gl_WorkGroupID.x / 3));
        store(quad_at(row), x);
        sums = rotate(sums, x);
    }
}
