#include "check/regress/regress.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "check/regress/case_run.h"
#include "check/regress/summary.h"

typedef struct {
    const RegressRequest *request;
    Summary summary;
    size_t place; /* of the next case, among those of all shards */
    Engine engine;
    bool has_model;
    Error model_error; /* why it has none */
} SuiteRun;

static CaseResult *add_outcome(Summary *summary, const OptionSet *set, const char *video, Error *error)
{
    CaseResult *outcomes = memory_resize(summary->outcomes, summary->count + 1, sizeof *outcomes, error);
    if (!outcomes)
        return NULL;
    summary->outcomes = outcomes;
    return case_result_init(&outcomes[summary->count], set->name, video, error) ? &outcomes[summary->count++]
                                                                                : NULL;
}

/* A file's name must not break the line, or steer the terminal. */
static void print_on_line(FILE *file, const char *text)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? '?' : *text, file);
}

static void announce(SuiteRun *run, const CaseResult *outcome)
{
    FILE *file = run->request->file;
    const char *const parts[] = {
        " ", outcome->set_name, ": ", outcome->video, outcome->causes ? ": " : "", outcome->message};
    run->summary.failures += outcome->causes != 0;
    fprintf(file, "%-8s", summary_status(&run->summary, outcome));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        print_on_line(file, parts[i]);
    fputc('\n', file);
    fflush(file);
}

static bool run_case(SuiteRun *run, const OptionSet *set, const char *video, Error *error)
{
    const RegressRequest *request = run->request;
    const CaseRequest trial = {.suite = request->suite,
                               .set = set,
                               .recording = request->recording,
                               .reporting = request->report != NULL,
                               .engine = &run->engine,
                               .route = &run->summary.route,
                               .log = request->log};
    if (run->place++ % (size_t)request->shards != (size_t)request->shard)
        return true;
    CaseResult *outcome = add_outcome(&run->summary, set, video, error);
    if (!outcome)
        return false;
    if (!run->has_model)
        case_result_blame(outcome, CAUSE_ERROR, "%s", run->model_error.message);
    else if (!case_run(&trial, outcome, error))
        return false;
    announce(run, outcome);
    return true;
}

/* A glob that has lost one of its videos still matches the others: only the baseline tells. */
static bool note_orphan(SuiteRun *run, const OptionSet *set, const char *path, Error *error)
{
    Baseline baseline = {0};
    Error ignored = {0};
    baseline_load(&baseline, path, &ignored);
    const char *video = baseline.facts[FACT_VIDEO];
    bool ok = true;
    if (video && run->request->recording) {
        log_print(run->request->log, LOG_WARNING,
                  "%s has no video in the suite; 'check' fails until it is deleted", path);
    } else if (video) {
        CaseResult *outcome = add_outcome(&run->summary, set, video, error);
        ok = outcome != NULL;
        if (ok) {
            case_result_blame(outcome, CAUSE_MISSING_VIDEO,
                              "the video is missing from the suite; restore it, or delete %s", path);
            announce(run, outcome);
        }
    }
    baseline_clear(&baseline);
    return ok;
}

static int is_baseline(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && !strcmp(suffix, BASELINE_SUFFIX);
}

static bool find_orphans(SuiteRun *run, const OptionSet *set, const VideoList *videos, Error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(set->baselines, &entries, is_baseline, alphasort);
    bool ok = true;
    for (size_t video = 0; ok && video < videos->count; video++) {
        char *path = suite_entry_path(set->baselines, videos->names[video], BASELINE_SUFFIX, error);
        ok = path != NULL;
        for (int i = 0; ok && i < count; i++) {
            if (!strcmp(entries[i]->d_name, strrchr(path, '/') + 1))
                *entries[i]->d_name = '\0';
        }
        free(path);
    }
    for (int i = 0; i < count; i++) {
        if (ok && *entries[i]->d_name) {
            char *path = path_join(set->baselines, entries[i]->d_name, error);
            ok = path && note_orphan(run, set, path, error);
            free(path);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

static bool run_set(SuiteRun *run, const OptionSet *set, Error *error)
{
    VideoList videos = {0};
    bool ok = suite_list_videos(run->request->suite, set, &videos, error);
    for (size_t i = 0; ok && i < videos.count; i++)
        ok = run_case(run, set, videos.names[i], error);
    ok = ok && (run->request->shard || find_orphans(run, set, &videos, error));
    video_list_free(&videos);
    return ok;
}

static bool same_model(const RegressRequest *request, const OptionSet *a, const OptionSet *b)
{
    if (request->compute.model || (!a->model_path && !b->model_path))
        return true;
    return a->model_path && b->model_path && file_same(a->model_path, b->model_path);
}

/* Runs `first` and all later sets that have its model. */
static bool run_model(SuiteRun *run, const OptionSet *first, Error *error)
{
    const RegressRequest *request = run->request;
    const char *name = request->compute.model ? request->compute.model : first->model_path;
    run->engine.options.model = name ? name : request->default_model;
    log_print(request->log, LOG_DETAIL, "loading the model %s", run->engine.options.model);
    /* A model that cannot be read is no failure here: it fails each of its cases. */
    run->has_model = engine_prepare(&run->engine, NULL, &run->model_error);
    bool ok = true;
    for (const OptionSet *set = first; ok && set < request->suite->sets + request->suite->set_count; set++)
        ok = !same_model(request, first, set) || run_set(run, set, error);
    return ok;
}

static bool run_models(SuiteRun *run, Error *error)
{
    const Suite *suite = run->request->suite;
    bool ok = true;
    for (int i = 0; ok && i < suite->set_count; i++) {
        int first = 0;
        while (first < i && !same_model(run->request, &suite->sets[first], &suite->sets[i]))
            first++;
        ok = first < i || run_model(run, &suite->sets[i], error);
    }
    return ok;
}

bool regress_run(const RegressRequest *request, Error *error)
{
    SuiteRun run = {.request = request,
                    .summary = {.suite = request->suite->path, .recording = request->recording},
                    .engine = {request->compute, .log = request->log}};
    const Summary *summary = &run.summary;
    bool ok = (!request->report || file_make_directories(request->report, error)) &&
              run_models(&run, error) && (!request->report || summary_write(summary, request->report, error));
    if (ok && summary->failures)
        ok = FAIL(error, "%s: %zu of %zu cases failed", summary->suite, summary->failures, summary->count);
    for (size_t i = 0; i < summary->count; i++)
        case_result_clear(&summary->outcomes[i]);
    free(summary->outcomes);
    engine_close(&run.engine);
    return ok;
}
