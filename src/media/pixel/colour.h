/* Colour tags, and what players assume where they are missing. */
#ifndef NR_MEDIA_PIXEL_COLOUR_H
#define NR_MEDIA_PIXEL_COLOUR_H

#include "frame/picture.h"
#include "media/libav.h"

typedef struct {
    enum AVColorSpace matrix;
    enum AVColorRange range;
    enum AVColorPrimaries primaries;
    enum AVColorTransferCharacteristic transfer;
    enum AVChromaLocation siting;
} Colour;

#define COLOUR_UNTAGGED                                                                                     \
    ((Colour){AVCOL_SPC_UNSPECIFIED, AVCOL_RANGE_UNSPECIFIED, AVCOL_PRI_UNSPECIFIED, AVCOL_TRC_UNSPECIFIED, \
              AVCHROMA_LOC_UNSPECIFIED})

/* All that gives meaning to the bytes of a frame. */
typedef struct {
    int width, height;
    enum AVPixelFormat format;
    Colour colour;
} Shape;

Colour frame_colour(const AVFrame *frame);
void frame_set_colour(AVFrame *frame, Colour colour);
Colour parameters_colour(const AVCodecParameters *parameters);
void parameters_set_colour(AVCodecParameters *parameters, Colour colour);

/* The tags of `first`, and those of `second` where it has none. */
Colour colour_merge(Colour first, Colour second);

/* The shape's colour with every missing tag guessed, and every impossible one put right. */
Colour colour_resolve(const Shape *shape);

/* The tags of a picture that is made from `from` and stored with the size and pixel format of `to`. */
Colour colour_for_output(const Shape *from, const Shape *to);

/* Fills in the range, the matrix, the transfer and the primaries from a resolved colour. */
void colour_describe(Colour colour, PictureFormat *format);

/* False for matrices that Kr and Kb do not describe, such as YCgCo and ICtCp. */
bool matrix_is_linear(enum AVColorSpace matrix);

/* BT.601 has several names. */
bool matrices_alike(enum AVColorSpace a, enum AVColorSpace b);

Transfer transfer_kind(enum AVColorTransferCharacteristic transfer);

/* The gamuts of SD and HD television count as one, since players show them alike. */
bool primaries_alike(enum AVColorPrimaries a, enum AVColorPrimaries b);

/* Where the first chroma sample lies, in PictureFormat's units. */
void chroma_site(const Shape *shape, int *x, int *y);

#endif
