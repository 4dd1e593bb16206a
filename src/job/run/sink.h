/* Where a job's results go: one file, a chunk, or the segments of a resumable job; and the list of hashes. */
#ifndef NR_JOB_RUN_SINK_H
#define NR_JOB_RUN_SINK_H

#include "job/files/ledger.h"
#include "job/run/hash_list.h"
#include "job/run/report.h"
#include "media/graph/post.h"
#include "media/segment/results.h"
#include "media/write/writer.h"

enum { SEGMENT_LABEL_SIZE = 96 };

/* The caller sets the first fields, which are borrowed, and zeroes the rest. One thread at a time. */
typedef struct {
    const char *path; /* or NULL */
    const JobSettings *settings;
    Feed *feed;
    Resume *resume;       /* or NULL; sink_open drops it for an output that has no middle to go on from */
    const Ledger *ledger; /* or NULL */
    /* Sees the output, unless that is numbered, when it is whole and about to get its name. */
    bool (*before_naming)(void *context, OutputFile *file, Error *error);
    void *context;

    OutputOptions options;
    bool writes_pictures;
    const char *chunk_label;
    Picture woven;              /* the result, if the feed puts fields apart */
    PostGraph *post;            /* or NULL */
    bool has_frames, is_ending; /* of that graph */
    ResultFile *results;        /* the open segment of a checkpoint that holds results */
    Writer *writer;
    bool follows_earlier_run; /* until this run has closed a segment of video */
    char segment_path[RESUME_PATH_SIZE], segment_label[SEGMENT_LABEL_SIZE];
    int64_t first_picture, pictures_end; /* the numbers that this run has written, if the output has any */
    HashList hashes;
} Sink;

/* Finds all that is wrong with the output, and notes the encoder and the dropped streams. */
bool sink_open(Sink *sink, int64_t first_frame, Report *report, Error *error);
void sink_close(Sink *sink);

/* Before the first item. `identity` is needed with --hashes, and `chunk_label`, which is borrowed, for a
 * chunk. */
bool sink_start(Sink *sink, const Identity *identity, const char *chunk_label, Error *error);

bool sink_write_packet(Sink *sink, const MediaItem *item, Error *error);

/* `mark`, if not NULL, gets the frame as it went to the encoder; with --post-vf, only its index and time. */
bool sink_write_frame(Sink *sink, const MediaItem *item, const Picture *result, FrameMark *mark,
                      Error *error);

/* For a result that the checkpoint holds already. */
bool sink_rewrite_frame(Sink *sink, const MediaItem *item, const Picture *result, Error *error);

/* For a checkpoint, into which it enters the files written. The next frame starts another segment. */
bool sink_end_segment(Sink *sink, Error *error);

/* The numbers of the pictures that the job has written, in earlier runs too. */
void sink_picture_numbers(const Sink *sink, int64_t *first, int64_t *end);

/* Joins the segments, if any, and gives the files their names. */
bool sink_finish(Sink *sink, Error *error);

#endif
