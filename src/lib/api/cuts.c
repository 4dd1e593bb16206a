/*
 * The public functions of NrCuts.
 *
 * A verdict depends on the last CUTS_MEMORY frames, and on how many of those the detector remembers, since it
 * forgets all that came before a cut. In the middle of a video that count is unknown. So once CUTS_MEMORY
 * frames have been seen, each frame is judged with every count that is still possible. A cut takes a count to
 * 1, and any other frame raises it, up to CUTS_MEMORY. They soon meet, and from then on the verdicts are a
 * whole run's.
 */
#include <stdlib.h>

#include "api/call.h"
#include "api/host_format.h"
#include "api/options.h"
#include "base/memory.h"
#include "frame/cuts.h"

enum { HELD_FRAMES = CUTS_LOOK_AHEAD + 1 };

/* Sets of counts, with one bit for each. */
enum { NOTHING_REMEMBERED = 1, ONE_REMEMBERED = 2, ANY_REMEMBERED = (2 << CUTS_MEMORY) - 2 };

struct NrCuts {
    HostFormat format;
    Picture picture;
    CutDetector detector; /* it forgets nothing at a cut: `possible_counts` does that */
    unsigned possible_counts;
    int64_t sent, judged, received; /* the index of the next frame to be each */
    NrShot verdicts[HELD_FRAMES];   /* by index % HELD_FRAMES */
    bool has_ended;
};

static void restart(NrCuts *cuts, int64_t index)
{
    cuts->detector = (CutDetector){.threshold = cuts->detector.threshold};
    cuts->possible_counts = index == 0 ? NOTHING_REMEMBERED : ANY_REMEMBERED;
    cuts->sent = cuts->judged = cuts->received = index;
    cuts->has_ended = false;
}

static bool start_cuts(NrCuts *cuts, const NrFormat *format, const NrOptions *options, Error *error)
{
    if (!host_format_init(&cuts->format, format, error))
        return false;
    cuts->detector.threshold = options_or_defaults(options).values.scene_cut;
    restart(cuts, 0);
    return picture_open(&cuts->picture, &cuts->format.picture, error);
}

NrStatus nr_cuts_open(NrCuts **cuts, const NrFormat *format, const NrOptions *options, NrError *error)
{
    if (!cuts)
        return api_refuse(error, "nr_cuts_open: there is no place for the object");
    ApiCall call;
    api_begin(&call);
    *cuts = memory_new(1, sizeof **cuts, &call.error);
    if (*cuts && !start_cuts(*cuts, format, options, &call.error))
        nr_cuts_close(cuts);
    return api_end(&call, *cuts != NULL, NR_OK, error);
}

void nr_cuts_close(NrCuts **cuts)
{
    if (!cuts || !*cuts)
        return;
    picture_close(&(*cuts)->picture);
    free(*cuts);
    *cuts = NULL;
}

NrStatus nr_cuts_restart(NrCuts *cuts, int64_t index, NrError *error)
{
    if (!cuts)
        return api_refuse(error, "nr_cuts_restart: the object is NULL");
    ApiCall call;
    api_begin(&call);
    const bool ok = api_check_index(index, &call.error);
    if (ok)
        restart(cuts, index);
    return api_end(&call, ok, NR_OK, error);
}

/* The counts that are possible after the oldest waiting frame; 0 if it takes a later frame to tell. */
static unsigned counts_after_verdict(const NrCuts *cuts)
{
    if (cuts->possible_counts >> cuts->detector.memory.count > 1)
        return ANY_REMEMBERED; /* some of the frames that may count came before the first one sent */
    unsigned counts = 0;
    for (int count = 0; count <= CUTS_MEMORY; count++) {
        if (!(cuts->possible_counts & 1U << count))
            continue;
        const CutVerdict verdict = cuts_judge(&cuts->detector, count, cuts->has_ended);
        if (verdict == CUT_PENDING)
            return 0;
        counts |= verdict == CUT_YES ? ONE_REMEMBERED : 1U << (count < CUTS_MEMORY ? count + 1 : count);
    }
    return counts;
}

static void judge_waiting_frames(NrCuts *cuts)
{
    while (cuts->judged < cuts->sent) {
        const unsigned counts = counts_after_verdict(cuts);
        if (!counts)
            return;
        cuts_remember(&cuts->detector);
        cuts->possible_counts = counts;
        NrShot verdict = NR_SHOT_UNKNOWN;
        if (__builtin_popcount(counts) == 1)
            verdict = counts == ONE_REMEMBERED ? NR_SHOT_STARTS : NR_SHOT_GOES_ON;
        cuts->verdicts[cuts->judged++ % HELD_FRAMES] = verdict;
    }
}

static bool send_frame(NrCuts *cuts, const NrFrame *frame, NrStatus *status, Error *error)
{
    if (!frame) {
        cuts->has_ended = true;
        judge_waiting_frames(cuts);
        return true;
    }
    if (cuts->has_ended)
        return FAIL_WITH(error, STATUS_USAGE, "the stream has ended; nr_cuts_restart starts another");
    if (!host_frame_check(&cuts->format, frame, error))
        return false;
    if (cuts->sent - cuts->received == HELD_FRAMES) {
        *status = NR_AGAIN;
        return true;
    }
    if (cuts->detector.threshold == 0) {
        cuts->verdicts[cuts->sent % HELD_FRAMES] = cuts->sent == 0 ? NR_SHOT_STARTS : NR_SHOT_GOES_ON;
        cuts->judged = ++cuts->sent;
        return true;
    }
    host_frame_read(&cuts->format, frame, &cuts->picture, NULL);
    cuts_push(&cuts->detector, &cuts->format.picture, &cuts->picture);
    cuts->sent++;
    judge_waiting_frames(cuts);
    return true;
}

NrStatus nr_cuts_send(NrCuts *cuts, const NrFrame *frame, NrError *error)
{
    if (!cuts)
        return api_refuse(error, "nr_cuts_send: the object is NULL");
    ApiCall call;
    api_begin(&call);
    NrStatus status = NR_OK;
    const bool ok = send_frame(cuts, frame, &status, &call.error);
    return api_end(&call, ok, status, error);
}

NrStatus nr_cuts_receive(NrCuts *cuts, int64_t *index, NrShot *verdict, NrError *error)
{
    if (!cuts || !index || !verdict)
        return api_refuse(error,
                          "nr_cuts_receive: the object, or the place for the index or the verdict, is NULL");
    if (cuts->received == cuts->judged)
        return cuts->has_ended ? NR_END : NR_AGAIN;
    *index = cuts->received++;
    *verdict = cuts->verdicts[*index % HELD_FRAMES];
    return NR_OK;
}
