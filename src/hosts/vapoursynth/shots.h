/* Finds where a frame's shot starts, by reading the source backwards in growing stretches. */
#ifndef NR_VAPOURSYNTH_SHOTS_H
#define NR_VAPOURSYNTH_SHOTS_H

#include "source.h"

typedef struct {
    NrCuts *cuts;
    uint8_t *verdicts; /* an NrShot for each frame of the clip, so that none is looked for twice */
    int look_ahead;
    /* The stretch that is being read. */
    int goal; /* the frame whose verdict it is for; -1 if there is none */
    int next_to_send;
    int64_t length;
} Shots;

bool shots_open(Shots *shots, const InputClip *source, const NrOptions *options, int look_ahead,
                NrError *error);
void shots_close(Shots *shots); /* accepts a zeroed or half-open one */

/* Keeps what an exact run of the filter says of a frame. */
void shots_learn(Shots *shots, const NrFrame *result);

/* Gives the first frame of the shot that `index` is in, or `earliest` if that is later. */
Progress shots_find_start(Shots *shots, const InputClip *source, VSFrameContext *request, int index,
                          int earliest, int *start, NrError *error);

#endif
