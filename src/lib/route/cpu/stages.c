/*
 * A stage of many tiles is one loop of the pool, which keeps a thread on the same tiles from stage to stage.
 * With few tiles, much of such a loop is spent waiting for its last item, so the stages overlap instead.
 */
#include "route/cpu/stages.h"

#include <assert.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    MAX_OVERLAPPED_TILES = 128,
    ITEMS_BEFORE_A_WAIT = 8, /* for each thread; with fewer, the last one holds up the rest for too long */
    ITEMS_BETWEEN_STAGES = 2 /* for each thread, from an item to the first that needs it */
};

/* Wide items load their inputs fewer times; narrow ones keep more threads busy. */
static TileStage with_width(TileStage stage, int tiles, int least_items)
{
    if (stage.width)
        return stage;
    stage.width = stage.columns < MAX_ROWS ? stage.columns : MAX_ROWS;
    while (stage.width > HEAD_CHANNELS && tiles * (stage.columns / stage.width) < least_items)
        stage.width /= 2;
    return stage;
}

static int span_count(const TileStage *stage)
{
    return stage->columns / stage->width;
}

static void run_span(const CpuKernels *kernels, const TileStage *stage, int tile, int span)
{
    stage->task(kernels, stage->job, tile, (Span){span * stage->width, stage->width});
}

typedef struct {
    const CpuKernels *kernels;
    TileStage stage;
} StageLoop;

static void run_item(void *context, size_t item, int worker)
{
    (void)worker;
    const StageLoop *loop = context;
    const int spans = span_count(&loop->stage);
    run_span(loop->kernels, &loop->stage, (int)item / spans, (int)item % spans);
}

static void run_alone(const CpuEngine *engine, TileStage stage)
{
    StageLoop loop = {&engine->kernels,
                      with_width(stage, stage.tiles, ITEMS_BEFORE_A_WAIT * pool_size(engine->pool))};
    pool_run(engine->pool, (size_t)stage.tiles * (size_t)span_count(&loop.stage), run_item, &loop);
}

void share_out(const CpuEngine *engine, TileTask *task, const void *job, int tiles, int columns, int width)
{
    run_alone(engine,
              (TileStage){.task = task, .job = job, .tiles = tiles, .columns = columns, .width = width});
}

/* One tile of one stage. */
typedef struct {
    const TileStage *stage;
    int tile;
    Span needs;                   /* earlier entries */
    atomic_int claimed, finished; /* spans */
} TileEntry;

typedef struct {
    const CpuKernels *kernels;
    TileStage stages[MAX_TILE_STAGES];
    TileEntry entries[MAX_TILE_STAGES * MAX_OVERLAPPED_TILES];
    int entry_count;
} Overlap;

static bool is_claimed(const TileEntry *entry)
{
    return entry->claimed >= span_count(entry->stage);
}

static bool is_ready(const Overlap *overlap, const TileEntry *entry)
{
    const TileEntry *needed = &overlap->entries[entry->needs.first];
    for (int i = 0; i < entry->needs.count; i++)
        if (needed[i].finished < span_count(needed[i].stage))
            return false;
    return true;
}

static bool run_first_ready(Overlap *overlap, int from)
{
    for (TileEntry *entry = &overlap->entries[from]; entry < overlap->entries + overlap->entry_count;
         entry++) {
        if (is_claimed(entry) || !is_ready(overlap, entry))
            continue;
        const int span = entry->claimed++;
        if (span < span_count(entry->stage)) {
            run_span(overlap->kernels, entry->stage, entry->tile, span);
            entry->finished++;
            return true;
        }
    }
    return false;
}

/* This cannot hang: all that the first unclaimed entry needs is claimed, and so is running or finished. */
static void run_entries(void *context, size_t item, int worker)
{
    (void)item;
    (void)worker;
    Overlap *overlap = context;
    for (int first_open = 0; first_open < overlap->entry_count;) {
        if (is_claimed(&overlap->entries[first_open]))
            first_open++;
        else if (!run_first_ready(overlap, first_open))
            sched_yield();
    }
}

static Span tiles_needed(const TileStage *stage, const TileStage *before, int tile)
{
    if (stage->reads)
        return stage->reads(stage->job, tile);
    return before->written_by ? before->written_by(before->job, tile) : (Span){tile, 1};
}

static void run_overlapped(const CpuEngine *engine, const TileStage *stages, int count)
{
    const int threads = pool_size(engine->pool);
    Overlap overlap;
    overlap.kernels = &engine->kernels;
    overlap.entry_count = 0;
    for (int s = 0; s < count; s++) {
        const int tiles = stages[s].tiles;
        overlap.stages[s] = s < count - 1 ? with_width(stages[s], tiles - 1, ITEMS_BETWEEN_STAGES * threads)
                                          : with_width(stages[s], tiles, ITEMS_BEFORE_A_WAIT * threads);
        const int first_before = s ? overlap.entry_count - stages[s - 1].tiles : 0;
        for (int tile = 0; tile < tiles; tile++) {
            Span needs = s ? tiles_needed(&stages[s], &stages[s - 1], tile) : (Span){0, 0};
            needs.first += first_before;
            assert(needs.first + needs.count <= overlap.entry_count);
            overlap.entries[overlap.entry_count++] = (TileEntry){&overlap.stages[s], tile, needs, 0, 0};
        }
    }
    pool_run(engine->pool, (size_t)threads, run_entries, &overlap);
}

void run_stages(const CpuEngine *engine, const TileStage *stages, int count)
{
    assert(count <= MAX_TILE_STAGES);
    bool overlaps = pool_size(engine->pool) > 1;
    for (int s = 0; s < count; s++)
        overlaps &= stages[s].tiles <= MAX_OVERLAPPED_TILES;
    if (overlaps) {
        run_overlapped(engine, stages, count);
        return;
    }
    for (int s = 0; s < count; s++)
        run_alone(engine, stages[s]);
}
