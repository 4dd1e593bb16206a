/* The fingerprint of an input, with all the files that it is made of. */
#ifndef NR_JOB_FILES_INPUT_PRINT_H
#define NR_JOB_FILES_INPUT_PRINT_H

#include "job/files/fingerprint.h"
#include "job/settings.h"

typedef struct {
    int64_t first_number; /* of a numbered sequence; NOT_GIVEN for a single file */
    Fingerprint own;      /* the file, or the frames of the sequence */
    Fingerprint members; /* the files that a playlist names; empty if there are none, or they are not known */
    uint64_t bytes;      /* of them all; set by input_print_begin only */
} InputPrint;

/* Takes the stamps, which is quick. Call it before the input is opened, so that no change can slip between.
 */
bool input_print_begin(InputPrint *print, const char *path, const JobSettings *settings, Error *error);

/* Reads whatever content is not known yet. */
bool input_print_complete(InputPrint *print, const char *path, const StopFlag *stop, Error *error);

bool input_print_compare(InputPrint *print, const char *path, const StopFlag *stop, Likeness *likeness,
                         Error *error);

/* Fails unless the input is known to be the same. */
bool input_print_check(InputPrint *print, const char *path, const StopFlag *stop, Error *error);

void input_print_add(JsonBuilder *json, cJSON *object, const InputPrint *print);

/* With `needs_content`, one that holds only stamps is refused. */
bool input_print_read(const cJSON *object, bool needs_content, InputPrint *print, Error *error);

#endif
