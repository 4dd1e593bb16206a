/* The graph as data: the steps that one model takes at one geometry, and the tensors between them. */
#ifndef NR_NET_PLAN_H
#define NR_NET_PLAN_H

#include <stddef.h>

#include "model/model.h"
#include "net/geometry.h"

enum { NO_TENSOR = -1, MAX_STEPS = 96, MAX_TENSORS = 128 };

/* Where the ViT and its exit cut K into parts that are summed apart. */
enum { VIT_W2_PART = 1024, VIT_QKV_PART = 512, VIT_PROJ_PART = 256, EXIT_UP_PART = 256 };

typedef enum { ELEMENT_E4M3, ELEMENT_HALF } Element;

/* [y][x][channel] without padding. `features` and `head` hold halves; files and digests widen them to f32. */
typedef struct {
    char name[24]; /* empty for a tensor that has none */
    Element element;
    Size size;
    int channels;
    bool is_boundary;
    int first_step, last_step; /* its writer (0 for the features) and its last reader (or its writer) */
} Tensor;

/* In the formulas, `out` is E4M3 and is Q(`out_raw`). */
typedef enum {
    STEP_ADAPTER,      /* out_raw = dot16(raw, adapter), where raw is the features */
    STEP_WINDOW_BLOCK, /* out_raw = block(x, raw); without `raw`, x stands in for it */
    STEP_GLOBAL_BLOCK, /* out_raw = ViT block(x) */
    STEP_POOL,         /* out = pool(raw); raw is the out_raw of the step before */
    STEP_DOWN,         /* out_raw = dot(x, down) */
    STEP_MERGE,      /* out_raw = fma(skip, skip_scale, grow(dot(x, up) by part)); without x, the dot is +0 */
    STEP_POST_MERGE, /* out_raw = fma(skip, skip_scale, grow(x) * up_scale) */
    STEP_HEAD,       /* out_raw = dot16(raw, head) */
} StepKind;

typedef struct {
    StepKind kind;
    const BlockWeights *weights;
    int x, raw, skip;       /* tensors read, or NO_TENSOR: E4M3, halves, E4M3 */
    int out, out_raw;       /* tensors written; NO_TENSOR for one that nothing reads */
    int origin_x, origin_y; /* of a window block's grid: 0 or -4 */
    int part;               /* of a merge: the length of K that is summed at a time */
} Step;

/* Borrows the model. Tensors are in running order, which is the order of the digests. */
typedef struct {
    Geometry geometry;
    int step_count, tensor_count;
    Step steps[MAX_STEPS];
    Tensor tensors[MAX_TENSORS];
    int features, head;
} Plan;

typedef enum {
    PLAN_HEAD_ONLY,   /* drops the levels behind an all-zero `up` or `down` matrix */
    PLAN_ALL_TENSORS, /* keeps every named tensor, for digests and captures */
} PlanScope;

void plan_build(Plan *plan, const Model *model, const Geometry *geometry, PlanScope scope);

size_t tensor_bytes(const Tensor *tensor);

/* A tensor that the step writes; its two outputs have the same shape. */
const Tensor *step_result(const Plan *plan, const Step *step);

/* A label for a profile, like "window 168x160x32 block-1". */
void step_describe(const Plan *plan, const Step *step, char *text, size_t size);

/* Multiplies and adds of the matrix products, attention's included. */
double step_flop(const Plan *plan, const Step *step);
double plan_flop(const Plan *plan);

#endif
