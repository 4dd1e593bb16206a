/* Finds the cuts in a video from the source alone, in integers. docs/motion.md has the method. */
#ifndef NR_FRAME_CUTS_H
#define NR_FRAME_CUTS_H

#include "frame/cuts_sketch.h"

/* --scene-cut is above 0 and at most 1. Lower finds more cuts. */
#define CUTS_DEFAULT_THRESHOLD 0.3F

enum {
    CUTS_LOOK_AHEAD = 2, /* at most, and only for a frame that looks like a cut */
    CUTS_MEMORY = 8, /* a verdict depends on no more frames before it than this, nor on any before a cut */
};

/* All that the detector keeps of a frame. */
typedef struct {
    Sketch sketch;
    Change change; /* from the frame before */
} CutFrame;

/*
 * The frames that have had their verdict. Plain bytes, the same on every machine, and safe whatever they are.
 * To resume after frame N, restore a copy taken right after N's verdict and push from N + 1.
 */
typedef struct {
    uint8_t count;
    CutFrame frames[CUTS_MEMORY]; /* the latest first */
} CutMemory;

/* Start it as `(CutDetector){.threshold = X}`. It owns nothing. One thread at a time. */
typedef struct {
    float threshold;
    CutMemory memory;
    int waiting_count;
    CutFrame waiting[CUTS_LOOK_AHEAD + 1];
} CutDetector;

typedef enum { CUT_PENDING, CUT_NO, CUT_YES } CutVerdict;

/* Takes the next frame, and is done with the picture on return. Then call cuts_next until CUT_PENDING. */
void cuts_push(CutDetector *detector, const PictureFormat *format, const Picture *picture);

/*
 * The verdict on the oldest frame that has none: CUT_YES if it starts a new shot, CUT_NO if not or if it
 * is the very first. CUT_PENDING if there is no such frame, or if it takes a later one to tell and
 * `ended` is false.
 */
CutVerdict cuts_next(CutDetector *detector, bool ended);

/*
 * The two halves of cuts_next, for a detector with a frame waiting. The first gives the verdict as if only
 * the last `remembered` frames were in the memory. The second moves the frame there, and forgets nothing at a
 * cut.
 */
CutVerdict cuts_judge(const CutDetector *detector, int remembered, bool ended);
void cuts_remember(CutDetector *detector);

#endif
