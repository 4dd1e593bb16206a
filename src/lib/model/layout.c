#include "model/layout.h"

#include <stdio.h>

#include "base/memory.h"

enum { WINDOW_LEVELS = 5, VIT_BLOCKS = 8, SLICED_CHANNELS = 512, VIT_CHANNELS = 1024, PAD = 16 };

/* The window blocks of each level's encoder stage; its decoder stage has as many. */
static const struct {
    int block_count;
    int stage_blocks[WINDOW_LEVELS];
} topologies[] = {
    {71, {4, 4, 6, 8, 8}},
    {31, {2, 2, 2, 2, 2}},
};

typedef enum { ROLE_PLAIN, ROLE_PRE, ROLE_LAST_ENCODER, ROLE_EXIT, ROLE_FIRST_DECODER, ROLE_POST } Role;

static Record *add_record(Layout *layout, int stage, FeedKind feed, int channels, int layer,
                          const char *parameter)
{
    Record *record = &layout->records[layout->record_count++];
    *record = (Record){.parameter = parameter,
                       .block = layout->block_count,
                       .layer = layer,
                       .stage = stage,
                       .feed = feed,
                       .channels = channels};
    snprintf(record->name, sizeof record->name, "block%d.layer%d.%s", record->block, layer, parameter);
    return record;
}

static Record *next_layer(Layout *layout, const Record *last)
{
    return add_record(layout, last->stage, last->feed, last->channels, last->layer + 1, "layer");
}

static void add_part(Record *record, PartKind kind, int count, int rows, int columns)
{
    Part *part = &record->parts[record->part_count++];
    *part = (Part){.kind = kind, .count = count, .rows = rows, .columns = columns, .offset = record->size};
    if (part_is_e4m3(part))
        part->size = part_values(part);
    else if (kind == PART_TEMPERATURE)
        part->size = part_values(part) * sizeof(float);
    else if (kind == PART_HEAD) /* a fragment is 16 columns wide */
        part->size = (size_t)rows * 16 * sizeof(Half);
    else
        part->size = part_values(part) * sizeof(Half);
    record->size += kind == PART_TEMPERATURE ? memory_round_up(part->size, PAD) : part->size;
}

static void add_scale(Record *record, PartKind kind)
{
    add_part(record, kind, 1, 1, record->channels);
}

static void add_window_attention(Record *record)
{
    const int c = record->channels;
    add_part(record, PART_QKV, 1, c, 3 * c);
    add_part(record, PART_PRIOR, c / HEAD_CHANNELS, WINDOW_TOKENS, WINDOW_TOKENS);
    add_part(record, PART_TEMPERATURE, 1, 1, c / HEAD_CHANNELS);
}

static void add_projection(Record *record)
{
    add_part(record, PART_PROJ, 1, record->channels, record->channels);
    add_scale(record, PART_ATTN_SCALE);
}

/* What a narrow block keeps between its feed-forward and its attention. */
static void add_entry(Record *record, Role role)
{
    const int c = record->channels;
    const size_t pad = role == ROLE_FIRST_DECODER && c > HEAD_CHANNELS ? 0 : PAD;
    if (role == ROLE_FIRST_DECODER)
        add_part(record, PART_UP, 1, 2 * c, c);
    record->size += pad;
    if (role == ROLE_PRE)
        add_part(record, PART_ADAPTER, 1, FEATURE_LANES, c);
    add_scale(record, PART_FFN_SCALE);
    if (role == ROLE_POST)
        add_scale(record, PART_UP_SCALE);
    else
        record->size += pad;
    if (role == ROLE_FIRST_DECODER || role == ROLE_POST)
        add_scale(record, PART_SKIP_SCALE);
}

static void add_narrow_block(Layout *layout, int stage, int c, Role role)
{
    Record *record = add_record(layout, stage, c == HEAD_CHANNELS ? FEED_DENSE : FEED_EXPERTS, c, 0, "layer");
    add_part(record, PART_W1, c / HEAD_CHANNELS, c, 128);
    add_part(record, PART_W2, c / HEAD_CHANNELS, 128, HEAD_CHANNELS);
    if (c > HEAD_CHANNELS)
        add_part(record, PART_W3, 1, c, c);
    add_entry(record, role);
    add_window_attention(record);
    add_projection(record);
    if (role == ROLE_LAST_ENCODER)
        add_part(record, PART_DOWN, 1, c, 2 * c);
    else
        record->size += PAD;
    if (role == ROLE_POST) {
        add_part(record, PART_HEAD, 1, c, OUTPUT_LANES);
        add_part(add_record(layout, stage, FEED_DENSE, c, 0, "blend_scale"), PART_BLEND_SCALE, 1, 1, 1);
    }
}

static void add_sliced_block(Layout *layout, int stage, Role role)
{
    const int c = SLICED_CHANNELS;
    Record *record = add_record(layout, stage, FEED_SLICED, c, 0, "layer");
    add_part(record, PART_W0, 1, c, c);
    add_part(record, PART_W1, 8, 64, 256);
    add_part(record, PART_W2, 8, 256, 64);
    record = next_layer(layout, record);
    add_part(record, PART_W3, 1, c, c);
    add_scale(record, PART_FFN_SCALE);
    record = next_layer(layout, record);
    add_window_attention(record);
    record = next_layer(layout, record);
    add_projection(record);
    if (role == ROLE_LAST_ENCODER)
        add_part(next_layer(layout, record), PART_DOWN, 1, c, 2 * c);
}

static void add_vit_block(Layout *layout, int stage)
{
    const int c = VIT_CHANNELS;
    Record *record = add_record(layout, stage, FEED_VIT, c, 0, "layer");
    add_part(record, PART_W1, 1, c, 4 * c);
    record = next_layer(layout, record);
    add_part(record, PART_W2, 1, 4 * c, c);
    add_scale(record, PART_FFN_SCALE);
    record = next_layer(layout, record);
    add_part(record, PART_TEMPERATURE, 1, 1, c / HEAD_CHANNELS);
    add_part(record, PART_QKV, 1, c, 3 * c);
    record = next_layer(layout, record);
    add_part(record, PART_UNREAD, 1, 1, 1);
    add_projection(next_layer(layout, record));
}

static void add_block(Layout *layout, int stage, int channels, Role role)
{
    if (role == ROLE_EXIT) {
        Record *record = add_record(layout, stage, FEED_NONE, channels, 0, "layer");
        add_part(record, PART_UP, 1, 2 * channels, channels);
        add_scale(record, PART_SKIP_SCALE);
    } else if (channels == VIT_CHANNELS) {
        add_vit_block(layout, stage);
    } else if (channels == SLICED_CHANNELS) {
        add_sliced_block(layout, stage, role);
    } else {
        add_narrow_block(layout, stage, channels, role);
    }
    layout->block_count++;
}

static void add_blocks(Layout *layout, const int stage_blocks[WINDOW_LEVELS])
{
    static const int vit_stages[] = {5, 6};
    static const int decoder_stages[WINDOW_LEVELS] = {10, 10, 9, 8, 7};
    add_block(layout, 0, HEAD_CHANNELS, ROLE_PRE);
    for (int level = 0; level < WINDOW_LEVELS; level++)
        for (int i = 1; i <= stage_blocks[level]; i++)
            add_block(layout, level, HEAD_CHANNELS << level,
                      i == stage_blocks[level] ? ROLE_LAST_ENCODER : ROLE_PLAIN);
    for (int i = 0; i < VIT_BLOCKS; i++)
        add_block(layout, vit_stages[2 * i / VIT_BLOCKS], VIT_CHANNELS, ROLE_PLAIN);
    add_block(layout, decoder_stages[WINDOW_LEVELS - 1], SLICED_CHANNELS, ROLE_EXIT);
    for (int level = WINDOW_LEVELS - 1; level >= 0; level--)
        for (int i = 0; i < stage_blocks[level]; i++)
            add_block(layout, decoder_stages[level], HEAD_CHANNELS << level,
                      i ? ROLE_PLAIN : ROLE_FIRST_DECODER);
    add_block(layout, decoder_stages[0], HEAD_CHANNELS, ROLE_POST);
}

bool layout_init(Layout *layout, int block_count, Error *error)
{
    layout->block_count = layout->record_count = 0;
    for (size_t i = 0; i < COUNT_OF(topologies); i++) {
        if (topologies[i].block_count == block_count) {
            add_blocks(layout, topologies[i].stage_blocks);
            return true;
        }
    }
    return FAIL(error, "a model has 71 or 31 blocks, not %d", block_count);
}

size_t part_position(const Part *part, size_t index)
{
    const size_t columns = (size_t)part->columns;
    const size_t i = index / columns % (size_t)part->rows;
    const size_t j = index % columns;
    size_t stored = index;
    if (part->kind == PART_PRIOR)
        stored = index / 4096 * 4096 + i / 16 * 1024 + j / 16 * 256 + i % 8 * 32 + j % 8 / 2 * 8 +
                 j % 16 / 8 * 4 + i % 16 / 8 * 2 + j % 2;
    else if (part->kind == PART_ADAPTER || part->kind == PART_HEAD)
        stored = (i / 16 * ((columns + 15) / 16) + j / 16) * 256 + j % 8 * 32 + i % 8 / 2 * 8 +
                 j % 16 / 8 * 4 + i % 16 / 8 * 2 + i % 2;
    return part->offset + stored * (part->kind == PART_TEMPERATURE ? sizeof(float) : sizeof(Half));
}

size_t record_least_size(const Record *record)
{
    const Part *last = &record->parts[record->part_count - 1];
    return last->offset + last->size;
}
