/*
 * Makes what ffmpeg cannot, for the tests of video. Each reads stdin and writes stdout.
 *
 *   make-streams pgs                           a Blu-ray subtitle from 0.2 s to 0.8 s; it reads nothing
 *   make-streams captions                      adds the closed caption HELLO to MPEG-2 video
 *   make-streams second-layer                  copies each slice of bare HEVC into layer 1
 *   make-streams hdr10-plus                    puts HDR10+ data before each slice of bare HEVC
 *   make-streams clean-aperture W H X Y        gives an MP4's video a crop of that size, that far off centre
 *   make-streams dolby-vision PROFILE SUITS    marks an MP4's video as Dolby Vision
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/intreadwrite.h>

#include "base/memory.h"

enum { MOST_BYTES = 1 << 20 };

typedef struct {
    uint8_t *start, *end;
} Bytes;

#define PUT(...) fwrite((const uint8_t[]){__VA_ARGS__}, 1, sizeof((const uint8_t[]){__VA_ARGS__}), stdout)

static void put_bytes(const uint8_t *start, const uint8_t *end)
{
    fwrite(start, 1, end - start, stdout);
}

static void put_number(uint32_t number)
{
    PUT(number >> 24, number >> 16, number >> 8, number);
}

static void start_segment(uint32_t ticks, uint8_t type, uint8_t size)
{
    PUT('P', 'G');
    put_number(ticks);
    PUT(0, 0, 0, 0, type, 0, size);
}

/* A white box of 16x2 at (10, 10) in a picture of 96x64. */
static void put_subtitle(uint32_t ticks, bool is_shown)
{
    enum { PALETTE = 0x14, OBJECT = 0x15, COMPOSITION = 0x16, WINDOW = 0x17, END = 0x80 };
    start_segment(ticks, COMPOSITION, is_shown ? 19 : 11);
    PUT(0, 96, 0, 64, 0x10, 0, !is_shown, is_shown ? 0x80 : 0, 0, 0, is_shown);
    if (is_shown)
        PUT(0, 0, 0, 0, 0, 10, 0, 10);
    start_segment(ticks, WINDOW, 10);
    PUT(1, 0, 0, 10, 0, 10, 0, 16, 0, 2);
    if (is_shown) {
        start_segment(ticks, PALETTE, 7);
        PUT(0, 0, 1, 235, 128, 128, 255);
        start_segment(ticks, OBJECT, 21);
        PUT(0, 0, 0, 0xc0, 0, 0, 14, 0, 16, 0, 2, 0, 0x90, 1, 0, 0, 0, 0x90, 1, 0, 0);
    }
    start_segment(ticks, END, 0);
}

static uint8_t with_odd_parity(uint8_t letter)
{
    return __builtin_parity(letter) ? letter : letter | 0x80;
}

/* CEA-608, one pair for each picture: load a caption, show it, wait, and erase it. */
static void put_caption(size_t picture)
{
    static const char pairs[][3] = {"\x14\x20", "\x14\x70", "HE", "LL", "O", "\x14\x2f", [18] = "\x14\x2c"};
    const char *pair = pairs[picture < COUNT_OF(pairs) ? picture : COUNT_OF(pairs) - 2];
    PUT(0, 0, 1, 0xb2, 'G', 'A', '9', '4', 3, 0x41, 0xff, 0xfc, with_odd_parity(pair[0]),
        with_odd_parity(pair[1]), 0xff);
}

/* SMPTE 2094-40 with one window and no curve. Most of its numbers have every other bit set. */
static void put_hdr10_plus(void)
{
    PUT(0, 0, 1, 39 << 1, 1, 4, 22, 0xb5, 0, 0x3c, 0, 1, 4, 1);
    PUT(0x40, 0x00, 0x0c, 0x81, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x40, 0x50, 0x00, 0x80);
}

/* Both MPEG-2 and bare HEVC are units that begin with the bytes 0, 0, 1. */
static void rewrite_units(Bytes input, const char *job)
{
    size_t pictures = 0;
    for (uint8_t *unit = memmem(input.start, input.end - input.start, "\0\0\1", 3); unit;) {
        uint8_t *next = memmem(unit + 3, input.end - unit - 3, "\0\0\1", 3);
        const bool is_hevc_slice = unit[3] >> 1 < 32;
        if (!strcmp(job, "captions") && unit[3] == 1)
            put_caption(pictures++);
        if (!strcmp(job, "hdr10-plus") && is_hevc_slice)
            put_hdr10_plus();
        put_bytes(unit, next ? next : input.end);
        if (!strcmp(job, "second-layer") && is_hevc_slice) {
            unit[4] |= 1 << 3;
            put_bytes(unit, next ? next : input.end);
        }
        unit = next;
    }
}

/* Writes an MP4 whose index is last, up to where a new box of that size ends its first sample entry. */
static uint8_t *open_sample_entry(Bytes input, const char *type, uint32_t size)
{
    static const char *const way_down[] = {"moov", "trak", "mdia", "minf", "stbl", "stsd"};
    uint8_t *box = input.start;
    for (size_t i = 0; i <= COUNT_OF(way_down); i++) {
        box = i < COUNT_OF(way_down) ? memmem(box, input.end - box, way_down[i], 4) : box + 16;
        if (!box)
            abort();
        AV_WB32(box - 4, AV_RB32(box - 4) + size);
    }
    uint8_t *rest = box - 4 + AV_RB32(box - 4) - size;
    put_bytes(input.start, rest);
    put_number(size);
    fputs(type, stdout);
    return rest;
}

static void add_box(Bytes input, int count, char **words)
{
    const bool is_aperture = count == 4;
    const uint8_t *rest = open_sample_entry(input, is_aperture ? "clap" : "dvcC", is_aperture ? 40 : 16);
    for (int i = 0; is_aperture && i < count; i++) {
        put_number((uint32_t)strtol(words[i], NULL, 10));
        put_number(1);
    }
    if (!is_aperture)
        PUT(1, 0, strtol(words[0], NULL, 10) << 1, 0x0d, strtol(words[1], NULL, 10) << 4, 0, 0, 0);
    put_bytes(rest, input.end);
}

int main(int count, char **words)
{
    if (count == 2 && !strcmp(words[1], "pgs")) {
        put_subtitle(18000, true);
        put_subtitle(72000, false);
        return 0;
    }
    uint8_t *bytes = count == 2 || count == 4 || count == 6 ? calloc(1, MOST_BYTES + 8) : NULL;
    if (!bytes)
        return 2;
    const Bytes input = {bytes, bytes + fread(bytes, 1, MOST_BYTES, stdin)};
    if (count == 2)
        rewrite_units(input, words[1]);
    else
        add_box(input, count - 2, words + 2);
    free(bytes);
    return 0;
}
