/*
 * libnrfilter sends the frames of a video through a neural network, and gives the same bytes as the nrfilter
 * program. This header works from C99 and C++. Build with `pkg-config --cflags --libs nrfilter`.
 *
 * In short: make NrOptions, open an NrFilter for your NrFormat, then send frames and receive results.
 *
 * These hold for every function:
 *
 * - Errors. A function that can fail returns an NrStatus, which is negative on failure, and then writes one
 *   line into `error` unless that is NULL. A bad argument, NULL included, gives NR_ERROR_ARGUMENT and changes
 *   nothing. A function that opens an object sets the pointer to NULL when it fails.
 * - Ownership. The library keeps no pointer that you give it, but for a log's `context`. Strings that it
 *   returns are its own. A close function accepts NULL and a pointer to NULL, and sets the pointer to NULL.
 *   Objects may be closed in any order: a filter keeps its device and its model alive.
 * - Threads. Each type says who may use it. There is no global state. Objects do not survive fork().
 * - The host's settings. Results do not depend on the caller's rounding mode, flush-to-zero mode or locale,
 *   and each call leaves those as it found them. The library prints nothing, and reads no environment
 *   variable, though a Vulkan driver may do both.
 * - Growth. Later releases add functions, options, enum values and flags, and add members at the end of
 *   structs. So zero a struct that has a `size` member, and set that to its sizeof.
 */
#ifndef NRFILTER_NRFILTER_H
#define NRFILTER_NRFILTER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define NR_API __attribute__((visibility("default")))
#else
#define NR_API
#endif

/* Rises with each release that adds to this header. */
#define NR_API_VERSION 2

/* The release of the library that is loaded, like "0.1.0". */
NR_API const char *nr_version(void);

/* ---- Results ---- */

typedef enum NrStatus {
    NR_OK = 0,
    NR_AGAIN = 1,              /* nothing was done: receive before you send more, or the other way round */
    NR_END = 2,                /* the stream has ended, and every result has been received */
    NR_ERROR_ARGUMENT = -1,    /* a bad argument or option, or a call out of turn */
    NR_ERROR_MEMORY = -2,      /* the host's memory ran out */
    NR_ERROR_UNAVAILABLE = -3, /* the route or GPU is missing, too small, or was lost */
    NR_ERROR_FAILED = -4       /* all else, such as a missing or damaged model */
} NrStatus;

typedef struct NrError {
    char message[1024]; /* one line, without a line break */
} NrError;

/* ---- Options ---- */

/*
 * A set of options, with the names, ranges and defaults that they have in nrfilter(1). Any number of threads
 * may open objects from it, while none changes it. What is opened keeps a copy of what it needs.
 */
typedef struct NrOptions NrOptions;

/* Every option starts at its default. Wherever a function reads options, NULL stands for those defaults. */
NR_API NrStatus nr_options_open(NrOptions **options, NrError *error);
NR_API void nr_options_close(NrOptions **options);

/*
 * Sets one option from text, as in ("intensity", "0.5") or ("model", "builtin@3"). The name has no leading
 * dashes, and may have `_` for `-`. A flag takes "1" or "0". Numbers have a decimal point in every locale.
 *
 * Setting "then" to a model's name adds a pass, and the options of the look that are set after it are that
 * pass's own. "mask" and "control-mask" take any name that you choose, for nr_filter_set_mask.
 */
NR_API NrStatus nr_options_set(NrOptions *options, const char *name, const char *value, NrError *error);

typedef enum NrLogLevel { NR_LOG_WARNING = 1, NR_LOG_NOTE = 2, NR_LOG_DETAIL = 3 } NrLogLevel;

/* Gets one line, which lasts only for the call. It must not call the library. */
typedef void NrLogFunction(void *context, NrLogLevel level, const char *line);

/*
 * Objects that are opened from these options send their messages to `function`; by default they are dropped.
 * Show warnings to the user: they say, for example, that the model ignores an option. The function is called
 * only inside a call of yours, on that thread. `context` must last until those objects, and every filter that
 * uses one of them, are closed.
 */
NR_API NrStatus nr_options_set_log(NrOptions *options, NrLogFunction *function, void *context,
                                   NrError *error);

typedef enum NrOptionType {
    NR_OPTION_NONE = 0, /* there is no option at this index */
    NR_OPTION_FLAG = 1,
    NR_OPTION_INTEGER = 2,
    NR_OPTION_NUMBER = 3,
    NR_OPTION_NUMBER_OR_OFF = 4, /* a number, or the word "off" */
    NR_OPTION_TEXT = 5,          /* a name, or one of a few words */
    NR_OPTION_MASK = 6           /* a name for nr_filter_set_mask */
} NrOptionType;

/* These list the options, from index 0 until the name is NULL. Names are spelt with `-`. */
NR_API const char *nr_option_name(int index);
NR_API const char *nr_option_help(int index);
NR_API NrOptionType nr_option_type(int index);

/* Nonzero if the option has a value of its own after each "then". */
NR_API int nr_option_is_per_model(int index);

/* ---- Models and devices ---- */

/* A network's weights. They never change, so any number of threads and filters may share them. */
typedef struct NrModel NrModel;

/* Reads the options `model` and `threads`. */
NR_API NrStatus nr_model_open(NrModel **model, const NrOptions *options, NrError *error);
NR_API void nr_model_close(NrModel **model);

/* Writes the SHA-256 that names the weights, as 64 hex digits and a NUL. nrtool prints the same. */
NR_API NrStatus nr_model_hash(const NrModel *model, char hex[65], NrError *error);

/*
 * The CPU threads and the GPU that filters run on. Any number of threads, filters and models may share one,
 * and they take turns on it. The GPU is started when a filter first needs it.
 */
typedef struct NrDevice NrDevice;

/* Reads the options `device` and `threads`. */
NR_API NrStatus nr_device_open(NrDevice **device, const NrOptions *options, NrError *error);
NR_API void nr_device_close(NrDevice **device);

/* ---- Pictures ---- */

/* Where the samples lie. Subsampled planes round their size up. */
typedef enum NrLayout {
    /* Three planes: Y, Cb, Cr. */
    NR_LAYOUT_YUV444 = 1,
    NR_LAYOUT_YUV422 = 2,
    NR_LAYOUT_YUV420 = 3,
    NR_LAYOUT_YUV440 = 4,
    NR_LAYOUT_YUV411 = 5,
    NR_LAYOUT_YUV410 = 6, /* a quarter of the width, and of the height */
    /* Three planes: R, G, B. Note that FFmpeg's gbrp has them in another order. */
    NR_LAYOUT_RGB_PLANAR = 7,
    /* One plane. */
    NR_LAYOUT_GREY = 8,
    /* One plane, with each pixel's samples in the order of the name. Alpha comes back unchanged. */
    NR_LAYOUT_RGB = 9,
    NR_LAYOUT_BGR = 10,
    NR_LAYOUT_RGBA = 11,
    NR_LAYOUT_BGRA = 12,
    /* One plane of 4:2:2, with 8 bits. The width is even. */
    NR_LAYOUT_YUYV = 13,
    NR_LAYOUT_UYVY = 14,
    /* Two planes of 4:2:0: Y, and pairs of Cb and Cr. */
    NR_LAYOUT_NV12 = 15, /* 8 bits */
    NR_LAYOUT_P010 = 16  /* 9 to 16 bits, in the high bits of each word; so also P012 and P016 */
} NrLayout;

typedef enum NrRange { NR_RANGE_UNKNOWN = 0, NR_RANGE_LIMITED = 1, NR_RANGE_FULL = 2 } NrRange;

/*
 * What every frame of a stream is like. Results have the same format.
 *
 * The colour members take the codes of ITU-T H.273, as FFmpeg and VapourSynth do. Where one is 0 or 2
 * (unspecified), the library guesses as the program does:
 *
 *     matrix     BT.2020 with its primaries, PQ or HLG; else BT.709 from 1280 wide or above 576 high;
 *                else BT.601
 *     primaries  BT.2020 with PQ or HLG; else BT.709
 *     transfer   linear light for floats; else SDR. For floats that hold display values, give 13 (sRGB)
 *     range      limited for YUV, and full for grey
 *
 * RGB and floats always have the full range. A matrix that is not a weighted sum of R'G'B', such as YCgCo or
 * ICtCp, is refused.
 */
typedef struct NrFormat {
    size_t size;       /* sizeof(NrFormat) */
    int width, height; /* from 1 to 8192 */
    int layout;        /* an NrLayout */
    /*
     * Bits in a sample. Integers have 8, in bytes, or 9 to 16, in the low bits of 16-bit words. Floats have
     * 16 or 32: black is 0, white is 1, and Cb and Cr go from -0.5 to 0.5. Words have the machine's byte
     * order.
     */
    int depth;
    int is_float;
    int range; /* an NrRange */
    int matrix, primaries, transfer;
    /* H.273's, which is FFmpeg's less 1: left 0, centre 1, top left 2, top 3, bottom left 4, bottom 5. */
    int chroma_location;
} NrFormat;

enum {
    /*
     * On a frame that you send: filter it without history, say after lost frames. On a result: it had none,
     * because you asked, because it was the first, or because of a cut.
     */
    NR_FRAME_RESET = 1,
    /* On a result: the filter found that a new shot starts here. */
    NR_FRAME_CUT = 2
};

/* A picture in memory that you own. */
typedef struct NrFrame {
    size_t size;          /* sizeof(NrFrame) */
    void *planes[4];      /* the top rows of as many as the layout has; they need no alignment */
    ptrdiff_t strides[4]; /* bytes from a row to the one below; negative if that lies before it */
    int64_t index;        /* set on a result: the frame's place in the stream. Ignored when sending */
    uint32_t flags;       /* NR_FRAME_RESET and so on */
} NrFrame;

/* ---- The filter ---- */

/*
 * One stream of frames: it finds the cuts, and carries each result over to the next frame. It belongs to one
 * thread at a time. Different filters may run at once, on one device or on several.
 */
typedef struct NrFilter NrFilter;

/*
 * Chooses the route, as the options `route` and `exact` allow, and takes all the memory for the stream.
 * On a GPU that may take some seconds of timing, unless the option `cache` names a folder that has the times.
 * `device` and `model` are for sharing: where one is NULL, the filter opens its own from the options. Where
 * one is given, the options that it was opened with count, and those here do not. `model` is the first
 * pass's; the filter opens those of "then" itself.
 */
NR_API NrStatus nr_filter_open(NrFilter **filter, NrDevice *device, NrModel *model, const NrFormat *format,
                               const NrOptions *options, NrError *error);

/* Drops the results that have not been received. */
NR_API void nr_filter_close(NrFilter **filter);

typedef struct NrFilterInfo {
    const char *route;      /* like "tensor" or "cpu" */
    const char *device;     /* the hardware's name */
    const char *arithmetic; /* like "ada". Routes of one exact arithmetic give the same bytes */
    int look_ahead;         /* the most frames that must follow a frame before its result comes */
    int has_history;        /* 0 if a result depends only on its own frame and index */
} NrFilterInfo;

/* The result lasts as long as the filter. It is NULL for a NULL filter. */
NR_API const NrFilterInfo *nr_filter_info(const NrFilter *filter);

/*
 * Copies in the picture of the mask that the option "mask" or "control-mask" gave this name. It holds for
 * the frames that are sent from now on: set a still mask once, and a moving one before each frame. Every mask
 * must be set before the first frame, and a saved state holds none.
 *
 * The picture may have any size and format, and is scaled. Its samples are factors from black to white, so
 * its transfer and primaries have no say. What is transparent counts as black; 16-bit floats may have no
 * alpha.
 */
NR_API NrStatus nr_filter_set_mask(NrFilter *filter, const char *name, const NrFormat *format,
                                   const NrFrame *picture, NrError *error);

/*
 * Copies the next frame in. Frames are counted from 0, and the count seeds the network's noise. A NULL
 * `frame` ends the stream, and never gives NR_AGAIN. NR_AGAIN means that the filter holds as many frames as
 * `queue-depth` allows: receive a result, which is then sure to come, and send this frame again.
 */
NR_API NrStatus nr_filter_send(NrFilter *filter, const NrFrame *frame, NrError *error);

/*
 * Waits for the next result, in order. It writes the samples into the planes that you have set in `result`,
 * which may be those that you sent, and sets `index` and `flags`. NR_AGAIN means that more must be sent
 * first: either the filter is empty, or it needs a later frame to tell a cut from a flash.
 *
 * To keep a GPU busy, receive only when nr_filter_send gives NR_AGAIN, and at the end. For the least delay,
 * receive after each frame until NR_AGAIN. The results are the same. A CPU route does its work in here.
 *
 * After any failure of send or receive but NR_ERROR_ARGUMENT, the filter can only be closed.
 */
NR_API NrStatus nr_filter_receive(NrFilter *filter, NrFrame *result, NrError *error);

/*
 * Drops every frame and the history, and starts a stream whose first frame has this index. It works after the
 * end of a stream too. If that frame starts a shot (see NrCuts), the results are those of a run from frame 0.
 */
NR_API NrStatus nr_filter_restart(NrFilter *filter, int64_t index, NrError *error);

/*
 * The size of this filter's saved state: about 9 bytes a pixel and 23 kB, and more with further passes or
 * with "steady". It is 0 for a NULL filter.
 */
NR_API size_t nr_filter_state_size(const NrFilter *filter);

/*
 * Writes all that later frames take from those up to the last result. First receive until NR_AGAIN or NR_END.
 * Frames that still wait for their look-ahead are not in the state. The filter goes on undisturbed.
 * `size` is the room at `state`. The bytes have a version and a checksum, and later releases read them.
 */
NR_API NrStatus nr_filter_save(NrFilter *filter, void *state, size_t size, NrError *error);

/*
 * Like nr_filter_restart, but goes on from a saved state, with the results of an unbroken run. Send the frame
 * after the last result that was received before saving; `next_index`, unless NULL, gets its index. Damaged
 * bytes, and those of another format, model, look or arithmetic, give NR_ERROR_ARGUMENT.
 *
 * If the option `route` is "auto" and a state is of the arithmetic "ada", the filter leaves a fast route for
 * an exact one, and nr_filter_info then tells of that. If the model is plain "builtin" or "builtin:relight",
 * the filter takes the edition that the state was saved with.
 */
NR_API NrStatus nr_filter_restore(NrFilter *filter, const void *state, size_t size, int64_t *next_index,
                                  NrError *error);

/* ---- Seeking ---- */

/*
 * Finds the frames at which a filter starts a shot, without the network, and in about a millisecond a frame.
 * It belongs to one thread at a time.
 *
 * A result depends on every frame back to the start of its shot. So for the exact frame n after a seek, find
 * the last NR_SHOT_STARTS at or before n, restart the filter there, and send from there. To find it, restart
 * this object some way before n, and send from there to n and its look-ahead. If no shot starts after the
 * last NR_SHOT_UNKNOWN, look further back.
 */
typedef struct NrCuts NrCuts;

typedef enum NrShot {
    /*
     * It depends on frames before the first that was sent. Only the first verdicts after a restart past frame
     * 0 are unknown, usually 8 to 16 of them. Every other verdict is that of a run from frame 0.
     */
    NR_SHOT_UNKNOWN = 0,
    NR_SHOT_GOES_ON = 1,
    NR_SHOT_STARTS = 2 /* frame 0, or the first frame after a cut */
} NrShot;

/* Reads the option `scene-cut`. The stream starts at frame 0. */
NR_API NrStatus nr_cuts_open(NrCuts **cuts, const NrFormat *format, const NrOptions *options, NrError *error);
NR_API void nr_cuts_close(NrCuts **cuts);

/* Drops every frame, and goes on with the frame that has this index. */
NR_API NrStatus nr_cuts_restart(NrCuts *cuts, int64_t index, NrError *error);

/*
 * These two work like the filter's, and have its look-ahead. Send NULL only at the true end of the video,
 * since that changes the last verdicts. Each frame gets one verdict, in order.
 */
NR_API NrStatus nr_cuts_send(NrCuts *cuts, const NrFrame *frame, NrError *error);
NR_API NrStatus nr_cuts_receive(NrCuts *cuts, int64_t *index, NrShot *verdict, NrError *error);

#ifdef __cplusplus
}
#endif

#endif
