#include "model/storage.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/pool.h"
#include "base/sha256.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "models, captures and digests are little-endian");

typedef struct {
    size_t item;
    Error error;
} Failure;

typedef struct {
    ModelTask *task;
    void *context;
    Failure *failures; /* the lowest of each worker */
} Loop;

static void run_item(void *context, size_t item, int worker)
{
    const Loop *loop = context;
    Failure *failure = &loop->failures[worker];
    if (failure->error.status != STATUS_OK && failure->item < item)
        return;
    Error error = {0};
    if (!loop->task(loop->context, item, &error))
        *failure = (Failure){item, error};
}

bool model_for_each(const ModelStorage *storage, size_t items, ModelTask *task, void *context, Error *error)
{
    Pool *pool = pool_open(storage->threads, error);
    Loop loop = {task, context, pool ? memory_new((size_t)pool_size(pool), sizeof(Failure), error) : NULL};
    size_t first_failure = items;
    const bool started = loop.failures != NULL;
    if (started) {
        pool_run(pool, items, run_item, &loop);
        for (int worker = 0; worker < pool_size(pool); worker++) {
            const Failure *failure = &loop.failures[worker];
            if (failure->error.status != STATUS_OK && failure->item < first_failure) {
                first_failure = failure->item;
                *error = failure->error;
            }
        }
    }
    free(loop.failures);
    pool_close(pool);
    return started && first_failure == items;
}

/* The halves that a record's first `count` parts take when unpacked, each starting on a cache line. */
static size_t plain_size(const Record *record, int count)
{
    size_t halves = 0;
    for (int p = 0; p < count; p++)
        if (!part_is_e4m3(&record->parts[p]))
            halves += memory_round_up(part_values(&record->parts[p]), MEMORY_ALIGNMENT / sizeof(Half));
    return halves;
}

static size_t packed_size(const Record *record)
{
    return memory_round_up(record->size, MEMORY_ALIGNMENT);
}

static size_t whole_size(const Record *record)
{
    return packed_size(record) + plain_size(record, record->part_count) * sizeof(Half);
}

static bool allocate_records(ModelStorage *storage, Error *error)
{
    const Layout *layout = &storage->layout;
    size_t size = MEMORY_ALIGNMENT;
    for (int r = 0; r < layout->record_count; r++)
        size += whole_size(&layout->records[r]);
    storage->memory = memory_new_sparse(size, error);
    if (!storage->memory)
        return false;
    uint8_t *next = storage->memory + -(uintptr_t)storage->memory % MEMORY_ALIGNMENT;
    for (int r = 0; r < layout->record_count; r++) {
        storage->records[r] = next;
        storage->plain[r] = (Half *)(next + packed_size(&layout->records[r]));
        next += whole_size(&layout->records[r]);
    }
    return true;
}

Model *model_new(const char *name, int block_count, int threads, Error *error)
{
    Model *model = memory_new(1, sizeof *model, error);
    ModelStorage *storage = model ? memory_new(1, sizeof *storage, error) : NULL;
    if (!storage) {
        free(model);
        return NULL;
    }
    model->storage = storage;
    storage->threads = threads;
    storage->owners = 1;
    pthread_mutex_init(&storage->hash_lock, NULL);
    model->name = memory_printf(error, "%s", name);
    if (!model->name || !layout_init(&storage->layout, block_count, error) ||
        !allocate_records(storage, error)) {
        model_close(model);
        return NULL;
    }
    model->block_count = block_count;
    model->blocks = storage->blocks;
    return model;
}

Model *model_retain(Model *model)
{
    model->storage->owners++;
    return model;
}

void model_close(Model *model)
{
    if (!model || --model->storage->owners > 0)
        return;
    pthread_mutex_destroy(&model->storage->hash_lock);
    free(model->storage->memory);
    free(model->storage);
    free(model->name);
    free(model);
}

/* Tensor cores would read these codes as NaN. The inner loop's fixed length lets it be vectorised. */
static void replace_nan_codes(uint8_t *codes, size_t count)
{
    enum { RUN = 64 };
    for (uint8_t *run = codes; run < codes + count; run += RUN)
        for (int i = 0; i < RUN; i++)
            run[i] = (run[i] & 0x7f) == 0x7f ? 0 : run[i];
}

static void unpack(const Part *part, const uint8_t *record, Half *plain)
{
    for (size_t i = 0; i < part_values(part); i++) {
        const uint8_t *stored = record + part_position(part, i);
        if (part->kind == PART_TEMPERATURE) {
            float value = 0;
            memcpy(&value, stored, sizeof value);
            plain[i] = half_from_double(value);
        } else {
            memcpy(&plain[i], stored, sizeof *plain);
        }
    }
}

static bool finish_record(void *context, size_t item, Error *error)
{
    (void)error;
    Model *model = context;
    ModelStorage *storage = model->storage;
    const Record *record = &storage->layout.records[item];
    BlockWeights *block = &storage->blocks[record->block];
    Matrix *const matrices[] = {
        [PART_W0] = &block->w0, [PART_W1] = &block->w1,     [PART_W2] = &block->w2,
        [PART_W3] = &block->w3, [PART_QKV] = &block->qkv,   [PART_PROJ] = &block->proj,
        [PART_UP] = &block->up, [PART_DOWN] = &block->down,
    };
    const Half **const vectors[] = {
        [PART_FFN_SCALE] = &block->ffn_scale,   [PART_ATTN_SCALE] = &block->attn_scale,
        [PART_SKIP_SCALE] = &block->skip_scale, [PART_UP_SCALE] = &block->up_scale,
        [PART_PRIOR] = &block->prior,           [PART_TEMPERATURE] = &block->temperature,
        [PART_ADAPTER] = &block->adapter,       [PART_HEAD] = &block->head,
    };
    for (int p = 0; p < record->part_count; p++) {
        const Part *part = &record->parts[p];
        uint8_t *bytes = storage->records[item] + part->offset;
        Half *plain = storage->plain[item] + plain_size(record, p);
        if (part_is_e4m3(part)) {
            if (!memory_is_zero(bytes, part->size))
                replace_nan_codes(bytes, part->size);
            *matrices[part->kind] = (Matrix){bytes, part->rows, part->columns, part->count};
        } else if (part->kind == PART_BLEND_SCALE) {
            unpack(part, storage->records[item], plain);
            model->blend_scale = *plain;
        } else if (part->kind != PART_UNREAD) {
            unpack(part, storage->records[item], plain);
            *vectors[part->kind] = plain;
        }
    }
    return true;
}

bool model_finish(Model *model, Error *error)
{
    const Layout *layout = &model->storage->layout;
    for (int r = 0; r < layout->record_count; r++) {
        const Record *record = &layout->records[r];
        model->blocks[record->block].feed = record->feed;
        model->blocks[record->block].channels = record->channels;
    }
    if (!model_for_each(model->storage, (size_t)layout->record_count, finish_record, model, error))
        return false;
    for (unsigned i = 0; i < FEATURE_LANES * HEAD_CHANNELS; i++)
        if (half_to_float(model->blocks[0].adapter[i]) != 0)
            model->lanes_read |= 1U << i / HEAD_CHANNELS;
    return true;
}

size_t model_size(const Model *model)
{
    size_t size = 0;
    for (int r = 0; r < model->storage->layout.record_count; r++)
        size += model->storage->layout.records[r].size;
    return size;
}

typedef struct {
    const ModelStorage *storage;
    char digests[MAX_RECORDS + 1][SHA256_HEX_SIZE]; /* and then the signal, unless it is the usual one */
} Hashing;

/* One byte stands for a part that is all zero, as most of a shallow model's are. */
static void hash_part(Sha256 *hash, const void *bytes, size_t size)
{
    const uint8_t is_live = !memory_is_zero(bytes, size);
    sha256_add(hash, &is_live, 1);
    if (is_live)
        sha256_add(hash, bytes, size);
}

/* Only what the network reads. Checkpoints and baselines store the result, so it must never change. */
static bool hash_record(void *context, size_t item, Error *error)
{
    Hashing *hashing = context;
    const ModelStorage *storage = hashing->storage;
    const Record *record = &storage->layout.records[item];
    Sha256 *hash = sha256_open(error);
    if (!hash)
        return false;
    for (int p = 0; p < record->part_count; p++) {
        const Part *part = &record->parts[p];
        if (part_is_e4m3(part))
            hash_part(hash, storage->records[item] + part->offset, part->size);
        else if (part->kind != PART_UNREAD)
            hash_part(hash, storage->plain[item] + plain_size(record, p), part_values(part) * sizeof(Half));
    }
    sha256_finish(hash, hashing->digests[item]);
    sha256_close(hash);
    return true;
}

static bool work_out_hash(ModelStorage *storage, Signal signal, Error *error)
{
    Hashing hashing = {.storage = storage};
    const size_t count = (size_t)storage->layout.record_count;
    const size_t lines = count + (signal != SIGNAL_DISPLAY);
    snprintf(hashing.digests[count], SHA256_HEX_SIZE, "%s", signal_names[signal]);
    return model_for_each(storage, count, hash_record, &hashing, error) &&
           sha256_bytes(hashing.digests, lines * SHA256_HEX_SIZE, storage->hash, error);
}

bool model_hash(const Model *model, char hex[65], Error *error)
{
    ModelStorage *storage = model->storage;
    pthread_mutex_lock(&storage->hash_lock);
    const bool ok = *storage->hash || work_out_hash(storage, model->signal, error);
    if (ok)
        memcpy(hex, storage->hash, sizeof storage->hash);
    pthread_mutex_unlock(&storage->hash_lock);
    return ok;
}
