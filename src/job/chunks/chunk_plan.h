/* A plan that cuts a job into chunks. */
#ifndef NR_JOB_CHUNKS_CHUNK_PLAN_H
#define NR_JOB_CHUNKS_CHUNK_PLAN_H

#include "base/sha256.h"
#include "job/files/input_print.h"
#include "job/records.h"
#include "job/settings.h"

enum { MAX_CHUNKS = 10000, PLAN_FAMILIES = 2 };

typedef struct {
    int64_t first, frames;
    int64_t overlap; /* frames before `first` that are filtered only to warm the history; 0 at a cut */
} Chunk;

/* Start it zeroed. */
typedef struct {
    const char *input; /* absolute */
    InputPrint print;
    SourceSettings source;
    int editions[PLAN_FAMILIES];         /* of the built-in models, so that chunks of two releases join */
    char edition_names[SHA256_HEX_SIZE]; /* in a plan that was read: a `begun_with` for builtin_find */
    bool allows_fast;     /* else it is from before the fast routes, and keeps that release's frames */
    bool allows_cpu_fast; /* likewise, from when only GPUs had one */
    bool allows_labels;   /* else it is from before --compare had them */
    IndexList cuts;
    Chunk *chunks;
    int chunk_count;
    FrameMark *marks; /* of source frames here and there, in order */
    size_t mark_count;
    char id[SHA256_HEX_SIZE]; /* of all that decides the chunks' frames; set by reading */
    cJSON *tree;              /* holds the texts of one that was read */
} ChunkPlan;

/* `name` is for messages. Clear the plan afterwards, even if these fail. */
bool chunk_plan_parse(ChunkPlan *plan, const char *text, size_t size, const char *name, Error *error);
bool chunk_plan_load(ChunkPlan *plan, const char *path, Error *error);
bool chunk_plan_write(const ChunkPlan *plan, OutputFile *file, Error *error);
void chunk_plan_clear(ChunkPlan *plan);

/* Those of `earlier`, or if that is NULL, the newest. */
void chunk_plan_choose_editions(ChunkPlan *plan, const ChunkPlan *earlier);

/* How many chunks start inside a shot, and so lack some of its history. */
int chunk_plan_split_shots(const ChunkPlan *plan);

/* Gives `settings` the plan's. Fails, naming the option, if they already say something else. */
bool chunk_plan_apply(const ChunkPlan *plan, SourceSettings *settings, Error *error);

#endif
