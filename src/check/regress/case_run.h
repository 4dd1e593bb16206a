/* Runs one video with one set of options, and records or checks its baseline. */
#ifndef NR_CHECK_REGRESS_CASE_RUN_H
#define NR_CHECK_REGRESS_CASE_RUN_H

#include "check/regress/case_result.h"
#include "check/regress/regress.h"
#include "check/side_files.h"
#include "job/run/job.h"

typedef struct {
    const RegressRequest *regress;
    const OptionSet *set;
    const SideFiles *files;
    Engine *engine;
    RouteInfo *route; /* gets the one that the case ran on */
} CaseRequest;

/* The outcome names the video. Whatever is wrong with this one case goes there; false ends the whole run. */
bool case_run(const CaseRequest *request, CaseResult *outcome, Error *error);

#endif
