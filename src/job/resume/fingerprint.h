/* Tells whether an input is still the one that a plan or a checkpoint was made from. */
#ifndef NR_JOB_RESUME_FINGERPRINT_H
#define NR_JOB_RESUME_FINGERPRINT_H

#include "base/json.h"
#include "job/stop.h"

enum { FINGERPRINT_HEX_SIZE = 33 };

typedef struct {
    int64_t first_number;               /* of a numbered sequence; below 0 for a single file */
    char content[FINGERPRINT_HEX_SIZE]; /* of every byte */
    char stamp[FINGERPRINT_HEX_SIZE];   /* of sizes, inodes and change times: a match saves the reading */
} Fingerprint;

bool fingerprint_take(Fingerprint *print, const char *path, int64_t first_number, const StopFlag *stop,
                      Error *error);

/* A copy, or a file that was only touched, still matches. */
bool fingerprint_match(const Fingerprint *print, const char *path, const StopFlag *stop, Error *error);

void fingerprint_add(JsonBuilder *builder, cJSON *parent, const Fingerprint *print);
bool fingerprint_read(const cJSON *object, Fingerprint *print, Error *error);

#endif
