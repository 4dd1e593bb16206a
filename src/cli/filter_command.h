/* What nrfilter does once its options are read: one job, or a batch on one model and route. */
#ifndef NR_CLI_FILTER_COMMAND_H
#define NR_CLI_FILTER_COMMAND_H

#include "cli/job_options.h"
#include "job/stop.h"

bool filter_command(const JobOptions *options, const Log *log, const StopFlag *stop, Error *error);

#endif
