/* What one video gave with one set of options, in memory and as a text file. */
#ifndef NR_CHECK_REGRESS_BASELINE_H
#define NR_CHECK_REGRESS_BASELINE_H

#include <stdint.h>

#include "base/output_file.h"
#include "base/sha256.h"

#define BASELINE_FORMAT "nrfilter-baseline"
#define BASELINE_SUFFIX ".txt"

/* A digest is the start of a SHA-256. In a list, a space or the final NUL follows each. */
enum { BASELINE_DIGITS = 16, BASELINE_STRIDE = BASELINE_DIGITS + 1 };

/* What the frames depend on, besides the source frames and this program. */
typedef enum {
    FACT_VIDEO,
    FACT_PICTURE,
    FACT_OPTIONS,
    FACT_MODEL,
    FACT_FRAME_VERSION,
    FACT_ARITHMETIC,
    FACT_NOISE,
    FACT_TENSORS, /* the names of each frame's digests, with spaces between */
    FACT_COUNT,
} Fact;

typedef struct {
    int64_t index, pts;
    char result[SHA256_HEX_SIZE];
    char source[BASELINE_STRIDE];
    char *digests;
} BaselineFrame;

/* Start it zeroed. */
typedef struct {
    char *facts[FACT_COUNT];
    size_t frame_count;
    BaselineFrame *frames;
} Baseline;

void baseline_clear(Baseline *baseline);

/* These copy the text. */
bool baseline_set_fact(Baseline *baseline, Fact fact, const char *text, Error *error);
bool baseline_add_frame(Baseline *baseline, const BaselineFrame *frame, Error *error);

/* Clear the baseline afterwards, even after a failure. */
bool baseline_load(Baseline *baseline, const char *path, Error *error);

/* For these two, every fact must have been set. Saving commits the file. */
bool baseline_save(const Baseline *baseline, OutputFile *file, Error *error);
bool baseline_equal(const Baseline *a, const Baseline *b);

#endif
