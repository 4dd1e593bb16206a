/* What an output loses of a picture's file. */
#ifndef NR_MEDIA_PICTURE_LOSSES_H
#define NR_MEDIA_PICTURE_LOSSES_H

#include "media/picture/types.h"

typedef struct {
    const MediaOptions *media;
    const char *name;
    const PictureOutput *picture;
    const Shape *shape;
    bool is_video;            /* not a picture of any format */
    const PictureFile *first; /* of the input, or NULL */
} PictureDestination;

/* Call it for each frame as it was read, since each file of a sequence may differ. */
bool picture_report_losses(const PictureDestination *to, const AVFrame *frame, Error *error);

#endif
