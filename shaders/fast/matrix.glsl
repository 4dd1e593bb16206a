// Tiles as cooperative matrices of the device's M x N x K. A team is a subgroup, and a band is M tokens.
// SUM_TYPE is the type that products are added up in.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

layout(constant_id = ID_N) const int N = 16;
layout(constant_id = ID_K) const int K = 16;

// Vulkan does not say which thread holds which element. These are true only where probe.comp has found that a
// sum is held as a left factor is, and in which order a thread holds a right factor's 8 elements.
layout(constant_id = ID_CHAINS) const bool CHAINS = false;
layout(constant_id = ID_LANE_WEIGHTS) const bool LANE_WEIGHTS = false;

#define Halves coopmat<float16_t, gl_ScopeSubgroup, BAND_TOKENS, N, gl_MatrixUseAccumulator>
#define Sums coopmat<SUM_TYPE, gl_ScopeSubgroup, BAND_TOKENS, N, gl_MatrixUseAccumulator>
#define Left coopmat<float16_t, gl_ScopeSubgroup, BAND_TOKENS, K, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor

// Matrices side by side in a tile's 16 channels. Where there are two, each is one piece wide.
const int ACROSS = CELL_SIDE / N, DEEP = CELL_SIDE / K;

// The host keeps BANDS * ACROSS and BANDS * DEEP within these.
struct Tile { Halves part[MAX_BANDS]; };
struct Sum { Sums part[MAX_BANDS]; };
struct Factor { Left part[MAX_BANDS]; };

// Sets each pair of a tile to an expression, in which AT(other) is the same pair of another tile.
#define AT(tile) f16vec2(tile.part[p_][2 * e_], tile.part[p_][2 * e_ + 1])
#define MAP(tile, expression)                                              \
    FOR(p_, BANDS * ACROSS) {                                              \
        Halves mapped_ = Halves(0.0);                                      \
        FOR(e_, mapped_.length() / 2) {                                    \
            const f16vec2 pair_ = expression;                              \
            mapped_[2 * e_] = pair_.x;                                     \
            mapped_[2 * e_ + 1] = pair_.y;                                 \
        }                                                                  \
        tile.part[p_] = mapped_;                                           \
    }

int team()
{
    return int(gl_SubgroupID);
}

int lane()
{
    return int(gl_SubgroupInvocationID);
}

// Among the team's tokens, the one whose address this thread gives for a band.
int band_token(int band)
{
    return band * BAND_TOKENS;
}

// In these, `place` may use `band`, and `stride` is the pieces from one token to the next.
#define LOAD_TILE(tile, memory, place, stride) \
    FOR(band, BANDS) FOR(n_, ACROSS) coopMatLoad(tile.part[band * ACROSS + n_], memory, (place) + n_, stride, BY_ROWS)
#define LOAD_FACTOR(factor, memory, place, stride) \
    FOR(band, BANDS) FOR(k_, DEEP) coopMatLoad(factor.part[band * DEEP + k_], memory, (place) + k_, stride, BY_ROWS)
#define STORE_TILE(tile, memory, place, stride, condition) \
    FOR(band, BANDS) if (condition)                        \
        FOR(n_, ACROSS) coopMatStore(tile.part[band * ACROSS + n_], memory, (place) + n_, stride, BY_ROWS)

void clear_outside(inout Tile tile, Tokens tokens)
{
    FOR(p, BANDS * ACROSS) if (!tokens.is_inside[p / ACROSS]) tile.part[p] = Halves(0.0);
}

Sum start_sum(Tile seed)
{
    Sum sum;
    FOR(p, BANDS * ACROSS) sum.part[p] = Sums(seed.part[p]);
    return sum;
}

Tile end_sum(Sum sum)
{
    Tile tile;
    FOR(p, BANDS * ACROSS) tile.part[p] = Halves(sum.part[p]);
    return tile;
}

// Rows of 3 pieces, of which 2 are used, fall into different banks.
const int EXCHANGE_STRIDE = 3;
shared uvec4 exchange[CHAINS ? 1 : TEAMS * TEAM_TOKENS * EXCHANGE_STRIDE];

void team_barrier()
{
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}

Factor as_factor(Tile tile)
{
    Factor factor;
    if (CHAINS) {
        FOR(p, BANDS * DEEP) {
            Left left = Left(0.0);
            FOR(e, left.length()) left[e] = tile.part[p][e];
            factor.part[p] = left;
        }
        return factor;
    }
    const int first = team() * TEAM_TOKENS;
    team_barrier();
    STORE_TILE(tile, exchange, (first + band_token(band)) * EXCHANGE_STRIDE, EXCHANGE_STRIDE, true);
    team_barrier();
    LOAD_FACTOR(factor, exchange, (first + band_token(band)) * EXCHANGE_STRIDE, EXCHANGE_STRIDE);
    return factor;
}

void add_part(inout Sum sum, Factor factor, Right right, int k, int n)
{
    FOR(band, BANDS) {
        const int first = band * ACROSS, last = first + ACROSS - 1;
        Left left = factor.part[band * DEEP];
        if (k != 0)
            left = factor.part[band * DEEP + DEEP - 1];
        Sums total = sum.part[first];
        if (n != 0)
            total = sum.part[last];
        total = coopMatMulAdd(left, right, total);
        if (n == 0)
            sum.part[first] = total;
        else
            sum.part[last] = total;
    }
}

// A cell of weights holds its matrices column by column, or else as each thread's piece.
#define ADD_WEIGHTS(memory, place, stride)                                                 \
    INNER_FOR(n, ACROSS) INNER_FOR(k, DEEP) {                                              \
        Right right = Right(0.0);                                                          \
        if (LANE_WEIGHTS) {                                                                \
            const uvec4 piece = memory[place + (n * DEEP + k) * TEAM_THREADS + lane()];    \
            FOR(e, PIECE_HALVES) right[e] = unpackFloat2x16(piece[e / 2])[e % 2];          \
        } else {                                                                           \
            coopMatLoad(right, memory, place + n * N * stride + k, stride, BY_COLUMNS);    \
        }                                                                                  \
        add_part(sum, factor, right, k, n);                                                \
    }

// sum += factor * the cell of weights at `place`
void add_product(inout Sum sum, Factor factor, int place)
{
    ADD_WEIGHTS(weights, place, 2)
}

// Where stream.glsl puts a piece of a cell on the stage. For loads by columns, their stride is odd.
int streamed_place(int column, int turn, int piece)
{
    if (LANE_WEIGHTS)
        return (column * UNROLL + turn) * CELL_PIECES + piece;
    return (column * CELL_SIDE + (piece >> 1)) * STREAM_STRIDE + 2 * turn + (piece & 1);
}

// The same for such a cell.
void add_streamed_product(inout Sum sum, Factor factor, int place)
{
    ADD_WEIGHTS(stage, place, STREAM_STRIDE)
}

// sum += factor * the transpose of 16 rows of the stage: the scores of 16 keys
void add_scores(inout Sum sum, Factor factor, int place)
{
    INNER_FOR(n, ACROSS) INNER_FOR(k, DEEP) {
        Right right;
        coopMatLoad(right, stage, place + n * N * STAGE_ROW_PIECES + k, STAGE_ROW_PIECES, BY_COLUMNS);
        add_part(sum, factor, right, k, n);
    }
}

// sum += factor * 16 rows of the stage: a mix of 16 values
void add_values(inout Sum sum, Factor factor, int place)
{
    INNER_FOR(n, ACROSS) INNER_FOR(k, DEEP) {
        Right right;
        coopMatLoad(right, stage, place + k * K * STAGE_ROW_PIECES + n, STAGE_ROW_PIECES, BY_ROWS);
        add_part(sum, factor, right, k, n);
    }
}

// Gives each of a token's 16 channels their sum. A product with ones does that whichever thread holds which.
Tile sum_across(Tile tile)
{
    const Factor factor = as_factor(tile);
    Sum sum;
    FOR(band, BANDS) {
        Sums total = Sums(0.0);
        FOR(k, DEEP) total = coopMatMulAdd(factor.part[band * DEEP + k], Right(1.0), total);
        FOR(n, ACROSS) sum.part[band * ACROSS + n] = total;
    }
    return end_sum(sum);
}
