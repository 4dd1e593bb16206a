/* One input through the filter to one output. */
#ifndef NR_JOB_RUN_JOB_H
#define NR_JOB_RUN_JOB_H

#include "job/run/report.h"

/* What jobs run on. The caller opens and closes the model and the route; they serve one job at a time. */
typedef struct {
    const Model *model;
    Route *route;
    char model_hash[65]; /* start it empty: the first job that needs it works it out */
} Engine;

/* A finished frame. The pointers last only for the call. */
typedef struct {
    int64_t index, pts; /* as --hashes prints them */
    const char *hash;   /* in hex */
    bool reset;         /* it had no history */
    const PictureFormat *format;
    const Picture *source, *result;
    const MotionVector *vectors; /* from --motion-in; else NULL */
    Runner *filter;              /* idle, and this frame was its last, if `wants_filter` asked; else NULL */
} JobFrame;

typedef struct {
    /* May be NULL. Is called from another thread than `see`, ahead of it. Each yes drains the pipeline. */
    bool (*wants_filter)(void *context, int64_t index);
    /* Is called for each frame in order, from one thread. While it has the Filter it may use the route. */
    bool (*see)(void *context, const JobFrame *frame, Error *error);
    void *context;
} JobHook;

typedef struct {
    const JobSettings *settings;
    const char *input;
    const char *output; /* NULL: the frames go only to the hook, in the input's pixel format */
    const Log *log;
    const StopFlag *stop;
} JobRequest;

typedef struct Job Job;

/* Settles all that can be wrong with the input and the output; needs no model. Borrows what it is given. */
Job *job_open(const JobRequest *request, Error *error);

/* Leaves no output file unless job_run succeeded. */
void job_close(Job *job);

/* With `resume`: the output is there already. Such a job is only to be closed. */
bool job_is_finished(const Job *job);

const PictureFormat *job_format(const Job *job);
const Geometry *job_geometry(const Job *job);

/* The index of the first frame that job_run will write. */
int64_t job_first_frame(const Job *job);

/* Of the built-in model: its checkpoint's, else its plan's, else the newest. */
int job_edition(const Job *job);

const Report *job_report(const Job *job);

/* Adds what the settings ask of a route: the kind of noise, and with `exact` the arithmetic. */
void job_route_needs(const JobSettings *settings, RouteRequest *request);

/* Once for each job. `hook` may be NULL. */
bool job_run(Job *job, Engine *engine, const JobHook *hook, Error *error);

#endif
