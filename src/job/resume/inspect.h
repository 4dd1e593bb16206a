/* Judges an output that has no receipt, as far as its contents can tell. */
#ifndef NR_JOB_RESUME_INSPECT_H
#define NR_JOB_RESUME_INSPECT_H

#include "job/settings.h"
#include "job/stop.h"

/*
 * Fails, saying why, unless `output` decodes whole to as many frames as `input` gives, at the size and in the
 * codec that the settings ask for, and is more than a copy of the input. It decodes both files.
 */
bool inspect_output(const char *input, const char *output, const JobSettings *settings, const StopFlag *stop,
                    Error *error);

#endif
