/* What stands behind runner.h: runner.c decides what runs, and a back end runs it. */
#ifndef NR_ROUTE_RUNNER_BACKEND_H
#define NR_ROUTE_RUNNER_BACKEND_H

#include "frame/setup.h"
#include "route/backend.h"
#include "route/runner.h"

/* One run of the network and the steps around it. Warm-up gives a frame several. */
typedef struct {
    int past;     /* PAST_NONE and so on */
    bool is_last; /* it writes the result */
} RunnerPass;

/* A frame is its first pass, and then `warmup` more with the past in place. */
typedef struct {
    int past, warmup;
    uint32_t seed;
} FrameWork;

static inline RunnerPass work_pass(const FrameWork *work, int index)
{
    return (RunnerPass){index == 0 ? work->past : PAST_IN_PLACE, index == work->warmup};
}

/* runner.c allocates the Runner and fills all but `slots`' contents, `times` and `state`. */
struct RunnerBackend {
    bool (*open)(Runner *runner, Error *error);
    void (*close)(Runner *runner); /* also after a failed open */
    bool (*submit)(Runner *runner, int slot, const FrameWork *work, Error *error);
    bool (*wait)(Runner *runner, int slot, Error *error); /* or NULL */
    bool (*read_network)(Runner *runner, Half *features, Half *head, Error *error);
    bool (*read_motion)(Runner *runner, MotionVector *vectors, Error *error);
    bool (*save_state)(Runner *runner, uint8_t *history, uint8_t *luma, Error *error);
    bool (*load_state)(Runner *runner, const uint8_t *history, const uint8_t *luma, Error *error);
};

/* In bytes; 0 for what this runner does without. */
typedef struct {
    size_t picture, plane_offsets[3], strides[3];
    size_t vectors, luma, history, scratch, features, head;
} RunnerSizes;

struct Runner {
    const RunnerBackend *backend;
    Route *route;
    Network *network; /* NULL with intensity 0 */
    PictureFormat format;
    Look look; /* what has no effect is turned off: history without a network, warm-up without history */
    Setup setup;
    RunnerSizes sizes;
    int slot_count;
    FrameSlot *slots;
    RunnerTimes times;
    void *state;
};

/* The picture whose planes lie in `sizes.picture` bytes at `bytes`. */
Picture runner_picture(const Runner *runner, uint8_t *bytes);

/* Where a frame's past comes from, but after a reset. */
int runner_steady_past(const Runner *runner);

extern const RunnerBackend host_runner, vulkan_runner;

#endif
