/* Where each weight lies in a model's records: one description for the loader, synthesiser and exporter. */
#ifndef NR_MODEL_LAYOUT_H
#define NR_MODEL_LAYOUT_H

#include "model/model.h"

enum { MAX_BLOCKS = 71, MAX_RECORDS = 153, MAX_PARTS = 12, STAGE_COUNT = 11 };

typedef enum {
    /* E4M3 matrices */
    PART_W0,
    PART_W1,
    PART_W2,
    PART_W3,
    PART_QKV,
    PART_PROJ,
    PART_UP,
    PART_DOWN,
    /* halves, but for the temperatures, which are stored as f32 */
    PART_FFN_SCALE,
    PART_ATTN_SCALE,
    PART_SKIP_SCALE,
    PART_UP_SCALE,
    PART_PRIOR,
    PART_TEMPERATURE,
    PART_ADAPTER,
    PART_HEAD,
    PART_BLEND_SCALE,
    PART_UNREAD,
} PartKind;

/* `count` arrays of `rows` x `columns` values, in `size` bytes at `offset` of the record. */
typedef struct {
    PartKind kind;
    int count, rows, columns;
    size_t offset, size;
} Part;

typedef struct {
    char name[32];
    const char *parameter; /* the end of the name */
    int block, layer;
    int stage; /* the file that it is exported to */
    FeedKind feed;
    int channels;
    Part parts[MAX_PARTS]; /* padding lies between them */
    int part_count;
    size_t size; /* with the padding at its end */
} Record;

typedef struct {
    int block_count, record_count;
    Record records[MAX_RECORDS];
} Layout;

/* Fails unless a topology has this many blocks. */
bool layout_init(Layout *layout, int block_count, Error *error);

static inline bool part_is_e4m3(const Part *part)
{
    return part->kind <= PART_DOWN;
}

static inline size_t part_values(const Part *part)
{
    return (size_t)part->count * (size_t)part->rows * (size_t)part->columns;
}

/* Where the record keeps the value that is `index` in row-major order. Not for E4M3 parts. */
size_t part_position(const Part *part, size_t index);

/* The length below which a stored record is too short. */
size_t record_least_size(const Record *record);

#endif
