#include "job/run/job_state.h"

#include <stdlib.h>
#include <string.h>

#include "job/chunks/chunk_label.h"
#include "job/resume/inspect.h"
#include "job/resume/receipt.h"
#include "media/segment/segment.h"

/* An output that was finished without labels on --compare is not made again for their sake. */
static Origin wanted_origin(const Job *job, const Identity *made)
{
    Origin wanted = job->origin;
    if (!job->chunk && settings_differ_by_labels(&job->settings, made->frame_options))
        wanted.identity.frame_options = made->frame_options;
    return wanted;
}

/* The checks below fail, saying why, if the output is not this job's. */

static bool check_model(const Job *job, const Identity *made, const char *begun_with, Error *error)
{
    Engine *engine = job->request.engine;
    char label[MODELS_LABEL_SIZE];
    Identity wanted = wanted_origin(job, made).identity;
    wanted.model = label;
    if (!engine_prepare_models(engine, begun_with, error))
        return false;
    chain_models_quick_label(engine->models, label);
    if (strcmp(made->model, label) != 0 && !chain_models_label(engine->models, label, error))
        return false;
    return identity_match(made, &wanted, error);
}

static bool check_label(Job *job, ChunkLabel *label, const char *text, Error *error)
{
    const StopFlag *stop = job->request.stop;
    return chunk_label_parse(label, &job->plan, text, error) &&
           (label->chunk == job->settings.chunk || FAIL(error, "it is chunk %d", label->chunk)) &&
           check_model(job, &label->identity, job->plan.edition_names, error) &&
           input_print_complete(&job->origin.input, job->request.input, stop, error) &&
           chunk_label_check_sources(label, &job->origin.input, job->settings.motion_in, stop, error);
}

static bool check_chunk(Job *job, Error *error)
{
    const char *path = job->request.output;
    ChunkLabel label = {0};
    char *text = segment_read_label(path, &job->feed.media, error);
    const bool ok = text && check_label(job, &label, text, error) &&
                    segment_check(&(Segment){path, text, job->chunk->frames}, &job->feed.media, error);
    chunk_label_clear(&label);
    free(text);
    return ok;
}

static bool compare_output(const Job *job, const Receipt *receipt, Likeness *likeness, Error *error)
{
    const JobRequest *request = &job->request;
    if (!settings_is_sequence(&job->settings, request->output))
        return receipt_compare_output(receipt, request->output, request->stop, likeness, error);
    InputPrint pictures;
    if (!input_print_begin(&pictures, request->output, &job->settings, error))
        return false;
    pictures.own = receipt->output;
    return input_print_compare(&pictures, request->output, request->stop, likeness, error);
}

static bool check_receipt(Job *job, Receipt *receipt, bool *is_sure, Error *error)
{
    const JobRequest *request = &job->request;
    Origin *made = &receipt->origin;
    Likeness input = FILES_SAME;
    Likeness output = FILES_SAME;
    if (!settings_follow_fields(&job->settings, made->identity.frame_options, error))
        return false;
    const Origin wanted = wanted_origin(job, &made->identity);
    if (!origin_match(made, &wanted, error) ||
        !input_print_compare(&made->input, request->input, request->stop, &input, error) ||
        !compare_output(job, receipt, &output, error))
        return false;
    if (input == FILES_CHANGED)
        return FAIL(error, "the input differs: %s has changed, or is another file", request->input);
    if (output == FILES_CHANGED)
        return FAIL(error, "it has changed since it was made");
    if (receipt->had_losses && job->settings.strict)
        return FAIL(error, "it was made with losses, and the run is strict");
    *is_sure = input == FILES_SAME && output == FILES_SAME;
    return motion_files_check(&made->motion, job->settings.motion_in, request->stop, error) &&
           check_model(job, &made->identity, made->identity.model, error);
}

static bool check_whole_output(Job *job, Error *error)
{
    const JobRequest *request = &job->request;
    Receipt receipt = {0};
    bool is_sure = false;
    const bool ok = receipt_load(&receipt, request->output, error) &&
                    (!receipt.tree || check_receipt(job, &receipt, &is_sure, error));
    receipt_clear(&receipt);
    if (!ok || is_sure)
        return ok;
    if (!inspect_output(request->input, request->output, &job->settings, request->stop, error))
        return false;
    if (job->settings.strict)
        return FAIL(error, "no receipt proves what it was made from, and the run is strict");
    log_print(request->log, LOG_WARNING, "%s: it is whole, but no receipt proves what it was made from",
              request->output);
    return true;
}

/* Whether a check failed for another reason than what the output is. */
static bool could_not_judge(const JobRequest *request, const Error *error)
{
    return request->engine->has_failed || error->status != STATUS_FAILED || stop_asked(request->stop);
}

bool job_judge_pictures(Job *job, Error *error)
{
    Receipt receipt = {0};
    bool is_sure = false;
    const bool ok = receipt_load(&receipt, job->request.output, error) &&
                    (!receipt.tree || check_receipt(job, &receipt, &is_sure, error));
    receipt_clear(&receipt);
    job->is_finished = ok && is_sure;
    return ok || !could_not_judge(&job->request, error);
}

bool job_judge_output(Job *job, Error *error)
{
    const JobRequest *request = &job->request;
    job->is_finished = job->chunk ? check_chunk(job, error) : check_whole_output(job, error);
    if (job->is_finished)
        return true;
    if (could_not_judge(request, error))
        return false;
    const Error cause = *error;
    if (!job->settings.overwrite)
        return FAIL(error,
                    "%s: the file exists, but is not this job's finished output: %s; -y makes it again",
                    request->output, cause.message);
    log_print(request->log, LOG_NOTE, "%s: making it again: %s", request->output, cause.message);
    return true;
}
