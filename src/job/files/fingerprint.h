/* Tells whether files are still the ones that they were. A copy, or a file that was only touched, is. */
#ifndef NR_JOB_FILES_FINGERPRINT_H
#define NR_JOB_FILES_FINGERPRINT_H

#include "base/json.h"
#include "base/path_list.h"
#include "job/stop.h"
#include "media/checksum.h"

/* Either is empty if it was not taken. */
typedef struct {
    char content[CHECKSUM_HEX_SIZE]; /* of every byte */
    char stamp[CHECKSUM_HEX_SIZE];   /* of sizes, inodes and change times: a match saves the reading */
} Fingerprint;

typedef enum {
    FILES_SAME,
    FILES_UNSURE, /* the stamp differs, and the content was never taken */
    FILES_CHANGED,
} Likeness;

/* Take the stamp first: then a change while the content is read shows at the next comparison. Adds to
 * `bytes`. */
bool fingerprint_take_stamp(Fingerprint *print, const PathList *files, uint64_t *bytes, Error *error);
bool fingerprint_take_content(Fingerprint *print, const PathList *files, const StopFlag *stop, Error *error);

/* Where the content is the same it renews the stamp, so that the next comparison is quick. */
bool fingerprint_compare(Fingerprint *print, const PathList *files, const StopFlag *stop, Likeness *likeness,
                         Error *error);

/* Under the keys NAME_content and NAME_stamp, which are left out where they are empty. */
void fingerprint_add(JsonBuilder *json, cJSON *object, const char *name, const Fingerprint *print);
bool fingerprint_read(const cJSON *object, const char *name, Fingerprint *print, Error *error);

/*
 * Numbered files that are taken in one by one. Each step sums the sum so far and the next file, so the record
 * does not grow with the job. Start it zeroed.
 */
typedef struct {
    int64_t first, count;
    Fingerprint print;
} FileSeries;

/* Takes in the files up to before number `end`. An empty series starts at `first`. */
bool file_series_extend(FileSeries *series, const char *pattern, int64_t first, int64_t end,
                        const StopFlag *stop, Error *error);

/* Fails if a file is gone or has changed. With `rereads`, even files whose stamp matches are read. */
bool file_series_check(FileSeries *series, const char *pattern, bool rereads, const StopFlag *stop,
                       Error *error);

/* An empty series is left out. */
void file_series_add(JsonBuilder *json, cJSON *object, const char *key, const FileSeries *series);
bool file_series_read(const cJSON *object, const char *key, FileSeries *series, Error *error);

#endif
