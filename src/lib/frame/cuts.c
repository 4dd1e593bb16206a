/*
 * Judges each frame from the Changes around it. A frame is a suspect if it differs from the one before by
 * much more than is usual nearby. A suspect is a cut unless the frames around it show a fade or a flash.
 *
 * The limits here are empirical. tests/unit/cuts.c and tests/cli/cuts.sh hold the cuts, flashes, fades and
 * pans that they must tell apart, and any change to them raises FRAME_VERSION. Brightness, contrast and tint
 * are in grey levels, from 0 to 255.
 */
#include "frame/cuts.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECENT_STEPS = 4, /* so many changes before a frame tell how much change is usual */
    CERTAIN = 255,    /* the score that stands for a threshold of 1 */

    /* CHANGE_SHAPE, whose unit is a 255th of the edges */
    UNRELATED_SHAPE = 170,                 /* about what two unrelated pictures give */
    SAME_SCENE = UNRELATED_SHAPE / 3,      /* below this, a shift has explained most of the edges */
    OTHER_SCENE = UNRELATED_SHAPE * 2 / 3, /* above this, two frames are never taken for one shot */
    DRIFT_PER_FRAME = 6,                   /* is allowed for each frame between two that are compared */
    LEAST_ROOM = 50,                       /* keeps the score's divisor from vanishing in restless video */

    TINT_GAIN = 8, /* score for each grey level, so that 32 levels are CERTAIN */

    LONG_JUMP = SKETCH_WIDTH / 6, /* the least CHANGE_TRAVEL of a jump, in cells */
    JUMP_RATIO = 3,               /* a jump is more than this many times as long as any move nearby */

    BLANK_RATIO = 8,      /* a blank frame has at most an eighth of its neighbour's contrast, */
    VISIBLE_CONTRAST = 6, /* which is at least this */

    WHITEOUT_BRIGHTNESS = 190, /* a whiteout is at least this bright, */
    WHITEOUT_RISE = 20,        /* and at least this much brighter than the frame before */
    FLASH_STEP = 16,           /* a change of brightness that can be the start of a flash */
    FADE_FRAMES = 3,           /* how far back a fade-out is looked for */
};

/* The frames around the one being judged, by offset: it is 0, and they go from `first` to `last`. */
typedef struct {
    const CutDetector *detector;
    int first, last;
} CutWindow;

static const CutFrame *frame_at(const CutWindow *window, int offset)
{
    assert(offset >= window->first && offset <= window->last);
    return offset < 0 ? &window->detector->memory.frames[-1 - offset] : &window->detector->waiting[offset];
}

static const Sketch *sketch_at(const CutWindow *window, int offset)
{
    return &frame_at(window, offset)->sketch;
}

/* Of the changes of one kind from RECENT_STEPS frames back to the look-ahead, without the judged frame's. */
typedef struct {
    int largest;
    /*
     * The second largest, so that another cut nearby does not hide this one. It is at least 3/4 of a change
     * right before or after, since motion spreads over neighbouring frames and a cut does not.
     */
    int usual;
} Nearby;

static Nearby changes_nearby(const CutWindow *window, ChangeKind kind)
{
    int largest = 0;
    int second = 0;
    int adjacent = 0;
    for (int offset = -RECENT_STEPS; offset <= window->last; offset++) {
        /* The first frame's change is from one outside the window. */
        if (offset == 0 || offset <= window->first)
            continue;
        const int change = frame_at(window, offset)->change.of[kind];
        if (change > second)
            second = change < largest ? change : largest;
        if (change > largest)
            largest = change;
        if (abs(offset) == 1 && change * 3 / 4 > adjacent)
            adjacent = change * 3 / 4;
    }
    return (Nearby){largest, second > adjacent ? second : adjacent};
}

static bool is_blank_beside(const Sketch *sketch, const Sketch *other)
{
    return other->contrast >= VISIBLE_CONTRAST && sketch->contrast * BLANK_RATIO <= other->contrast;
}

/* Bright, brighter than `before`, and with at most half its contrast. */
static bool is_whiteout_of(const Sketch *sketch, const Sketch *before)
{
    return sketch->contrast * 2 <= before->contrast && sketch->brightness >= WHITEOUT_BRIGHTNESS &&
           sketch->brightness >= before->brightness + WHITEOUT_RISE;
}

/*
 * The three scores are 0 or less for a usual change, and CERTAIN or more for a sure cut. `gap` frames lie
 * between the two that are compared.
 *
 * This one is how far the change has gone from the usual one, with a margin of a quarter, towards that of
 * unrelated pictures: (shape - 1.25 usual - drift) / (UNRELATED_SHAPE - usual).
 */
static int shape_score(const CutWindow *window, Change change, int gap)
{
    const int usual = changes_nearby(window, CHANGE_SHAPE).usual;
    const int allowed = usual * 5 / 4 + DRIFT_PER_FRAME * gap;
    const int room = UNRELATED_SHAPE - usual;
    return (change.of[CHANGE_SHAPE] - allowed) * CERTAIN / (room > LEAST_ROOM ? room : LEAST_ROOM);
}

/* The change of colour beyond twice the usual one, and beyond what a change of `light` can bring with it. */
static int tint_score(const CutWindow *window, Change change, int light)
{
    return TINT_GAIN * (change.of[CHANGE_TINT] - 2 * changes_nearby(window, CHANGE_TINT).usual - light);
}

/* A pan moves in several frames. A long move in just one is a cut to another view of the scene. */
static int jump_score(const CutWindow *window, Change change, int gap)
{
    const int travel = change.of[CHANGE_TRAVEL];
    if (change.of[CHANGE_SHAPE] >= SAME_SCENE || travel < LONG_JUMP)
        return 0;
    return travel > (JUMP_RATIO + gap) * changes_nearby(window, CHANGE_TRAVEL).largest ? CERTAIN / 2 : 0;
}

static int light_change(const Sketch *a, const Sketch *b)
{
    return abs(a->brightness - b->brightness);
}

static bool is_over_threshold(const CutWindow *window, int score)
{
    return score > (int)(window->detector->threshold * CERTAIN);
}

/* Whether the frames at two offsets look like different shots. */
static bool differ(const CutWindow *window, int earlier, int later)
{
    assert(earlier < later);
    const Sketch *a = sketch_at(window, earlier);
    const Sketch *b = sketch_at(window, later);
    if (is_blank_beside(a, b) || is_blank_beside(b, a))
        return true;
    const int gap = later - earlier - 1;
    const Change change = gap > 0 ? sketch_compare(a, b) : frame_at(window, later)->change;
    /* In restless video the allowance is so large that any frame would pass for a shot that has come back. */
    if (gap > 0 && change.of[CHANGE_SHAPE] > OTHER_SCENE)
        return true;
    return is_over_threshold(window, shape_score(window, change, gap)) ||
           is_over_threshold(window, jump_score(window, change, gap)) ||
           is_over_threshold(window, tint_score(window, change, light_change(a, b)));
}

/* more > 1.5 less + 1, where the 1 allows for the rounding of a contrast near zero. */
static bool has_much_more_contrast(int more, int less)
{
    return more * 2 > less * 3 + 2;
}

/* In a fade-in the contrast goes on rising after the suspect. In a fade-out it was falling before it. */
static bool is_fade(const CutWindow *window)
{
    const int earlier =
        sketch_at(window, window->first < -FADE_FRAMES ? -FADE_FRAMES : window->first)->contrast;
    const int before = sketch_at(window, -1)->contrast;
    const int after = sketch_at(window, 0)->contrast;
    const int later = sketch_at(window, window->last)->contrast;
    const bool fading_in = after * 2 >= before && has_much_more_contrast(later, after);
    const bool fading_out = after <= before && has_much_more_contrast(earlier, before);
    return fading_in || fading_out;
}

/*
 * A faint frame has too few edges to differ from anything. So a likeness counts only between frames whose
 * contrasts are within a factor of 2, give or take a level.
 */
static bool show_same_shot(const CutWindow *window, int earlier, int later)
{
    const int a = sketch_at(window, earlier)->contrast;
    const int b = sketch_at(window, later)->contrast;
    if (a > 2 * b + 1 || b > 2 * a + 1)
        return false;
    return !differ(window, earlier, later);
}

/* The suspect starts a flash if the shot before it comes back, and ends one if it goes on with a shot. */
static bool is_flash(const CutWindow *window)
{
    for (int later = 1; later <= window->last; later++) {
        if (show_same_shot(window, -1, later))
            return true;
    }
    for (int earlier = -2; earlier >= window->first; earlier--) {
        const bool was_interrupted =
            light_change(sketch_at(window, earlier), sketch_at(window, earlier + 1)) >= FLASH_STEP ||
            differ(window, earlier, earlier + 1);
        if (was_interrupted && show_same_shot(window, earlier, 0))
            return true;
    }
    return false;
}

/*
 * A white flash may outlast the look-ahead, and is_flash would then miss it. So for a frame that goes white
 * only the edges count, and they need twice the score.
 */
static bool is_suspect(const CutWindow *window)
{
    if (is_whiteout_of(sketch_at(window, 0), sketch_at(window, -1)))
        return is_over_threshold(window, shape_score(window, frame_at(window, 0)->change, 0) / 2);
    return differ(window, -1, 0);
}

CutVerdict cuts_judge(const CutDetector *detector, int remembered, bool ended)
{
    /* Later frames can only clear a suspect, so the verdict is the same however many have come. */
    const CutWindow window = {detector, -remembered, detector->waiting_count - 1};
    if (remembered == 0 || !is_suspect(&window))
        return CUT_NO;
    if (window.last < CUTS_LOOK_AHEAD && !ended)
        return CUT_PENDING;
    return is_fade(&window) || is_flash(&window) ? CUT_NO : CUT_YES;
}

void cuts_push(CutDetector *detector, const PictureFormat *format, const Picture *picture)
{
    assert(detector->waiting_count <= CUTS_LOOK_AHEAD);
    CutFrame *frame = &detector->waiting[detector->waiting_count];
    const CutFrame *before = detector->waiting_count > 0 ? frame - 1 : &detector->memory.frames[0];
    sketch_draw(&frame->sketch, format, picture);
    frame->change = sketch_compare(&before->sketch, &frame->sketch);
    detector->waiting_count++;
}

void cuts_remember(CutDetector *detector)
{
    CutMemory *memory = &detector->memory;
    memmove(memory->frames + 1, memory->frames, sizeof memory->frames - sizeof *memory->frames);
    memory->frames[0] = detector->waiting[0];
    if (memory->count == 0)
        memory->frames[0].change = (Change){{0}};
    memory->count += memory->count < CUTS_MEMORY;
    detector->waiting_count--;
    memmove(detector->waiting, detector->waiting + 1,
            (size_t)detector->waiting_count * sizeof *detector->waiting);
}

CutVerdict cuts_next(CutDetector *detector, bool ended)
{
    if (detector->waiting_count == 0)
        return CUT_PENDING;
    CutMemory *memory = &detector->memory;
    const CutVerdict verdict =
        cuts_judge(detector, memory->count < CUTS_MEMORY ? memory->count : CUTS_MEMORY, ended);
    /* Nothing from before a cut is kept, so a run that starts at the cut has the same memory. */
    if (verdict == CUT_YES)
        memset(memory, 0, sizeof *memory);
    if (verdict != CUT_PENDING)
        cuts_remember(detector);
    return verdict;
}
