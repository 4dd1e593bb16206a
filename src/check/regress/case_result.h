/* How one video fared with one set of options. */
#ifndef NR_CHECK_REGRESS_CASE_RESULT_H
#define NR_CHECK_REGRESS_CASE_RESULT_H

#include "check/compare/error_size.h"
#include "check/regress/baseline.h"
#include "route/route.h"

typedef enum {
    CAUSE_ERROR, /* it could not be run, or its baseline could not be read */
    CAUSE_MISSING_VIDEO,
    CAUSE_MISSING_SET,
    CAUSE_MISSING_BASELINE,
    CAUSE_INPUT,
    CAUSE_OPTIONS,
    CAUSE_MODEL,
    CAUSE_ARITHMETIC,
    CAUSE_FRAME_VERSION,
    CAUSE_RESULT, /* a difference that none of the others accounts for */
    CAUSE_COUNT,
} Cause;

const char *cause_name(Cause cause);

/* What recording did to a baseline. */
typedef enum {
    RECORDED_NOTHING,
    RECORDED_ADDED,
    RECORDED_CHANGED,
    RECORDED_UNCHANGED,
    RECORDED_COUNT
} Recorded;

const char *recorded_name(Recorded recorded);

enum { NO_FRAME = -1, NO_BLOCK = -1 };

/* The tensors whose digests are kept, in running order. */
typedef struct {
    int count;
    struct {
        char name[24];
        int block; /* whose step writes it; NO_BLOCK for the features */
    } tensors[MAX_TENSORS];
} TensorList;

/* Means over a frame's red, green and blue, in 8-bit code values. */
typedef enum {
    MEASURE_CHANGE,  /* of |result - source| */
    MEASURE_FLICKER, /* of how far result - source moved since the frame before */
    MEASURE_COUNT,
} Measure;

typedef enum { VIEW_SOURCE, VIEW_RESULT, VIEW_DIFFERENCE, VIEW_COUNT } ReportView;

typedef struct {
    uint8_t *bytes; /* NULL if there is no such picture */
    size_t size;
} PngFile;

typedef struct {
    char *set_name, *video;
    unsigned causes; /* a bit for each Cause; none if it passed */
    char message[2048];
    char *command; /* that reproduces a failure; else NULL */
    Recorded recorded;
    RouteKind route;
    int64_t first_frame;
    size_t frame_count;
    double seconds;

    double min_psnr; /* a frame is wrong if it is below this; with 0, if it differs at all */
    size_t wrong_count;
    int64_t wrong_frame; /* the first, or NO_FRAME */
    ErrorSize frame_error,
        picture_error;          /* by the baseline's frames, and where it has none by its pictures */
    bool lacks_kept_frame;      /* which `min_psnr` needed */
    int64_t wrong_tensor_frame; /* the first with a digest that differs, or NO_FRAME */
    char wrong_tensor[24];
    int wrong_block;

    /* Only for a report. */
    float (*measures)[MEASURE_COUNT]; /* [frame_count] */
    int64_t shown_frame;
    PngFile views[VIEW_COUNT];
    bool lost_views;        /* the report had no room for them */
    int largest_difference; /* between the shown result and the baseline's picture, in codes */
} CaseResult;

bool case_result_init(CaseResult *outcome, const char *set_name, const char *video, Error *error);
void case_result_clear(CaseResult *outcome);

/* Records a cause, and adds to the message. */
void case_result_blame(CaseResult *outcome, Cause cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The better of the two measures; NULL if there is none. */
const ErrorSize *case_result_error(const CaseResult *outcome);

/* Once the wrong frames are known: finds what changed from `then` to `now`. `tensors` names the digests of
 * `now`. */
void case_result_judge(CaseResult *outcome, const Baseline *then, const Baseline *now,
                       const TensorList *tensors);

#endif
