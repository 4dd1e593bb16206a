/*
 * The state of a resumable job: the directory OUTPUT.nrfilter-resume. It holds checkpoint.json and, numbered
 * by segment, the files that this names. Those are written first, so a kill at any moment leaves a whole
 * state.
 */
#ifndef NR_JOB_RESUME_RESUME_H
#define NR_JOB_RESUME_RESUME_H

#include <limits.h>

#include "filter/filter.h"
#include "job/resume/checkpoint.h"
#include "job/resume/lock.h"

typedef enum { RESUME_SEGMENT, RESUME_HASHES, RESUME_HISTORY } ResumeFile;

enum { RESUME_PATH_SIZE = PATH_MAX + 32 };

typedef struct {
    char *directory; /* shorter than PATH_MAX, or it could not have been made */
    DirectoryLock lock;
    Checkpoint checkpoint; /* the last one saved, and then the next in the making */
    bool is_worth_keeping; /* there is a checkpoint, and the job is not finished */
} Resume;

/* Makes or finds the directory, locks it, and reads the checkpoint if there is one. */
Resume *resume_open(const char *output, const Log *log, Error *error);

/* Removes the directory unless it is worth keeping. */
void resume_close(Resume *resume);

/* The closed segments; this is also the number of the next. */
size_t resume_count(const Resume *resume);

const char *resume_path(const Resume *resume, ResumeFile file, size_t segment, char path[RESUME_PATH_SIZE]);

/* The names of all such files, for a FileSeries. */
const char *resume_pattern(const Resume *resume, ResumeFile file, char pattern[RESUME_PATH_SIZE]);

/* Whether `output` is there, and no work that is still to be joined says that it is an older file. */
bool resume_may_be_finished(const Resume *resume, const char *output);

/* The checkpoint must be up to date, and the filter idle. */
bool resume_save(Resume *resume, Filter *filter, Losses *losses, Error *error);
bool resume_restore(const Resume *resume, Filter *filter, Error *error);

/* Adds to an error about the state where that is, and how to start again. Returns false. */
bool resume_refuse(const Resume *resume, Error *error);

#endif
