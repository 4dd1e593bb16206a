/*
 * Writes headerless frames that owe nothing to any library: a drifting texture behind a moving square.
 *
 *   make-pattern WIDTH HEIGHT FRAMES DEPTH CHROMA_SHIFT [CUT]
 *
 * Three planes, of little-endian words above 8 bits. Another scene begins at the frame CUT.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH, HEIGHT, FRAMES, DEPTH, CHROMA_SHIFT, CUT, ARGUMENT_COUNT };
enum { CELL = 8, SQUARE = 16 };

static uint32_t lattice(uint32_t x, uint32_t y, uint32_t seed)
{
    uint32_t value = (x * 7919 + y * 104729 + seed * 1299709 + 1) * 2654435761U;
    value = (value ^ value >> 15) * 2246822519U;
    return value >> 17;
}

/* From 0 to 32767. */
static uint32_t texture(uint32_t x, uint32_t y, uint32_t seed)
{
    uint32_t sum = 0;
    for (uint32_t down = 0; down < 2; down++) {
        for (uint32_t right = 0; right < 2; right++) {
            sum += lattice(x / CELL + right, y / CELL + down, seed) * (right ? x % CELL : CELL - x % CELL) *
                   (down ? y % CELL : CELL - y % CELL);
        }
    }
    return sum / (CELL * CELL);
}

/* In 16 bits. */
static uint32_t sample(uint32_t x, uint32_t y, uint32_t plane, uint32_t frame, uint32_t scene)
{
    const uint32_t seed = scene * 8 + plane;
    const uint32_t square_x = x - 5 * frame - 4;
    const uint32_t value = square_x < SQUARE && y - SQUARE < SQUARE ? texture(2 * square_x, 2 * y, seed + 4)
                                                                    : texture(x + 2 * frame, y + frame, seed);
    return plane ? 0x6000 + value / 2 : 0x1400 + scene * 0x5000 + value;
}

static void write_plane(const uint32_t *arguments, uint32_t frame, uint32_t plane)
{
    const uint32_t step = plane ? 1U << arguments[CHROMA_SHIFT] : 1;
    for (uint32_t y = 0; y < arguments[HEIGHT]; y += step) {
        for (uint32_t x = 0; x < arguments[WIDTH]; x += step) {
            const uint32_t code =
                sample(x, y, plane, frame, frame >= arguments[CUT]) >> (16 - arguments[DEPTH]);
            putchar((int)(code & 0xff));
            if (arguments[DEPTH] > 8)
                putchar((int)(code >> 8));
        }
    }
}

int main(int argc, char **argv)
{
    uint32_t arguments[ARGUMENT_COUNT] = {[CUT] = UINT32_MAX};
    if (argc <= CUT || argc > ARGUMENT_COUNT + 1) {
        fputs("usage: make-pattern WIDTH HEIGHT FRAMES DEPTH CHROMA_SHIFT [CUT]\n", stderr);
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++)
        arguments[i - 1] = (uint32_t)strtoul(argv[i], NULL, 10);
    for (uint32_t frame = 0; frame < arguments[FRAMES]; frame++) {
        for (uint32_t plane = 0; plane < 3; plane++)
            write_plane(arguments, frame, plane);
    }
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
