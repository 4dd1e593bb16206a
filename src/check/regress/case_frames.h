/* Looks at a case's frames: keeps them while recording, and else finds which are wrong and by how much. */
#ifndef NR_CHECK_REGRESS_CASE_FRAMES_H
#define NR_CHECK_REGRESS_CASE_FRAMES_H

#include "check/regress/case_run.h"

typedef struct CaseFrames CaseFrames;

/* Borrows all. `then` is empty while recording. It fills in the outcome's part on frames. */
CaseFrames *case_frames_open(const CaseRequest *request, const PictureFormat *format, const Baseline *then,
                             CaseResult *outcome, Error *error);
void case_frames_close(CaseFrames *frames);

/* Takes the next frame. */
bool case_frames_see(CaseFrames *frames, const JobFrame *frame, Error *error);

/* Once `now` has been stored: removes what was kept for earlier baselines. */
void case_frames_prune(const CaseFrames *frames, const Baseline *now);

/* For a report: fills the outcome's views with the first wrong frame, or else the last. */
bool case_frames_show(const CaseFrames *frames, Error *error);

#endif
