#include "model/synthetic.h"

#include <math.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "model/storage.h"

enum {
    LARGEST_BYTE_SUM = 4 * 255,
    ZERO_WEIGHT_DRAWS = 171798692, /* one draw in 25 */
    FIRST_NARROW_DECODER_STAGE = 8,
};

static uint32_t byte_sum(uint32_t draw)
{
    const uint32_t pairs = (draw & 0x00ff00ffU) + (draw >> 8 & 0x00ff00ffU);
    return (pairs & 0xffffU) + (pairs >> 16);
}

static double normal(uint32_t sum)
{
    return ((double)sum - 510) / sqrt(21845);
}

double draws_normal(Draws *draws)
{
    return normal(byte_sum(draws_next(draws)));
}

static double draws_uniform(Draws *draws, double low, double high)
{
    return low + (high - low) * (draws_next(draws) / 0x1p32);
}

static void fill_matrix(const Part *part, Draws *draws, uint8_t *bytes)
{
    const bool widens =
        part->kind == PART_W0 || part->kind == PART_W1 || part->kind == PART_UP || part->kind == PART_DOWN;
    const double deviation = (widens ? 1 : 0.8) / sqrt(part->rows);
    E4m3 codes[LARGEST_BYTE_SUM + 1];
    for (uint32_t sum = 0; sum <= LARGEST_BYTE_SUM; sum++)
        codes[sum] = quantize(synthetic_half(normal(sum) * deviation));
    /* Local copies, which the stores of bytes cannot alias. */
    Draws local = *draws;
    const size_t size = part->size;
    for (size_t i = 0; i < size; i++) {
        const uint8_t kept = draws_next(&local) < ZERO_WEIGHT_DRAWS ? 0 : 0xff;
        bytes[i] = codes[byte_sum(draws_next(&local))] & kept;
    }
    *draws = local;
}

static double draw_value(const Record *record, PartKind kind, Draws *draws)
{
    const bool in_vit = record->feed == FEED_VIT;
    switch (kind) {
    case PART_ADAPTER:
        return draws_normal(draws) * 0.35;
    case PART_HEAD:
        return draws_normal(draws) * 0.1;
    case PART_PRIOR:
        return draws_uniform(draws, -1, 1);
    case PART_TEMPERATURE:
        return in_vit ? draws_uniform(draws, 0.15, 0.5) : draws_uniform(draws, 2, 6);
    case PART_BLEND_SCALE:
        return 0.75;
    case PART_UNREAD:
        return 1;
    default:
        if (in_vit)
            return draws_uniform(draws, 0.6, 0.8);
        return record->stage >= FIRST_NARROW_DECODER_STAGE ? draws_uniform(draws, 0.65, 0.85)
                                                           : draws_uniform(draws, 0.7, 0.9);
    }
}

static void fill_values(const Record *record, const Part *part, Draws *draws, uint8_t *bytes)
{
    for (size_t i = 0; i < part_values(part); i++) {
        const float value = (float)draw_value(record, part->kind, draws);
        const Half half = synthetic_half(value);
        /* The prior alone is drawn in the order in which it is stored. */
        uint8_t *place =
            bytes + (part->kind == PART_PRIOR ? part->offset + i * sizeof half : part_position(part, i));
        if (part->kind == PART_TEMPERATURE)
            memcpy(place, &value, sizeof value);
        else
            memcpy(place, &half, sizeof half);
    }
}

static uint32_t fnv1a(const char *text)
{
    uint32_t hash = 0x811c9dc5U;
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 0x01000193U;
    return hash;
}

void synthetic_record(const Record *record, uint32_t seed, uint8_t *bytes)
{
    Draws draws = draws_start(fnv1a(record->name) ^ seed);
    for (int p = 0; p < record->part_count; p++) {
        const Part *part = &record->parts[p];
        if (part_is_e4m3(part))
            fill_matrix(part, &draws, bytes + part->offset);
        else
            fill_values(record, part, &draws, bytes);
    }
}

typedef struct {
    ModelStorage *storage;
    uint32_t seed;
} Synthesis;

static bool fill_record(void *context, size_t item, Error *error)
{
    (void)error;
    const Synthesis *synthesis = context;
    synthetic_record(&synthesis->storage->layout.records[item], synthesis->seed,
                     synthesis->storage->records[item]);
    return true;
}

Model *model_synthesize(int block_count, uint32_t seed, int threads, Error *error)
{
    Model *model = model_new("synthetic", block_count, threads, error);
    if (!model)
        return NULL;
    model->is_synthetic = true;
    snprintf(model->source, sizeof model->source, "synthetic %d %u", block_count, (unsigned)seed);
    Synthesis synthesis = {model->storage, seed};
    if (model_for_each(model->storage, (size_t)model->storage->layout.record_count, fill_record, &synthesis,
                       error) &&
        model_finish(model, error))
        return model;
    model_close(model);
    return NULL;
}
