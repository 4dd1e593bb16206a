/* Pictures in printing inks become sRGB. */
#ifndef NR_MEDIA_PICTURE_CMYK_H
#define NR_MEDIA_PICTURE_CMYK_H

#include "media/picture/picture_file.h"

#define CMYK_LOSS "CMYK becomes RGB"

/*
 * The frame is AV_PIX_FMT_RGBA or AV_PIX_FMT_RGBA64, and holds C, M, Y and K, where 0 is no ink. They become
 * R, G, B and an opaque alpha: by the file's profile, or without a usable one by R = (1 - C)(1 - K).
 */
bool cmyk_to_rgb(PictureFile *file, AVFrame *frame, Error *error);

#endif
