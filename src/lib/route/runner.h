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
    uint8_t *masks;         /* to be filled as runner_masks says. They last until they are filled again */
} FrameSlot;

typedef struct {
    int64_t index; /* in the whole input; it goes into the noise's seed */
    bool reset;    /* there is no history: a first frame, or one after a cut */
} FrameControl;

/* Seconds of work so far. They overlap on a GPU. */
typedef struct {
    double upload, compute, download;
} RunnerTimes;

typedef struct {
    Route *route; /* of one kind and on one device for all passes */
    Look look;    /* `passes` is ignored */
} PassRequest;

typedef struct {
    PictureFormat format;
    int slot_count;
    int pass_count;
    PassRequest passes[MAX_PASSES];
    bool keeps_networks; /* for reading features and heads: each pass has its own, and of the whole field */

    /* For running again one pass of several. */
    bool follows_a_pass;    /* the first pass takes RUNNER_EARLIER, which the caller writes */
    bool follows_unclamped; /* one of those passes had that signal */
    bool hands_on;          /* the last pass gives RUNNER_HANDED_ON, and no result */
    Size given_motion;      /* of the slots' vectors, if not the picture's */
} RunnerRequest;

/* Whether a pass before this one may have changed what lies outside 0..1, whatever this one sees. */
bool request_follows_unclamped(const RunnerRequest *request, int number);

/*
 * Borrows the routes and the masks' names. Only a lone pass may have intensity 0. The network is then left
 * out, and only the colour path runs. Motion is found once, at the size of the first pass's view.
 */
Runner *runner_open(const RunnerRequest *request, Error *error);

/* Waits for the frames in flight. */
void runner_close(Runner *runner);

/* A mask in a slot, laid out as frame/mask.h says. */
typedef struct {
    MaskKind kind;
    const char *name;
    Size size;
    size_t offset;
} RunnerMask;

/* Passes that take one mask at one size share an entry. */
typedef struct {
    int count;
    RunnerMask entries[MAX_PASSES * MASK_KINDS];
    const RunnerMask *of_pass[MAX_PASSES][MASK_KINDS]; /* or NULL */
    size_t bytes;
} RunnerMasks;

const RunnerMasks *runner_masks(const Runner *runner);

const FrameSlot *runner_slot(const Runner *runner, int slot);
bool runner_submit(Runner *runner, int slot, const FrameControl *control, Error *error);
bool runner_wait(Runner *runner, int slot, Error *error);

/* Needs every submitted frame to have been waited for. */
RunnerTimes runner_times(const Runner *runner);

/* What a pass keeps on its device, laid out as frame/buffers.h says. Luma and vectors are those of all
 * passes. */
typedef enum {
    RUNNER_HISTORY,
    RUNNER_LUMA,
    RUNNER_VECTORS, /* that the search found; none where they are given */
    RUNNER_EARLIER,
    RUNNER_HANDED_ON,
    RUNNER_FEATURES,
    RUNNER_HEAD,
    RUNNER_BUFFER_COUNT
} RunnerBuffer;

/* 0 for what the pass does without. Reading or writing that does nothing. */
size_t runner_buffer_size(const Runner *runner, int pass, RunnerBuffer buffer);

/* The submitting thread may read while frames are in flight, and then waits for them. */
bool runner_read(Runner *runner, int pass, RunnerBuffer buffer, void *bytes, Error *error);
bool runner_write(Runner *runner, int pass, RunnerBuffer buffer, const void *bytes, Error *error);

/*
 * All that the next frame takes from the earlier ones: each pass's history, and then any luma. After a frame,
 * the bytes are the same on every exact route.
 */
size_t runner_state_size(const Runner *runner);
bool runner_save_state(Runner *runner, void *state, Error *error);
bool runner_load_state(Runner *runner, const void *state, Error *error);

#endif
