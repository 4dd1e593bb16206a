#include "job/chunks/split.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "frame/cuts.h"
#include "job/files/ledger.h"
#include "job/graphs.h"
#include "job/run/feed.h"

/* The spacing is prime, so that the marks do not all fall on key frames, which decode well after any seek. */
enum { MARK_SPACING = 23, MAX_MARKS = 1 << 14 };

typedef struct {
    Feed feed;
    ChunkPlan plan;
    Picture picture;
    CutDetector detector;
    int64_t first, end;  /* the frames so far */
    int64_t next_judged; /* the frame of the next verdict */
    int64_t mark_spacing;
} Survey;

static bool take_verdicts(Survey *survey, bool ended, Error *error)
{
    for (CutVerdict verdict; (verdict = cuts_next(&survey->detector, ended)) != CUT_PENDING;
         survey->next_judged++)
        if (verdict == CUT_YES && !index_list_append(&survey->plan.cuts, survey->next_judged, error))
            return false;
    return true;
}

static bool mark_frame(Survey *survey, const MediaItem *item, Error *error)
{
    ChunkPlan *plan = &survey->plan;
    if (plan->mark_count == MAX_MARKS) {
        plan->mark_count /= 2;
        survey->mark_spacing *= 2;
        for (size_t place = 0; place < plan->mark_count; place++)
            plan->marks[place] = plan->marks[2 * place];
    }
    return (item_index(item) - survey->first) % survey->mark_spacing ||
           item_mark(item, &plan->marks[plan->mark_count++], error);
}

static bool survey_frame(Survey *survey, const MediaItem *item, Error *error)
{
    survey->end = item_index(item) + 1;
    if (survey->detector.threshold > 0) {
        feed_fill_picture(&survey->feed, item, &survey->picture);
        cuts_push(&survey->detector, &reader_info(survey->feed.reader)->format, &survey->picture);
    }
    return take_verdicts(survey, false, error) && mark_frame(survey, item, error);
}

/* The plan states what --from and --fields have come to, so that no chunk need find out again. */
static bool settle_source(Survey *survey, Error *error)
{
    const ReaderInfo *info = reader_info(survey->feed.reader);
    SourceSettings *source = &survey->plan.source;
    source->input.start = info->first_index;
    if (source->fields == FIELDS_AUTO)
        source->fields = info->is_interlaced ? FIELDS_APART : FIELDS_TOGETHER;
    return source->fields != FIELDS_APART || feed_part_fields(&survey->feed, false, error);
}

static bool survey_input(Survey *survey, Error *error)
{
    survey->first = survey->end = survey->next_judged = survey->plan.source.input.start;
    survey->detector.threshold = survey->plan.source.scene_cut;
    survey->mark_spacing = MARK_SPACING;
    survey->plan.marks = memory_new(MAX_MARKS, sizeof(FrameMark), error);
    bool ok = survey->plan.marks &&
              picture_open(&survey->picture, &reader_info(survey->feed.reader)->format, error);
    for (bool more = true; ok && more;) {
        MediaItem *item = NULL;
        ok = feed_next(&survey->feed, &item, error) &&
             (!item || !item_is_frame(item) || survey_frame(survey, item, error));
        more = item != NULL;
        item_free(item);
    }
    return ok && take_verdicts(survey, true, error);
}

/* Of the cuts at the places `low` to `high`, which must not be empty. */
static size_t nearest_cut(const IndexList *cuts, size_t low, size_t high, int64_t frame)
{
    const size_t place = index_list_find(cuts, frame);
    if (place <= low)
        return low;
    if (place > high)
        return high;
    return frame - cuts->values[place - 1] <= cuts->values[place] - frame ? place - 1 : place;
}

/* Takes a cut after `previous` that leaves one for each boundary still to come. */
static Chunk start_at_cut(const IndexList *cuts, int64_t previous, int64_t ideal, int boundaries_to_come)
{
    const size_t low = index_list_find(cuts, previous + 1);
    return (Chunk){
        .first = cuts->values[nearest_cut(cuts, low, cuts->count - 1 - (size_t)boundaries_to_come, ideal)]};
}

/* The history need not be warmed from before the shot's own start. */
static Chunk start_anywhere(const IndexList *cuts, int64_t first, int64_t ideal, int64_t reach, int overlap)
{
    if (cuts->count) {
        const int64_t cut = cuts->values[nearest_cut(cuts, 0, cuts->count - 1, ideal)];
        if (llabs(cut - ideal) <= reach)
            return (Chunk){.first = cut};
    }
    const size_t place = index_list_find(cuts, ideal);
    const int64_t into_shot = ideal - (place ? cuts->values[place - 1] : first);
    return (Chunk){.first = ideal, .overlap = into_shot < overlap ? into_shot : overlap};
}

bool split_choose_chunks(ChunkPlan *plan, int64_t first, int64_t end, const SplitRule *rule, Error *error)
{
    const int64_t frames = end - first;
    const int64_t most = rule->split_shots ? frames : (int64_t)plan->cuts.count + 1;
    const int count = most < rule->chunks ? (int)most : rule->chunks;
    Chunk *chunks = memory_new((size_t)count, sizeof *chunks, error);
    if (!chunks)
        return false;
    chunks[0].first = first;
    for (int place = 1; place < count; place++) {
        const int64_t ideal = first + frames * place / count;
        chunks[place] = rule->split_shots
                            ? start_anywhere(&plan->cuts, first, ideal, frames / count / 4, rule->overlap)
                            : start_at_cut(&plan->cuts, chunks[place - 1].first, ideal, count - 1 - place);
    }
    for (int place = 0; place < count; place++)
        chunks[place].frames = (place + 1 < count ? chunks[place + 1].first : end) - chunks[place].first;
    plan->chunks = chunks;
    plan->chunk_count = count;
    return true;
}

static void describe(const SplitRequest *request, const ChunkPlan *plan)
{
    for (int place = 0; place < plan->chunk_count; place++) {
        const Chunk *chunk = &plan->chunks[place];
        log_print(request->log, LOG_DETAIL, "chunk %d: frames %" PRId64 " to %" PRId64, place, chunk->first,
                  chunk->first + chunk->frames - 1);
    }
    const int inside = chunk_plan_split_shots(plan);
    if (inside)
        log_print(request->log, LOG_WARNING,
                  "%d of the chunks start inside a shot: the joined frames will not be exactly one run's",
                  inside);
    if (plan->chunk_count < request->rule.chunks)
        log_print(request->log, LOG_WARNING, "%s: it has too few %s for %d chunks, so there %s %d%s",
                  request->input, request->rule.split_shots ? "frames" : "shots", request->rule.chunks,
                  plan->chunk_count == 1 ? "is" : "are", plan->chunk_count,
                  request->rule.split_shots ? "" : "; --split-shots gives more, but is not exact");
}

/* Scripts plan again when they go on after a break, and the chunks that they have must still join. */
static void keep_earlier_choices(const SplitRequest *request, ChunkPlan *plan)
{
    ChunkPlan replaced = {0};
    Error ignored = {0};
    const bool is_same_job = request->settings->overwrite && !path_is_stream(request->plan) &&
                             chunk_plan_load(&replaced, request->plan, &ignored) &&
                             !strcmp(replaced.print.own.content, plan->print.own.content);
    chunk_plan_choose_editions(plan, is_same_job ? &replaced : NULL);
    plan->allows_fast = !is_same_job || replaced.allows_fast;
    plan->allows_cpu_fast = !is_same_job || replaced.allows_cpu_fast;
    plan->allows_labels = !is_same_job || replaced.allows_labels;
    const char *graphs[] = {plan->source.input.graph, replaced.source.input.graph};
    const bool has_same_frames =
        is_same_job && !strcmp(graphs[0] ? graphs[0] : "", graphs[1] ? graphs[1] : "");
    if (has_same_frames && plan->source.fields == FIELDS_AUTO)
        plan->source.fields = replaced.source.fields;
    chunk_plan_clear(&replaced);
}

static bool make_plan(const SplitRequest *request, Survey *survey, OutputFile *file, Error *error)
{
    ChunkPlan *plan = &survey->plan;
    feed_init(&survey->feed, request->input, request->settings, request->log, request->stop);
    if (!input_print_begin(&plan->print, request->input, request->settings, error) ||
        !feed_open(&survey->feed, NULL, error) ||
        !input_print_complete(&plan->print, request->input, request->stop, error))
        return false;
    keep_earlier_choices(request, plan);
    if (!settle_source(survey, error) || !survey_input(survey, error) ||
        !input_print_check(&plan->print, request->input, request->stop, error) ||
        !split_choose_chunks(plan, survey->first, survey->end, &request->rule, error))
        return false;
    describe(request, plan);
    return chunk_plan_write(plan, file, error) && output_file_commit(file, error);
}

bool split_run(const SplitRequest *request, int *chunk_count, Error *error)
{
    if (path_is_stream(request->input))
        return FAIL(error, "%s: only a regular file can be split, since each chunk reads it again",
                    request->input);
    if (!input_options_check(&request->settings->source.input, error) ||
        !graphs_check(request->settings, true, error) ||
        !ledger_check(request->settings, &(CommandFiles){&request->input, &request->plan, .count = 1}, error))
        return false;
    OutputFile *file =
        output_file_open(request->plan, request->settings->overwrite ? OUTPUT_OVERWRITE : 0, error);
    char *input = file ? path_absolute(request->input, error) : NULL;
    Survey *survey = input ? memory_new(1, sizeof *survey, error) : NULL;
    bool ok = survey != NULL;
    if (ok) {
        survey->plan = (ChunkPlan){.input = input, .source = request->settings->source};
        ok = make_plan(request, survey, file, error);
        *chunk_count = survey->plan.chunk_count;
        feed_close(&survey->feed);
        chunk_plan_clear(&survey->plan);
        picture_close(&survey->picture);
    }
    free(survey);
    free(input);
    output_file_close(file);
    return ok;
}
