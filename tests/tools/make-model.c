/*
 * Writes a 31-block model that is cheap to open and to run.
 *
 *   make-model DIR shallow [LEVELS]   synthetic weights in the top LEVELS levels (1 to 5; 1 if not given)
 *   make-model DIR changed [LEVELS]   the same but for one weight, in block 1
 *   make-model DIR severed [LEVELS]   the same as shallow, but the first `down` matrix is zero
 *   make-model DIR constant R G B A   the head is these four numbers, rounded to half, at every pixel
 *
 * Every other record is zero, and so is the `up` matrix that would read them. blend_scale is 0.75.
 */
#include <stdio.h>
#include <stdlib.h>

#include "model/storage.h"
#include "model/synthetic.h"

enum { BLOCKS = 31, POST = BLOCKS - 1, CONSTANT_LANE = 3 };

static uint8_t *find_value(const Model *model, int block, PartKind kind, size_t index)
{
    const ModelStorage *storage = model->storage;
    for (int r = 0; r < storage->layout.record_count; r++) {
        const Record *record = &storage->layout.records[r];
        for (const Part *part = record->parts; part < record->parts + record->part_count; part++)
            if (record->block == block && part->kind == kind)
                return storage->records[r] +
                       (part_is_e4m3(part) ? part->offset + index : part_position(part, index));
    }
    abort();
}

static void set_half(const Model *model, int block, PartKind kind, size_t index, double value)
{
    const Half half = half_from_double(value);
    memcpy(find_value(model, block, kind, index), &half, sizeof half);
}

static void fill_shallow(const Model *model, int levels)
{
    const ModelStorage *storage = model->storage;
    const int widest = HEAD_CHANNELS << (levels - 1);
    for (int r = 0; r < storage->layout.record_count; r++) {
        const Record *record = &storage->layout.records[r];
        if (record->channels > widest)
            continue;
        synthetic_record(record, 1, storage->records[r]);
        for (const Part *part = record->parts; part < record->parts + record->part_count; part++)
            if (part->kind == PART_UP && record->channels == widest)
                memset(storage->records[r] + part->offset, 0, part->size);
    }
}

/* The features' lane of ones reaches the head along the residuals and the outermost skip. */
static void fill_constant(const Model *model, char **head)
{
    set_half(model, 0, PART_ADAPTER, (size_t)CONSTANT_LANE * HEAD_CHANNELS, 1);
    set_half(model, 0, PART_FFN_SCALE, 0, 1);
    set_half(model, 0, PART_ATTN_SCALE, 0, 1);
    set_half(model, POST, PART_SKIP_SCALE, 0, 1);
    set_half(model, POST, PART_FFN_SCALE, 0, 1);
    set_half(model, POST, PART_ATTN_SCALE, 0, 1);
    set_half(model, POST, PART_BLEND_SCALE, 0, 0.75);
    for (size_t lane = 0; lane < OUTPUT_LANES; lane++)
        set_half(model, POST, PART_HEAD, lane, strtod(head[lane], NULL));
}

static bool fill(const Model *model, int count, char **words, Error *error)
{
    if (count == 1 + OUTPUT_LANES && !strcmp(words[0], "constant")) {
        fill_constant(model, words + 1);
        return true;
    }
    const long levels = count == 2 ? strtol(words[1], NULL, 10) : 1;
    const bool changed = count > 0 && !strcmp(words[0], "changed");
    const bool severed = count > 0 && !strcmp(words[0], "severed");
    if (count < 1 || count > 2 || levels < 1 || levels > 5 ||
        (!changed && !severed && strcmp(words[0], "shallow") != 0))
        return FAIL(error, "usage: make-model DIR shallow|changed|severed [LEVELS], or DIR constant R G B A");
    fill_shallow(model, (int)levels);
    if (changed)
        *find_value(model, 1, PART_PROJ, 0) = 0x38; /* 1.0 */
    if (severed)
        memset(find_value(model, 2, PART_DOWN, 0), 0, (size_t)HEAD_CHANNELS * 2 * HEAD_CHANNELS);
    return true;
}

int main(int argc, char **argv)
{
    Error error = {0};
    Model *model = model_new("test", BLOCKS, 0, &error);
    const bool ok =
        model && fill(model, argc - 2, argv + 2, &error) && model_export(model, argv[1], true, &error);
    model_close(model);
    if (!ok)
        fprintf(stderr, "make-model: %s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
