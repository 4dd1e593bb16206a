/* Which outputs are written by a PictureCodec, and in which form. */
#ifndef NR_MEDIA_PICTURE_OUTPUT_H
#define NR_MEDIA_PICTURE_OUTPUT_H

#include "media/picture/types.h"

typedef struct {
    const char *path; /* NULL if nothing is written */
    bool numbered;
    const PictureFile *origin; /* the input's first file, or NULL */
    enum AVPixelFormat source_format;
    const OutputOptions *options;
    const OutputValues *values;
} PictureRequest;

/*
 * The type stays NULL for an output that is no picture, and for one whose -c, -e or --pix-fmt asks for what
 * only libav's own encoder has.
 */
bool picture_output_choose(PictureOutput *output, const PictureRequest *request, Error *error);

bool picture_output_takes(const PictureOutput *output, enum AVPixelFormat format);
bool picture_output_keeps_orientation(const PictureOutput *output);

/* Call it for any output, once its frames' shape is known. `codec` is AV_CODEC_ID_NONE if nothing is written.
 */
void picture_output_settle(PictureOutput *output, const PictureFile *origin, enum AVCodecID codec,
                           const Shape *shape, bool upright);

/* Whether the two hold the same things, as PNG and APNG do. */
bool picture_types_alike(const PictureType *a, const PictureType *b);

/* Whether a profile for samples in one pixel format still describes them in the other. */
bool profile_carries_over(const AVBufferRef *profile, enum AVPixelFormat from, enum AVPixelFormat to);

#endif
