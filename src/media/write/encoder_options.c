#include "media/write/encoder_options.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/opt.h>

#include "base/memory.h"
#include "media/compat.h"
#include "media/pixel/pixel_format.h"

enum { LEAST_SLICED_SIDE = 512, MOST_PIXELS_IN_16_SLICES = 4096 * 4096 };

/* `quality` is left out if the user says anything about it.  */
static const struct {
    const char *encoders, *quality, *others;
} defaults[] = {
    {"libx264,libx264rgb", "crf=17", ""},
    {"libx265", "crf=18", ""},
    {"libvpx-vp9", "crf=18", "b=0:row-mt=1:cpu-used=2"},
    {"libvpx", "crf=8:b=50M", ""},
    {"libaom-av1", "crf=20", "b=0:row-mt=1:cpu-used=6"},
    {"libsvtav1", "crf=20", ""},
    {"librav1e", "qp=50", ""},
    {"h264_nvenc,hevc_nvenc,av1_nvenc", "cq=19", "b=0"},
    {"h264_vaapi,hevc_vaapi,h264_qsv,hevc_qsv", "global_quality=19", ""},
    {"mjpeg,mpeg1video,mpeg2video,mpeg4,libxvid,msmpeg4,msmpeg4v2,wmv1,wmv2,flv,h263,h263p", "q=2", ""},
    {"libtheora", "q=9", ""},
    {"libwebp,libwebp_anim", "quality=95", ""},

    {"exr", "", "compression=zip16"},
};

static bool add_users(AVDictionary **settings, const AVCodec *codec, const OutputOptions *options,
                      Error *error)
{
    if (options->crf) {
        void *class = (void *)&codec->priv_class;
        const char *name = name_in(codec->name, "h264_nvenc,hevc_nvenc,av1_nvenc") ? "cq" : "crf";
        if (!codec->priv_class || !av_opt_find(class, name, NULL, 0, AV_OPT_SEARCH_FAKE_OBJ))
            return FAIL_WITH(error, STATUS_USAGE, "the encoder %s has no --crf", codec->name);
        if (!libav_had_memory(av_dict_set(settings, name, options->crf, 0) >= 0, error))
            return false;
    }
    for (size_t i = 0; i < options->encoder_option_count; i++) {
        const char *option = options->encoder_options[i];
        const size_t length = strcspn(option, "=");
        char *key = av_strndup(option, length);
        if (!libav_had_memory(
                key && av_dict_set(settings, key, option + length + 1, AV_DICT_DONT_STRDUP_KEY) >= 0, error))
            return false;
    }
    return true;
}

static bool sets_quality(const AVDictionary *settings)
{
    for (const AVDictionaryEntry *each = NULL;
         (each = av_dict_get(settings, "", each, AV_DICT_IGNORE_SUFFIX));)
        if (name_in(each->key, "crf,q,qp,cq,b,global_quality,quality,lossless,rc"))
            return true;
    return false;
}

static bool add_defaults(AVDictionary **settings, const AVCodec *codec, Error *error)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(defaults); i++) {
        if (!name_in(codec->name, defaults[i].encoders))
            continue;
        const char *quality = sets_quality(*settings) ? "" : defaults[i].quality;
        return libav_had_memory(
            av_dict_parse_string(settings, quality, "=", ":", AV_DICT_DONT_OVERWRITE) >= 0 &&
                av_dict_parse_string(settings, defaults[i].others, "=", ":", AV_DICT_DONT_OVERWRITE) >= 0,
            error);
    }
    return true;
}

static long long in_units(AVRational value, int per_one)
{
    return value.den ? av_rescale(value.num, per_one, value.den) : 0;
}

/* FFmpeg 5.1 does not hand these to x264 and x265, which spell the values alike. */
static void append_hdr(char *text, size_t size, const AVStream *video, const char *display_key,
                       const char *light_key)
{
    const AVMasteringDisplayMetadata *display =
        (const void *)stream_side_data(video, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, NULL);
    const AVContentLightMetadata *light =
        (const void *)stream_side_data(video, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, NULL);
    if (display && display->has_primaries && display->has_luminance) {
        const AVRational *points[] = {display->display_primaries[1], display->display_primaries[2],
                                      display->display_primaries[0], display->white_point};
        const char *names[] = {"G", "B", "R", "WP"};
        av_strlcatf(text, size, "%s=", display_key);
        for (int i = 0; i < 4; i++)
            av_strlcatf(text, size, "%s(%lld,%lld)", names[i], in_units(points[i][0], 50000),
                        in_units(points[i][1], 50000));
        av_strlcatf(text, size, "L(%lld,%lld):", in_units(display->max_luminance, 10000),
                    in_units(display->min_luminance, 10000));
    }
    if (light)
        av_strlcatf(text, size, "%s=%u,%u:", light_key, light->MaxCLL, light->MaxFALL);
}

/* Ours go first, so that the user's win. */
static bool add_parameters(AVDictionary **settings, const char *key, const char *ours, Error *error)
{
    const AVDictionaryEntry *users = av_dict_get(*settings, key, NULL, 0);
    char *text = memory_printf(error, "%s%s", ours, users ? users->value : "");
    const bool added = text && libav_had_memory(!*text || av_dict_set(settings, key, text, 0) >= 0, error);
    free(text);
    return added;
}

static bool add_x26x(AVDictionary **settings, const AVCodec *codec, const Source *source, bool segment,
                     Error *error)
{
    const MediaOptions *media = &source->media;
    char ours[512] = "";
    if (name_in(codec->name, "libx264,libx264rgb")) {
        append_hdr(ours, sizeof ours, source->video, "mastering-display", "cll");
        av_strlcatf(ours, sizeof ours, "%s%s", segment ? "stitchable=1:" : "",
                    media->exact ? "cpu-independent=1:" : "");
        return add_parameters(settings, "x264-params", ours, error);
    }
    if (!name_in(codec->name, "libx265"))
        return true;
    append_hdr(ours, sizeof ours, source->video, "master-display", "max-cll");
    /* x265 writes to stderr by itself, and its note of settings tells of the CPU. */
    av_strlcatf(ours, sizeof ours, "%s%s", media->log->level < LOG_DETAIL ? "log-level=none:" : "",
                segment || media->exact ? "info=0:" : "");
    return add_parameters(settings, "x265-params", ours, error);
}

/* FFV1 has a thread for each slice, and limits its bytes. Slices of an odd size may lose chroma samples. */
static bool add_slices(AVDictionary **settings, const OutputFormat *output, Error *error)
{
    const Shape *shape = &output->shape;
    if (output->codec->id != AV_CODEC_ID_FFV1 || av_dict_get(*settings, "level", NULL, 0) ||
        FFMIN(shape->width, shape->height) < LEAST_SLICED_SIDE ||
        !format_fits(shape->format, shape->width, shape->height))
        return true;
    const char *slices =
        shape->width * shape->height > MOST_PIXELS_IN_16_SLICES ? "level=3:slices=64" : "level=3:slices=16";
    return libav_had_memory(av_dict_parse_string(settings, slices, "=", ":", AV_DICT_DONT_OVERWRITE) >= 0,
                            error);
}

bool encoder_options_make(AVDictionary **settings, const OutputFormat *output, const Source *source,
                          const OutputOptions *options, bool segment, Error *error)
{
    return add_users(settings, output->codec, options, error) &&
           add_defaults(settings, output->codec, error) && add_slices(settings, output, error) &&
           add_x26x(settings, output->codec, source, segment, error);
}
