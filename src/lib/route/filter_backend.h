/* What stands behind filter.h: filter.c decides what runs, and a back end runs it. */
#ifndef NR_ROUTE_FILTER_BACKEND_H
#define NR_ROUTE_FILTER_BACKEND_H

#include "frame/setup.h"
#include "route/backend.h"

/* One run of the network and the steps around it. Warm-up gives a frame several. */
typedef struct {
    int past;     /* PAST_NONE and so on */
    bool is_last; /* it writes the result */
} FilterPass;

/* A frame is its first pass, and then `warmup` more with the past in place. */
typedef struct {
    int past, warmup;
    uint32_t seed;
} FrameWork;

static inline FilterPass work_pass(const FrameWork *work, int index)
{
    return (FilterPass){index == 0 ? work->past : PAST_IN_PLACE, index == work->warmup};
}

/* filter.c allocates the Filter and fills all but `slots`' contents, `times` and `state`. */
typedef struct {
    bool (*open)(Filter *filter, Error *error);
    void (*close)(Filter *filter); /* also after a failed open */
    bool (*submit)(Filter *filter, int slot, const FrameWork *work, Error *error);
    bool (*wait)(Filter *filter, int slot, Error *error); /* or NULL */
    bool (*read_network)(Filter *filter, Half *features, Half *head, Error *error);
    bool (*save_state)(Filter *filter, uint8_t *history, uint8_t *luma, Error *error);
    bool (*load_state)(Filter *filter, const uint8_t *history, const uint8_t *luma, Error *error);
} FilterBackend;

/* In bytes; 0 for what this filter does without. */
typedef struct {
    size_t picture, plane_offsets[3], strides[3];
    size_t vectors, luma, history, scratch, features, head;
} FilterSizes;

struct Filter {
    const FilterBackend *backend;
    Route *route;
    Network *network; /* NULL with intensity 0 */
    PictureFormat format;
    Look look; /* what has no effect is turned off: history without a network, warm-up without history */
    Setup setup;
    FilterSizes sizes;
    int slot_count;
    FilterSlot *slots;
    bool has_history;
    FilterTimes times;
    void *state;
};

/* The picture whose planes lie in `sizes.picture` bytes at `bytes`. */
Picture filter_picture(const Filter *filter, uint8_t *bytes);

/* Where a frame's past comes from, but after a reset. */
int filter_steady_past(const Filter *filter);

extern const FilterBackend host_filter, vulkan_filter;

#endif
