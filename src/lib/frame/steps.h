/* The frame steps in C, a row at a time, in running order. Rows of one step may run at once. */
#ifndef NR_FRAME_STEPS_H
#define NR_FRAME_STEPS_H

#include "frame/buffers.h"

/* The luma that motion is estimated from. */
void step_luma(Frame frame, int y);

/* A row of the field's features. Leaves the past in `scratch`. */
void step_features(Frame frame, int y);

/* The history, and the result but for subsampled chroma. */
void step_compose(Frame frame, int y);

/* A row of the result's chroma, if that is subsampled. */
void step_chroma(Frame frame, int y);

#endif
