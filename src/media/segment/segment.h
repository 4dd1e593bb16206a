/* Pieces of a job: closed files of video alone, which join into one output without being encoded again. */
#ifndef NR_MEDIA_SEGMENT_SEGMENT_H
#define NR_MEDIA_SEGMENT_SEGMENT_H

#include "media/write/writer.h"

/*
 * A writer of one segment. It ignores packets, leaves warnings to writer_open, and may be opened while
 * another thread reads. `label` is one line that says which piece of which job this is; it is stored in the
 * file. With `final_path` (a resumable job) the encoder and the container are chosen to suit that output,
 * whatever `path` is called, and an old `path` is replaced. Without (a chunk), `path` and the options choose,
 * among MP4, MOV, Matroska, WebM and NUT.
 */
Writer *segment_open(const char *path, const char *label, const char *final_path, const Source *source,
                     const OutputOptions *options, Error *error);

/*
 * A job goes on with the codec of its first segment, also if the default has changed since: this names it in
 * `options`. Fails if that segment's frames have another size than `final_path` would get now.
 */
bool segment_follow(const char *path, const char *final_path, const Source *source, OutputOptions *options,
                    Error *error);

/* Fails if segments_join would refuse the follower, which was made with the same options. */
bool segment_check_follower(const char *path, const char *follower_path, const Source *source, Error *error);

typedef struct {
    const char *path, *label;
    int64_t frames;
} Segment;

/* Fails, naming the file, unless it is undamaged and has that label and that many frames. It reads the whole
 * file. */
bool segment_check(const Segment *segment, const MediaOptions *media, Error *error);

/* The label that a file carries, to be freed: for putting chunks in order. */
char *segment_read_label(const char *path, const MediaOptions *media, Error *error);

typedef struct {
    const Segment *segments;
    size_t count;
    int64_t last_duration; /* of the last frame, in the source's time base: not every container keeps it */
} SegmentList;

/*
 * A writer for the joined output; the options of the encoder are not used. It checks every segment, and that
 * all were encoded alike, then copies them and the source's other streams. What is left to do is
 * writer_finish. `source` is that of any reader of the job's input; its place does not matter. With a
 * `label`, the output is a chunk.
 */
Writer *segments_join(const char *path, const char *label, const SegmentList *list, const Source *source,
                      const OutputOptions *options, Error *error);

#endif
