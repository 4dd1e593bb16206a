/*
 * Runs whole frames on a route: source picture and history in, result and next history out. It does as it is
 * told; filter/filter.h decides when there is no history, and which slot is next.
 */
#ifndef NR_ROUTE_RUNNER_H
#define NR_ROUTE_RUNNER_H

#include "frame/look.h"
#include "frame/motion.h"
#include "frame/picture.h"
#include "route/route.h"

/*
 * Frames travel in a ring of slots, taken in turn: fill one, submit it, wait for it, read it, fill it again.
 * One thread may submit while another waits and others fill or read slots that they hold.
 * A CPU route does its work inside runner_submit.
 */
typedef struct Runner Runner;

typedef struct {
    Picture source, result; /* both in the runner's format */
    MotionVector *vectors;  /* [height][width], to be filled with HISTORY_GIVEN; else NULL */
} FrameSlot;

typedef struct {
    int64_t index; /* in the whole input; it goes into the noise's seed */
    bool reset;    /* there is no history: a first frame, or one after a cut */
} FrameControl;

/* Seconds of work so far. They overlap on a GPU. */
typedef struct {
    double upload, compute, download;
} RunnerTimes;

/* Borrows the route. With intensity 0 the network is left out, and only the colour path runs. */
Runner *runner_open(Route *route, const PictureFormat *format, const Look *look, int slot_count,
                    Error *error);

/* Waits for the frames in flight. */
void runner_close(Runner *runner);

const FrameSlot *runner_slot(const Runner *runner, int slot);
bool runner_submit(Runner *runner, int slot, const FrameControl *control, Error *error);
bool runner_wait(Runner *runner, int slot, Error *error);

/* The rest need every submitted frame to have been waited for. */

RunnerTimes runner_times(const Runner *runner);

/* What the network read and wrote for the last frame, at the field's size. Fails if it was left out. */
bool runner_read_network(Runner *runner, Half *features, Half *head, Error *error);

/* The `vectors[height][width]` of the last search for motion. A runner that does not search writes nothing.
 */
bool runner_read_motion(Runner *runner, MotionVector *vectors, Error *error);

/*
 * All that the next frame takes from the earlier ones: the history, and then any luma. After a frame, the
 * bytes are the same on every route. The submitting thread may save them while frames are in flight, and then
 * waits.
 */
size_t runner_state_size(const Runner *runner);
bool runner_save_state(Runner *runner, void *state, Error *error);
bool runner_load_state(Runner *runner, const void *state, Error *error);

#endif
