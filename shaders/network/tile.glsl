// One group of 16 terms of the ada matrix product, for a tile of 64 rows and 32 columns.
// A thread sums rows row_lane() + 16i and columns column_lane() + 8j, in sums[i][j].
//
// The definition is add_group() in base/arithmetic.c. With E the largest exponent among the old sum and the
// products, each of those is truncated to a multiple of the `unit` 2^(E - 13), and they are added exactly.
// Here a term takes four float instructions, and no conversion or integer maximum, which are slower:
//  - One finds E. Each factor has a `power`, which is 256 to its exponent but for a constant. 16 products of
//    powers cannot add up to the next power of 256, so their sum shows the largest.
//  - Three add the product, truncated. The sum is kept so large that its last bit is the unit, and a
//    product's magnitude goes in less nearly half a unit, so that rounding to nearest truncates it.

// A float's exponent field starts at bit 23, and holds the exponent plus 127.
#define FLOAT_FIELD(value) (uint(value) << 23)

// A line is a row, or a column after the rows. Its quad t holds terms 2t, 2t + 1, 2t + 8 and 2t + 9, as the
// weights do. A quad's values are staged at t * STRIDE + line, and its powers POWERS further on.
const int STRIDE = TILE_ROWS + TILE_COLUMNS + 2; // spreads the stores over the banks
const int POWERS = 4 * STRIDE;

// Where a load costs far more than decoding does, as on a CPU, the codes are staged instead, at [line][t].
layout(constant_id = 1) const bool STAGES_CODES = false;

shared uvec4 staged[2 * POWERS];
shared uvec2 decoded[256]; // each code's value and power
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

// 2^(8e - 11) for a code whose exponent is e, and 0 for a zero. The code's bits 0x78 hold 8 (e + 7), and a
// subnormal has the e of the least normal; adding 60 gives the field 8e - 11 + 127. The 11 keeps every
// product of two powers a normal float.
vec4 powers_of(uint quad)
{
    uvec4 codes = bytes_of(quad) & 0x7fu;
    return FLOATS(mix((max(codes & 0x78u, 8u) + 60u) << 23, uvec4(0), equal(codes, uvec4(0))));
}

// Each of 64 threads decodes four codes in a row. A barrier must follow.
void fill_decoded()
{
    if (!STAGES_CODES && thread() < 64) {
        uint quad = 0x03020100u + 0x04040404u * uint(thread());
        [[unroll]] for (int i = 0; i < 4; i++)
            decoded[4 * thread() + i] = BITS(vec2(unpack_codes(quad)[i], powers_of(quad)[i]));
    }
}

void stage(int line, int t, uint quad)
{
    if (STAGES_CODES) {
        staged[line][t] = quad;
        return;
    }
    uvec4 codes = bytes_of(quad);
    uvec2 a = decoded[codes.x], b = decoded[codes.y], c = decoded[codes.z], d = decoded[codes.w];
    staged[t * STRIDE + line] = uvec4(a.x, b.x, c.x, d.x);
    staged[POWERS + t * STRIDE + line] = uvec4(a.y, b.y, c.y, d.y);
}

// Stages terms `term` and `term + 8` of one row, while other threads stage the rest of their quad.
void stage_terms(int row, int term, uvec2 codes)
{
    int place = (term >> 1) * STRIDE + row;
    if (STAGES_CODES) {
        atomicAnd(staged[row][term >> 1], 0xff00ff00u >> 8 * (term & 1));
        atomicOr(staged[row][term >> 1], (codes.x | codes.y << 16) << 8 * (term & 1));
        return;
    }
    [[unroll]] for (int i = 0; i < 2; i++) {
        uvec2 factor = decoded[codes[i]];
        staged[place][2 * i + (term & 1)] = factor.x;
        staged[POWERS + place][2 * i + (term & 1)] = factor.y;
    }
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
    stage(STAGED_ROW, 2 * STAGED_PAIR, quad_of(pair, 0));
    stage(STAGED_ROW, 2 * STAGED_PAIR + 1, quad_of(pair, 1));
}

void stage_column(uint quad)
{
    stage(TILE_ROWS + STAGED_COLUMN, STAGED_QUAD, quad);
}

// The thread's four rows, then its four columns.
int own_line(int n)
{
    return n < 4 ? row_lane() + 16 * n : TILE_ROWS + column_lane() + 8 * (n - 4);
}

uvec4 own_codes[8]; // with STAGES_CODES

// Quad t of four of the thread's lines. `plane` is 0 or POWERS.
mat4 load_lines(int first, int plane, int t)
{
    mat4 lines;
    [[unroll]] for (int n = 0; n < 4; n++) {
        if (!STAGES_CODES)
            lines[n] = FLOATS(staged[plane + t * STRIDE + own_line(first + n)]);
        else if (plane == POWERS)
            lines[n] = powers_of(own_codes[first + n][t]);
        else
            lines[n] = unpack_codes(own_codes[first + n][t]);
    }
    return lines;
}

// A compiler may reorder a chain of fma(). If the self-test shows that it has, the host turns this off.
layout(constant_id = 0) const bool USES_FMA = true;

vec4 mul_add(vec4 a, vec4 b, vec4 c)
{
    precise vec4 apart = a * b + c;
    return USES_FMA ? fma(a, b, c) : apart;
}

// 1 or -1, by the sign bit.
vec4 signs_of(vec4 x)
{
    return with_sign(vec4(job.one), BITS(x));
}

// A float from 1024 to 2048 tops has a last bit of one unit, and a group's terms add up to less than 64 tops
// either way. So any anchor near 1536 tops would do. This one, 1530, is a whole number of margins, which lets
// the margins take it off again, and `top` need not stay in a register.
#define MARGINS_IN_ANCHOR (3 << 23)
#define ANCHOR (MARGINS_IN_ANCHOR * (255.0 / 512.0 / 8192.0))

// sums = sums + the products of the staged rows and columns, rounded to half.
void add_group(inout mat4 sums)
{
    if (STAGES_CODES) {
        [[unroll]] for (int n = 0; n < 8; n++)
            own_codes[n] = staged[own_line(n)];
    }

    mat4 powers = mat4(0);
    [[dont_unroll]] for (int t = 0; t < 4; t++) {
        mat4 rows = load_lines(0, POWERS, t);
        mat4 columns = transpose(load_lines(4, POWERS, t));
        [[unroll]] for (int k = 0; k < 4; k++)
            [[unroll]] for (int i = 0; i < 4; i++)
                powers[i] = fma(vec4(rows[i][k]), columns[k], powers[i]);
    }

    // `top` is 2^E, so the unit is top / 8192.
    // largest: a sum of powers has a field from 8E + 105 to 8E + 109. Shifted by 3 that is E + 13, and it
    //          takes 114 more to give a float of exponent E. An infinite sum is held to 65536.
    // units:   the old sum, truncated. Taking top's field from 2 * 127 + 13 gives 2^(13 - E), or 1 / unit.
    // margins: a product has 8 significant bits, so its fraction of a unit is at most 255/256. Less 255/512,
    //          every such fraction is nearer to 0 than half a unit, and never a tie.
    // totals:  start at ANCHOR tops above the old sum.
    precise mat4 margins;
    precise mat4 totals;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec4 largest = FLOATS((BITS(powers[i]) >> 3) + FLOAT_FIELD(127 - 13));
        vec4 top = binade(min(max(largest, abs(sums[i])), 65536.0));
        vec4 units = trunc(sums[i] * FLOATS(FLOAT_FIELD(2 * 127 + 13) - BITS(top)));
        margins[i] = top * (-255.0 / 512.0 / 8192.0);
        totals[i] = fma(units, vec4(1.0 / 8192.0), vec4(ANCHOR)) * top;
    }

    [[dont_unroll]] for (int t = 0; t < 4; t++) {
        mat4 rows = load_lines(0, 0, t);
        mat4 columns = transpose(load_lines(4, 0, t));
        [[unroll]] for (int k = 0; k < 4; k++) {
            [[unroll]] for (int i = 0; i < 4; i++) {
                vec4 a = vec4(rows[i][k]);
                vec4 magnitudes = mul_add(abs(a), abs(columns[k]), margins[i]);
                totals[i] = mul_add(magnitudes, signs_of(a) * signs_of(columns[k]), totals[i]);
            }
        }
    }

    // Takes the anchor off again, exactly: the margins are negative.
    [[unroll]] for (int i = 0; i < 4; i++)
        sums[i] = round_sum(mul_add(margins[i], vec4(MARGINS_IN_ANCHOR), totals[i]));
}

// Hands each row's 32 values to thread number `row`, which reads them with gathered(). Has barriers.
// A row takes 9 places for its 8 vectors, which spreads the reads over the banks.
void gather_rows(mat4 values)
{
    barrier();
    [[unroll]] for (int i = 0; i < 4; i++)
        staged[(row_lane() + 16 * i) * 9 + column_lane()] = BITS(values[i]);
    barrier();
}

vec4 gathered(int lane)
{
    return FLOATS(staged[thread() * 9 + lane]);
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

// Lets a loop that is not unrolled find each row in values[0]: an index would push them out of registers.
mat4 rotate(mat4 values, vec4 last)
{
    return mat4(values[1], values[2], values[3], last);
}
