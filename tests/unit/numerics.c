/*
 * OpenDLSS-NR records its own plain arithmetic in a file, numerics.bin, and publishes that file's SHA-256.
 * Every input comes from a seed, so this makes the file again with ours. It is little-endian: "NRNUM001", the
 * count of sections, and for each a tag, its length in bytes, and its results.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/sha256.h"

/* The file holds values from inside our functions: one group of a product, and act() before its Q. */
#include "base/arithmetic.c" /* NOLINT(bugprone-suspicious-include) */

enum { HALVES = 1 << 16, GROUPS = 1 << 14, DRAWN_FLOATS = 1 << 15, QUIET_NAN = 0x7e00 };

static uint32_t draw(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

static Half draw_finite(uint32_t *state)
{
    const Half value = (Half)draw(state);
    return half_is_finite(value) ? value : value & 0x7bff;
}

static void put(Sha256 *file, uint32_t value, int bytes)
{
    const uint8_t little[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                              (uint8_t)(value >> 24)};
    sha256_add(file, little, (size_t)bytes);
}

static void begin_section(Sha256 *file, const char *tag, int count, int bytes)
{
    sha256_add(file, tag, 4);
    put(file, (uint32_t)(count * bytes), 4);
}

static void put_conversions(Sha256 *file)
{
    uint32_t state = 0x9e3779b9;
    begin_section(file, "F16B", DRAWN_FLOATS, 2);
    for (int i = 0; i < DRAWN_FLOATS; i++) {
        const uint32_t bits = draw(&state);
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        put(file, isnan(value) ? (bits >> 16 & HALF_SIGN) | QUIET_NAN : half_from_double(value), 2);
    }
    begin_section(file, "E4EN", HALVES, 1);
    for (int value = 0; value < HALVES; value++)
        put(file, quantize((Half)value), 1);
    begin_section(file, "E4DE", 256, 4);
    for (int code = 0; code < 256; code++) {
        const float value = code == 0xff ? -0.0F : half_to_float(e4m3_to_half((E4m3)code));
        uint32_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        put(file, bits, 4);
    }
}

/* The file has its own bits for what is not a number. */
static void put_functions(Sha256 *file)
{
    begin_section(file, "SILU", HALVES, 2);
    for (int value = 0; value < HALVES; value++) {
        const bool is_minus_infinity = value == (HALF_SIGN | HALF_INFINITY);
        put(file,
            half_is_nan((Half)value) ? QUIET_NAN
            : is_minus_infinity      ? HALF_SIGN | QUIET_NAN
                                     : gated((Half)value),
            2);
    }
    begin_section(file, "EXPW", HALVES, 2);
    for (int value = 0; value < HALVES; value++)
        put(file, half_is_nan((Half)value) ? 0x4000 : exp_window((Half)value), 2);
}

static void put_products(Sha256 *file)
{
    uint32_t state = 0x85ebca6b;
    begin_section(file, "FDP8", GROUPS, 2);
    for (int group = 0; group < GROUPS; group++) {
        E4m3 codes[2][FACTOR_RUN] = {0};
        for (int i = 0; i < 32; i++)
            codes[i / 16][i % 16] = (E4m3)draw(&state);
        put(file, dot_e4m3(ARITHMETIC_ADA, codes[0], codes[1], FACTOR_RUN, draw_finite(&state)), 2);
    }
    state = 0xc2b2ae35;
    begin_section(file, "FD16", GROUPS, 2);
    for (int group = 0; group < GROUPS; group++) {
        Half halves[2][16] = {0};
        Factors factors[2];
        for (int i = 0; i < 16; i++)
            halves[i / 8][i % 8] = draw_finite(&state);
        assert_true(factors_from_halves(halves[0], &factors[0]) &&
                    factors_from_halves(halves[1], &factors[1]));
        put(file, add_group(draw_finite(&state), &factors[0], &factors[1], 0, 8, 24), 2);
    }
}

static void the_plain_c_gives_the_published_file(void **state)
{
    (void)state;
    Sha256 *file = sha256_open(&(Error){0});
    assert_non_null(file);
    sha256_add(file, "NRNUM001", 8);
    put(file, 7, 4);
    put_conversions(file);
    put_functions(file);
    put_products(file);
    char hash[SHA256_HEX_SIZE];
    sha256_finish(file, hash);
    sha256_close(file);
    assert_string_equal(hash, "f82c0df26adc5a3b2222b632579314afd0c36cf7b142782a2bd5dcb746eb4b0b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_plain_c_gives_the_published_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
