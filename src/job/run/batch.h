/* The names of a batch's outputs. */
#ifndef NR_JOB_RUN_BATCH_H
#define NR_JOB_RUN_BATCH_H

#include "job/settings.h"

/* For each input, its own name in `out_dir`, with the extension of `format` if there is one. Ends with NULL.
 */
char **batch_outputs_new(const JobSettings *settings, char *const *inputs, size_t count, Error *error);
void batch_outputs_free(char **outputs);

#endif
