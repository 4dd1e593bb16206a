#include "media/write/encoder.h"

#include <libavutil/hwcontext.h>
#include <libavutil/opt.h>

#include "base/memory.h"
#include "base/pool.h"
#include "media/compat.h"
#include "media/picture/png_codec.h"
#include "media/pixel/pixel_format.h"
#include "media/write/encoder_options.h"

/* Most encoders' bytes depend on their number of threads, so the exact mode fixes it. */
enum { EXACT_THREADS = 8, MOST_PNG_THREADS = 16, UPLOAD_POOL_FRAMES = 32 };

typedef struct {
    AVFrame *frame;
    AVPacket *packet;
    Error error;
} PngJob;

struct Encoder {
    AVCodecContext *context; /* for libpng it only holds the settings */
    LibavLog log;
    AVPacket *packet;
    AVFrame *uploaded;

    Pool *png_pool; /* pictures wait until there is one for each thread */
    PngJob png_jobs[MOST_PNG_THREADS];
    int png_waiting;
};

static void configure(AVCodecContext *context, const OutputFormat *output, const Source *source)
{
    const AVRational *rates = encoder_frame_rates(output->codec);
    const Colour colour = output->shape.colour;
    context->width = output->shape.width;
    context->height = output->shape.height;
    context->pix_fmt = output->shape.format;
    context->colorspace = colour.matrix;
    context->color_range = colour.range;
    context->color_primaries = colour.primaries;
    context->color_trc = colour.transfer;
    context->chroma_sample_location = colour.siting;
    context->sample_aspect_ratio = output->aspect;
    context->field_order = source->field_order;
    AVRational rate = rates ? rates[av_find_nearest_q_idx(source->rate, rates)] : source->rate;
    av_reduce(&rate.num, &rate.den, rate.num, rate.den,
              context->codec_id == AV_CODEC_ID_MPEG4 ? UINT16_MAX : INT_MAX);
    context->framerate = rate;
    context->time_base = av_inv_q(rate);
    context->thread_count = source->media.exact ? EXACT_THREADS : source->media.threads;
    if (context->codec_id == AV_CODEC_ID_HEVC)
        context->thread_count = FFMIN(context->thread_count, MOST_FRAME_THREADS);
    /* Threads for whole frames hold one frame back each, which a copy does not repay. */
    if (context->codec_id == AV_CODEC_ID_RAWVIDEO)
        context->thread_count = 1;
    if (source->media.exact)
        context->flags |= AV_CODEC_FLAG_BITEXACT;
    if (output->global_header)
        context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (source->field_order > AV_FIELD_PROGRESSIVE &&
        name_in(avcodec_get_name(context->codec_id), "h264,mpeg2video,mpeg4,prores,dnxhd"))
        context->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
}

static bool has_option(AVCodecContext *context, const char *key, bool by_libpng)
{
    if (by_libpng)
        return !strcmp(key, "compression_level");
    return av_opt_find(context, key, NULL, AV_OPT_FLAG_ENCODING_PARAM | AV_OPT_FLAG_VIDEO_PARAM,
                       AV_OPT_SEARCH_CHILDREN);
}

/* What ffmpeg's -q does. */
static bool set_quantiser(AVCodecContext *context, const char *text)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= 0 && value <= UINT8_MAX))
        return false;
    context->flags |= AV_CODEC_FLAG_QSCALE;
    context->global_quality = (int)(value * FF_QP2LAMBDA);
    return true;
}

/* One by one, so that a failure names its option. */
static bool apply_settings(AVCodecContext *context, const AVDictionary *settings, bool by_libpng,
                           Error *error)
{
    for (const AVDictionaryEntry *each = NULL;
         (each = av_dict_get(settings, "", each, AV_DICT_IGNORE_SUFFIX));) {
        const bool quantiser = !by_libpng && !strcmp(each->key, "q");
        if (!quantiser && !has_option(context, each->key, by_libpng))
            return FAIL_WITH(error, STATUS_USAGE, "the encoder %s has no option '%s'", context->codec->name,
                             each->key);
        if (quantiser ? !set_quantiser(context, each->value)
                      : av_opt_set(context, each->key, each->value, AV_OPT_SEARCH_CHILDREN) < 0)
            return FAIL_WITH(error, STATUS_USAGE, "the encoder %s does not take '%s' for its option %s",
                             context->codec->name, each->value, each->key);
    }
    return true;
}

/* For encoders that take only frames in their device's memory, such as VA-API's. */
static bool prepare_uploads(AVCodecContext *context, Error *error)
{
    const enum AVPixelFormat *formats = encoder_pixel_formats(context->codec);
    const AVCodecHWConfig *hardware = avcodec_get_hw_config(context->codec, 0);
    if (!hardware || !formats || !format_is_hardware(formats[0]) || formats[1] != AV_PIX_FMT_NONE)
        return true;
    AVBufferRef *device = NULL;
    if (av_hwdevice_ctx_create(&device, hardware->device_type, NULL, NULL, 0) < 0)
        return FAIL(error, "the encoder %s finds no device", context->codec->name);
    context->hw_frames_ctx = av_hwframe_ctx_alloc(device);
    av_buffer_unref(&device);
    if (!libav_had_memory(context->hw_frames_ctx, error))
        return false;
    AVHWFramesContext *frames = (AVHWFramesContext *)context->hw_frames_ctx->data;
    frames->sw_format = context->pix_fmt;
    frames->format = context->pix_fmt = formats[0];
    frames->width = context->width;
    frames->height = context->height;
    frames->initial_pool_size = UPLOAD_POOL_FRAMES;
    return libav_check(av_hwframe_ctx_init(context->hw_frames_ctx), NULL, "cannot hold frames on the device",
                       error);
}

static bool start_libav(Encoder *encoder, Error *error)
{
    AVCodecContext *context = encoder->context;
    char what[128];
    snprintf(what, sizeof what, "the encoder %s cannot start with %dx%d %s", context->codec->name,
             context->width, context->height, av_get_pix_fmt_name(context->pix_fmt));
    libav_log_clear(&encoder->log);
    if (!prepare_uploads(context, error) ||
        !libav_check(avcodec_open2(context, NULL, NULL), &encoder->log, what, error))
        return false;
    if (!libav_log_has(&encoder->log, SIGN_BAD_OPTION))
        return true;
    libav_error(error, AVERROR(EINVAL), &encoder->log, context->codec->name);
    error->status = STATUS_USAGE;
    return false;
}

static bool start_libpng(Encoder *encoder, const OutputFormat *output, const Source *source, Error *error)
{
    if (encoder->context->compression_level > 9)
        return FAIL_WITH(error, STATUS_USAGE, "a PNG's compression_level is from 0 to 9");
    encoder->png_pool = pool_open(output->numbered ? source->media.threads : 1, error);
    bool allocated = true;
    for (int i = 0; i < MOST_PNG_THREADS; i++) {
        encoder->png_jobs[i] = (PngJob){.frame = av_frame_alloc(), .packet = av_packet_alloc()};
        allocated = allocated && encoder->png_jobs[i].frame && encoder->png_jobs[i].packet;
    }
    return encoder->png_pool && libav_had_memory(allocated, error);
}

Encoder *encoder_open(const OutputFormat *output, const Source *source, const OutputOptions *options,
                      bool segment, Error *error)
{
    Encoder *encoder = memory_new(1, sizeof *encoder, error);
    if (!encoder)
        return NULL;
    *encoder = (Encoder){.context = avcodec_alloc_context3(output->codec),
                         .log = LIBAV_LOG_EMPTY,
                         .packet = av_packet_alloc(),
                         .uploaded = av_frame_alloc()};
    const bool by_libpng = output->pictures && output->codec->id == AV_CODEC_ID_PNG;
    AVDictionary *settings = NULL;
    bool opened = libav_had_memory(encoder->context && encoder->packet && encoder->uploaded, error);
    if (opened) {
        encoder->context->opaque = &encoder->log;
        configure(encoder->context, output, source);
        opened = encoder_options_make(&settings, output, source, options, segment, error) &&
                 apply_settings(encoder->context, settings, by_libpng, error) &&
                 (by_libpng ? start_libpng(encoder, output, source, error) : start_libav(encoder, error));
    }
    av_dict_free(&settings);
    if (opened)
        return encoder;
    encoder_close(encoder);
    return NULL;
}

void encoder_close(Encoder *encoder)
{
    if (!encoder)
        return;
    pool_close(encoder->png_pool);
    for (int i = 0; i < MOST_PNG_THREADS; i++) {
        av_frame_free(&encoder->png_jobs[i].frame);
        av_packet_free(&encoder->png_jobs[i].packet);
    }
    avcodec_free_context(&encoder->context);
    av_packet_free(&encoder->packet);
    av_frame_free(&encoder->uploaded);
    free(encoder);
}

bool encoder_describe(const Encoder *encoder, AVCodecParameters *parameters, Error *error)
{
    return libav_had_memory(avcodec_parameters_from_context(parameters, encoder->context) >= 0, error);
}

static void encode_png(void *context, size_t item, int worker)
{
    (void)worker;
    Encoder *encoder = context;
    PngJob *job = &encoder->png_jobs[item];
    png_encode(job->frame, encoder->context->compression_level, job->packet, &job->error);
    av_frame_unref(job->frame);
}

static bool run_libpng(Encoder *encoder, const AVFrame *frame, PacketSink sink, Error *error)
{
    if (frame &&
        !libav_had_memory(av_frame_ref(encoder->png_jobs[encoder->png_waiting++].frame, frame) >= 0, error))
        return false;
    const int count = encoder->png_waiting;
    if (frame && count < FFMIN(pool_size(encoder->png_pool), MOST_PNG_THREADS))
        return true;
    encoder->png_waiting = 0;
    pool_run(encoder->png_pool, count, encode_png, encoder);
    for (PngJob *job = encoder->png_jobs; job < encoder->png_jobs + count; job++) {
        if (job->error.status)
            *error = job->error;
        if (job->error.status || !sink.take(sink.context, job->packet, error))
            return false;
        av_packet_unref(job->packet);
    }
    return true;
}

static bool upload(Encoder *encoder, const AVFrame *frame, Error *error)
{
    av_frame_unref(encoder->uploaded);
    int code = av_hwframe_get_buffer(encoder->context->hw_frames_ctx, encoder->uploaded, 0);
    if (code >= 0)
        code = av_hwframe_transfer_data(encoder->uploaded, frame, 0);
    if (code >= 0)
        code = av_frame_copy_props(encoder->uploaded, frame);
    return libav_check(code, NULL, "cannot hand a frame to the encoder's device", error);
}

bool encoder_run(Encoder *encoder, AVFrame *frame, PacketSink sink, Error *error)
{
    if (encoder->png_pool)
        return run_libpng(encoder, frame, sink, error);
    if (frame)
        frame->quality = encoder->context->global_quality;
    if (frame && encoder->context->hw_frames_ctx) {
        if (!upload(encoder, frame, error))
            return false;
        frame = encoder->uploaded;
    }
    return libav_encode(encoder->context, frame, encoder->packet, sink, error);
}
