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
    uint8_t packed[2 * DEPTH * PROBE_COLUMNS + ADAPTER_TABLES * FRAGMENT_BYTES];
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

/*
 * Random halves show the last bit that a sum keeps only once in 10,000 results. So in some rows two large
 * products cancel, in either group of 8, and leave what was cut from the small ones. Other rows are so small
 * that their sums round to zero.
 */
static void sharpen_features(Half *features, Draws *draws)
{
    for (int row = 1; row < ROWS; row += 4) {
        const int large = row / 4 % 2 * 8;
        for (int k = 0; k < FEATURE_LANES; k++) {
            features[row_sum(row, k)] = draw_half(draws, 8);
            features[row_sum(row + 1, k)] &= row % 8 == 1 ? 0x803f : 0xffff;
        }
        features[row_sum(row, large)] = 20 << 10 | draw_half(draws, 1);
        features[row_sum(row, large + 1)] = features[row_sum(row, large)] ^ HALF_SIGN;
    }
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
    sharpen_features(round->features, draws);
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
    for (int k = 0; k < FEATURE_LANES; k += 8) /* for the products that cancel */
        memcpy(&shared->adapter[(k + 1) * PROBE_COLUMNS], &shared->adapter[k * PROBE_COLUMNS],
               PROBE_COLUMNS * sizeof(Half));
    for (int number = 0; number < rounds; number++)
        fill_round((ProbeRound *)(shared + 1) + number, number, &draws);

    Packer packer = {bytes, offsetof(Shared, packed)};
    const Matrix matrix = matrix_of(shared);
    pack_slabs(&packer, &matrix, 0, PROBE_SLABS, 0, PROBE_COLUMNS);
    const HalfMatrix adapter = {shared->adapter, FEATURE_LANES, PROBE_COLUMNS};
    pack_half_tables(&packer, &adapter);
    const size_t columns = pack_half_columns(&packer, &adapter);
    return (KernelLaunch){
        KERNEL_PROBE, (uint32_t)rounds, WARPGROUP,
        .argument.probe = {address + offsetof(Shared, packed), address + columns, address + sizeof *shared}};
}

enum { SHOWN_RESULTS = 48, SHOWN_IN_LINE = 6, ARITHMETICS = ARITHMETIC_BLACKWELL + 1 };

/* One kind of result against one definition, with the first that differ. */
typedef struct {
    int count, wrong;
    struct {
        int place;
        Half got, wanted;
    } shown[SHOWN_RESULTS];
} Tally;

typedef struct {
    Tally products[ARITHMETICS], half_dots[ARITHMETICS], native_half_dots[ARITHMETICS];
    Tally scalars[PROBE_COUNT];
    Arithmetic arithmetic; /* `blackwell` also where neither fits */
} Findings;

static void compare(Tally *tally, Half got, Half wanted)
{
    const int place = tally->count++;
    if (got == wanted || (half_is_nan(got) && half_is_nan(wanted)))
        return;
    if (tally->wrong < SHOWN_RESULTS) {
        tally->shown[tally->wrong].place = place;
        tally->shown[tally->wrong].got = got;
        tally->shown[tally->wrong].wanted = wanted;
    }
    tally->wrong++;
}

static void check_products(const Shared *shared, const ProbeRound *round, Arithmetic arithmetic, Tally *tally)
{
    const Matrix matrix = matrix_of(shared);
    Factors columns[PROBE_COLUMNS][PROBE_SLABS];
    E4m3 codes[DEPTH];
    for (int n = 0; n < PROBE_COLUMNS; n++) {
        for (int k = 0; k < DEPTH; k++)
            codes[k] = matrix_at(&matrix, k, n);
        factors_from_e4m3(codes, DEPTH, columns[n]);
    }
    for (int row = 0; row < ROWS; row++) {
        Factors factors[PROBE_SLABS];
        for (int k = 0; k < DEPTH; k++)
            codes[k] = round->codes[row_code(row, k)];
        factors_from_e4m3(codes, DEPTH, factors);
        for (int n = 0; n < PROBE_COLUMNS; n++)
            compare(tally, round->sums[row_sum(row, n)],
                    dot_factors(arithmetic, factors, columns[n], DEPTH, round->seeds[row_sum(row, n)]));
    }
}

static void check_half_dots(const Shared *shared, const ProbeRound *round, Findings *findings)
{
    for (int i = 0; i < SUMS; i++) {
        Half row[FEATURE_LANES];
        Half column[FEATURE_LANES];
        for (int k = 0; k < FEATURE_LANES; k++) {
            row[k] = round->features[row_sum(i / PROBE_COLUMNS, k)];
            column[k] = shared->adapter[k * PROBE_COLUMNS + i % PROBE_COLUMNS];
        }
        const size_t at = row_sum(i / PROBE_COLUMNS, i % PROBE_COLUMNS);
        const Half native = round->natively_adapted[at];
        for (Arithmetic arithmetic = ARITHMETIC_ADA; arithmetic <= ARITHMETIC_BLACKWELL; arithmetic++) {
            const Half wanted = dot_half(arithmetic, row, column, FEATURE_LANES);
            compare(&findings->half_dots[arithmetic], round->adapted[arithmetic][at], wanted);
            /* The kernels redo in software whatever the instruction leaves infinite or NaN. */
            compare(&findings->native_half_dots[arithmetic], native,
                    half_is_finite(native) ? wanted : native);
        }
    }
}

static Half without_sign_of_zero(Half value)
{
    return value == HALF_SIGN ? 0 : value;
}

static void check_scalars(const ProbeRound *round, Tally tallies[PROBE_COUNT])
{
    for (int i = 0; i < PROBE_SCALARS; i++) {
        const Half x = round->scalars[i];
        const Half wanted[PROBE_COUNT] = {
            [PROBE_QUANTIZE] = e4m3_to_half(quantize(x)),
            [PROBE_ACTIVATION] = without_sign_of_zero(e4m3_to_half(activation(x))),
            /* No score is NaN. */
            [PROBE_EXP_WINDOW] = half_is_nan(x) ? round->results[PROBE_EXP_WINDOW][i] : exp_window(x),
            [PROBE_EXP_GLOBAL] = exp_global(x),
            [PROBE_RCP] = half_rcp(x),
            [PROBE_RSQRT] = half_rsqrt(x),
        };
        for (int function = 0; function < PROBE_COUNT; function++) {
            const Half got = round->results[function][i];
            /* An activation only enters products, where the sign of a zero is lost. */
            compare(&tallies[function], function == PROBE_ACTIVATION ? without_sign_of_zero(got) : got,
                    wanted[function]);
        }
    }
}

static Findings examine(const Shared *shared, int rounds)
{
    const ProbeRound *round = (const ProbeRound *)(shared + 1);
    Findings findings = {.arithmetic = ARITHMETIC_ADA};
    for (int number = 0; number < rounds; number++) {
        check_products(shared, &round[number], ARITHMETIC_ADA, &findings.products[ARITHMETIC_ADA]);
        check_half_dots(shared, &round[number], &findings);
        check_scalars(&round[number], findings.scalars);
    }
    if (findings.products[ARITHMETIC_ADA].wrong) {
        findings.arithmetic = ARITHMETIC_BLACKWELL;
        for (int number = 0; number < rounds; number++)
            check_products(shared, &round[number], ARITHMETIC_BLACKWELL,
                           &findings.products[ARITHMETIC_BLACKWELL]);
    }
    return findings;
}

static int wrong_in(const Tally *tallies, int count)
{
    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong += tallies[i].wrong;
    return wrong;
}

bool probe_judge(const void *bytes, int rounds, Verdict *verdict, Error *error)
{
    const Findings findings = examine(bytes, rounds);
    const int half_dots = wrong_in(findings.half_dots, ARITHMETICS);
    const int scalars = wrong_in(findings.scalars, PROBE_COUNT);
    *verdict = (Verdict){findings.arithmetic, !findings.native_half_dots[findings.arithmetic].wrong};
    if (findings.products[findings.arithmetic].wrong)
        return FAIL_WITH(
            error, STATUS_UNAVAILABLE,
            "the self-test failed: of %d matrix products, %d differ from the ada arithmetic and %d "
            "from the blackwell arithmetic",
            rounds * SUMS, findings.products[ARITHMETIC_ADA].wrong,
            findings.products[ARITHMETIC_BLACKWELL].wrong);
    if (half_dots || scalars)
        return FAIL_WITH(error, STATUS_UNAVAILABLE,
                         "the self-test failed: %d products of halves and %d scalar functions are wrong",
                         half_dots, scalars);
    return true;
}

static void print_tally(FILE *file, const char *what, const char *definition, const Tally *tally,
                        bool shows_results)
{
    fprintf(file, "    %s: %d of %d differ from %s", what, tally->wrong, tally->count, definition);
    for (int i = 0; shows_results && i < tally->wrong && i < SHOWN_RESULTS; i++)
        fprintf(file, "%s %d:%04x/%04x", i % SHOWN_IN_LINE ? "" : "\n     ", tally->shown[i].place,
                tally->shown[i].got, tally->shown[i].wanted);
    fputc('\n', file);
}

/* Single results are of interest only where no arithmetic explains them. */
static void print_by_arithmetic(FILE *file, const char *what, const Tally tallies[ARITHMETICS])
{
    const bool is_unexplained = tallies[ARITHMETIC_ADA].wrong && tallies[ARITHMETIC_BLACKWELL].wrong;
    for (Arithmetic arithmetic = ARITHMETIC_ADA; arithmetic <= ARITHMETIC_BLACKWELL; arithmetic++)
        if (tallies[arithmetic].count)
            print_tally(file, what, arithmetic_name(arithmetic), &tallies[arithmetic], is_unexplained);
}

void probe_report(FILE *file, const void *bytes, int rounds)
{
    static const char *const functions[PROBE_COUNT] = {
        [PROBE_QUANTIZE] = "Q",
        [PROBE_ACTIVATION] = "act",
        [PROBE_EXP_WINDOW] = "exp_window",
        [PROBE_EXP_GLOBAL] = "exp_global",
        [PROBE_RCP] = "rcp",
        [PROBE_RSQRT] = "rsqrt",
    };
    const Findings findings = examine(bytes, rounds);
    print_by_arithmetic(file, "the product of E4M3", findings.products);
    print_by_arithmetic(file, "the product of halves", findings.native_half_dots);
    for (Arithmetic arithmetic = ARITHMETIC_ADA; arithmetic <= ARITHMETIC_BLACKWELL; arithmetic++)
        if (findings.half_dots[arithmetic].wrong)
            print_tally(file, "dot16", arithmetic_name(arithmetic), &findings.half_dots[arithmetic], true);
    for (int function = 0; function < PROBE_COUNT; function++)
        if (findings.scalars[function].wrong)
            print_tally(file, functions[function], "the plain C", &findings.scalars[function], true);
}
