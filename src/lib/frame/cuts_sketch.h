/* The thumbnails that the cut detector works on, and how unlike two of them are. */
#ifndef NR_FRAME_CUTS_SKETCH_H
#define NR_FRAME_CUTS_SKETCH_H

#include "frame/picture.h"

enum { SKETCH_WIDTH = 64, SKETCH_HEIGHT = 36, TINT_WIDTH = 16, TINT_HEIGHT = 9 };

typedef struct {
    uint8_t luma[SKETCH_HEIGHT * SKETCH_WIDTH];
    uint8_t tint[2][TINT_HEIGHT * TINT_WIDTH];
    uint8_t brightness, contrast; /* the luma's mean, and its mean distance from that */
} Sketch;

void sketch_draw(Sketch *sketch, const PictureFormat *format, const Picture *picture);

typedef enum {
    CHANGE_SHAPE,  /* the share of the edges that no motion or change of light explains, of 255 */
    CHANGE_TRAVEL, /* how far the picture moved as a whole, in cells */
    CHANGE_TINT,   /* the mean change of colour, in grey levels */
    CHANGE_KINDS,
} ChangeKind;

typedef struct {
    uint8_t of[CHANGE_KINDS];
} Change;

Change sketch_compare(const Sketch *a, const Sketch *b);

#endif
