#include "media/picture/cmyk.h"

#if HAVE_LCMS2
#include <lcms2.h>
#endif

#include "media/pixel/samples.h"

/* For 8 bits this rounds as libav does, so that such pictures keep their hashes. */
static void convert_plainly(AVFrame *frame)
{
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        uint8_t *bytes = frame->data[0] + y * frame->linesize[0];
        uint16_t *words = (void *)bytes;
        for (ptrdiff_t x = 0; x < (ptrdiff_t)4 * frame->width; x += 4) {
            for (ptrdiff_t i = x; i < x + 3; i++) {
                if (frame->format == AV_PIX_FMT_RGBA)
                    bytes[i] = (UINT8_MAX - bytes[i]) * (UINT8_MAX - bytes[x + 3]) * 257 >> 16;
                else
                    words[i] = (uint32_t)(UINT16_MAX - words[i]) * (UINT16_MAX - words[x + 3]) / UINT16_MAX;
            }
        }
    }
}

#if HAVE_LCMS2
static bool convert_by_profile(const AVBufferRef *profile, AVFrame *frame, Error *error)
{
    (void)error;
    const bool deep = frame->format != AV_PIX_FMT_RGBA;
    cmsHPROFILE inks = cmsOpenProfileFromMem(profile->data, profile->size);
    cmsHPROFILE screen = cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform = NULL;
    if (inks && screen)
        transform = cmsCreateTransform(inks, deep ? TYPE_CMYK_16 : TYPE_CMYK_8, screen,
                                       deep ? TYPE_RGBA_16 : TYPE_RGBA_8, INTENT_PERCEPTUAL, 0);
    if (transform) {
        cmsDoTransformLineStride(transform, frame->data[0], frame->data[0], frame->width, frame->height,
                                 frame->linesize[0], frame->linesize[0], 0, 0);
        cmsDeleteTransform(transform);
    } else {
        convert_plainly(frame);
    }
    cmsCloseProfile(inks);
    cmsCloseProfile(screen);
    return true;
}
#else
static bool convert_by_profile(const AVBufferRef *profile, AVFrame *frame, Error *error)
{
    (void)profile, (void)frame;
    return FAIL(error, "CMYK with a profile needs Little CMS, and this nrfilter was built without it");
}
#endif

bool cmyk_to_rgb(PictureFile *file, AVFrame *frame, Error *error)
{
    const AVBufferRef *profile = file->tags.blocks[TAG_PROFILE];
    if (!profile)
        convert_plainly(frame);
    else if (!convert_by_profile(profile, frame, error))
        return false;
    samples_fill_opaque(frame_samples(frame, 3));
    picture_file_add_extra(file, EXTRA_LOST, CMYK_LOSS);
    return true;
}
