/* The edges of the arithmetic, which the digests do not reach. Expected values are worked out by hand or by
 * search. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

#include "base/arithmetic.h"
#include "model/synthetic.h"

enum { HALF_COUNT = 1 << 16, LARGEST_HALF = 0x7bff, LARGEST_E4M3 = 0x7e };

static Half h(double value)
{
    return half_from_double(value);
}

static E4m3 q(double value)
{
    return quantize(h(value));
}

static void halves_round_to_nearest_even(void **state)
{
    (void)state;
    for (int low = 0; low <= LARGEST_HALF; low++) {
        const double value = half_to_float((Half)low);
        const double middle = (value + (low == LARGEST_HALF ? 65536 : half_to_float((Half)(low + 1)))) / 2;
        assert_int_equal(h(value), low);
        assert_int_equal(h(-value), low | HALF_SIGN);
        assert_int_equal(h(nextafter(middle, 0)), low);
        assert_int_equal(h(middle), low + low % 2);
        assert_int_equal(h(nextafter(middle, INFINITY)), low + 1);
    }
    assert_true(half_to_float(1) == 0x1p-24F && half_to_float(LARGEST_HALF) == 65504);
    assert_int_equal(h(-1e300), HALF_SIGN | HALF_INFINITY);
    assert_int_equal(h(-NAN), HALF_NAN);
}

static void fma_rounds_once(void **state)
{
    (void)state;
    /* 3 * 683 = 2049 is a tie, which only the addend breaks; an f32 would have lost it. */
    assert_int_equal(half_fma(h(3), h(683), 1), h(2050));
    assert_int_equal(half_fma(h(3), h(683), 0), h(2048));
}

static double e4m3_magnitude(int code)
{
    return code < 8 ? code / 512.0 : ldexp(8 + code % 8, code / 8 - 10);
}

static void quantize_takes_the_nearest_code(void **state)
{
    (void)state;
    int nearest = 0;
    for (int bits = 0; bits <= HALF_INFINITY; bits++) {
        const double value = half_to_float((Half)bits);
        const double middle = (e4m3_magnitude(nearest) + e4m3_magnitude(nearest + 1)) / 2;
        nearest += nearest < LARGEST_E4M3 && (value > middle || (value == middle && nearest % 2));
        assert_int_equal(quantize((Half)bits), nearest);
        assert_int_equal(quantize((Half)(bits | HALF_SIGN)), nearest | 0x80);
        assert_true(half_to_float(e4m3_to_half((E4m3)nearest)) == e4m3_magnitude(nearest));
    }
    assert_int_equal(nearest, LARGEST_E4M3);
    assert_int_equal(quantize(0xfe01), 0);
    assert_int_equal(e4m3_to_half(0x80), HALF_SIGN);
    assert_int_equal(e4m3_to_half(0x7f) | e4m3_to_half(0xff), 0);
}

typedef struct {
    int k;
    double a, w;
} Term;

enum { MAX_TERMS = 3 };

/* Terms whose `a` is zero are left out. */
static Half dot_of(Arithmetic arithmetic, Half seed, const Term terms[MAX_TERMS])
{
    E4m3 a[32] = {0};
    E4m3 w[32] = {0};
    for (int t = 0; t < MAX_TERMS && terms[t].a != 0; t++) {
        a[terms[t].k] = q(terms[t].a);
        w[terms[t].k] = q(terms[t].w);
    }
    return dot_e4m3(arithmetic, a, w, 32, seed);
}

#define ADA(seed, ...) dot_of(ARITHMETIC_ADA, seed, (const Term[MAX_TERMS]){__VA_ARGS__})
#define BLACKWELL(seed, ...) dot_of(ARITHMETIC_BLACKWELL, seed, (const Term[MAX_TERMS]){__VA_ARGS__})

static void terms_are_truncated_below_the_largest_exponent(void **state)
{
    (void)state;
    /* The two large terms cancel, but set the unit to 2^(14 - 13). */
    assert_int_equal(ADA(0, {0, 128, 128}, {1, -128, 128}, {2, 3.5, 1}), h(2));
    assert_int_equal(ADA(0, {0, 128, 128}, {1, -128, 128}, {2, -3.5, 1}), h(-2));
    assert_int_equal(ADA(h(-3.5), {0, 128, 128}, {1, -128, 128}), h(-2));
    assert_int_equal(BLACKWELL(0, {0, 128, 128}, {1, -128, 128}, {2, 3.5, 1}), h(3.5));
    /* 192 * 192 is above 2^15, but its exponents add up to 14. */
    assert_int_equal(ADA(0, {0, 192, 192}, {1, -192, 192}, {2, 3.5, 1}), h(2));
    /* A subnormal counts as 2^-6, which makes the unit 2^(2 - 13). */
    assert_int_equal(ADA(0, {0, 0x1p-9, 256}, {1, -0x1p-9, 256}, {2, 0x1p-6, 0x1.8p-5}), h(0x1p-11));
    /* A pair with a zero in it has no say. */
    assert_int_equal(ADA(0, {0, 448, 0}, {1, 0x1p-9, 0x1p-9}), h(0x1p-18));
}

static void groups_round_in_order(void **state)
{
    (void)state;
    assert_int_equal(ADA(h(2048), {0, 1, 1}, {15, 1, 1}), h(2050));
    assert_int_equal(ADA(h(2048), {0, 1, 1}, {16, 1, 1}), h(2048));
    assert_int_equal(BLACKWELL(h(2048), {0, 1, 1}, {16, 1, 1}), h(2050));
    assert_int_equal(ADA(0, {0, 448, 448}, {16, -448, 448}), HALF_INFINITY);
    assert_int_equal(BLACKWELL(0, {0, 448, 448}, {16, -448, 448}), 0);
}

static void zeros_and_non_finite_sums(void **state)
{
    (void)state;
    assert_int_equal(ADA(HALF_SIGN, {0, -1, 0}), 0);
    assert_int_equal(ADA(h(1), {0, -1, 1}), 0);
    assert_int_equal(ADA(1, {0, 1, 0}), 1);
    assert_int_equal(ADA(0xfe01, {0, 1, 1}), 0xfe01);
    assert_int_equal(ADA(HALF_SIGN | HALF_INFINITY, {0, 448, 448}), HALF_SIGN | HALF_INFINITY);
    const E4m3 nans[32] = {0x7f, 0xff};
    assert_int_equal(dot_e4m3(ARITHMETIC_ADA, nans, nans, 32, h(3)), h(3));
}

static void the_widest_sum_does_not_wrap(void **state)
{
    (void)state;
    E4m3 codes[32];
    memset(codes, q(1.875), sizeof codes);
    assert_int_equal(dot_e4m3(ARITHMETIC_BLACKWELL, codes, codes, 32, h(1.5)), h(114));
    Half halves[16];
    for (int k = 0; k < 16; k++)
        halves[k] = 0x3fff;
    assert_int_equal(dot_half(ARITHMETIC_BLACKWELL, halves, halves, 16), h(63.9375));
}

static void half_products(void **state)
{
    (void)state;
    const Half ones[16] = {HALF_ONE, HALF_ONE, HALF_ONE, [8] = HALF_ONE};
    /* The last term breaks a tie, if it is within 24 bits (25 for Blackwell) of the first. */
    assert_int_equal(dot_half(ARITHMETIC_ADA, (Half[16]){h(2048), h(1), h(0x1p-13)}, ones, 16), h(2050));
    assert_int_equal(dot_half(ARITHMETIC_ADA, (Half[16]){h(2048), h(1), h(0x1p-14)}, ones, 16), h(2048));
    assert_int_equal(dot_half(ARITHMETIC_BLACKWELL, (Half[16]){h(2048), h(1), h(0x1p-14)}, ones, 16),
                     h(2050));
    assert_int_equal(dot_half(ARITHMETIC_ADA, (Half[16]){h(2048), h(1), [8] = h(1)}, ones, 16), h(2048));
    assert_int_equal(dot_half(ARITHMETIC_BLACKWELL, (Half[16]){h(2048), h(1), [8] = h(1)}, ones, 16),
                     h(2050));
    assert_int_equal(dot_half(ARITHMETIC_ADA, (Half[16]){HALF_SIGN | 1}, (Half[16]){h(0.25)}, 16), 0);
    assert_int_equal(dot_half(ARITHMETIC_ADA, (Half[16]){[15] = HALF_INFINITY}, ones, 16), HALF_NAN);
}

static void order_within_a_group_is_free(void **state)
{
    (void)state;
    Draws draws = draws_start(1);
    for (int round = 0; round < 2000; round++) {
        E4m3 a[2][64];
        E4m3 w[2][64];
        const uint32_t shuffle = draws_next(&draws) % 16;
        const uint32_t mask = round % 2 ? 0xff : 0xbf; /* the second keeps the sums finite */
        for (uint32_t k = 0; k < 64; k++) {
            a[0][k] = a[1][k ^ shuffle] = (E4m3)(draws_next(&draws) & mask);
            w[0][k] = w[1][k ^ shuffle] = (E4m3)(draws_next(&draws) & mask);
        }
        const Half seed = (Half)draws_next(&draws);
        assert_int_equal(dot_e4m3(ARITHMETIC_ADA, a[0], w[0], 64, seed),
                         dot_e4m3(ARITHMETIC_ADA, w[1], a[1], 64, seed));
    }
}

static Half clamped(Half value, double low, double high)
{
    return h(fmin(fmax(half_to_float(value), low), high));
}

/* Against the formulas spelt out in single operations on halves. */
static void scalar_functions_on_every_input(void **state)
{
    (void)state;
    for (int bits = 0; bits < HALF_COUNT; bits++) {
        const Half x = (Half)bits;
        if (half_is_nan(x))
            continue;
        const Half b = clamped(x, -4, 4);
        const Half p =
            half_fma(b, half_fma(h(-0.055908203125), b & ~HALF_SIGN, h(0.447265625)), h(0.89453125));
        assert_int_equal(activation(x), quantize(half_mul(x, p)));
        Half t = clamped(half_fma(x, h(0.044921875), h(1.30078125)), 1.03125, 1.5693359375);
        assert_int_equal(exp_window(x), (Half)(t << 5 ^ 0x8000));
        t = clamped(half_fma(x, h(0.08953857421875), h(1.708984375)), 1.439453125, 1.9775390625);
        assert_int_equal(exp_global(x), (Half)((t << 4) + 0x4000));
    }
    assert_int_equal(activation(HALF_NAN), 0);
    assert_int_equal(exp_window(HALF_NAN), exp_window(HALF_SIGN | HALF_INFINITY));
    assert_int_equal(half_rcp(HALF_SIGN), HALF_SIGN | HALF_INFINITY);
    assert_int_equal(half_rsqrt(h(-1)), HALF_NAN);
}

static void reductions(void **state)
{
    (void)state;
    Half unit[32];
    unit_vector((Half[32]){0}, unit);
    assert_true(half_is_nan(unit[7]));
    unit_vector((Half[32]){[3] = h(-4)}, unit);
    assert_int_equal(unit[3], h(-1));
    unit_vector((Half[32]){[3] = h(-300)}, unit); /* its square overflows */
    assert_int_equal(unit[3], HALF_SIGN);
    /* Ones that meet each other before they meet 2048 survive; those that come one at a time do not. */
    assert_int_equal(sum64((Half[64]){h(2048), [1] = h(1), [3] = h(1)}), h(2050));
    assert_int_equal(sum64((Half[64]){h(2048), [2] = h(1), [4] = h(1)}), h(2048));
    assert_int_equal(sum64((Half[64]){h(2048), [16] = h(1), [24] = h(1)}), h(2050));
    assert_int_equal(sum64((Half[64]){h(2048), [16] = h(1), [32] = h(1)}), h(2048));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(fma_rounds_once),
        cmocka_unit_test(quantize_takes_the_nearest_code),
        cmocka_unit_test(terms_are_truncated_below_the_largest_exponent),
        cmocka_unit_test(groups_round_in_order),
        cmocka_unit_test(zeros_and_non_finite_sums),
        cmocka_unit_test(the_widest_sum_does_not_wrap),
        cmocka_unit_test(half_products),
        cmocka_unit_test(order_within_a_group_is_free),
        cmocka_unit_test(scalar_functions_on_every_input),
        cmocka_unit_test(reductions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
