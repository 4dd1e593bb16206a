/* Draws the inputs of ptx/probe.c, and compares its results with plain C in each arithmetic. */
#include "route/vulkan/tensor/probe.h"

#include "model/synthetic.h"
#include "route/vulkan/tensor/packing.h"

enum {
    ROWS = 64,
    DEPTH = PROBE_SLABS * GROUP_CHANNELS,
    PROBE_COLUMNS = GROUP_CHANNELS,
    SUMS = ROWS * PROBE_COLUMNS
};

/* What all rounds share, in plain form and packed. The rounds follow it. */
typedef struct {
    uint8_t weights[DEPTH * PROBE_COLUMNS];
    Half adapter[FEATURE_LANES * PROBE_COLUMNS];
    uint8_t packed[4 * DEPTH * PROBE_COLUMNS];
} Shared;

static Matrix matrix_of(const Shared *shared)
{
    return (Matrix){shared->weights, DEPTH, PROBE_COLUMNS, 1};
}

size_t probe_size(int rounds)
{
    return sizeof(Shared) + (size_t)rounds * sizeof(ProbeRound);
}

static size_t row_code(int row, int k)
{
    return (size_t)row / TILE_TOKENS * TILE_TOKENS * DEPTH + code_index(row % TILE_TOKENS, k);
}

static size_t row_sum(int row, int column)
{
    return (size_t)row / TILE_TOKENS * TILE_TOKENS * PROBE_COLUMNS + sum_index(row % TILE_TOKENS, column);
}

/* Truncation shows only where a group's exponents lie far apart. The exponent field is below `fields`. */
static uint8_t draw_code(Draws *draws, uint32_t fields)
{
    const uint32_t bits = draws_next(draws);
    const uint8_t code = (uint8_t)((bits & 0x87) | (bits >> 8) % fields << 3);
    return bits >> 28 == 0 || (code & 0x7f) == 0x7f ? code & 0x80 : code;
}

static Half draw_half(Draws *draws, uint32_t fields)
{
    const uint32_t bits = draws_next(draws);
    return (Half)(bits >> 28 == 0 ? bits & HALF_SIGN : (bits & 0x83ff) | (bits >> 16) % fields << 10);
}

static void fill_round(ProbeRound *round, int number, Draws *draws)
{
    const bool is_wild = number % 4 == 3;
    for (size_t i = 0; i < sizeof round->codes; i++)
        round->codes[i] = draw_code(draws, is_wild ? 16 : 11 - number % 9);
    for (int i = 0; i < SUMS; i++) {
        round->seeds[i] = draw_half(draws, is_wild ? 32 : 20 - number % 17);
        round->features[i] = draw_half(draws, is_wild ? 32 : 18 - number % 17);
    }
    /* An odd step visits every half once. */
    for (int i = 0; i < PROBE_SCALARS; i++)
        round->scalars[i] = (Half)((unsigned)(number * PROBE_SCALARS + i) * 40503U);
}

KernelLaunch probe_prepare(void *bytes, int rounds, Address address)
{
    Shared *shared = memset(bytes, 0, probe_size(rounds));
    Draws draws = draws_start(1);
    for (size_t i = 0; i < sizeof shared->weights; i++)
        shared->weights[i] = draw_code(&draws, 13);
    for (int i = 0; i < FEATURE_LANES * PROBE_COLUMNS; i++)
        shared->adapter[i] = draw_half(&draws, i % PROBE_COLUMNS < 4 ? 8 : 18);
    for (int number = 0; number < rounds; number++)
        fill_round((ProbeRound *)(shared + 1) + number, number, &draws);

    Packer packer = {bytes, offsetof(Shared, packed)};
    const Matrix matrix = matrix_of(shared);
    pack_slabs(&packer, &matrix, 0, PROBE_SLABS, 0, PROBE_COLUMNS);
    const HalfMatrix adapter = pack_half_matrix(&packer, shared->adapter, FEATURE_LANES, PROBE_COLUMNS);
    return (KernelLaunch){KERNEL_PROBE, (uint32_t)rounds, WARPGROUP,
                          .argument.probe = {address + offsetof(Shared, packed),
                                             {address + adapter.fragments, address + adapter.columns},
                                             address + sizeof *shared}};
}

static bool is_same(Half a, Half b)
{
    return a == b || (half_is_nan(a) && half_is_nan(b));
}

static int wrong_products(const Shared *shared, const ProbeRound *round, Arithmetic arithmetic)
{
    const Matrix matrix = matrix_of(shared);
    Factors columns[PROBE_COLUMNS][PROBE_SLABS];
    E4m3 codes[DEPTH];
    for (int n = 0; n < PROBE_COLUMNS; n++) {
        for (int k = 0; k < DEPTH; k++)
            codes[k] = matrix_at(&matrix, k, n);
        factors_from_e4m3(codes, DEPTH, columns[n]);
    }
    int wrong = 0;
    for (int row = 0; row < ROWS; row++) {
        Factors factors[PROBE_SLABS];
        for (int k = 0; k < DEPTH; k++)
            codes[k] = round->codes[row_code(row, k)];
        factors_from_e4m3(codes, DEPTH, factors);
        for (int n = 0; n < PROBE_COLUMNS; n++)
            wrong +=
                !is_same(round->sums[row_sum(row, n)],
                         dot_factors(arithmetic, factors, columns[n], DEPTH, round->seeds[row_sum(row, n)]));
    }
    return wrong;
}

static int wrong_half_dots(const Shared *shared, const ProbeRound *round)
{
    int wrong = 0;
    for (int i = 0; i < SUMS; i++) {
        Half row[FEATURE_LANES];
        Half column[FEATURE_LANES];
        for (int k = 0; k < FEATURE_LANES; k++) {
            row[k] = round->features[row_sum(i / PROBE_COLUMNS, k)];
            column[k] = shared->adapter[k * PROBE_COLUMNS + i % PROBE_COLUMNS];
        }
        for (Arithmetic arithmetic = ARITHMETIC_ADA; arithmetic <= ARITHMETIC_BLACKWELL; arithmetic++)
            wrong += !is_same(round->adapted[arithmetic][row_sum(i / PROBE_COLUMNS, i % PROBE_COLUMNS)],
                              dot_half(arithmetic, row, column, FEATURE_LANES));
    }
    return wrong;
}

static int wrong_scalars(const ProbeRound *round)
{
    int wrong = 0;
    for (int i = 0; i < PROBE_SCALARS; i++) {
        const Half x = round->scalars[i];
        /* An activation only enters products, where the sign of a zero is lost. */
        wrong +=
            half_to_float(round->results[PROBE_ACTIVATION][i]) != half_to_float(e4m3_to_half(activation(x)));
        wrong += round->results[PROBE_QUANTIZE][i] != e4m3_to_half(quantize(x));
        wrong += !half_is_nan(x) && round->results[PROBE_EXP_WINDOW][i] != exp_window(x);
        wrong += round->results[PROBE_EXP_GLOBAL][i] != exp_global(x);
        wrong += !is_same(round->results[PROBE_RCP][i], half_rcp(x));
        wrong += !is_same(round->results[PROBE_RSQRT][i], half_rsqrt(x));
    }
    return wrong;
}

bool probe_judge(const void *bytes, int rounds, Arithmetic *arithmetic, Error *error)
{
    const Shared *shared = bytes;
    const ProbeRound *round = (const ProbeRound *)(shared + 1);
    int ada = 0;
    int half_dots = 0;
    int scalars = 0;
    for (int number = 0; number < rounds; number++) {
        ada += wrong_products(shared, &round[number], ARITHMETIC_ADA);
        half_dots += wrong_half_dots(shared, &round[number]);
        scalars += wrong_scalars(&round[number]);
    }
    int blackwell = 0;
    for (int number = 0; ada && number < rounds; number++)
        blackwell += wrong_products(shared, &round[number], ARITHMETIC_BLACKWELL);
    *arithmetic = ada ? ARITHMETIC_BLACKWELL : ARITHMETIC_ADA;
    if (blackwell)
        return FAIL_WITH(
            error, STATUS_UNAVAILABLE,
            "the self-test failed: of %d matrix products, %d differ from the ada arithmetic and %d "
            "from the blackwell arithmetic",
            rounds * SUMS, ada, blackwell);
    if (half_dots || scalars)
        return FAIL_WITH(error, STATUS_UNAVAILABLE,
                         "the self-test failed: %d products of halves and %d scalar functions are wrong",
                         half_dots, scalars);
    return true;
}
