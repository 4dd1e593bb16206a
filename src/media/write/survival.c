#include "media/write/survival.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/stereo3d.h>

#include "media/compat.h"
#include "media/pixel/pixel_format.h"
#include "media/read/dynamic_hdr.h"
#include "media/write/readback.h"
#include "media/write/tags.h"

/* The message names no encoder and no output, so that a job's segments and their join give the same. */
static bool report_lost(const SurvivalTrial *trial, const char *what, const char *advice, Error *error)
{
    const char *container = trial->container.format->name;
    return loss_report(&trial->source->media, LOSS_CHANGED, trial->source->name, error,
                       "%s in %s does not keep %s%s", avcodec_get_name(trial->video->codecpar->codec_id),
                       strcmp(container, "yuv4mpegpipe") ? container : "y4m", what, advice);
}

static const char *matroska_advice(const SurvivalTrial *trial)
{
    return name_in(trial->container.format->name, "matroska") ? "" : "; -f matroska does";
}

static bool check_dynamic_hdr(const SurvivalTrial *trial, const Readback *found, Error *error)
{
    const Source *source = trial->source;
    const unsigned kept = found->video ? dynamic_hdr_kinds(found->frame) : 0;
    const int profile = dolby_vision_only_profile(source->video, source->first_properties);
    if (profile && !(kept & DOLBY_VISION))
        return FAIL(error,
                    "%s is Dolby Vision profile %d, which has wrong colours without its data. Keeping that "
                    "needs FFmpeg 7.1 or later, and x265, SVT-AV1 or libaom",
                    source->name, profile);
    for (unsigned kind = 1; kind <= source->dynamic_hdr; kind *= 2)
        if ((source->dynamic_hdr & kind & ~kept) && !report_lost(trial, dynamic_hdr_name(kind), "", error))
            return false;
    return true;
}

/* Only a tag that was there can be lost, and only if a player would now guess something else. */
static bool check_colour(const SurvivalTrial *trial, const Readback *found, Error *error)
{
    const Shape *written = &trial->output->shape;
    Shape read = *written;
    read.colour = colour_merge(frame_colour(found->frame), parameters_colour(found->video->codecpar));
    const Colour seen = colour_resolve(&read);
    const Colour meant = colour_merge(written->colour, seen);
    const bool is_yuv = format_planes(written->format) == PLANES_YUV;
    const struct {
        bool is_lost;
        const char *name;
    } tags[] = {
        {is_yuv && !matrices_alike(meant.matrix, seen.matrix), "matrix"},
        {is_yuv && meant.range != seen.range, "range"},
        {transfer_kind(meant.transfer) != transfer_kind(seen.transfer), "transfer"},
        {!primaries_alike(meant.primaries, seen.primaries), "primaries"},
    };
    char names[64] = "";
    for (size_t i = 0; i < FF_ARRAY_ELEMS(tags); i++)
        if (tags[i].is_lost)
            av_strlcatf(names, sizeof names, "%s%s", *names ? ", " : "", tags[i].name);
    char what[128];
    snprintf(what, sizeof what, "the colour tags (%s), and a guess will be wrong", names);
    return !*names || report_lost(trial, what, matroska_advice(trial), error);
}

static bool is_top_first(enum AVFieldOrder order)
{
    return order == AV_FIELD_TT || order == AV_FIELD_TB;
}

static bool check_geometry(const SurvivalTrial *trial, const Readback *found, Error *error)
{
    const AVRational aspect = av_guess_sample_aspect_ratio(found->format, found->video, found->frame);
    if (trial->output->aspect.num && !aspects_alike(trial->output->aspect, aspect) &&
        !report_lost(trial, "the pixel aspect", matroska_advice(trial), error))
        return false;
    const enum AVFieldOrder meant = trial->source->field_order;
    const enum AVFieldOrder seen = stream_field_order(found->video, found->frame);
    if (meant > AV_FIELD_PROGRESSIVE &&
        (seen <= AV_FIELD_PROGRESSIVE || is_top_first(seen) != is_top_first(meant)) &&
        !report_lost(trial, "the field order", matroska_advice(trial), error))
        return false;
    return !trial->output->states_crop || stream_crop_data(found->video) ||
           report_lost(trial, "the crop", "", error);
}

static bool is_stereo(const AVStream *stream, const AVFrame *frame)
{
    const AVFrameSideData *in_frame = av_frame_get_side_data(frame, AV_FRAME_DATA_STEREO3D);
    const AVStereo3D *stereo =
        (const void *)(in_frame ? in_frame->data : stream_side_data(stream, AV_PKT_DATA_STEREO3D, NULL));
    return stereo && stereo->type > AV_STEREO3D_2D && stereo->type <= AV_STEREO3D_COLUMNS;
}

/* x265 writes light levels of 0, which say nothing. */
static bool says_something(const AVStream *stream, enum AVPacketSideDataType type)
{
    const void *data = stream_side_data(stream, type, NULL);
    const AVContentLightMetadata *light = type == AV_PKT_DATA_CONTENT_LIGHT_LEVEL ? data : NULL;
    return data && (!light || light->MaxCLL || light->MaxFALL);
}

static bool check_side_data(const SurvivalTrial *trial, const Readback *found, Error *error)
{
    static const struct {
        enum AVPacketSideDataType in_stream;
        enum AVFrameSideDataType in_frame;
        const char *name;
    } kinds[] = {
        {AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
         "the HDR mastering data"},
        {AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, "the HDR light levels"},
        {AV_PKT_DATA_SPHERICAL, AV_FRAME_DATA_SPHERICAL, "the spherical projection"},
        {AV_PKT_DATA_ICC_PROFILE, AV_FRAME_DATA_ICC_PROFILE, "the ICC profile"},
    };
    const Source *source = trial->source;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kinds) && !source->pictures; i++) {
        const bool is_lost = says_something(trial->video, kinds[i].in_stream) &&
                             !stream_side_data(found->video, kinds[i].in_stream, NULL) &&
                             !av_frame_get_side_data(found->frame, kinds[i].in_frame);
        if (is_lost && !report_lost(trial, kinds[i].name, "", error))
            return false;
    }
    return trial->output->compare || !is_stereo(source->video, source->first_properties) ||
           is_stereo(found->video, found->frame) ||
           report_lost(trial, "the mark that it holds two eyes", matroska_advice(trial), error);
}

/* Other containers fill their tags with facts about the file itself, which say nothing of a new one. */
static bool is_users_tag(const Source *source, const char *key)
{
    if (!name_in(source->container->name, "mov,matroska,nut,avi"))
        return av_match_name(key, "title,artist,comment,copyright");
    return !av_match_name(key, "creation_time,software,timecode") && !av_stristart(key, "location-", NULL);
}

/* Containers rename tags, and some move them to a stream or a program. So a tag is known by its value too. */
static bool has_tag(const AVDictionary *tags, const AVDictionaryEntry *wanted)
{
    for (const AVDictionaryEntry *tag = NULL; (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (!av_strcasecmp(tag->key, wanted->key) || !strcmp(tag->value, wanted->value))
            return true;
    return false;
}

static bool check_tags(const SurvivalTrial *trial, const AVDictionary *tags, const Readback *found,
                       Error *error)
{
    const AVFormatContext *format = found->format;
    char what[256] = "";
    for (const AVDictionaryEntry *tag = NULL; (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        const bool is_kept = has_tag(format->metadata, tag) || has_tag(found->video->metadata, tag) ||
                             (format->nb_programs && has_tag(format->programs[0]->metadata, tag));
        if (!is_kept && *tag->value && is_users_tag(trial->source, tag->key))
            av_strlcatf(what, sizeof what, "%s%s", *what ? ", " : "these tags: ", tag->key);
    }
    return !*what || report_lost(trial, what, matroska_advice(trial), error);
}

static bool compare(const SurvivalTrial *trial, const AVDictionary *tags, const Readback *found, Error *error)
{
    if (!check_dynamic_hdr(trial, found, error))
        return false;
    if (!found->video || trial->is_chunk)
        return true;
    return check_colour(trial, found, error) && check_geometry(trial, found, error) &&
           check_side_data(trial, found, error) && check_tags(trial, tags, found, error);
}

bool survival_check(const SurvivalTrial *trial, const AVPacket *first, Error *error)
{
    const AVOutputFormat *container = trial->container.format;
    if (name_in(container->name, "null"))
        return true;
    /* Pictures tell of their own losses, and headerless frames were asked for. */
    const bool is_readable = !trial->output->pictures && !name_in(container->name, "rawvideo");
    AVDictionary *tags = NULL;
    if (!trial->source->pictures && av_dict_copy(&tags, trial->source->contents->metadata, 0) < 0) {
        av_dict_free(&tags);
        return libav_had_memory(false, error);
    }
    tags_remove_stale(&tags);
    int size = 0;
    uint8_t *bytes =
        is_readable ? container_sample(trial->container, trial->video, first, tags, trial->has_cover, &size)
                    : NULL;
    Readback found;
    readback_open(&found, container, bytes, size);
    if (is_readable && !found.video)
        log_print(trial->source->media.log, LOG_DETAIL, "cannot tell which tags %s keeps", container->name);
    const bool accepted = compare(trial, tags, &found, error);
    readback_release(&found);
    av_free(bytes);
    av_dict_free(&tags);
    return accepted;
}
