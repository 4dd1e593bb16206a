/* What the user may say about inputs and outputs. Strings are borrowed, and NULL means "not given". */
#ifndef NR_MEDIA_OPTIONS_H
#define NR_MEDIA_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/log.h"
#include "base/output_file.h"

enum { MEDIA_MAX_SIDE = 8192, MEDIA_NOT_GIVEN = -1 };

typedef struct Losses Losses;

typedef struct {
    const Log *log;    /* required */
    Losses *losses;    /* required; see losses.h */
    bool strict;       /* a loss is an error */
    bool exact;        /* libav's bit-exact modes; implies `strict` */
    int threads;       /* for each of the decoder and the encoder; 0 leaves it to libav */
    const char *hwdec; /* as --hwdec has it; NULL is off */

    bool sequence;    /* %d or %04d in a name, on either side, is a frame number */
    int start_number; /* not given: the lowest number that an input has; for an output the same, else 1 */

    /* Optional. Asked from the reader's thread, and ten times a second while a pipe is silent. Once it says
     * true, the call in progress fails with STATUS_INTERRUPTED. */
    bool (*interrupted)(void *context);
    void *interrupt_context;

    /* Optional, with the same context. Is called often while a reader passes over frames that are not wanted.
     */
    void (*passing)(void *context, int64_t frame);

    bool has_output; /* the frames are to be written, so a change to them is a loss */
} MediaOptions;

static inline void media_show_passing(const MediaOptions *media, int64_t frame)
{
    if (media->passing)
        media->passing(media->interrupt_context, frame);
}

typedef struct {
    const char *raw;                                   /* WxH:PIXFMT[@FPS] */
    const char *fps;                                   /* for inputs that have no rate of their own */
    const char *matrix, *range, *transfer, *primaries; /* FFmpeg's names */
    const char *layer, *motion_layer;                  /* of an EXR */
    const char *motion_scale;                          /* X[,Y] */
    const char *graph;                                 /* --vf. All below is of the frames that it gives */

    /* Other streams are trimmed to match, and the output's clock begins at a first frame other than frame 0.
     */
    int64_t start;
    int64_t frames;        /* not given: all */
    const char *from, *to; /* times. Beside `from`, `start` can only say where that has led */
    int preroll;           /* how many frames before the first are yielded too, as far as there are any */
} InputOptions;

/* Lets a job see the files that a writer makes, and stop it. Either function may be NULL. */
typedef struct {
    bool (*before_picture)(void *context, const char *path, int64_t number, Error *error); /* of a sequence */
    bool (*before_naming)(void *context, OutputFile *file,
                          Error *error); /* any other file, once it is whole */
    void *context;
} OutputWatch;

typedef struct {
    const char *format, *codec, *pixel_format;
    const char *crf;
    const char *const *encoder_options; /* each KEY=VALUE */
    size_t encoder_option_count;
    const char *const *mux_options; /* each KEY=VALUE, and then NULL; NULL if there are none */
    bool compare;
    bool labels;       /* on the halves of `compare` */
    bool keeps_fields; /* apart, where the pixel format changes */
    bool overwrite;
    bool keep_equal; /* see OUTPUT_KEEP_EQUAL; for the pictures of a sequence */
    bool durable;    /* see OUTPUT_DURABLE */
    OutputWatch watch;
    bool unchanged;      /* results will equal their sources, so that even a palette can be kept */
    int64_t first_frame; /* the index of the first frame to come, if later than the reader's first */
} OutputOptions;

#define INPUT_DEFAULTS ((InputOptions){.frames = MEDIA_NOT_GIVEN})

/* Call once, before any thread starts. libav's own messages are shown only at LOG_DETAIL. */
void media_start(const Log *log);

/* These find wrong usage (STATUS_USAGE) without opening anything. Opening checks the same again. */
bool input_options_check(const InputOptions *options, Error *error);
bool output_options_check(const OutputOptions *options, Error *error);
bool hwdec_check(const char *hwdec, Error *error);

/* Whether the name has a %d or %04d. The last such is the frame number, and all else is literal. */
bool media_is_pattern(const char *name);
bool media_numbered_name(const char *pattern, int64_t number, char *name, size_t size, Error *error);

/* The usual extension of a container, without the dot, in `buffer`. NULL if it has none. */
const char *media_format_extension(const char *format, char *buffer, size_t size);

#endif
