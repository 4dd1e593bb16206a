/*
 * The bytes of nr_filter_save, in version 1:
 *
 * - 2048 bytes of JSON, padded with NULs: the format and version, the picture, the Identity, the next frame's
 *   index, and whether there is a history;
 * - filter_save_state's bytes, or as many zeros;
 * - the SHA-256 of all the above, in 64 hex digits.
 */
#ifndef NR_API_SAVED_STATE_H
#define NR_API_SAVED_STATE_H

#include "filter/filter.h"

/* What a state must agree with. */
typedef struct {
    Filter *filter;
    const PictureFormat *format;
    const FilterOptions *options;
} StateOwner;

size_t saved_state_size(const Filter *filter);

/* Fills saved_state_size bytes. Every frame that was started must have been received. */
bool saved_state_write(const StateOwner *owner, int64_t next_index, uint8_t *bytes, Error *error);

typedef struct {
    int64_t next_index;
    const uint8_t *history;    /* for filter_load_state, or NULL if there is none */
    bool needs_exact_route;    /* it is of the ada arithmetic, and ROUTE_AUTO has taken a fast route */
    bool needs_models;         /* it is of another edition of a built-in model */
    Model *models[MAX_PASSES]; /* that it is of. The caller closes them, also after a failure */
} SavedState;

/* Checks the bytes, and leaves the filter alone. Bad bytes fail with STATUS_USAGE. */
bool saved_state_read(const StateOwner *owner, const uint8_t *bytes, size_t size, SavedState *state,
                      Error *error);

#endif
