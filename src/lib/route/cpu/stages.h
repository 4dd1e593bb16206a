/* How threads share out the cpu route's work: by tile, and by a span of columns. */
#ifndef NR_ROUTE_CPU_STAGES_H
#define NR_ROUTE_CPU_STAGES_H

#include "route/cpu/steps.h"

enum { MAX_TILE_STAGES = 6 };

typedef struct {
    int first, count;
} Span;

typedef void TileTask(const CpuKernels *kernels, const void *job, int tile, Span columns);
typedef Span TileMap(const void *job, int tile);

/* `task`, for each tile and each `width` of columns. */
typedef struct {
    TileTask *task;
    const void *job;
    int tiles, columns;
    int width; /* 0: chosen to suit the threads */
    /* Without these, a tile reads only the tile of its own number from the stage before. */
    TileMap *reads;      /* the tiles of the stage before that one of this stage reads */
    TileMap *written_by; /* the tiles of this stage that one of the next reads */
} TileStage;

/* A stage may start on a tile as soon as the one before has finished what that tile reads. */
void run_stages(const CpuEngine *engine, const TileStage *stages, int count);

/* Runs one stage of these members. */
void share_out(const CpuEngine *engine, TileTask *task, const void *job, int tiles, int columns, int width);

#endif
