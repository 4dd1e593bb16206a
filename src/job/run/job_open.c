#include "job/run/job_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

static bool is_pattern(const Job *job, const char *path)
{
    return job->settings.source.sequence && media_is_pattern(path);
}

/* The shell may have put a regular file behind "-". */
static const char *file_behind(const char *path, bool is_written)
{
    const char *standard = is_written ? "/dev/stdout" : "/dev/stdin";
    return strcmp(path, "-") ? path : standard;
}

static bool check_outside_sequence(const Job *job, const char *path, const char *role, Error *error)
{
    bool is_input = false;
    if (is_pattern(job, job->request.input) &&
        !media_sequence_has(job->request.input, path, &is_input, error))
        return false;
    return !is_input || FAIL(error, "%s: %s would overwrite a frame of the input", path, role);
}

static bool check_apart(const Job *job, Error *error)
{
    const JobSettings *settings = &job->settings;
    enum { READ_COUNT = 2 };
    const struct {
        const char *role, *path;
    } files[] = {{"the input", job->request.input},
                 {"the plan", settings->plan},
                 {"the output", job->request.output},
                 {"--hashes", settings->hashes},
                 {"--stats", settings->stats}};
    for (size_t later = READ_COUNT; later < COUNT_OF(files); later++) {
        const char *path = files[later].path;
        for (size_t earlier = 0; path && earlier < later; earlier++) {
            const char *other = files[earlier].path;
            if (other && earlier >= READ_COUNT && !strcmp(path, "-") && !strcmp(other, "-"))
                return FAIL_WITH(error, STATUS_USAGE, "%s and %s cannot both go to standard output",
                                 files[earlier].role, files[later].role);
            const char *written = file_behind(path, true);
            if (other && !path_is_stream(written) &&
                file_same(written, file_behind(other, earlier >= READ_COUNT)))
                return FAIL(error, "%s: %s would overwrite %s", path, files[later].role, files[earlier].role);
        }
        if (path && !check_outside_sequence(job, path, files[later].role, error))
            return false;
    }
    return true;
}

static bool open_plan(Job *job, Error *error)
{
    const JobSettings *settings = &job->settings;
    if (!chunk_plan_load(&job->plan, settings->plan, error))
        return false;
    if (settings->chunk >= job->plan.chunk_count)
        return FAIL_WITH(error, STATUS_USAGE, "%s: there is no chunk %d; the plan has 0 to %d",
                         settings->plan, settings->chunk, job->plan.chunk_count - 1);
    if (!chunk_plan_apply(&job->plan, &job->settings.source, error) ||
        !fingerprint_match(&job->plan.print, job->request.input, job->request.stop, error)) {
        error_prefix(error, "%s", settings->plan);
        return false;
    }
    job->chunk = &job->plan.chunks[settings->chunk];
    snprintf(job->part_name, sizeof job->part_name, "chunk %d of plan %.16s", settings->chunk, job->plan.id);
    return true;
}

static bool check_checkpoint(const Job *job, Error *error)
{
    const Checkpoint *checkpoint = &job->resume->checkpoint;
    if (strcmp(checkpoint->part, job->part_name) != 0)
        return FAIL(error, "--plan and --chunk differ: %s before, %s now", checkpoint->part, job->part_name);
    return identity_match(&checkpoint->identity, &job->identity, error) &&
           fingerprint_match(&checkpoint->input, job->request.input, job->request.stop, error);
}

static bool open_resume(Job *job, Error *error)
{
    const char *output = job->request.output;
    if (!output || path_is_stream(output) || !strncmp(output, "/dev/fd/", strlen("/dev/fd/")) ||
        path_is_stream(job->request.input))
        return FAIL_WITH(error, STATUS_USAGE, "%s: --resume needs regular files, not pipes or devices",
                         output && !path_is_stream(job->request.input) ? output : job->request.input);
    job->resume = resume_open(output, error);
    if (!job->resume)
        return false;
    /* -y asks for one job's output to be made again; in a batch, going on is the point of --resume. */
    job->is_finished =
        (!job->settings.overwrite || job->settings.out_dir) && resume_is_finished(job->resume, output);
    if (job->is_finished) {
        job->resume->is_worth_keeping = false;
        uint64_t size = 0;
        return is_pattern(job, job->request.input) || file_size(job->request.input, &size, error);
    }
    if (!resume_count(job->resume) || check_checkpoint(job, error))
        return true;
    return stop_check(job->request.stop, error) && resume_refuse(job->resume, error);
}

static bool take_up_checkpoint(Job *job, FeedPart *part, Error *error)
{
    const Checkpoint *checkpoint = &job->resume->checkpoint;
    Report *report = &job->report;
    report->resumed_at = checkpoint->last_frame.index + 1;
    report->earlier_frames = checkpoint_frames_before(checkpoint, resume_count(job->resume));
    if (report->resumed_at != job->first_written + report->earlier_frames) {
        error_set(error, STATUS_FAILED, "the checkpoint's last frame is not where its segments end");
        return resume_refuse(job->resume, error);
    }
    job->first_written = report->resumed_at;
    job->earlier_dropped_frames = checkpoint->dropped_frames;
    *part = (FeedPart){report->resumed_at, part->end, &checkpoint->last_frame, 1};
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
    if (job->resume && resume_count(job->resume) && !take_up_checkpoint(job, &part, error))
        return false;
    feed_init(&job->feed, job->request.input, &job->settings, job->request.log, job->request.stop);
    if (!feed_open(&job->feed, &part, error))
        return false;

    const ReaderInfo *info = reader_info(job->feed.reader);
    job->format = info->format;
    /* A resumed reader yields the checkpoint's last frame too. */
    job->report.expected_frames = info->expected_frames - (info->expected_frames && job->report.resumed_at);
    if (chunk)
        job->report.expected_frames = part.end - job->first_written;
    if (geometry_init(&job->geometry, info->format.width, info->format.height, error))
        return true;
    error_prefix(error, "%s", job->request.input);
    return false;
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

static bool open_sink(Job *job, Error *error)
{
    job->sink = (Sink){job->request.output, &job->settings, &job->feed, .resume = job->resume};
    if (!sink_open(&job->sink, job->first_written, &job->report, error))
        return false;
    if (job->resume && job->sink.writes_pictures && !is_pattern(job, job->request.output)) {
        /* A picture has no middle to go on from, and the pieces of an animation do not join. */
        job->resume->is_worth_keeping = false;
        resume_close(job->resume);
        job->resume = job->sink.resume = NULL;
    }
    if (!job->resume || resume_count(job->resume))
        return true;
    Fingerprint *print = &job->resume->checkpoint.input;
    *print = job->plan.print;
    return job->chunk ||
           fingerprint_take(print, job->request.input, reader_info(job->feed.reader)->first_number,
                            job->request.stop, error);
}

static bool open_parts(Job *job, Error *error)
{
    const JobSettings *settings = &job->settings;
    if (!check_apart(job, error) || (settings->plan && !open_plan(job, error)) ||
        (settings->resume && !open_resume(job, error)))
        return false;
    return job->is_finished ||
           (open_feed(job, error) && (!settings->motion_in || find_first_motion(job, error)) &&
            open_sink(job, error));
}

Job *job_open(const JobRequest *request, Error *error)
{
    Job *job = memory_new(1, sizeof *job, error);
    if (!job)
        return NULL;
    job->request = *request;
    job->settings = *request->settings;
    job->identity =
        (Identity){FRAME_VERSION, job->settings.frame_options, .file_options = job->settings.file_options};
    job->report.opened = clock_seconds();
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

const Geometry *job_geometry(const Job *job)
{
    return &job->geometry;
}

int64_t job_first_frame(const Job *job)
{
    return job->first_written;
}

const char *job_begun_with(const Job *job)
{
    if (job->report.resumed_at)
        return job->resume->checkpoint.identity.model;
    return job->chunk ? job->plan.default_model : NULL;
}

const Report *job_report(const Job *job)
{
    return &job->report;
}
