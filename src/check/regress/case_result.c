#include "check/regress/case_result.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define NOWHERE SIZE_MAX

const char *cause_name(Cause cause)
{
    static const char *const names[CAUSE_COUNT] = {
        "error",   "missing-video", "missing-set", "missing-baseline", "input",
        "options", "model",         "arithmetic",  "frame-version",    "result"};
    return names[cause];
}

const char *recorded_name(Recorded recorded)
{
    static const char *const names[RECORDED_COUNT] = {"", "added", "changed", "unchanged"};
    return names[recorded];
}

bool case_result_init(CaseResult *outcome, const char *set_name, const char *video, Error *error)
{
    *outcome = (CaseResult){.set_name = memory_printf(error, "%s", set_name),
                            .video = memory_printf(error, "%s", video),
                            .wrong_frame = NO_FRAME,
                            .wrong_tensor_frame = NO_FRAME,
                            .wrong_block = NO_BLOCK};
    return outcome->set_name && outcome->video;
}

void case_result_clear(CaseResult *outcome)
{
    for (int view = 0; view < VIEW_COUNT; view++)
        free(outcome->views[view].bytes);
    free(outcome->measures);
    free(outcome->command);
    free(outcome->set_name);
    free(outcome->video);
    *outcome = (CaseResult){0};
}

__attribute__((format(printf, 2, 0))) static void add_clause(CaseResult *outcome, const char *format,
                                                             va_list arguments)
{
    char clause[sizeof outcome->message / 2];
    vsnprintf(clause, sizeof clause, format, arguments);
    const size_t used = strlen(outcome->message);
    snprintf(outcome->message + used, sizeof outcome->message - used, "%s%s", used ? "; " : "", clause);
}

__attribute__((format(printf, 2, 3))) static void say(CaseResult *outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_clause(outcome, format, arguments);
    va_end(arguments);
}

void case_result_blame(CaseResult *outcome, Cause cause, const char *format, ...)
{
    outcome->causes |= 1U << cause;
    va_list arguments;
    va_start(arguments, format);
    add_clause(outcome, format, arguments);
    va_end(arguments);
}

const ErrorSize *case_result_error(const CaseResult *outcome)
{
    if (outcome->frame_error.frames)
        return &outcome->frame_error;
    return outcome->picture_error.frames ? &outcome->picture_error : NULL;
}

static void judge_facts(CaseResult *outcome, const Baseline *then, const Baseline *now)
{
    static const struct {
        Fact fact;
        Cause cause;
        const char *subject;
        int shown;         /* characters */
        bool is_tolerated; /* with a tolerance it may change, as long as the frames stay near */
    } facts[] = {
        {FACT_PICTURE, CAUSE_INPUT, "the input", 200, false},
        {FACT_OPTIONS, CAUSE_OPTIONS, "the options", 300, false},
        {FACT_NOISE, CAUSE_OPTIONS, "the noise", 20, false},
        {FACT_ARITHMETIC, CAUSE_ARITHMETIC, "the arithmetic", 20, true},
        {FACT_MODEL, CAUSE_MODEL, "the model", 12, true},
        {FACT_FRAME_VERSION, CAUSE_FRAME_VERSION, "the frame version", 20, true},
    };
    const bool is_near = outcome->min_psnr > 0 && outcome->wrong_count == 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const char *before = then->facts[facts[i].fact];
        const char *after = now->facts[facts[i].fact];
        if (!strcmp(before, after))
            continue;
        say(outcome, "%s changed from \"%.*s\" to \"%.*s\"", facts[i].subject, facts[i].shown, before,
            facts[i].shown, after);
        if (!is_near || !facts[i].is_tolerated)
            outcome->causes |= 1U << facts[i].cause;
    }
    if (outcome->lacks_kept_frame)
        case_result_blame(
            outcome, CAUSE_MISSING_BASELINE,
            "the suite has a tolerance, but the baseline lacks frames to measure by; record it again");
    if (*now->facts[FACT_TENSORS] && !*then->facts[FACT_TENSORS])
        case_result_blame(outcome, CAUSE_OPTIONS, "the suite asks for digests, but the baseline has none");
}

static size_t first_changed_source(const Baseline *then, const Baseline *now, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const BaselineFrame *before = &then->frames[i];
        const BaselineFrame *after = &now->frames[i];
        if (before->index != after->index || before->pts != after->pts ||
            strcmp(before->source, after->source) != 0)
            return i;
    }
    return NOWHERE;
}

static size_t find_wrong_tensor(CaseResult *outcome, const Baseline *then, const Baseline *now, size_t count,
                                const TensorList *list)
{
    if (strcmp(then->facts[FACT_TENSORS], now->facts[FACT_TENSORS]) != 0)
        return NOWHERE;
    for (size_t i = 0; i < count; i++) {
        for (int tensor = 0; tensor < list->count; tensor++) {
            const size_t offset = (size_t)tensor * BASELINE_STRIDE;
            if (!memcmp(then->frames[i].digests + offset, now->frames[i].digests + offset, BASELINE_DIGITS))
                continue;
            outcome->wrong_tensor_frame = now->frames[i].index;
            outcome->wrong_block = list->tensors[tensor].block;
            memcpy(outcome->wrong_tensor, list->tensors[tensor].name, sizeof outcome->wrong_tensor);
            return i;
        }
    }
    return NOWHERE;
}

static void say_how_much(CaseResult *outcome)
{
    const ErrorSize *size = case_result_error(outcome);
    if (outcome->wrong_count && outcome->min_psnr > 0)
        say(outcome, "frames below %g dB: %zu of %zu", outcome->min_psnr, outcome->wrong_count,
            outcome->frame_count);
    else if (outcome->wrong_count)
        say(outcome, "wrong frames: %zu of %zu", outcome->wrong_count, outcome->frame_count);
    if (!size)
        return;
    char text[ERROR_SIZE_TEXT_SIZE];
    error_size_describe(size, text);
    say(outcome, "%s differ %s", size == &outcome->frame_error ? "samples" : "the small pictures", text);
}

static void say_where(CaseResult *outcome)
{
    if (outcome->wrong_frame != NO_FRAME)
        say(outcome, "first wrong frame: %" PRId64, outcome->wrong_frame);
    if (outcome->wrong_tensor_frame == NO_FRAME)
        return;
    if (outcome->wrong_block == NO_BLOCK) {
        say(outcome, "first wrong tensor: %s of frame %" PRId64 ", before the network", outcome->wrong_tensor,
            outcome->wrong_tensor_frame);
    } else {
        say(outcome, "first wrong boundary: %s of frame %" PRId64 ", from block %d", outcome->wrong_tensor,
            outcome->wrong_tensor_frame, outcome->wrong_block);
    }
}

void case_result_judge(CaseResult *outcome, const Baseline *then, const Baseline *now,
                       const TensorList *tensors)
{
    const size_t count = then->frame_count < now->frame_count ? then->frame_count : now->frame_count;
    const size_t source = first_changed_source(then, now, count);
    const size_t frame =
        outcome->wrong_count ? (size_t)(outcome->wrong_frame - outcome->first_frame) : NOWHERE;
    const size_t tensor = find_wrong_tensor(outcome, then, now, count, tensors);
    judge_facts(outcome, then, now);
    /* A changed source frame accounts only for what comes from there on. */
    if (!outcome->causes && (frame < source || tensor < source))
        case_result_blame(outcome, CAUSE_RESULT,
                          "the result changed, with the same input, model and options");
    /* Options such as --start choose other frames of the same input. */
    if (!(outcome->causes & (1U << CAUSE_OPTIONS | 1U << CAUSE_INPUT))) {
        if (source != NOWHERE) {
            case_result_blame(outcome, CAUSE_INPUT, "the input changed, first at frame %" PRId64,
                              now->frames[source].index);
        } else if (then->frame_count != now->frame_count) {
            case_result_blame(outcome, CAUSE_INPUT, "the input changed from %zu frames to %zu",
                              then->frame_count, now->frame_count);
        }
    }
    say_how_much(outcome);
    say_where(outcome);
}
