#include "media/write/output_format.h"

#include <sys/stat.h>

#include <libavutil/avstring.h>

#include "media/compat.h"
#include "media/pixel/bilevel.h"
#include "media/pixel/pixel_format.h"
#include "media/read/dynamic_hdr.h"
#include "media/write/cadence.h"
#include "media/write/default_encoder.h"

static bool is_pipe_or_device(const char *path)
{
    struct stat status;
    return !strcmp(path, "-") || av_strstart(path, "/dev/fd/", NULL) || !strcmp(path, "/dev/stdout") ||
           (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static const char *extension_of(const char *path)
{
    const char *dot = path ? strrchr(av_basename(path), '.') : NULL;
    return dot ? dot : "";
}

static bool is_container(const OutputFormat *output, const char *names)
{
    return name_in(output->container->name, names);
}

bool output_format_choose_container(OutputFormat *output, const char *path, const Source *source,
                                    const OutputOptions *options, Error *error)
{
    OutputValues values;
    if (!output_values(options, &values, error))
        return false;
    *output = (OutputFormat){.container = path ? values.container : av_guess_format("null", NULL, NULL),
                             .first_index = FFMAX(source->first_index, options->first_frame),
                             .numbered = path && source->media.sequence && media_is_pattern(path)};
    const PictureRequest request = {
        path, output->numbered, source_picture_file(source), source->shape.format, options, &values};
    if (!picture_output_choose(&output->picture, &request, error))
        return false;
    if (output->picture.type && !(output->container && is_container(output, "image2pipe")))
        output->container = av_guess_format("image2", NULL, NULL);
    char hint[64]; /* nothing else of the name may sway libav */
    snprintf(hint, sizeof hint, "%s%s", output->numbered ? "%d" : "a", extension_of(path));
    if (!output->container)
        output->container = av_guess_format(NULL, hint, NULL);
    if (!output->container && path && is_pipe_or_device(path))
        output->container = av_guess_format(source->options.raw ? "rawvideo" : "yuv4mpegpipe", NULL, NULL);
    if (!output->container)
        return FAIL_WITH(error, STATUS_USAGE,
                         "the name does not tell the format: end it in .mp4 or the like, or give -f");
    output->global_header = output->container->flags & AVFMT_GLOBALHEADER;
    output->pictures = is_container(output, "image2,image2pipe");
    output->is_blu_ray =
        is_container(output, "mpegts") && container_wants_blu_ray(extension_of(path), source);
    if (output->numbered && !is_container(output, "image2"))
        return FAIL_WITH(error, STATUS_USAGE, "only pictures can be numbered, not %s",
                         output->container->name);
    /* libav takes MP3's cover art for video, and gives .mka the name of .mkv's format. */
    if (output->container->video_codec == AV_CODEC_ID_NONE || is_container(output, "mp3,flac,aiff"))
        return FAIL_WITH(error, STATUS_USAGE, "this kind of file holds no video");
    if ((output->container->flags & AVFMT_NOFILE) && !is_container(output, "image2,null"))
        return FAIL_WITH(error, STATUS_USAGE, "the format %s is not one file of video",
                         output->container->name);
    return true;
}

static const AVCodec *picture_encoder(const OutputFormat *output, const char *path, const Source *source)
{
    enum AVCodecID id = av_guess_codec(output->container, NULL, extension_of(path), NULL, AVMEDIA_TYPE_VIDEO);
    if (output->pictures && !*extension_of(path))
        id = source->pictures ? source->video->codecpar->codec_id : AV_CODEC_ID_PNG;
    return id == AV_CODEC_ID_WEBP ? avcodec_find_encoder_by_name("libwebp") : avcodec_find_encoder(id);
}

static const AVCodec *default_encoder(const OutputFormat *output, const char *path, const Source *source)
{
    if (output->pictures || is_container(output, "webp"))
        return picture_encoder(output, path, source);
    return default_video_encoder(output->container, path && is_pipe_or_device(path), source);
}

static bool y4m_holds(enum AVPixelFormat format)
{
    return name_in(av_get_pix_fmt_name(format),
                   "gray,yuv411p,yuv420p,yuv422p,yuv444p,yuvj420p,yuvj422p,yuvj444p,yuva444p") ||
           (format_depth(format) > 8 && format_depth(format) <= 16 && !format_has_alpha(format) &&
            format_planes(format) != PLANES_RGB &&
            !av_strstart(av_get_pix_fmt_name(format), "yuv440", NULL) &&
            !av_strstart(av_get_pix_fmt_name(format), "gray14", NULL) &&
            format == format_planar(format, av_pix_fmt_desc_get(format)->log2_chroma_w,
                                    av_pix_fmt_desc_get(format)->log2_chroma_h));
}

static bool container_holds_raw(const OutputFormat *output, enum AVPixelFormat format)
{
    if (is_container(output, "yuv4mpegpipe"))
        return y4m_holds(format);
    if (is_container(output, "mov"))
        return name_in(av_get_pix_fmt_name(format), "uyvy422,rgb24,argb,rgb48be,gray16be");
    if (is_container(output, "matroska,avi"))
        return format_planes(format) != PLANES_RGB && avcodec_pix_fmt_to_codec_tag(format);
    return !is_container(output, "nut") || avcodec_pix_fmt_to_codec_tag(format);
}

static bool encoder_takes(const OutputFormat *output, enum AVPixelFormat format)
{
    if (output->picture.type)
        return picture_output_takes(&output->picture, format);
    const enum AVPixelFormat *listed = encoder_pixel_formats(output->codec);
    if (format_is_hardware(format))
        return false;
    if (!listed)
        return container_holds_raw(output, format);
    if (output->codec->id == AV_CODEC_ID_MJPEG && !format_is_jpeg(format))
        return false;
    if (format_is_hardware(listed[0]) && listed[1] == AV_PIX_FMT_NONE) /* these are uploaded */
        return format == AV_PIX_FMT_NV12 || format == AV_PIX_FMT_P010;
    while (*listed != AV_PIX_FMT_NONE && *listed != format)
        listed++;
    return *listed == format;
}

/* Some that an encoder lists need `-e strict=experimental`, so they are taken only on request. */
static bool is_established(const OutputFormat *output, enum AVPixelFormat format)
{
    const enum AVCodecID codec = output->codec->id;
    if (codec == AV_CODEC_ID_VP9 && format_has_alpha(format) && format != AV_PIX_FMT_YUVA420P)
        return false;
    return encoder_takes(output, format) &&
           (codec != AV_CODEC_ID_FFV1 || (format_is_repackable(format) && !format_is_float(format)));
}

/* Higher is better: to keep the samples as they are, then their alpha, depth, colour and resolution. */
static int rank_format(enum AVPixelFormat format, enum AVPixelFormat source)
{
    const AVPixFmtDescriptor *have = av_pix_fmt_desc_get(format);
    const AVPixFmtDescriptor *want = av_pix_fmt_desc_get(source);
    const int depth = format_is_float(format) ? FLOAT_DEPTH : have->comp[0].depth;
    const int wanted_depth = format_is_float(source) && !format_is_float(format) ? 12 : format_depth(source);
    const int shifts[] = {have->log2_chroma_w - want->log2_chroma_w,
                          have->log2_chroma_h - want->log2_chroma_h};
    int loss = 0;
    loss += 40000 * (format_planes(format) == PLANES_GREY && format_planes(source) != PLANES_GREY);
    loss += 20000 * (format_has_alpha(source) && !format_has_alpha(format));
    loss += 10000 * (format_is_float(source) && !format_is_float(format));
    loss += depth < wanted_depth ? 1000 * (wanted_depth - depth) : 4 * (depth - wanted_depth);
    for (int i = 0; i < 2 && format_planes(source) != PLANES_GREY; i++)
        loss += shifts[i] > 0 ? 300 * shifts[i] : -10 * shifts[i];
    loss += 200 * (format_planes(format) != format_planes(source));
    loss += 100 * (format_is_jpeg(format) && !format_is_jpeg(source));
    loss += 2 * (format_has_alpha(format) && !format_has_alpha(source));
    return format == source ? 1 : -loss;
}

/* H.264 and its successors count their sizes in chroma samples. */
static bool size_suits(const OutputFormat *output, enum AVPixelFormat format)
{
    return format_fits(format, output->shape.width, output->shape.height) || output->picture.type ||
           !name_in(avcodec_get_name(output->codec->id), "h264,hevc,vvc");
}

static bool choose_format(OutputFormat *output, const Source *source, const OutputOptions *options,
                          Error *error)
{
    const bool turned = output->upright && source->orientation.transpose;
    const PictureFile *file = source_picture_file(source);
    enum AVPixelFormat held = turned ? format_transposed(source->shape.format) : source->shape.format;
    if (file && file->stored_format != AV_PIX_FMT_NONE && !is_container(output, "null"))
        held = file->stored_format;
    const bool moved =
        output->compare || crop_hides_something(output->cut_off) ||
        (output->upright && (turned || source->orientation.flip_x || source->orientation.flip_y));
    if (options->unchanged && !moved && source->decoded_format != source->shape.format &&
        is_established(output, source->decoded_format)) {
        output->shape.format = source->decoded_format;
        return true;
    }
    int best = INT_MIN;
    int best_unsuited = INT_MIN;
    for (const AVPixFmtDescriptor *each = av_pix_fmt_desc_next(NULL); each;
         each = av_pix_fmt_desc_next(each)) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(each);
        if (!format_is_repackable(format) || !is_established(output, format))
            continue;
        const int rank = rank_format(format, held);
        if (!size_suits(output, format)) {
            best_unsuited = FFMAX(best_unsuited, rank);
        } else if (rank > best) {
            best = rank;
            output->shape.format = format;
        }
    }
    output->resampled_to_fit = best_unsuited > best;
    if (best == INT_MIN && encoder_takes(output, AV_PIX_FMT_MONOWHITE)) {
        output->shape.format = AV_PIX_FMT_MONOWHITE;
        return true;
    }
    return best > INT_MIN || FAIL(error, "%s has no pixel format for this %dx%d picture", output->codec->name,
                                  output->shape.width, output->shape.height);
}

static void choose_colour(OutputFormat *output, const Source *source)
{
    Colour *colour = &output->shape.colour;
    Shape from = source->shape;
    const enum AVPixelFormat format = output->shape.format;
    if (format_is_float(format) != format_is_float(from.format)) {
        from.colour = colour_resolve(&from);
        const bool holds_hdr =
            format_depth(format) > 8 && (!output->pictures || output->codec->id == AV_CODEC_ID_AV1 ||
                                         output->codec->id == AV_CODEC_ID_HEVC);
        if (format_is_float(format))
            from.colour.transfer = AVCOL_TRC_LINEAR;
        else if (from.colour.transfer == AVCOL_TRC_LINEAR)
            from.colour.transfer = holds_hdr ? AVCOL_TRC_SMPTE2084 : AVCOL_TRC_IEC61966_2_1;
    }
    *colour = colour_for_output(&from, &output->shape);
    if (is_container(output, "yuv4mpegpipe")) /* it has no way to leave this unsaid */
        colour->siting = colour_resolve(&output->shape).siting;
    if (name_in(avcodec_get_name(output->codec->id), "mjpeg,webp,vp8,theora")) {
        /* These formats have no tags, but one meaning. */
        const bool yuv = format_planes(format) == PLANES_YUV;
        colour->matrix = yuv ? AVCOL_SPC_BT470BG : colour->matrix;
        colour->range = yuv && output->codec->id != AV_CODEC_ID_MJPEG ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    }
}

static bool can_state_crop(const OutputFormat *output, const Source *source)
{
    const Orientation turn = source->orientation;
    const bool is_moved = output->upright && (turn.flip_x || turn.flip_y || turn.transpose);
    return !is_moved && is_container(output, MOV_FAMILY "," MATROSKA_FAMILY) && LIBAV_KNOWS_CROPS;
}

/* What the source's container hides is hidden by the output's too, or else cut off. */
static void choose_crop(OutputFormat *output, const Source *source)
{
    if (!crop_hides_something(source->crop) || output->compare || is_container(output, "null"))
        return;
    output->states_crop = can_state_crop(output, source);
    if (output->states_crop)
        return;
    const Crop crop =
        crop_keeping_fields(output->upright ? source->info.hidden : source->crop, source->field_order);
    output->cut_off = crop;
    output->shape.width -= crop.left + crop.right;
    output->shape.height -= crop.top + crop.bottom;
}

bool output_format_choose_video(OutputFormat *output, const char *path, const Source *source,
                                const OutputOptions *options, Error *error)
{
    OutputValues values;
    if (!output_values(options, &values, error))
        return false;
    output->codec = output->picture.type ? &output->picture.type->encoder
                    : values.codec       ? values.codec
                                         : default_encoder(output, path, source);
    if (!output->codec)
        return FAIL(error, "this FFmpeg has no encoder for that format: name one with -c");
    output->compare = options->compare;
    output->labels = options->labels;
    output->upright = options->compare || !(is_container(output, MOV_FAMILY ",null") ||
                                            picture_output_keeps_orientation(&output->picture));
    const bool turned = output->upright && source->orientation.transpose;
    output->keeps_fields = options->keeps_fields && !turned;
    output->aspect = turned && source->aspect.num ? av_inv_q(source->aspect) : source->aspect;
    output->shape.width = (turned ? source->shape.height : source->shape.width) * (options->compare ? 2 : 1);
    output->shape.height = turned ? source->shape.width : source->shape.height;
    choose_crop(output, source);
    output->shape.format = values.format;
    output->picture.reshaped = output->compare;
    if (values.format == AV_PIX_FMT_NONE && !choose_format(output, source, options, error))
        return false;
    if (!encoder_takes(output, output->shape.format))
        return FAIL_WITH(error, STATUS_USAGE, "%s in %s cannot hold the pixel format %s", output->codec->name,
                         output->container->name, options->pixel_format);
    if (!size_suits(output, output->shape.format))
        return FAIL(error, "%s cannot hold the odd size %dx%d in %s", output->codec->name,
                    output->shape.width, output->shape.height, av_get_pix_fmt_name(output->shape.format));
    if (output->shape.format == AV_PIX_FMT_PAL8 &&
        !(options->unchanged && source->decoded_format == AV_PIX_FMT_PAL8))
        return FAIL_WITH(error, STATUS_USAGE, "a palette cannot hold the result: choose another --pix-fmt");
    choose_colour(output, source);
    picture_output_settle(&output->picture, source_picture_file(source),
                          is_container(output, "null") ? AV_CODEC_ID_NONE : output->codec->id, &output->shape,
                          output->upright);
    return true;
}

static bool keeps_side_data(const OutputFormat *output, enum AVPacketSideDataType type, bool same_light)
{
    if (type == AV_PKT_DATA_MASTERING_DISPLAY_METADATA || type == AV_PKT_DATA_CONTENT_LIGHT_LEVEL ||
        type == AV_PKT_DATA_ICC_PROFILE)
        return same_light;
    if (side_data_is_crop(type))
        return output->states_crop;
    return side_data_describes_picture(type) && !output->compare &&
           !(output->upright && type == AV_PKT_DATA_DISPLAYMATRIX);
}

/* The ones that Apple's players take. */
static uint32_t hevc_tag(const OutputFormat *output, const Source *source, const AVStream *stream)
{
    const bool is_dolby_only = stream_side_data(stream, AV_PKT_DATA_DOVI_CONF, NULL) &&
                               dolby_vision_only_profile(source->video, source->first_properties);
    return is_dolby_only && is_container(output, "mp4") ? MKTAG('d', 'v', 'h', '1')
                                                        : MKTAG('h', 'v', 'c', '1');
}

bool output_format_describe(const OutputFormat *output, const Source *source, AVStream *stream, Error *error)
{
    AVCodecParameters *codec = stream->codecpar;
    const bool same_light = format_is_float(output->shape.format) == format_is_float(source->shape.format);
    parameters_set_colour(codec, output->shape.colour);
    codec->field_order = source->field_order;
    codec->sample_aspect_ratio = stream->sample_aspect_ratio = output->aspect;
    if (codec->codec_id == AV_CODEC_ID_RAWVIDEO)
        codec->codec_tag =
            is_container(output, "mov") ? 0 : avcodec_pix_fmt_to_codec_tag(output->shape.format);
    else if (codec->codec_id == AV_CODEC_ID_HEVC && is_container(output, MOV_FAMILY))
        codec->codec_tag = hevc_tag(output, source, stream);
    stream->avg_frame_rate = source->rate;
    stream->disposition = source->video->disposition;
    /* These containers give every frame the same length. */
    stream->time_base =
        is_container(output, COUNTING_CONTAINERS ",avi") ? av_inv_q(source->rate) : source->time_base;
    for (int type = 0; type < AV_PKT_DATA_NB; type++) {
        size_t size = 0;
        const uint8_t *data = stream_side_data(source->video, type, &size);
        if (data && keeps_side_data(output, type, same_light) &&
            !libav_had_memory(stream_set_side_data(stream, type, data, size), error))
            return false;
    }
    return true;
}
