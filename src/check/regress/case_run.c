#include "check/regress/case_run.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "check/device/digests.h"
#include "check/fixture/replay.h"
#include "check/regress/preview.h"

#define PICTURES_SUFFIX ".pictures"
#define PICTURE_SUFFIX ".png"

enum { LIST_SIZE = MAX_TENSORS * 24, MEASURE_BATCH = 1024 };

typedef struct {
    const CaseRequest *request;
    CaseResult *outcome;
    char *video_path, *baseline_path, *pictures_path;
    Baseline then, now; /* `then` stays empty while recording */
    Job *job;
    Sha256 *hash;
    Replay *replay; /* only with digests */
    TensorList tensors;
    char digests[LIST_SIZE];
    Preview *preview;
    size_t shown; /* the place of the frame that the report pictures */
    bool has_gone_wrong;
} CaseRun;

static void append_word(char list[LIST_SIZE], const char *word)
{
    const size_t used = strlen(list);
    snprintf(list + used, LIST_SIZE - used, "%s%s", used ? " " : "", word);
}

static bool add_digest(void *context, const Tensor *tensor, const void *bytes, Error *error)
{
    CaseRun *run = context;
    char digest[DIGEST_HEX_SIZE];
    if (!tensor_digest(tensor, bytes, digest, error))
        return false;
    append_word(run->digests, digest);
    return true;
}

/* Of all that a frame brings with it, however it was stored: a remuxed video is still the same input. */
static void digest_source(Sha256 *hash, const JobFrame *frame, char digest[BASELINE_STRIDE])
{
    const PictureFormat *format = frame->format;
    for (int plane = 0; plane < picture_plane_count(format); plane++) {
        const size_t row = (size_t)picture_plane_width(format, plane) * (size_t)picture_sample_bytes(format);
        for (int y = 0; y < picture_plane_height(format, plane); y++)
            sha256_add(hash, frame->source->planes[plane] + y * frame->source->strides[plane], row);
    }
    if (frame->vectors)
        sha256_add(hash, frame->vectors,
                   (size_t)format->width * (size_t)format->height * sizeof *frame->vectors);
    char hex[SHA256_HEX_SIZE];
    sha256_finish(hash, hex);
    snprintf(digest, BASELINE_STRIDE, "%.*s", BASELINE_DIGITS, hex);
}

/* Named by the result's hash, so that a baseline can never be shown with another run's picture. */
static char *picture_path(const CaseRun *run, const char *result, Error *error)
{
    return memory_printf(error, "%s/%.*s" PICTURE_SUFFIX, run->pictures_path, BASELINE_DIGITS, result);
}

static bool keeps_pictures(const CaseRun *run)
{
    return run->request->recording && run->request->set->pictures;
}

static bool look_at_frame(CaseRun *run, const JobFrame *frame, Error *error)
{
    CaseResult *outcome = run->outcome;
    const size_t place = outcome->frame_count;
    if (place % MEASURE_BATCH == 0) {
        void *measures =
            memory_resize(outcome->measures, place + MEASURE_BATCH, sizeof *outcome->measures, error);
        if (!measures)
            return false;
        outcome->measures = measures;
    }
    if (!preview_see(run->preview, frame->source, frame->result, outcome->measures[place], error))
        return false;
    if (!run->has_gone_wrong) {
        preview_keep(run->preview);
        run->shown = place;
        run->has_gone_wrong =
            place < run->then.frame_count && strcmp(run->then.frames[place].result, frame->hash) != 0;
    }
    if (!keeps_pictures(run))
        return true;
    char *path = picture_path(run, frame->hash, error);
    const bool ok = path && preview_save(run->preview, path, error);
    free(path);
    return ok;
}

static bool wants_filter(void *context, int64_t index)
{
    (void)index;
    return ((const CaseRun *)context)->replay != NULL;
}

static bool see_frame(void *context, const JobFrame *frame, Error *error)
{
    CaseRun *run = context;
    const TensorObserver observer = {add_digest, run};
    BaselineFrame entry = {.index = frame->index, .pts = frame->pts, .digests = run->digests};
    snprintf(entry.result, sizeof entry.result, "%s", frame->hash);
    digest_source(run->hash, frame, entry.source);
    *run->digests = '\0';
    if ((run->replay && !replay_filter(run->replay, frame->filter, &observer, error)) ||
        !baseline_add_frame(&run->now, &entry, error) || (run->preview && !look_at_frame(run, frame, error)))
        return false;
    run->outcome->frame_count++;
    return true;
}

static void list_tensors(CaseRun *run, char names[LIST_SIZE])
{
    const Plan *plan = run->replay->plan;
    const BlockWeights *blocks = run->request->engine->model->blocks;
    TensorList *list = &run->tensors;
    for (int i = 0; i < plan->tensor_count; i++) {
        const Tensor *tensor = &plan->tensors[i];
        if (!replay_shows(plan, tensor))
            continue;
        append_word(names, tensor->name);
        memcpy(list->tensors[list->count].name, tensor->name, sizeof tensor->name);
        list->tensors[list->count++].block =
            i == plan->features ? NO_BLOCK : (int)(plan->steps[tensor->first_step].weights - blocks);
    }
}

static bool set_facts(CaseRun *run, Error *error)
{
    const Identity *identity = job_identity(run->job, error);
    if (!identity)
        return false;
    char picture[PICTURE_TEXT_SIZE];
    char version[16];
    char tensors[LIST_SIZE] = "";
    picture_describe(job_format(run->job), picture);
    snprintf(version, sizeof version, "%d", identity->frame_version);
    if (run->replay)
        list_tensors(run, tensors);
    const char *const facts[FACT_COUNT] = {
        [FACT_VIDEO] = run->outcome->video,       [FACT_PICTURE] = picture,
        [FACT_OPTIONS] = identity->frame_options, [FACT_MODEL] = identity->model,
        [FACT_FRAME_VERSION] = version,           [FACT_ARITHMETIC] = identity->arithmetic,
        [FACT_NOISE] = identity->noise,           [FACT_TENSORS] = tensors,
    };
    bool ok = true;
    for (int fact = 0; ok && fact < FACT_COUNT; fact++)
        ok = baseline_set_fact(&run->now, (Fact)fact, facts[fact], error);
    return ok;
}

static bool run_job(CaseRun *run, Error *error)
{
    const CaseRequest *request = run->request;
    const JobSettings *settings = &request->set->settings;
    run->job =
        job_open(&(JobRequest){.settings = settings, .input = run->video_path, .log = request->log}, error);
    run->hash = run->job ? sha256_open(error) : NULL;
    if (!run->hash || !job_start(run->job, request->engine, error))
        return false;
    *request->route = job_report(run->job)->route;
    run->outcome->first_frame = job_first_frame(run->job);
    if (request->set->digests && settings->look.intensity != 0) {
        run->replay = replay_open(filter_route(job_filter(run->job)), job_geometry(run->job), error);
        if (!run->replay)
            return false;
    }
    if (request->reporting || keeps_pictures(run)) {
        run->preview = preview_open(job_format(run->job), &settings->look, error);
        if (!run->preview)
            return false;
    }
    const JobHook hook = {.wants_filter = wants_filter, .see = see_frame, .context = run};
    return set_facts(run, error) &&
           (!request->recording ||
            file_make_directories(keeps_pictures(run) ? run->pictures_path : request->set->baselines,
                                  error)) &&
           job_run(run->job, &hook, error);
}

static bool is_stale_picture(const CaseRun *run, const char *name)
{
    if (strspn(name, "0123456789abcdef") != BASELINE_DIGITS ||
        strcmp(name + BASELINE_DIGITS, PICTURE_SUFFIX) != 0)
        return false;
    for (size_t i = 0; keeps_pictures(run) && i < run->now.frame_count; i++) {
        if (!memcmp(run->now.frames[i].result, name, BASELINE_DIGITS))
            return false;
    }
    return true;
}

static void remove_stale_pictures(const CaseRun *run)
{
    DIR *directory = opendir(run->pictures_path);
    if (!directory)
        return;
    const int fd = dirfd(directory);
    for (const struct dirent *entry = readdir(directory); entry && fd >= 0; entry = readdir(directory)) {
        if (is_stale_picture(run, entry->d_name))
            unlinkat(fd, entry->d_name, 0);
    }
    closedir(directory);
    rmdir(run->pictures_path); /* if that left it empty */
}

static bool show_frame(const CaseRun *run, Error *error)
{
    CaseResult *outcome = run->outcome;
    outcome->shown_frame = run->now.frames[run->shown].index;
    char *saved = NULL;
    if (run->shown < run->then.frame_count &&
        !strcmp(run->then.facts[FACT_PICTURE], run->now.facts[FACT_PICTURE])) {
        saved = picture_path(run, run->then.frames[run->shown].result, error);
        if (!saved)
            return false;
    }
    const bool ok = preview_show(run->preview, saved && !access(saved, F_OK) ? saved : NULL, outcome, error);
    free(saved);
    return ok;
}

static bool run_case(CaseRun *run, Error *error)
{
    const CaseRequest *request = run->request;
    CaseResult *outcome = run->outcome;
    if (!request->set->settings.source.sequence && access(run->video_path, F_OK)) {
        case_result_blame(outcome, CAUSE_MISSING_VIDEO, "the video is missing: nothing matches %s",
                          run->video_path);
        return true;
    }
    if (!request->recording && access(run->baseline_path, F_OK)) {
        case_result_blame(outcome, CAUSE_MISSING_BASELINE,
                          "the baseline %s is missing; 'nrtool regress record' makes it", run->baseline_path);
        return true;
    }
    if ((!request->recording && !baseline_load(&run->then, run->baseline_path, error)) ||
        !engine_prepare(request->engine, run->then.facts[FACT_MODEL], error) || !run_job(run, error))
        return false;
    if (!request->recording)
        case_result_judge(outcome, &run->then, &run->now, &run->tensors);
    else if (baseline_save(&run->now, run->baseline_path, error))
        remove_stale_pictures(run);
    else
        return false;
    return !request->reporting || show_frame(run, error);
}

bool case_run(const CaseRequest *request, CaseResult *outcome, Error *error)
{
    const char *baselines = request->set->baselines;
    const double start = clock_seconds();
    CaseRun run = {.request = request,
                   .outcome = outcome,
                   .video_path = path_join(request->suite->directory, outcome->video, error),
                   .baseline_path = suite_entry_path(baselines, outcome->video, BASELINE_SUFFIX, error),
                   .pictures_path = suite_entry_path(baselines, outcome->video, PICTURES_SUFFIX, error)};
    const bool ok = run.video_path && run.baseline_path && run.pictures_path && run_case(&run, error);
    if (!ok)
        case_result_blame(outcome, CAUSE_ERROR, "%s", error->message);
    outcome->seconds = clock_seconds() - start;
    preview_close(run.preview);
    replay_close(run.replay);
    sha256_close(run.hash);
    job_close(run.job);
    baseline_clear(&run.then);
    baseline_clear(&run.now);
    free(run.video_path);
    free(run.baseline_path);
    free(run.pictures_path);
    return ok || error->status != STATUS_UNAVAILABLE;
}
