/* All that the user can say about a job. Texts are borrowed, and NULL when they were not given. */
#ifndef NR_PIPELINE_SETTINGS_H
#define NR_PIPELINE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "frame/look.h"

enum { MAX_ENCODER_OPTIONS = 64, MAX_QUEUE_DEPTH = 16, OPTIONS_TEXT_SIZE = 8192, NOT_GIVEN = -1 };

typedef struct {
    Look look;
    float scene_cut; /* 0: off */
    const char *motion_in;
    int64_t start, frames; /* `frames` may be NOT_GIVEN */

    const char *raw, *fps, *in_matrix, *in_range, *in_transfer, *in_primaries;
    bool sequence;
    int start_number; /* or NOT_GIVEN */

    const char *codec, *pix_fmt, *format;
    float crf; /* or NOT_GIVEN */
    const char *encoder_options[MAX_ENCODER_OPTIONS + 1];
    bool compare, overwrite;

    bool strict, exact;
    const char *hashes, *capture, *capture_frames, *stats;

    const char *out_dir, *plan;
    bool resume;
    float checkpoint_seconds;
    int chunk; /* or NOT_GIVEN */

    int threads, queue_depth;

    /* In canonical form: the options that decide the frames, and those that only decide the file. */
    char frame_options[OPTIONS_TEXT_SIZE], file_options[OPTIONS_TEXT_SIZE];
} JobSettings;

#endif
