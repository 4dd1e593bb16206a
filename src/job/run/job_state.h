/* The inside of a Job, shared by the files that open it and run it. */
#ifndef NR_JOB_RUN_JOB_STATE_H
#define NR_JOB_RUN_JOB_STATE_H

#include "job/chunks/chunk_plan.h"
#include "job/run/job.h"
#include "job/run/sink.h"

enum { PART_NAME_SIZE = 64 };

struct Job {
    JobRequest request;
    JobSettings settings; /* the request's, with what a plan adds */
    Identity identity;
    ChunkPlan plan;
    const Chunk *chunk; /* or NULL */
    char *chunk_label;
    char part_name[PART_NAME_SIZE];
    Resume *resume; /* or NULL */
    bool is_finished;
    Feed feed;
    Sink sink;
    PictureFormat format;
    Geometry geometry;
    int64_t first_written; /* the frames before it only warm the history */
    int64_t motion_first_number;
    Report report;

    /* While it runs. The hook and the filter do not change; each of the rest belongs to one thread. */
    const JobHook *hook;
    Filter *filter;
    double next_checkpoint;
    int64_t earlier_dropped_frames;
    MediaItem *unsaved_frame; /* the last one written, until a checkpoint has it */
};

#endif
