#include "cli/filter_command.h"

#include <string.h>

#include "check/fixture/capture.h"
#include "filter/model_notes.h"
#include "job/run/batch.h"
#include "job/run/job.h"
#include "media/read/recognise.h"
#include "media/text.h"

typedef struct {
    const JobOptions *options;
    const Log *log;
    const StopFlag *stop;
    Engine engine;
    Ledger *ledger;
    OutputFile *stats_file;
    JsonBuilder stats;
    BatchProgress *progress; /* NULL outside a batch */
    cJSON *passed_over;      /* in `stats`, if a folder was named */
    int filtered, skipped, failed;
} Run;

/* The model waits for the first job that opens, so that bad input is refused at once. */
static bool prepare_engine(Run *run, const Job *job, Error *error)
{
    if (engine_is_prepared(&run->engine, job_begun_with(job)))
        return true;
    if (!engine_prepare(&run->engine, job_begun_with(job), error))
        return false;
    log_model_notes(run->engine.models, &run->options->settings.chain, "--", run->log);
    return true;
}

static bool wants_capture(void *capture, int64_t index)
{
    return capture_before_frame(capture, index);
}

static bool see_for_capture(void *capture, const JobFrame *frame, Error *error)
{
    return capture_after_frame(capture, frame, error);
}

static bool run_with_capture(Run *run, Job *job, Error *error)
{
    const JobSettings *settings = &run->options->settings;
    const CaptureRequest request = {.directory = settings->capture,
                                    .frames = settings->capture_frames,
                                    .flags = (settings->overwrite ? OUTPUT_OVERWRITE : 0) |
                                             (settings->resume ? OUTPUT_KEEP_EQUAL : 0),
                                    .job = job,
                                    .inputs = run->ledger,
                                    .log = run->log};
    Capture *capture = capture_open(&request, error);
    const JobHook hook = {wants_capture, see_for_capture, capture};
    const bool ok = capture && job_run(job, &hook, error);
    /* A chunk or a resumed job is given the whole job's list, and sees only a part of it. */
    if (ok && !settings->plan && !job_report(job)->resumed_at)
        capture_finish(capture);
    capture_close(capture);
    return ok;
}

/* Finds, before any work, all that is wrong with the files that the command as a whole would write. */
static bool open_files(Run *run, const char *const *inputs, char *const *outputs, size_t count, Error *error)
{
    const JobSettings *settings = &run->options->settings;
    const CommandFiles files = {inputs, (const char *const *)outputs, count,
                                .model = run->engine.options.model};
    run->ledger = ledger_open(settings, &files, error);
    if (!run->ledger || (settings->out_dir && !file_make_directories(settings->out_dir, error)))
        return false;
    if (settings->stats)
        run->stats_file =
            side_file_open(settings->stats, JSON_SIGNATURE(STATS_FORMAT), settings->overwrite, error);
    return run->stats_file || !settings->stats;
}

static bool write_stats(const Run *run, Error *error)
{
    return !run->stats_file ||
           (json_write(&run->stats, run->stats_file, error) && output_file_commit(run->stats_file, error));
}

static bool finish_job(Run *run, Job *job, const char *output, cJSON *stats, Error *error)
{
    if (job_is_finished(job)) {
        const bool is_batch = run->options->settings.out_dir != NULL;
        log_print(run->log, is_batch ? LOG_NOTE : LOG_WARNING, "%s: skipped, because it is there already%s",
                  output, is_batch ? "" : "; -y makes it again");
        json_add_string(&run->stats, stats, "result", "skipped");
        run->skipped++;
        return true;
    }
    if (!prepare_engine(run, job, error) || !job_start(job, &run->engine, error) ||
        !(run->options->settings.capture ? run_with_capture(run, job, error) : job_run(job, NULL, error)))
        return false;
    report_closing_line(job_report(job), strcmp(output, "-") ? output : "standard output", run->log);
    json_add_string(&run->stats, stats, "result", "filtered");
    report_add(&run->stats, stats, job_report(job));
    if (run->progress)
        progress_end_file(run->progress, report_share(job_report(job)));
    run->filtered++;
    return true;
}

/* Adds to the object `stats`. */
static bool filter_file(Run *run, const JobSettings *settings, const char *input, const char *output,
                        cJSON *stats, Error *error)
{
    json_add_text(&run->stats, stats, "input", input);
    json_add_text(&run->stats, stats, "output", output);
    if (run->stats.failed)
        return FAIL(error, "%s: out of memory", input);
    const JobRequest request = {settings,  input,       output,       run->log,
                                run->stop, run->ledger, &run->engine, .batch = run->progress};
    Job *job = !settings->out_dir || batch_make_folder(output, error) ? job_open(&request, error) : NULL;
    const bool ok = job && finish_job(run, job, output, stats, error);
    job_close(job);
    return ok;
}

static void note_failure(Run *run, cJSON *stats, const Error *error)
{
    log_print(run->log, LOG_ERROR, "%s", error->message);
    json_add_string(&run->stats, stats, "result", "failed");
    json_add_text(&run->stats, stats, "error", error->message);
    run->failed++;
}

static void pass_over(Run *run, const char *path, const char *reason, bool is_notable)
{
    log_print(run->log, is_notable ? LOG_NOTE : LOG_DETAIL, "%s: passed over: %s", path, reason);
    cJSON *stats = json_add_object(&run->stats, run->passed_over, NULL);
    json_add_text(&run->stats, stats, "input", path);
    json_add_string(&run->stats, stats, "reason", reason);
}

/* Tells of all in the folders that will not get a job. */
static void note_other_entries(Run *run, const Tree *tree, cJSON *files)
{
    for (size_t place = 0; place < tree->count; place++) {
        const TreeEntry *entry = &tree->entries[place];
        if (entry->kind == ENTRY_PASSED_OVER)
            pass_over(run, entry->path, entry->reason, entry->is_notable);
        if (entry->kind != ENTRY_FAILED)
            continue;
        Error error;
        error_set(&error, STATUS_FAILED, "%s: %s", entry->path, entry->reason);
        cJSON *stats = json_add_object(&run->stats, files, NULL);
        json_add_text(&run->stats, stats, "input", entry->path);
        json_add_text(&run->stats, stats, "output", entry->mirror);
        note_failure(run, stats, &error);
    }
}

/* False if the failure is not the file's own, so that the rest would fail too. */
static bool filter_batch_file(Run *run, Batch *batch, size_t place, cJSON *files, Error *error)
{
    const char *input = batch->inputs[place];
    cJSON *stats = json_add_object(&run->stats, files, NULL);
    JobSettings settings;
    batch_begin_file(batch, place, &settings);
    if (filter_file(run, &settings, input, batch->outputs[place], stats, error))
        return true;
    if (run->engine.has_failed || error->status == STATUS_UNAVAILABLE || stop_asked(run->stop))
        return false;
    /* Asked only now, so that the first job need not wait until every video has been opened. */
    if (batch->entries[place]->kind == ENTRY_VIDEO && media_is_only_sound(input)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(files, stats));
        pass_over(run, input, "it has sound, but no video", false);
    } else {
        note_failure(run, stats, error);
    }
    return true;
}

static bool filter_batch(Run *run, Error *error)
{
    const Operands *operands = &run->options->files;
    Batch batch = {0};
    cJSON *files = json_add_array(&run->stats, run->stats.root, "files");
    bool ok = batch_open(&batch, &run->options->settings, operands->words, (size_t)operands->count, run->log,
                         error) &&
              open_files(run, batch.inputs, batch.outputs, batch.count, error);
    run->progress = &batch.progress;
    if (ok && batch.has_folders) {
        run->passed_over = json_add_array(&run->stats, run->stats.root, "passed_over");
        note_other_entries(run, &batch.tree, files);
    }
    for (size_t place = 0; ok && place < batch.count; place++)
        ok = filter_batch_file(run, &batch, place, files, error);
    run->progress = NULL;
    batch_close(&batch);
    if (!ok || !write_stats(run, error))
        return false;
    char summary[128];
    const int length = snprintf(summary, sizeof summary, "%d filtered, %d skipped, %d failed", run->filtered,
                                run->skipped, run->failed);
    if (run->passed_over)
        snprintf(summary + length, sizeof summary - (size_t)length, ", %d passed over",
                 cJSON_GetArraySize(run->passed_over));
    if (run->failed)
        return FAIL(error, "%s", summary);
    log_print(run->log, LOG_NOTE, "%s", summary);
    return true;
}

static bool filter_one(Run *run, Error *error)
{
    char *const *files = run->options->files.words;
    if (strcmp(files[0], "-") != 0 && path_is_directory(files[0]))
        return FAIL(error, "%s: Is a directory; to filter all that it holds, write --out-dir %s %s", files[0],
                    files[1], files[0]);
    if (strcmp(files[1], "-") != 0 && (path_is_directory(files[1]) || (*files[1] && !*path_name(files[1]))))
        return FAIL_WITH(error, STATUS_USAGE,
                         "%s: the output must be a file; for a folder, write --out-dir %s %s", files[1],
                         files[1], files[0]);
    return open_files(run, (const char *const *)files, files + 1, 1, error) &&
           filter_file(run, &run->options->settings, files[0], files[1], run->stats.root, error) &&
           write_stats(run, error);
}

bool filter_command(const JobOptions *options, const Log *log, const StopFlag *stop, Error *error)
{
    Run run = {options, log, stop, .stats = json_begin(STATS_FORMAT, STATS_VERSION)};
    run.engine = (Engine){options->common.compute, log, .chain = &options->settings.chain};
    run.engine.options.model = model_or_default(options->common.compute.model);
    const bool ok = options->settings.out_dir ? filter_batch(&run, error) : filter_one(&run, error);
    json_discard(&run.stats);
    output_file_close(run.stats_file);
    ledger_close(run.ledger);
    engine_close(&run.engine);
    return ok;
}
