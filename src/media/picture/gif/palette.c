#include "media/picture/gif/palette.h"

#include <stdlib.h>

#include "base/memory.h"

enum { SLOT_BITS = 10, SLOT_COUNT = 1 << SLOT_BITS };

/* `slots` is a hash table of places in the palette, from 1. Returns -1 if the palette is full. */
static int place_of(Palette *palette, uint16_t slots[SLOT_COUNT], uint32_t colour)
{
    uint32_t slot = colour * 0x9e3779b1U >> (32 - SLOT_BITS); /* 2^32 over the golden ratio */
    while (slots[slot] && palette->colours[slots[slot] - 1] != colour)
        slot = (slot + 1) % SLOT_COUNT;
    if (!slots[slot] && palette->count < AVPALETTE_COUNT) {
        palette->colours[palette->count++] = colour;
        slots[slot] = palette->count;
    }
    return slots[slot] - 1;
}

bool palette_take_exactly(Palette *palette, const AVFrame *frame, bool needs_clear)
{
    uint16_t slots[SLOT_COUNT] = {0};
    uint8_t *index = palette->indices;
    palette->count = 0;
    if (needs_clear)
        place_of(palette, slots, 0);
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        const uint32_t *row = (const void *)(frame->data[0] + y * frame->linesize[0]);
        for (int x = 0; x < frame->width; x++) {
            const int place = place_of(palette, slots, row[x]);
            if (place < 0)
                return false;
            *index++ = place;
        }
    }
    return true;
}

/* The colours that agree in the top CELL_BITS of each component. */
enum { CELL_BITS = 6, CELL_COUNT = 1 << 3 * CELL_BITS };
typedef struct {
    double sums[3];
    uint32_t pixels;
    uint8_t place; /* in the palette */
} ColourCell;

/* The cells that share one colour of the palette. */
typedef struct {
    ColourCell **cells;
    int count;
    double mean[3];
    int axis;      /* the component in which they differ most, */
    double spread; /* and their pixels' squared error in it */
} ColourBox;

static ColourCell *cell_of(ColourCell *cells, uint32_t colour)
{
    size_t index = 0;
    for (int shift = 16; shift >= 0; shift -= 8)
        index = index << CELL_BITS | (colour >> shift & UINT8_MAX) >> (8 - CELL_BITS);
    return &cells[index];
}

static ColourBox measure_box(ColourCell **cells, int count)
{
    ColourBox box = {.cells = cells, .count = count};
    for (int axis = 0; axis < 3; axis++) {
        double pixels = 0;
        double sum = 0;
        double squares = 0;
        for (int i = 0; i < count; i++) {
            pixels += cells[i]->pixels;
            sum += cells[i]->sums[axis];
            squares += cells[i]->sums[axis] * cells[i]->sums[axis] / cells[i]->pixels;
        }
        box.mean[axis] = count ? sum / pixels : 0;
        const double spread = count > 1 ? squares - sum * box.mean[axis] : 0;
        if (spread > box.spread) {
            box.spread = spread;
            box.axis = axis;
        }
    }
    return box;
}

/* Cuts a box at its mean, and returns the upper part. */
static ColourBox split_box(ColourBox *box)
{
    ColourCell **cells = box->cells;
    int lower = 0;
    for (int i = 0; i < box->count; i++) {
        if (cells[i]->sums[box->axis] / cells[i]->pixels <= box->mean[box->axis]) {
            FFSWAP(ColourCell *, cells[i], cells[lower]);
            lower++;
        }
    }
    const ColourBox upper = measure_box(cells + lower, box->count - lower);
    *box = measure_box(cells, lower);
    return upper;
}

/* The box with the largest error is cut until the palette is full. Its first colour is transparent. */
static void choose_colours(Palette *palette, ColourCell **used, int used_count)
{
    ColourBox boxes[AVPALETTE_COUNT] = {[1] = measure_box(used, used_count)};
    for (palette->count = 2; palette->count < AVPALETTE_COUNT; palette->count++) {
        ColourBox *worst = &boxes[1];
        for (int i = 2; i < palette->count; i++)
            worst = boxes[i].spread > worst->spread ? &boxes[i] : worst;
        boxes[palette->count] = split_box(worst);
    }
    palette->colours[0] = 0;
    for (int place = 1; place < palette->count; place++) {
        const ColourBox *box = &boxes[place];
        palette->colours[place] =
            0xffU << 24 | lrint(box->mean[0]) << 16 | lrint(box->mean[1]) << 8 | lrint(box->mean[2]);
        for (int i = 0; i < box->count; i++)
            box->cells[i]->place = place;
    }
}

/* Without dither, which would put noise back, and make it crawl from frame to frame. */
bool palette_fit(Palette *palette, const AVFrame *frame, Error *error)
{
    ColourCell *cells = memory_new_sparse(CELL_COUNT * sizeof *cells, error);
    ColourCell **used = cells ? memory_new_sparse(CELL_COUNT * sizeof *used, error) : NULL;
    if (!used) {
        free(cells);
        return false;
    }
    int used_count = 0;
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        const uint32_t *row = (const void *)(frame->data[0] + y * frame->linesize[0]);
        for (int x = 0; x < frame->width; x++) {
            ColourCell *cell = cell_of(cells, row[x]);
            if (row[x] && !cell->pixels++)
                used[used_count++] = cell;
            for (int axis = 0; axis < 3; axis++)
                cell->sums[axis] += row[x] >> (16 - 8 * axis) & UINT8_MAX;
        }
    }
    choose_colours(palette, used, used_count);
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        const uint32_t *row = (const void *)(frame->data[0] + y * frame->linesize[0]);
        for (int x = 0; x < frame->width; x++)
            palette->indices[y * frame->width + x] = row[x] ? cell_of(cells, row[x])->place : 0;
    }
    free(used);
    free(cells);
    return true;
}
