/* The whole of a frame on a route: source picture and history in, result and next history out. */
#ifndef NR_ROUTE_FILTER_H
#define NR_ROUTE_FILTER_H

#include "frame/look.h"
#include "frame/motion.h"
#include "frame/picture.h"
#include "route/route.h"

/*
 * Frames travel in a ring of slots, taken in turn: fill one, submit it, wait for it, read it, fill it again.
 * One thread may submit while another waits and others fill or read slots that they hold.
 * A CPU route does its work inside filter_submit.
 */
typedef struct Filter Filter;

typedef struct {
    Picture source, result; /* both in the filter's format */
    MotionVector *vectors;  /* [height][width], to be filled with HISTORY_GIVEN; else NULL */
} FilterSlot;

typedef struct {
    int64_t index; /* in the whole input; it goes into the noise's seed */
    bool reset;    /* there is no history: a first frame, or one after a cut */
} FrameControl;

/* Seconds of work so far. They overlap on a GPU. */
typedef struct {
    double upload, compute, download;
} FilterTimes;

/* Borrows the route. With intensity 0 the network is left out, and only the colour path runs. */
Filter *filter_open(Route *route, const PictureFormat *format, const Look *look, int slot_count,
                    Error *error);

/* Waits for the frames in flight. */
void filter_close(Filter *filter);

const FilterSlot *filter_slot(const Filter *filter, int slot);
bool filter_submit(Filter *filter, int slot, const FrameControl *control, Error *error);
bool filter_wait(Filter *filter, int slot, Error *error);

/* The rest need every submitted frame to have been waited for. */

FilterTimes filter_times(const Filter *filter);

/* What the network read and wrote for the last frame, at the field's size. Fails if it was left out. */
bool filter_read_network(Filter *filter, Half *features, Half *head, Error *error);

/*
 * All that the next frame takes from the earlier ones. After a frame, the bytes are the same on every
 * route.
 */
size_t filter_state_size(const Filter *filter);
bool filter_save_state(Filter *filter, void *state, Error *error);
bool filter_load_state(Filter *filter, const void *state, Error *error);

#endif
