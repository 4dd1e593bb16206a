#include "media/picture/losses.h"

#include "media/losses.h"
#include "media/picture/output.h"
#include "media/pixel/alpha.h"
#include "media/pixel/pixel_format.h"

static bool tell(const PictureDestination *to, bool is_loss, const char *message, Error *error)
{
    if (is_loss)
        return loss_report(to->media, LOSS_CHANGED, to->name, error, "%s", message);
    return say_once(to->media, LOG_NOTE, to->name, error, "%s", message);
}

static bool report_extras(const PictureDestination *to, const PictureFile *file, Error *error)
{
    const bool is_own = picture_types_alike(file->type, to->picture->type);
    for (const PictureExtra *extra = file->extras; extra < file->extras + file->extra_count; extra++) {
        const bool is_kept =
            is_own && (extra->kind == EXTRA_REMARK || (extra->kind == EXTRA_OWN && !to->picture->reshaped));
        if (!is_kept &&
            !tell(to, extra->kind == EXTRA_LOST || extra->kind == EXTRA_OWN, extra->message, error))
            return false;
    }
    return true;
}

/* The frames of a video are not expected to have dates and captions, but their colours do matter. */
static bool report_tags(const PictureDestination *to, const AVFrame *frame, Error *error)
{
    const PictureType *type = to->picture->type;
    for (int kind = 0; kind < TAG_KIND_COUNT; kind++) {
        const AVBufferRef *block = picture_file_of(frame)->tags.blocks[kind];
        const bool is_held = type && (type->codec->tag_kinds & 1U << kind);
        if (!block || (kind == TAG_PROFILE && profile_is_srgb(block)) ||
            (is_held &&
             (kind != TAG_PROFILE || profile_carries_over(block, frame->format, to->shape->format))))
            continue;
        char message[128];
        snprintf(message, sizeof message, "the %s is dropped: %s", picture_tag_name(kind),
                 is_held ? "it does not fit the new samples" : "this output has no place for it");
        if (!tell(to, !to->is_video || kind == TAG_PROFILE, message, error))
            return false;
    }
    return true;
}

/* GIF, lossless WebP and many a PNG have an alpha channel that hides nothing. */
static bool report_alpha(const PictureDestination *to, const AVFrame *frame, Error *error)
{
    if (!format_has_alpha(frame->format) || format_has_alpha(to->shape->format) || alpha_is_opaque(frame))
        return true;
    char message[64];
    snprintf(message, sizeof message, "the alpha channel is lost in %s",
             av_get_pix_fmt_name(to->shape->format));
    return tell(to, !to->picture->format_is_named, message, error);
}

/* Without tags or a profile a viewer takes a picture for sRGB, which the primaries of SD video are near. */
static bool report_colour(const PictureDestination *to, const AVFrame *frame, Error *error)
{
    const PictureType *type = to->picture->type;
    const Colour colour = colour_resolve(to->shape);
    const bool is_wide = colour.primaries == AVCOL_PRI_BT2020 || colour.primaries == AVCOL_PRI_SMPTE428 ||
                         colour.primaries == AVCOL_PRI_SMPTE431 || colour.primaries == AVCOL_PRI_SMPTE432;
    const bool is_hdr = transfer_kind(colour.transfer) >= TRANSFER_PQ;
    const PictureFile *file = picture_file_of(frame);
    const bool has_profile = file && file->tags.blocks[TAG_PROFILE];
    if (!type || type->codec->states_colour || has_profile || !(is_wide || is_hdr))
        return true;
    return loss_report(to->media, LOSS_CHANGED, to->name, error,
                       "%s cannot state %s, so the colours will look wrong; PNG and AVIF can", type->name,
                       is_hdr ? "an HDR curve" : "wide primaries");
}

static bool report_orientation(const PictureDestination *to, const PictureFile *file, Error *error)
{
    return !to->first || FFMAX(file->orientation, 1) == FFMAX(to->first->orientation, 1) ||
           (picture_output_keeps_orientation(to->picture) && !to->picture->reshaped) ||
           tell(to, true, "the pictures differ in their orientation, and all get that of the first", error);
}

bool picture_report_losses(const PictureDestination *to, const AVFrame *frame, Error *error)
{
    const PictureFile *file = picture_file_of(frame);
    return report_colour(to, frame, error) &&
           (!file || (report_extras(to, file, error) && report_tags(to, frame, error) &&
                      report_alpha(to, frame, error) && report_orientation(to, file, error)));
}
