#include "shots.h"

#include <stdlib.h>

#include "failure.h"

/* The first 8 to 16 verdicts of a stretch are unknown, so a shorter one would tell little. */
enum { FIRST_LENGTH = 32, NO_GOAL = -1 };

bool shots_open(Shots *shots, const Source *source, const NrOptions *options, int look_ahead, NrError *error)
{
    *shots = (Shots){.look_ahead = look_ahead, .goal = NO_GOAL, .length = FIRST_LENGTH};
    shots->verdicts = calloc((size_t)source->info->numFrames, sizeof *shots->verdicts);
    if (!shots->verdicts)
        return FAIL(error, "out of memory");
    return nr_cuts_open(&shots->cuts, &source->format, options, error) == NR_OK;
}

void shots_close(Shots *shots)
{
    nr_cuts_close(&shots->cuts);
    free(shots->verdicts);
    shots->verdicts = NULL;
}

void shots_learn(Shots *shots, const NrFrame *result)
{
    shots->verdicts[result->index] = result->flags & NR_FRAME_RESET ? NR_SHOT_STARTS : NR_SHOT_GOES_ON;
}

static bool begin_stretch(Shots *shots, int goal, NrError *error)
{
    shots->goal = goal;
    shots->next_to_send = goal > shots->length ? (int)(goal - shots->length) : 0;
    if (shots->next_to_send > 0)
        shots->length *= 2;
    return nr_cuts_restart(shots->cuts, shots->next_to_send, error) == NR_OK;
}

/* Sends one frame, or the end of the clip. */
static Step send_next(Shots *shots, const Source *source, VSFrameContext *request, NrError *error)
{
    const int clip_last = source->info->numFrames - 1;
    if (shots->next_to_send > clip_last)
        return nr_cuts_send(shots->cuts, NULL, error) == NR_OK ? STEP_DONE : STEP_FAILED;
    const int last =
        clip_last - shots->goal > shots->look_ahead ? shots->goal + shots->look_ahead : clip_last;
    const VSFrame *frame = NULL;
    const Step step = source_take(source, request, shots->next_to_send, last, &frame, error);
    if (step != STEP_DONE)
        return step;
    const NrFrame planes = planes_to_read(frame, source->vs);
    const NrStatus status = nr_cuts_send(shots->cuts, &planes, error);
    source->vs->freeFrame(frame);
    shots->next_to_send++;
    return status == NR_OK ? STEP_DONE : STEP_FAILED;
}

static Step read_stretch(Shots *shots, const Source *source, VSFrameContext *request, NrError *error)
{
    while (shots->goal != NO_GOAL) {
        const Step step = send_next(shots, source, request, error);
        if (step != STEP_DONE)
            return step;
        int64_t index = 0;
        NrShot verdict = NR_SHOT_UNKNOWN;
        while (nr_cuts_receive(shots->cuts, &index, &verdict, error) == NR_OK) {
            if (verdict != NR_SHOT_UNKNOWN)
                shots->verdicts[index] = (uint8_t)verdict;
            if (index == shots->goal)
                shots->goal = NO_GOAL;
        }
    }
    return STEP_DONE;
}

Step shots_find_start(Shots *shots, const Source *source, VSFrameContext *request, int index, int earliest,
                      int *start, NrError *error)
{
    for (;;) {
        while (index > earliest && shots->verdicts[index] == NR_SHOT_GOES_ON)
            index--;
        if (index == earliest || shots->verdicts[index] == NR_SHOT_STARTS)
            break;
        if (shots->goal != index && !begin_stretch(shots, index, error))
            return STEP_FAILED;
        const Step step = read_stretch(shots, source, request, error);
        if (step != STEP_DONE)
            return step;
    }
    shots->length = FIRST_LENGTH;
    *start = index;
    return STEP_DONE;
}
