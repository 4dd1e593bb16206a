/* Writes frames of a running filter as fixtures. */
#ifndef NR_CHECK_CAPTURE_H
#define NR_CHECK_CAPTURE_H

#include <stdint.h>

#include "route/filter.h"

/* Everything is borrowed, and must outlive the Capture. */
typedef struct {
    const char *directory;
    const char *frames; /* like "0,10-12"; NULL for all */
    bool overwrite;
    int64_t first_frame, frame_count; /* of the job, to foretell the size; the count is 0 if unknown */
    int width, height;
    const Look *look;
    const char *options; /* those that decide the frames, in canonical form */
    const Model *model;
    Route *route;
    const Log *log;
} CaptureRequest;

/* Belongs to the thread that uses the route. Close it before the route. */
typedef struct Capture Capture;

/* For the option parser: fails with STATUS_USAGE unless `list` is like "0,10-12". */
bool capture_check_frames(const char *list, Error *error);

/* Says how large the captures will be. Fails if the disk has no room, or if they are already there. */
Capture *capture_open(const CaptureRequest *request, Error *error);
void capture_close(Capture *capture);

/* `index` counts in the whole input. False for a NULL capture. */
bool capture_wants(const Capture *capture, int64_t index);

/* Writes the last frame that was submitted, which must have been waited for, as DIRECTORY/frame-NNNNNN. */
bool capture_frame(Capture *capture, Filter *filter, int64_t index, Error *error);

/* At the end of a whole job: warns if the list goes on past its frames. Accepts NULL. */
void capture_finish(const Capture *capture);

#endif
