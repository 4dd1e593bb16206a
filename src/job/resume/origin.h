/* All that a piece of work was made from. Checkpoints and receipts hold it, so that unlike work never mixes.
 */
#ifndef NR_JOB_RESUME_ORIGIN_H
#define NR_JOB_RESUME_ORIGIN_H

#include "filter/identity.h"
#include "job/files/input_print.h"

/* The texts are borrowed. */
typedef struct {
    Identity identity;
    const char *part; /* which chunk of which plan, or "the whole input" */
    InputPrint input;
    FileSeries motion; /* the --motion-in files that have been used */
} Origin;

void origin_add(JsonBuilder *json, cJSON *object, const Origin *origin);

/* input_print_read explains `needs_content`. */
bool origin_read(const cJSON *object, bool needs_content, Origin *origin, Error *error);

/* Fails, naming the difference, unless both have the same part and identity. It looks at no file. */
bool origin_match(const Origin *before, const Origin *now, Error *error);

/* Fails if a motion file that was used has changed. `pattern` is NULL without --motion-in. */
bool motion_files_check(FileSeries *motion, const char *pattern, const StopFlag *stop, Error *error);

#endif
