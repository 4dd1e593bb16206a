// One group of 16 of the ada matrix product, for a tile of 64 rows and 32 columns.
// A thread sums rows row_lane() + 16i and columns column_lane() + 8j, in sums[i][j].
//
// A multiply-add takes four float instructions, and no conversion or integer maximum, which are slower:
//  - One finds the group's exponent. Each factor has a `power`, 256 to its exponent, and 16 products of powers
//    cannot add up to the next power of 256, so their sum shows the largest.
//  - Three add the product, truncated. The sum is kept so large that its last bit is the group's unit, and a
//    product's magnitude goes in less nearly half a unit, so that rounding to nearest truncates it.

// Operands lie in quads. Quad t of a group holds its terms 2t, 2t + 1, 2t + 8 and 2t + 9, as the weights do.
const int ROW_STRIDE = TILE_ROWS + 2; // spreads the stores over the banks
const int COLUMNS = 4 * ROW_STRIDE;
const int POWERS = COLUMNS + 4 * TILE_COLUMNS;

shared vec4 staged[2 * POWERS];
shared vec2 decoded[256]; // each code's value and power
shared float row_scales[TILE_ROWS];

int thread()
{
    return int(gl_LocalInvocationIndex);
}

// Neighbouring threads share a row or a column, which halves the time that their loads take.
int row_lane()
{
    return (thread() >> 3 & 14) | (thread() & 1);
}

int column_lane()
{
    return thread() >> 1 & 7;
}

void fill_decoded()
{
    if (thread() < 64) {
        vec4 values = unpack_codes(0x03020100u + 0x04040404u * uint(thread()));
        uvec4 exponents = BITS(max(binade(values), LEAST_NORMAL_E4M3)) - (127u << 23);
        vec4 powers = mix(FLOATS(exponents * 8u + (116u << 23)), vec4(0), equal(values, vec4(0)));
        [[unroll]] for (int i = 0; i < 4; i++)
            decoded[4 * thread() + i] = vec2(values[i], powers[i]);
    }
}

void stage(int place, uint quad)
{
    uvec4 codes = bytes_of(quad);
    vec2 a = decoded[codes.x], b = decoded[codes.y], c = decoded[codes.z], d = decoded[codes.w];
    staged[place] = vec4(a.x, b.x, c.x, d.x);
    staged[POWERS + place] = vec4(a.y, b.y, c.y, d.y);
}

// The two words of a group that hold quads 2 * pair and 2 * pair + 1. Nothing is read for a negative `group`.
uvec2 load_pair(int group, int pair)
{
    return group < 0 ? uvec2(0) : uvec2(inputs[4 * group + pair], inputs[4 * group + pair + 2]);
}

uint quad_of(uvec2 pair, int t)
{
    uvec2 halves = pair >> (16 * (t & 1));
    return (halves.x & 0xffffu) | halves.y << 16;
}

// Each thread stages one pair of one row, and one quad of one column.
#define STAGED_ROW (thread() >> 1)
#define STAGED_PAIR (thread() & 1)
#define STAGED_COLUMN (thread() & 31)
#define STAGED_QUAD (thread() >> 5)

// The channel that stands in the staged column, if sums[i] is to hold four neighbouring channels.
#define STAGED_CHANNEL (4 * (thread() & 7) + (thread() >> 3 & 3))

void stage_row(uvec2 pair)
{
    stage(2 * STAGED_PAIR * ROW_STRIDE + STAGED_ROW, quad_of(pair, 0));
    stage((2 * STAGED_PAIR + 1) * ROW_STRIDE + STAGED_ROW, quad_of(pair, 1));
}

void stage_column(uint quad)
{
    stage(COLUMNS + thread(), quad);
}

// Quad t of the thread's rows: rows[i][k].
mat4 load_rows(int plane, int t)
{
    int first = plane + t * ROW_STRIDE + row_lane();
    return mat4(staged[first], staged[first + 16], staged[first + 32], staged[first + 48]);
}

// Quad t of the thread's columns: columns[k][j].
mat4 load_columns(int plane, int t)
{
    int first = plane + COLUMNS + t * TILE_COLUMNS + column_lane();
    return transpose(mat4(staged[first], staged[first + 8], staged[first + 16], staged[first + 24]));
}

// A compiler may reorder a chain of fma(). If the self-test shows that it has, the host turns this off.
layout(constant_id = 0) const bool USES_FMA = true;

vec4 mul_add(vec4 a, vec4 b, vec4 c)
{
    precise vec4 apart = a * b + c;
    return USES_FMA ? fma(a, b, c) : apart;
}

vec4 signs_of(vec4 x)
{
    return with_sign(vec4(job.one), BITS(x));
}

void add_group(inout mat4 sums)
{
    mat4 powers = mat4(0);
    [[dont_unroll]] for (int t = 0; t < 4; t++) {
        mat4 rows = load_rows(POWERS, t);
        mat4 columns = load_columns(POWERS, t);
        [[unroll]] for (int k = 0; k < 4; k++)
            [[unroll]] for (int i = 0; i < 4; i++)
                powers[i] = fma(vec4(rows[i][k]), columns[k], powers[i]);
    }

    // The unit is top / 8192. A product has 8 bits, so 255/512 of a unit is near enough to a half.
    precise mat4 margins;
    precise mat4 totals;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec4 largest = FLOATS((BITS(powers[i]) >> 3) + (114u << 23));
        vec4 top = binade(min(max(largest, abs(sums[i])), 65536.0));
        vec4 units = trunc(sums[i] * FLOATS((267u << 23) - BITS(top)));
        margins[i] = top * (-255.0 / 512.0 / 8192.0);
        totals[i] = fma(units, vec4(1.0 / 8192.0), vec4(1530.0)) * top;
    }

    [[dont_unroll]] for (int t = 0; t < 4; t++) {
        mat4 rows = load_rows(0, t);
        mat4 columns = load_columns(0, t);
        [[unroll]] for (int k = 0; k < 4; k++) {
            [[unroll]] for (int i = 0; i < 4; i++) {
                vec4 a = vec4(rows[i][k]);
                vec4 magnitudes = mul_add(abs(a), abs(columns[k]), margins[i]);
                totals[i] = mul_add(magnitudes, signs_of(a) * signs_of(columns[k]), totals[i]);
            }
        }
    }

    // This many margins cancel the 1530 tops.
    [[unroll]] for (int i = 0; i < 4; i++)
        sums[i] = round_sum(mul_add(margins[i], vec4(3 << 23), totals[i]));
}

// Hands each row's 32 values to thread number `row`, which reads them with gathered(). Has barriers.
void gather_rows(mat4 values)
{
    barrier();
    [[unroll]] for (int i = 0; i < 4; i++)
        staged[(row_lane() + 16 * i) * 9 + column_lane()] = values[i];
    barrier();
}

vec4 gathered(int lane)
{
    return staged[thread() * 9 + lane];
}

// Multiplies by row_scales, once all threads have set them. The product is exact, and not yet rounded.
mat4 scale_rows(mat4 values)
{
    barrier();
    precise mat4 products;
    [[unroll]] for (int i = 0; i < 4; i++)
        products[i] = values[i] * row_scales[row_lane() + 16 * i];
    return products;
}

// Lets a loop that is not unrolled work on each of values[0] in turn: indexing would push them out of registers.
mat4 rotate(mat4 values, vec4 last)
{
    return mat4(values[1], values[2], values[3], last);
}
