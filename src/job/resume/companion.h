/* The names of what a job keeps beside its output: the checkpoints' directory, and a hidden receipt. */
#ifndef NR_JOB_RESUME_COMPANION_H
#define NR_JOB_RESUME_COMPANION_H

#include "base/error.h"

/*
 * `output` with a prefix and a suffix round its last part. Where that is too long for the file system, the
 * part is cut short and given a hash of the whole. Stored jobs are found by this name, so the rule is fixed.
 * The caller frees the result.
 */
char *companion_path(const char *output, const char *prefix, const char *suffix, Error *error);

#endif
