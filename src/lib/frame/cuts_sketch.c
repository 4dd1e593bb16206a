/* Shrinks a picture of any format to a sketch, whose cells are means of 6x6 evenly spread samples. */
#include "frame/cuts_sketch.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELLS = SKETCH_WIDTH * SKETCH_HEIGHT,
    CELL_SAMPLES = 6,     /* each way, so that the time does not depend on the picture's size */
    FULL_SCALE = 1 << 16, /* a full-scale sample */
};

/*
 * Adds a row's samples at `columns` to `sums`, with white as FULL_SCALE. Floats are clipped at 64 times
 * white, so that 255 times a cell's mean fits in an int.
 */
static void gather(const uint8_t *row, int depth, float bias, const int *columns, int count, int *sums)
{
    if (depth == 8) {
        for (int i = 0; i < count; i++)
            sums[i] += row[columns[i]] << 8;
    } else if (depth == FLOAT_DEPTH) {
        for (int i = 0; i < count; i++) {
            float sample = 0;
            memcpy(&sample, row + (size_t)columns[i] * sizeof sample, sizeof sample);
            sample += bias;
            if (sample > 0)
                sums[i] += sample < 64 ? (int)(sample * FULL_SCALE) : 64 * FULL_SCALE;
        }
    } else {
        for (int i = 0; i < count; i++) {
            uint16_t sample = 0;
            memcpy(&sample, row + (size_t)columns[i] * sizeof sample, sizeof sample);
            sums[i] += sample << (16 - depth);
        }
    }
}

static uint8_t grey_level(int value, bool linear)
{
    /* For linear light, v / (v + 1/6): 18% grey gives about half, as on a display, and nothing clips. */
    const int level = linear ? 255 * value / (value + FULL_SCALE / 6) : (value + 128) >> 8;
    return (uint8_t)(level < 255 ? level : 255);
}

/* The middle of the `index`th of cells * CELL_SAMPLES equal parts of `size`. */
static int sample_position(int index, int cells, int size)
{
    return (2 * index + 1) * size / (2 * cells * CELL_SAMPLES);
}

static void shrink_plane(const PictureFormat *format, const Picture *picture, int plane, int width,
                         int height, uint8_t *cells)
{
    const bool linear = format->transfer == TRANSFER_LINEAR && (plane == 0 || format->planes == PLANES_RGB);
    const float bias = plane > 0 && format->planes == PLANES_YUV ? 0.5F : 0; /* float chroma is signed */
    int columns[SKETCH_WIDTH * CELL_SAMPLES] = {0};
    for (int i = 0; i < width * CELL_SAMPLES; i++)
        columns[i] = sample_position(i, width, picture_plane_width(format, plane));
    for (int y = 0; y < height; y++) {
        int sums[SKETCH_WIDTH * CELL_SAMPLES] = {0};
        for (int j = 0; j < CELL_SAMPLES; j++) {
            const int row =
                sample_position(y * CELL_SAMPLES + j, height, picture_plane_height(format, plane));
            gather(picture->planes[plane] + row * picture->strides[plane], format->depth, bias, columns,
                   width * CELL_SAMPLES, sums);
        }
        for (int x = 0; x < width; x++) {
            int sum = 0;
            for (int i = 0; i < CELL_SAMPLES; i++)
                sum += sums[x * CELL_SAMPLES + i];
            cells[y * width + x] = grey_level(sum / (CELL_SAMPLES * CELL_SAMPLES), linear);
        }
    }
}

/* With RGB, green stands for the luma, and the tints are the others' differences from it. */
static void draw_tints(Sketch *sketch, const PictureFormat *format, const Picture *picture)
{
    memset(sketch->tint, 0, sizeof sketch->tint);
    if (format->planes == PLANES_GREY)
        return;
    uint8_t cells[3][TINT_HEIGHT * TINT_WIDTH];
    for (int plane = 0; plane < 3; plane++)
        shrink_plane(format, picture, plane, TINT_WIDTH, TINT_HEIGHT, cells[plane]);
    const bool rgb = format->planes == PLANES_RGB;
    for (int i = 0; i < TINT_HEIGHT * TINT_WIDTH; i++) {
        sketch->tint[0][i] = rgb ? (uint8_t)((256 + cells[0][i] - cells[1][i]) / 2) : cells[1][i];
        sketch->tint[1][i] = rgb ? (uint8_t)((256 + cells[2][i] - cells[1][i]) / 2) : cells[2][i];
    }
}

/* Filters by (1 2 1) / 4 along one axis, which has `size` cells that lie `step` apart in memory. */
static void blur(const uint8_t *from, int step, int size, uint8_t *to)
{
    for (int line = 0; line < CELLS; line += step * size) {
        for (int k = 0; k < size; k++) {
            const int before = k > 0 ? step : 0;
            const int after = k < size - 1 ? step : 0;
            for (int i = line + k * step; i < line + (k + 1) * step; i++)
                to[i] = (uint8_t)((from[i - before] + 2 * from[i] + from[i + after] + 2) / 4);
        }
    }
}

static int mean_distance(const uint8_t *luma, int from)
{
    int sum = CELLS / 2;
    for (int i = 0; i < CELLS; i++)
        sum += abs(luma[i] - from);
    return sum / CELLS;
}

void sketch_draw(Sketch *sketch, const PictureFormat *format, const Picture *picture)
{
    uint8_t half_blurred[CELLS];
    shrink_plane(format, picture, format->planes == PLANES_RGB ? 1 : 0, SKETCH_WIDTH, SKETCH_HEIGHT,
                 sketch->luma);
    blur(sketch->luma, 1, SKETCH_WIDTH, half_blurred);
    blur(half_blurred, SKETCH_WIDTH, SKETCH_HEIGHT, sketch->luma);
    sketch->brightness = (uint8_t)mean_distance(sketch->luma, 0);
    sketch->contrast = (uint8_t)mean_distance(sketch->luma, sketch->brightness);
    draw_tints(sketch, format, picture);
}
