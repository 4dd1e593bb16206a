/* Verdicts on stored tensors, printed as they come, and what they add up to. */
#ifndef NR_CHECK_TALLY_H
#define NR_CHECK_TALLY_H

#include "check/fixture.h"

/* Start it with the first two, and the rest zeroed. */
typedef struct {
    FILE *file;
    const char *labels[2]; /* of the stored value and of the other one */
    int counts[VERDICT_COUNT];
    char first_name[32]; /* of the first tensor that failed; empty if none has */
    Comparison first;
} Tally;

/* Compares `samples` with the stored ones. Fails only if those cannot be read. */
bool tally_add(Tally *tally, const StoredTensor *stored, const void *samples, Error *error);

/*
 * Prints the totals. Fails, naming the first wrong tensor, its position and both values, unless all
 * passed.
 */
bool tally_finish(const Tally *tally, Error *error);

#endif
