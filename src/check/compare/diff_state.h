/* A diff in progress, shared by the files for each kind of input. */
#ifndef NR_CHECK_COMPARE_DIFF_STATE_H
#define NR_CHECK_COMPARE_DIFF_STATE_H

#include "check/compare/diff.h"
#include "check/compare/error_size.h"

typedef struct {
    const DiffRequest *request;
    FILE *lines; /* for text; NULL with `as_json` */
    JsonBuilder json;
    int64_t shared_frames, differing_frames, first_differing;
    int64_t lone_frames[2]; /* that only the first has, or only the second */
    ErrorSize size;
    Error verdict; /* the first difference; clear if there is none */
} Diff;

/* Counts a frame that both have. `difference` is NULL if they agree in it. */
void diff_count_frame(Diff *diff, int64_t index, const Error *difference);

/* These fail only if the two cannot be compared. What differs goes into the Diff. */
bool diff_fixtures(Diff *diff, Error *error);
bool diff_capture_folders(Diff *diff, Error *error);
bool diff_videos(Diff *diff, Error *error);

#endif
