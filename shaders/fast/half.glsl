// Tiles as pairs of halves. Each thread holds one token of every band, so a team needs no subgroup, and all its
// threads read the same weights at once. matrix.glsl describes the operations.

const int CELL_PAIRS = CELL_SIDE / 2;
const bool CHAINS = true;

struct Tile { f16vec2 pair[MAX_BANDS][CELL_PAIRS]; };
#define Sum Tile
#define Factor Tile

#define AT(tile) tile.pair[band_][e_]
#define MAP(tile, expression) FOR(band_, BANDS) FOR(e_, CELL_PAIRS) { tile.pair[band_][e_] = expression; }

int team()
{
    return int(gl_LocalInvocationIndex / uint(TEAM_THREADS));
}

int lane()
{
    return int(gl_LocalInvocationIndex % uint(TEAM_THREADS));
}

int band_token(int band)
{
    return band * BAND_TOKENS + lane();
}

uvec4 piece_of(Tile tile, int band, int side)
{
    uvec4 piece;
    FOR(e, 4) piece[e] = packFloat2x16(tile.pair[band][4 * side + e]);
    return piece;
}

#define LOAD_TILE(tile, memory, place, stride)                                     \
    FOR(band, BANDS) FOR(side_, 2) {                                               \
        const uvec4 piece_ = memory[(place) + side_];                              \
        FOR(e_, 4) tile.pair[band][4 * side_ + e_] = unpackFloat2x16(piece_[e_]);  \
    }
#define LOAD_FACTOR LOAD_TILE
#define STORE_TILE(tile, memory, place, stride, condition) \
    FOR(band, BANDS) if (condition) FOR(side_, 2) memory[(place) + side_] = piece_of(tile, band, side_)

void clear_outside(inout Tile tile, Tokens tokens)
{
    MAP(tile, tokens.is_inside[band_] ? AT(tile) : PAIR(0.0))
}

#define start_sum(tile) (tile)
#define end_sum(sum) (sum)
#define as_factor(tile) (tile)

// A loop that is kept cannot pick registers, so it works on the front pair, and then brings the next one there.
#define PICKED(pair) (KEEPS_LOOPS ? 0 : pair)
void rotate(inout Tile tile)
{
    FOR(band, BANDS) {
        const f16vec2 front = tile.pair[band][0];
        FOR(e, CELL_PAIRS - 1) tile.pair[band][e] = tile.pair[band][e + 1];
        tile.pair[band][CELL_PAIRS - 1] = front;
    }
}

// The 16 products are added to each other before they are added to the sum, which is far larger in a long
// product and would round each of them.
#define ADD_ROWS(memory, stride)                                                                  \
    FOR(side, 2) {                                                                                \
        f16vec2 run[MAX_BANDS][4];                                                                \
        FOR(band, BANDS) FOR(e, 4) run[band][e] = PAIR(0.0);                                      \
        INNER_FOR(pair, CELL_PAIRS) {                                                             \
            FOR(k, 2) {                                                                           \
                const uvec4 row = memory[place + (2 * pair + k) * stride + side];                 \
                FOR(band, BANDS) FOR(e, 4)                                                        \
                    run[band][e] = fma(f16vec2(factor.pair[band][PICKED(pair)][k]), unpackFloat2x16(row[e]), run[band][e]); \
            }                                                                                     \
            if (KEEPS_LOOPS) rotate(factor);                                                      \
        }                                                                                         \
        FOR(band, BANDS) FOR(e, 4) sum.pair[band][4 * side + e] += run[band][e];                  \
    }

void add_product(inout Sum sum, Factor factor, int place)
{
    ADD_ROWS(weights, 2)
}

int streamed_place(int column, int turn, int piece)
{
    return (column * UNROLL + turn) * CELL_PIECES + piece;
}

void add_streamed_product(inout Sum sum, Factor factor, int place)
{
    ADD_ROWS(stage, 2)
}

void add_values(inout Sum sum, Factor factor, int place)
{
    ADD_ROWS(stage, STAGE_ROW_PIECES)
}

void add_scores(inout Sum sum, Factor factor, int place)
{
    INNER_FOR(pair, CELL_PAIRS) {
        f16vec2 run[MAX_BANDS][2];
        FOR(key, 2) FOR(side, 2) {
            const uvec4 row = stage[place + (2 * pair + key) * STAGE_ROW_PIECES + side];
            FOR(band, BANDS) FOR(k, 4) {
                const f16vec2 left = factor.pair[band][4 * side + k];
                const f16vec2 right = unpackFloat2x16(row[k]);
                run[band][key] = side + k == 0 ? left * right : fma(left, right, run[band][key]);
            }
        }
        FOR(band, BANDS)
            sum.pair[band][PICKED(pair)] += f16vec2(run[band][0].x, run[band][1].x) + f16vec2(run[band][0].y, run[band][1].y);
        if (KEEPS_LOOPS) rotate(sum);
    }
}

Tile sum_across(Tile tile)
{
    FOR(band, BANDS) {
        f16vec2 four[4];
        FOR(e, 4) four[e] = tile.pair[band][e] + tile.pair[band][e + 4];
        const f16vec2 two = (four[0] + four[2]) + (four[1] + four[3]);
        FOR(e, CELL_PAIRS) tile.pair[band][e] = two + two.yx;
    }
    return tile;
}
