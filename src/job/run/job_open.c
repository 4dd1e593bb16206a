#include "job/run/job_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "job/graphs.h"

/* The command's own checks came before the plan's graph was known. */
static bool check_planned_graph(const Job *job, Error *error)
{
    const JobRequest *request = &job->request;
    return !job->settings.source.input.graph ||
           (graphs_check(&job->settings, true, error) &&
            ledger_check(&job->settings, &(CommandFiles){&request->input, &request->output, .count = 1},
                         error));
}

static bool open_plan(Job *job, Error *error)
{
    const JobSettings *settings = &job->settings;
    if (!chunk_plan_load(&job->plan, settings->plan, error))
        return false;
    if (settings->chunk >= job->plan.chunk_count)
        return FAIL_WITH(error, STATUS_USAGE, "%s: there is no chunk %d; the plan has 0 to %d",
                         settings->plan, settings->chunk, job->plan.chunk_count - 1);
    if (!chunk_plan_apply(&job->plan, &job->settings.source, error) || !check_planned_graph(job, error) ||
        !input_print_check(&job->plan.print, job->request.input, job->request.stop, error)) {
        error_prefix(error, "%s", settings->plan);
        return false;
    }
    if (!job->plan.allows_labels)
        job_leave_out_labels(job);
    job->origin.input = job->plan.print;
    job->knows_input = true;
    job->chunk = &job->plan.chunks[settings->chunk];
    snprintf(job->part_name, sizeof job->part_name, "chunk %d of plan %.16s", settings->chunk, job->plan.id);
    return true;
}

static bool adopt_checkpoint_origin(Job *job, Error *error)
{
    const JobRequest *request = &job->request;
    Origin *before = &job->resume->checkpoint.origin;
    if (settings_differ_by_labels(&job->settings, before->identity.frame_options))
        job_leave_out_labels(job);
    if (!settings_follow_fields(&job->settings, before->identity.frame_options, error) ||
        !origin_match(before, &job->origin, error) ||
        !input_print_check(&before->input, request->input, request->stop, error) ||
        !motion_files_check(&before->motion, job->settings.motion_in, request->stop, error))
        return stop_check(request->stop, error) && resume_refuse(job->resume, error);
    job->origin.input = before->input;
    job->origin.motion = before->motion;
    job->knows_input = true;
    return true;
}

static bool open_resume(Job *job, Error *error)
{
    const char *output = job->request.output;
    if (!output || path_is_stream(output) || !strncmp(output, "/dev/fd/", strlen("/dev/fd/")) ||
        path_is_stream(job->request.input))
        return FAIL_WITH(error, STATUS_USAGE, "%s: --resume needs regular files, not pipes or devices",
                         output && !path_is_stream(job->request.input) ? output : job->request.input);
    job->resume = resume_open(output, job->request.log, error);
    return job->resume && (!resume_count(job->resume) || adopt_checkpoint_origin(job, error));
}

static bool judge_output(Job *job, Error *error)
{
    if (job->resume && !resume_count(job->resume) && job_signs_pictures(job))
        return job_judge_pictures(job, error);
    /* -y asks for one job's output to be made again; in a batch, going on is the point of --resume. */
    if (!job->resume || (job->settings.overwrite && !job->settings.out_dir) ||
        !resume_may_be_finished(job->resume, job->request.output))
        return true;
    if (!job_judge_output(job, error))
        return false;
    job->resume->is_worth_keeping &= !job->is_finished;
    return true;
}

/* Judging follows the fields of the output that is there, and one that is made again should not. */
static bool look_for_finished_output(Job *job, Error *error)
{
    const Fields fields = job->settings.source.fields;
    return judge_output(job, error) && settings_set_fields(&job->settings, fields, error);
}

static bool take_up_checkpoint(Job *job, FeedPart *part, Error *error)
{
    const Checkpoint *checkpoint = &job->resume->checkpoint;
    Report *report = &job->report;
    report->resumed_at = checkpoint->last_frame.index + 1;
    report->earlier_frames = checkpoint_frames_before(checkpoint, resume_count(job->resume));
    InputOptions *options = &job->feed.options;
    /* The checkpoint knows where --from led, and its history needs no warming. */
    if (options->from && report->resumed_at >= report->earlier_frames)
        job->first_written = options->start = report->resumed_at - report->earlier_frames;
    options->preroll = 0;
    if (report->resumed_at != job->first_written + report->earlier_frames) {
        error_set(error, STATUS_FAILED, "the checkpoint's last frame is not where its segments end");
        return resume_refuse(job->resume, error);
    }
    job->first_written = report->resumed_at;
    /* Results are written again from the first, so the input is read again from there too. */
    job->earlier_dropped_frames = checkpoint->holds_results ? 0 : checkpoint->dropped_frames;
    *part = (FeedPart){checkpoint->holds_results ? options->start : report->resumed_at, part->end,
                       &checkpoint->last_frame, 1};
    return true;
}

static bool open_feed(Job *job, Error *error)
{
    const InputOptions *options = &job->settings.source.input;
    const Chunk *chunk = job->chunk;
    FeedPart part = {.first = options->start, .end = NOT_GIVEN};
    if (chunk)
        part = (FeedPart){chunk->first - chunk->overlap, chunk->first + chunk->frames, job->plan.marks,
                          job->plan.mark_count};
    job->first_written = chunk ? chunk->first : options->start;
    job->feed.options.preroll = job->settings.preroll;
    const bool resumes = job->resume && resume_count(job->resume);
    if ((resumes && !take_up_checkpoint(job, &part, error)) ||
        !feed_open(&job->feed, chunk || resumes ? &part : NULL, error))
        return false;

    const ReaderInfo *info = reader_info(job->feed.reader);
    job->format = info->format;
    if (!chunk && !resumes)
        job->first_written = info->first_index;
    /* A resumed reader starts before the first frame that is to be filtered. */
    const int64_t left = info->expected_frames - (job->first_written - info->first_index);
    job->report.expected_frames = left > 0 ? left : 0;
    if (chunk)
        job->report.expected_frames = part.end - job->first_written;
    if (geometry_init(&(Geometry){0}, info->format.width, info->format.height, error))
        return true;
    error_prefix(error, "%s", job->request.input);
    return false;
}

static bool settle_fields(Job *job, Error *error)
{
    JobSettings *settings = &job->settings;
    const bool is_interlaced = reader_info(job->feed.reader)->is_interlaced;
    if (settings->source.fields == FIELDS_AUTO &&
        !settings_set_fields(settings, is_interlaced ? FIELDS_APART : FIELDS_TOGETHER, error))
        return false;
    const bool are_apart = settings->source.fields == FIELDS_APART;
    if (is_interlaced && job->request.settings->source.fields == FIELDS_AUTO)
        log_print(job->request.log, LOG_NOTE, "%s: it is interlaced, %s", job->request.input,
                  are_apart ? "so its fields are filtered apart; --vf bwdif would deinterlace it"
                            : "but this work was begun with its fields together, and stays so");
    return !are_apart ||
           feed_part_fields(&job->feed, settings->motion_in || settings->source.input.motion_layer, error);
}

/* Whatever is found to decide the frames goes into the identity before any stored work is compared with it.
 */
static bool complete_options(Job *job, Error *error)
{
    JobSettings *settings = &job->settings;
    const char *earlier = job->request.earlier_options;
    return graphs_take_print(settings, &job->graph_files, job->request.stop, error) &&
           settings_set_fields(settings, settings->source.fields, error) &&
           (!earlier || settings_follow_fields(settings, earlier, error));
}

static bool find_first_motion(Job *job, Error *error)
{
    int64_t number = reader_info(job->feed.reader)->first_number;
    if (number == NOT_GIVEN)
        number = job->settings.source.start_number;
    job->motion_first_number = number == NOT_GIVEN ? 0 : number;
    /* A job that is only to be joined has no frame left, and so no file. */
    if (job->report.resumed_at)
        return true;
    char name[PATH_MAX];
    uint64_t size = 0;
    const int64_t index = job->feed.part.first;
    if (media_numbered_name(job->settings.motion_in, job->motion_first_number + index, name, sizeof name,
                            error) &&
        file_size(name, &size, error))
        return true;
    error_prefix(error, "--motion-in, frame %" PRId64, index);
    return false;
}

static bool open_masks(Job *job, Error *error)
{
    if (!chain_list_masks(&job->settings.chain, (NamedMask[MAX_MASKS]){0}))
        return true;
    job->masks = masks_open(&job->settings.chain, &job->feed, error);
    return job->masks != NULL;
}

static bool open_sink(Job *job, Error *error)
{
    job->sink = (Sink){.path = job->request.output,
                       .settings = &job->settings,
                       .feed = &job->feed,
                       .resume = job->resume,
                       .ledger = job->request.ledger,
                       .before_naming = job_sign_output,
                       .context = job};
    if (!sink_open(&job->sink, job->first_written, &job->report, error))
        return false;
    if (!job->sink.resume) {
        resume_close(job->resume);
        job->resume = NULL;
    }
    return true;
}

/* What earlier runs lost is lost from this run's output too. */
static bool report_earlier_losses(Job *job, Error *error)
{
    if (!job->resume || !job->report.resumed_at)
        return true;
    const Checkpoint *checkpoint = &job->resume->checkpoint;
    const MediaOptions *media = &job->feed.media;
    if (json_has(checkpoint->tree, "losses") || !checkpoint->dropped_frames)
        return losses_report_stored(media, job->request.input, checkpoint->tree, error);
    return loss_report(media, LOSS_DAMAGED, job->request.input, error,
                       "damaged frames were dropped before the checkpoint: %" PRId64,
                       checkpoint->dropped_frames);
}

static bool open_parts(Job *job, Error *error)
{
    const JobSettings *settings = &job->settings;
    const JobRequest *request = &job->request;
    if ((settings->plan && !open_plan(job, error)) || !complete_options(job, error))
        return false;
    feed_init(&job->feed, request->input, settings, request->log, request->stop);
    job->feed.batch = request->batch;
    job->feed.media.has_output = request->output && !(settings->format && !strcmp(settings->format, "null"));
    if (!job_take_mask_print(job, error) || (settings->resume && !open_resume(job, error)) ||
        !job_take_input_print(job, error) || !look_for_finished_output(job, error))
        return false;
    return job->is_finished ||
           (open_feed(job, error) && settle_fields(job, error) &&
            (!settings->motion_in || find_first_motion(job, error)) && open_masks(job, error) &&
            open_sink(job, error) && report_earlier_losses(job, error) && job_complete_origin(job, error));
}

Job *job_open(const JobRequest *request, Error *error)
{
    Job *job = memory_new(1, sizeof *job, error);
    if (!job)
        return NULL;
    job->request = *request;
    job->settings = *request->settings;
    job->origin.part = job->part_name;
    job->origin.identity =
        (Identity){FRAME_VERSION, job->settings.frame_options, .file_options = job->settings.file_options};
    job->report.opened = clock_seconds();
    job->report.name = strcmp(request->input, "-") ? request->input : "standard input";
    job->report.batch = request->batch;
    job->report.losses = &job->feed.losses;
    strcpy(job->part_name, "the whole input");
    if (open_parts(job, error))
        return job;
    stop_check(request->stop, error); /* a call that a signal broke off has a less useful message */
    job_close(job);
    return NULL;
}

void job_close(Job *job)
{
    if (!job)
        return;
    filter_close(job->filter);
    sink_close(&job->sink);
    masks_close(job->masks);
    feed_close(&job->feed);
    resume_close(job->resume);
    report_clear(&job->report);
    chunk_plan_clear(&job->plan);
    free(job->chunk_label);
    free(job);
}

bool job_is_finished(const Job *job)
{
    return job->is_finished;
}

const PictureFormat *job_format(const Job *job)
{
    return &job->format;
}

int64_t job_first_frame(const Job *job)
{
    return job->first_written;
}

const char *job_begun_with(const Job *job)
{
    if (job->report.resumed_at)
        return job->resume->checkpoint.origin.identity.model;
    return job->chunk ? job->plan.edition_names : NULL;
}

const Report *job_report(const Job *job)
{
    return &job->report;
}
