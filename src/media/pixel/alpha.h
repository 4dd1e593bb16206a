/* Between straight colours and colours that are multiplied by their alpha. For RGB and grey, in place. */
#ifndef NR_MEDIA_PIXEL_ALPHA_H
#define NR_MEDIA_PIXEL_ALPHA_H

#include "media/pixel/samples.h"

/* The frame's format must have alpha. */
Samples frame_alpha(const AVFrame *frame);
bool alpha_is_opaque(const AVFrame *frame);

void alpha_multiply(Samples colour, Samples alpha);

/* A colour with no alpha to divide by, which is how renderers write fire and glow, stays as it is. */
void alpha_divide(Samples colour, Samples alpha);

/*
 * Undoes alpha_divide for a `result` that was made from the divided `source`. Where the result did not
 * change, and where alpha is 0, it gets the source's own samples, so that no rounding is left behind.
 */
void alpha_undo_division(Samples result, Samples source, Samples alpha);

/* Each is `count` components with straight colours, alpha last. The result goes into `under`. */
void alpha_lay_over(const Samples *under, const Samples *over, int count);

#endif
