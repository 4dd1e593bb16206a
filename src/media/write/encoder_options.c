#include "media/write/encoder_options.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/opt.h>

#include "base/memory.h"
#include "media/compat.h"
#include "media/pixel/pixel_format.h"

enum { LEAST_SLICED_SIDE = 512, MOST_PIXELS_IN_16_SLICES = 4096 * 4096 };
enum { LEAST_BIT_RATE = 200000, MOST_BIT_RATE = 200000000 };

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

bool codec_has_option(const AVCodec *codec, const char *name)
{
    return codec->priv_class &&
           av_opt_find((void *)&codec->priv_class, name, NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

static bool add_users(AVDictionary **settings, const AVCodec *codec, const OutputOptions *options,
                      Error *error)
{
    if (options->crf) {
        const char *name = name_in(codec->name, "h264_nvenc,hevc_nvenc,av1_nvenc") ? "cq" : "crf";
        if (!codec_has_option(codec, name))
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

static bool add_unless_given(AVDictionary **settings, const char *list, Error *error)
{
    return libav_had_memory(av_dict_parse_string(settings, list, "=", ":", AV_DICT_DONT_OVERWRITE) >= 0,
                            error);
}

/* DNxHR has a profile for each pixel format. Fields need the older DNxHD, which is chosen by its rate. */
static const char *dnx_quality(const OutputFormat *output, const Source *source)
{
    const enum AVPixelFormat format = output->shape.format;
    if (source->field_order > AV_FIELD_PROGRESSIVE)
        return "b=220M";
    if (!av_pix_fmt_desc_get(format)->log2_chroma_w)
        return "profile=dnxhr_444";
    return format_depth(format) > 8 ? "profile=dnxhr_hqx" : "profile=dnxhr_hq";
}

/* libav's own default is 200 kb/s at any size. Half a bit for each pixel is about what x264 takes for grain.
 */
static bool add_bit_rate(AVDictionary **settings, const OutputFormat *output, const Source *source,
                         Error *error)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(output->codec->id);
    if (!codec || !(codec->props & AV_CODEC_PROP_LOSSY) || (codec->props & AV_CODEC_PROP_INTRA_ONLY))
        return true;
    const double rate = 0.5 * output->shape.width * output->shape.height * av_q2d(source->rate);
    return libav_had_memory(
        av_dict_set_int(settings, "b", (int64_t)av_clipd(rate, LEAST_BIT_RATE, MOST_BIT_RATE), 0) >= 0,
        error);
}

static bool add_defaults(AVDictionary **settings, const OutputFormat *output, const Source *source,
                         Error *error)
{
    const bool is_given = sets_quality(*settings);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(defaults); i++)
        if (name_in(output->codec->name, defaults[i].encoders))
            return add_unless_given(settings, is_given ? "" : defaults[i].quality, error) &&
                   add_unless_given(settings, defaults[i].others, error);
    if (is_given)
        return true;
    if (name_in(output->codec->name, "dnxhd"))
        return add_unless_given(settings, dnx_quality(output, source), error);
    if (name_in(output->codec->name, "jpeg2000") && name_in(output->container->name, "mxf"))
        return add_unless_given(settings, "format=j2k:pred=dwt53", error);
    return add_bit_rate(settings, output, source, error);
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

static bool add_x26x(AVDictionary **settings, const EncoderRequest *request, Error *error)
{
    const AVCodec *codec = request->output->codec;
    const Source *source = request->source;
    const bool segment = request->is_segment;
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
    /* With fewer than four blocks of 16 in a row, x265's lookahead writes past the end of its memory. */
    if (request->output->shape.width <= 3 * 16)
        av_strlcat(ours, "cutree=0:", sizeof ours);
    /* x265 takes Dolby Vision only with a limit on the rate. This is that of HEVC's level 5.1, high tier. */
    if (request->with_dolby_vision)
        av_strlcat(ours, "vbv-maxrate=160000:vbv-bufsize=160000:const-vbv=1:", sizeof ours);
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
    return add_unless_given(settings, slices, error);
}

bool encoder_options_make(AVDictionary **settings, const EncoderRequest *request, Error *error)
{
    const OutputFormat *output = request->output;
    /* Not every encoder has the captions on by itself. */
    const char *captions = codec_has_option(output->codec, "a53cc") ? "a53cc=1" : "";
    return add_users(settings, output->codec, request->options, error) &&
           add_defaults(settings, output, request->source, error) &&
           add_unless_given(settings, captions, error) && add_slices(settings, output, error) &&
           add_x26x(settings, request, error);
}
