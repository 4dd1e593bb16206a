/*
 * The filter: one stream of frames in, and their results out. It owns the cut detector and its look-ahead,
 * the ring of slots and the history. nr_filter_send and nr_filter_receive are these calls with a copy on each
 * side.
 *
 * A frame takes three steps, and frames take each step in order:
 *
 *     filter_send      after its picture has been written into the slot that filter_lend gives
 *     filter_start     once it is ready, up to CUTS_LOOK_AHEAD frames later; a CPU route works in here
 *     filter_receive   waits for the result
 *
 * Each step may have a thread of its own. The caller then sees to it that a frame has finished one step
 * before it takes the next, and that the last result in a slot has been read before the slot is lent again.
 */
#ifndef NR_FILTER_FILTER_H
#define NR_FILTER_FILTER_H

#include "filter/identity.h"
#include "filter/options.h"
#include "frame/mask.h"
#include "route/runner.h"

typedef struct Filter Filter;

typedef struct {
    int64_t index; /* in the whole input; it goes into the noise's seed */
    bool reset;    /* it is filtered without history */
    bool is_cut;   /* a shot starts here, which implies `reset` */
} FrameFacts;

/* Where a filter stands: how many frames have got how far since it was opened. */
typedef struct {
    int64_t sent, ready, started, received;
} FilterCounts;

/* Chooses a route on the device, and keeps the device and each link's model alive. Borrows the masks' names.
 */
Filter *filter_open(Device *device, Model *const models[MAX_PASSES], const PictureFormat *format,
                    const FilterOptions *options, Error *error);

/* Waits for the frames that have been started. */
void filter_close(Filter *filter);

/* What runs: each pass with its route and its look. */
const RunnerRequest *filter_passes(const Filter *filter);
const RunnerMasks *filter_masks(const Filter *filter);
const RouteInfo *filter_route_info(const Filter *filter);

bool filter_keeps_history(const Filter *filter);
int filter_look_ahead(const Filter *filter);

/* The most frames that may have been sent and not yet received. It is above the look-ahead. */
int filter_slot_count(const Filter *filter);

/* Safe from any thread. */
FilterCounts filter_counts(const Filter *filter);

/* Fills in all but the options' texts. The first call for a model takes the time to hash it. */
bool filter_identify(Filter *filter, Identity *identity, Error *error);

/* The slot for the next frame. Fill its `source`, and its `vectors` unless they are NULL. */
const FrameSlot *filter_lend(const Filter *filter);

/*
 * For the thread that sends. The mask holds for the frames that are sent from now on, and is black until the
 * first call. `is_black` tells whether it is black all over.
 */
bool filter_set_mask(Filter *filter, NamedMask mask, const MaskPicture *picture, bool *is_black,
                     Error *error);

/* `facts` holds what the caller knows. The filter adds the cuts that it finds, and resets the first frame. */
void filter_send(Filter *filter, FrameFacts facts);

/* No more frames will be sent, so those that wait for their look-ahead become ready. */
void filter_end(Filter *filter);

bool filter_start(Filter *filter, Error *error);

/* The slot that holds the result and its source; NULL on failure. */
const FrameSlot *filter_receive(Filter *filter, FrameFacts *facts, Error *error);

/* Drops every frame and the history. No other thread may be using the filter. */
bool filter_restart(Filter *filter, Error *error);

/*
 * Gives the filter's models, but for each bare built-in name the edition that the label `begun_with` holds.
 * The caller closes them, also after a failure.
 */
bool filter_models_for(const Filter *filter, const char *begun_with, Model *models[MAX_PASSES], Error *error);

/*
 * Like filter_restart, with models from filter_models_for and on the route that `options` give; they differ
 * from the first ones only in that. The masks stay. If there is no such route, the filter is as it was.
 */
bool filter_reopen(Filter *filter, Model *const models[MAX_PASSES], const FilterOptions *options,
                   Error *error);

/*
 * As runner_read, but it writes nothing before the filter has a state. Only for the thread that starts
 * frames, or while none does. The features and the head need `keeps_networks`.
 */
bool filter_read(Filter *filter, int pass, RunnerBuffer buffer, void *bytes, Error *error);

/* The rest need every frame that was started to have been received. */

RunnerTimes filter_times(const Filter *filter);

/*
 * The state is all that later frames take from those up to the last one received: the histories, the luma
 * that motion is found against, and the cut detector's memory, end to end. Its bytes are the same on every
 * route. Checkpoints and nr_filter_save store them, so a change of layout needs a new version of both.
 */
size_t filter_state_size(const Filter *filter);

/* Whether a frame has been started or a state loaded since the filter was opened or restarted. */
bool filter_has_state(const Filter *filter);
bool filter_save_state(Filter *filter, void *state, Error *error);

/* For a filter that holds no frames. The next one to send is the one after the state's last. */
bool filter_load_state(Filter *filter, const void *state, Error *error);

#endif
