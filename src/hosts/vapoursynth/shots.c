#include "shots.h"

#include <stdlib.h>

#include "failure.h"

/* The first 8 to 16 verdicts of a stretch are unknown, so a shorter one would tell little. */
enum { FIRST_LENGTH = 32, NO_GOAL = -1 };

bool shots_open(Shots *shots, const InputClip *source, const NrOptions *options, int look_ahead,
                NrError *error)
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
static Progress send_next(Shots *shots, const InputClip *source, VSFrameContext *request, NrError *error)
{
    const int clip_last = source->info->numFrames - 1;
    if (shots->next_to_send > clip_last)
        return nr_cuts_send(shots->cuts, NULL, error) == NR_OK ? PROGRESS_DONE : PROGRESS_FAILED;
    const int last =
        clip_last - shots->goal > shots->look_ahead ? shots->goal + shots->look_ahead : clip_last;
    const VSFrame *frame = NULL;
    const Progress progress = source_take(source, request, shots->next_to_send, last, &frame, error);
    if (progress != PROGRESS_DONE)
        return progress;
    const NrFrame planes = planes_to_read(frame, source->vs);
    const NrStatus status = nr_cuts_send(shots->cuts, &planes, error);
    source->vs->freeFrame(frame);
    shots->next_to_send++;
    return status == NR_OK ? PROGRESS_DONE : PROGRESS_FAILED;
}

static Progress read_stretch(Shots *shots, const InputClip *source, VSFrameContext *request, NrError *error)
{
    while (shots->goal != NO_GOAL) {
        const Progress progress = send_next(shots, source, request, error);
        if (progress != PROGRESS_DONE)
            return progress;
        int64_t index = 0;
        NrShot verdict = NR_SHOT_UNKNOWN;
        while (nr_cuts_receive(shots->cuts, &index, &verdict, error) == NR_OK) {
            if (verdict != NR_SHOT_UNKNOWN)
                shots->verdicts[index] = (uint8_t)verdict;
            if (index == shots->goal)
                shots->goal = NO_GOAL;
        }
    }
    return PROGRESS_DONE;
}

Progress shots_find_start(Shots *shots, const InputClip *source, VSFrameContext *request, int index,
                          int earliest, int *start, NrError *error)
{
    for (;;) {
        while (index > earliest && shots->verdicts[index] == NR_SHOT_GOES_ON)
            index--;
        if (index == earliest || shots->verdicts[index] == NR_SHOT_STARTS)
            break;
        if (shots->goal != index && !begin_stretch(shots, index, error))
            return PROGRESS_FAILED;
        const Progress progress = read_stretch(shots, source, request, error);
        if (progress != PROGRESS_DONE)
            return progress;
    }
    shots->length = FIRST_LENGTH;
    *start = index;
    return PROGRESS_DONE;
}
