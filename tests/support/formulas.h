/* The frame's formulas as the standards write them, in doubles. They share no code with the frame steps. */
#ifndef NR_TESTS_SUPPORT_FORMULAS_H
#define NR_TESTS_SUPPORT_FORMULAS_H

#include "base/half.h"
#include "frame/look.h"
#include "frame/picture.h"

typedef struct {
    double at[3];
} Triple;

/* Clamps to 0..1 and truncates to half. */
double formula_truncate(double value);

/* Not rounded. */
Triple formula_codes(const PictureFormat *format, Triple signal);

/* In BT.709's primaries, with paper white as 1. Not for SDR. */
Triple formula_light(const PictureFormat *format, double paper_white, Triple codes);

/* Not rounded. Grey has its code three times. The primaries must be BT.709's or BT.2020's. */
Triple formula_proxy(const PictureFormat *format, double paper_white, Triple codes);

/* What going from `proxy` to `result` adds to the codes. */
Triple formula_change(const PictureFormat *format, double paper_white, Triple codes, Triple proxy,
                      Triple result);

/* Returns the result, colour strength included. `past` may be NULL. */
Triple formula_compose(const Look *look, double blend_scale, const Half *head, Triple proxy,
                       const Triple *past, Triple *history);

#endif
