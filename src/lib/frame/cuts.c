#include "frame/cuts.h"

#include <stdlib.h>
#include <string.h>

enum {
    RECENT_STEPS = 4, /* so many changes before a frame tell how much change is usual */
    CERTAIN = 255,
    UNRELATED_SHAPE = 170, /* about the most that CHANGE_SHAPE comes to */
    LEAST_ROOM = 50,
    LONG_JUMP = SKETCH_WIDTH / 6,
};

/* The frames around the one being judged: it is 0, and those before it are negative. */
typedef struct {
    const CutDetector *detector;
    int first, last;
} CutWindow;

static const CutFrame *frame_at(const CutWindow *window, int offset)
{
    return offset < 0 ? &window->detector->memory.frames[-1 - offset] : &window->detector->waiting[offset];
}

static const Sketch *sketch_at(const CutWindow *window, int offset)
{
    return &frame_at(window, offset)->sketch;
}

typedef struct {
    int largest;
    int usual; /* the second largest, or most of an adjacent one: another cut does not hide this one */
} Nearby;

static Nearby changes_nearby(const CutWindow *window, ChangeKind kind)
{
    int largest = 0;
    int second = 0;
    int adjacent = 0;
    for (int offset = -RECENT_STEPS; offset <= window->last; offset++) {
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
    return other->contrast >= 6 && sketch->contrast * 8 <= other->contrast;
}

static bool is_whiteout_of(const Sketch *sketch, const Sketch *other)
{
    return sketch->contrast * 2 <= other->contrast && sketch->brightness >= 190 &&
           sketch->brightness >= other->brightness + 20;
}

/* The scores go from 0 to CERTAIN, or beyond. `gap` frames lie between the two that are compared. */
static int shape_score(const CutWindow *window, Change change, int gap)
{
    const int usual = changes_nearby(window, CHANGE_SHAPE).usual;
    const int allowed = usual * 5 / 4 + 6 * gap;
    const int room = UNRELATED_SHAPE - usual;
    return (change.of[CHANGE_SHAPE] - allowed) * CERTAIN / (room > LEAST_ROOM ? room : LEAST_ROOM);
}

/* A change of light also changes colours, by less. */
static int tint_score(const CutWindow *window, Change change, int light)
{
    return 8 * (change.of[CHANGE_TINT] - 2 * changes_nearby(window, CHANGE_TINT).usual - light);
}

/* A pan goes on for some frames. One long jump is another view of the same scene. */
static int jump_score(const CutWindow *window, Change change, int gap)
{
    const int travel = change.of[CHANGE_TRAVEL];
    const bool fits = change.of[CHANGE_SHAPE] < UNRELATED_SHAPE / 3;
    return fits && travel >= LONG_JUMP && travel > (3 + gap) * changes_nearby(window, CHANGE_TRAVEL).largest
               ? CERTAIN / 2
               : 0;
}

static int light_change(const Sketch *a, const Sketch *b)
{
    return abs(a->brightness - b->brightness);
}

static bool passes(const CutWindow *window, int score)
{
    return score > (int)(window->detector->threshold * CERTAIN);
}

static bool differ(const CutWindow *window, int earlier, int later)
{
    const Sketch *a = sketch_at(window, earlier);
    const Sketch *b = sketch_at(window, later);
    if (is_blank_beside(a, b) || is_blank_beside(b, a))
        return true;
    const int gap = later - earlier - 1;
    const Change change = gap > 0 ? sketch_compare(a, b) : frame_at(window, later)->change;
    /* However restless the video, it takes some likeness to show that a shot has come back. */
    if (gap > 0 && change.of[CHANGE_SHAPE] > UNRELATED_SHAPE * 2 / 3)
        return true;
    return passes(window, shape_score(window, change, gap)) ||
           passes(window, jump_score(window, change, gap)) ||
           passes(window, tint_score(window, change, light_change(a, b)));
}

/* Whether the side with more contrast is itself on the way up from the other. */
static bool is_fade(const CutWindow *window)
{
    const int earlier = sketch_at(window, window->first < -3 ? -3 : window->first)->contrast;
    const int before = sketch_at(window, -1)->contrast;
    const int after = sketch_at(window, 0)->contrast;
    const int later = sketch_at(window, window->last)->contrast;
    const bool fading_in = after * 2 >= before && later * 2 > after * 3 + 2;
    const bool fading_out = after <= before && earlier * 2 > before * 3 + 2;
    return fading_in || fading_out;
}

/* A much fainter frame is no witness: it looks like any other. */
static bool show_same_shot(const CutWindow *window, int earlier, int later)
{
    const int a = sketch_at(window, earlier)->contrast;
    const int b = sketch_at(window, later)->contrast;
    return a <= 2 * b + 1 && b <= 2 * a + 1 && !differ(window, earlier, later);
}

/* Whether the shot before comes back just ahead, or this frame is the return of one that broke off. */
static bool is_flash(const CutWindow *window)
{
    for (int later = 1; later <= window->last; later++) {
        if (show_same_shot(window, -1, later))
            return true;
    }
    for (int earlier = -2; earlier >= window->first; earlier--) {
        const bool broke_off =
            light_change(sketch_at(window, earlier), sketch_at(window, earlier + 1)) >= 16 ||
            differ(window, earlier, earlier + 1);
        if (broke_off && show_same_shot(window, earlier, 0))
            return true;
    }
    return false;
}

/* A flash may outlast the look-ahead, so a frame that goes white is a cut only if it has clear edges of its
 * own. */
static bool is_suspect(const CutWindow *window)
{
    if (is_whiteout_of(sketch_at(window, 0), sketch_at(window, -1)))
        return passes(window, shape_score(window, frame_at(window, 0)->change, 0) / 2);
    return differ(window, -1, 0);
}

static CutVerdict judge(const CutDetector *detector, bool ended)
{
    const int remembered = detector->memory.count < CUTS_MEMORY ? detector->memory.count : CUTS_MEMORY;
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
    CutFrame *frame = &detector->waiting[detector->waiting_count];
    const CutFrame *before = detector->waiting_count > 0 ? frame - 1 : &detector->memory.frames[0];
    sketch_draw(&frame->sketch, format, picture);
    frame->change = sketch_compare(&before->sketch, &frame->sketch);
    detector->waiting_count++;
}

CutVerdict cuts_next(CutDetector *detector, bool ended)
{
    const CutVerdict verdict = detector->waiting_count > 0 ? judge(detector, ended) : CUT_PENDING;
    if (verdict == CUT_PENDING)
        return verdict;
    CutMemory *memory = &detector->memory;
    if (verdict == CUT_YES)
        memset(memory, 0, sizeof *memory);
    memmove(memory->frames + 1, memory->frames, sizeof memory->frames - sizeof *memory->frames);
    memory->frames[0] = detector->waiting[0];
    if (memory->count == 0)
        memory->frames[0].change = (Change){{0}};
    memory->count += memory->count < CUTS_MEMORY;
    detector->waiting_count--;
    memmove(detector->waiting, detector->waiting + 1,
            (size_t)detector->waiting_count * sizeof *detector->waiting);
    return verdict;
}
