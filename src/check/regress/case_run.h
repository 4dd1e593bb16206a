/* Runs one video with one set of options, and records or checks its baseline. */
#ifndef NR_CHECK_REGRESS_CASE_RUN_H
#define NR_CHECK_REGRESS_CASE_RUN_H

#include "check/regress/case_result.h"
#include "check/regress/suite.h"
#include "job/run/job.h"

typedef struct {
    const Suite *suite;
    const OptionSet *set;
    bool recording;
    bool reporting; /* fill in the outcome's measures and views too */
    Engine *engine; /* with its model's hash */
    const Log *log;
    /* Gives the engine a model that suits this edition. */
    bool (*suit_engine)(void *context, int edition, Error *error);
    void *context;
} CaseRequest;

/* The outcome names the video. Whatever is wrong with this one case goes there; false ends the whole run. */
bool case_run(const CaseRequest *request, CaseResult *outcome, Error *error);

#endif
