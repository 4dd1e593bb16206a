#include "media/picture/codec.h"

#include <stdlib.h>
#include <string.h>

#include <libavutil/opt.h>

#include "media/compat.h"
#include "media/picture/types.h"

bool picture_allocate(AVFrame *frame, int64_t width, int64_t height, enum AVPixelFormat format, Error *error)
{
    frame->width = (int)FFMIN(width, INT_MAX);
    frame->height = (int)FFMIN(height, INT_MAX);
    frame->format = format;
    if (width <= 0 || height <= 0)
        return FAIL(error, "the picture has no pixels");
    if (!picture_size_check(frame->width, frame->height, error) ||
        !libav_check(av_frame_get_buffer(frame, 0), NULL, "cannot hold the picture", error))
        return false;
    for (int i = 0; i < AV_NUM_DATA_POINTERS && frame->buf[i]; i++)
        memset(frame->buf[i]->data, 0, frame->buf[i]->size);
    return true;
}

bool picture_option(const PictureWriting *writing, const char *key, int least, int most, int *value,
                    Error *error)
{
    const AVDictionaryEntry *option = av_dict_get(writing->options, key, NULL, 0);
    if (!option)
        return true;
    char *end = NULL;
    const double number = strtod(option->value, &end);
    if (end == option->value || *end || !(number >= least && number <= most))
        return FAIL_WITH(error, STATUS_USAGE, "%s's %s is from %d to %d, not '%s'",
                         writing->output->type->name, key, least, most, option->value);
    *value = (int)lrint(number);
    return true;
}

bool picture_named_option(const PictureWriting *writing, const char *key, const char *names, int *value,
                          Error *error)
{
    const AVDictionaryEntry *option = av_dict_get(writing->options, key, NULL, 0);
    if (!option)
        return true;
    *value = 0;
    for (const char *name = names; *name; ++*value) {
        const size_t length = strcspn(name, ",");
        if (length == strlen(option->value) && !strncmp(name, option->value, length))
            return true;
        name += length + !!name[length];
    }
    return FAIL_WITH(error, STATUS_USAGE, "%s's %s is one of %s, not '%s'", writing->output->type->name, key,
                     names, option->value);
}

void picture_set_time(AVFrame *frame, int64_t start, int64_t duration)
{
    frame->best_effort_timestamp = start;
#if FFMPEG_6_0
    frame->duration = duration;
#else
    frame->pkt_duration = duration;
#endif
}

int64_t frame_span_ticks(FrameSpan span, int ticks_per_second)
{
    const AVRational tick = {1, ticks_per_second};
    return av_rescale_q(span.end, span.time_base, tick) - av_rescale_q(span.start, span.time_base, tick);
}

static bool open_encoder(AVCodecContext *context, const PictureWriting *writing, const AVFrame *frame,
                         Error *error)
{
    context->width = frame->width;
    context->height = frame->height;
    context->pix_fmt = frame->format;
    context->color_range = frame->color_range;
    context->sample_aspect_ratio = frame->sample_aspect_ratio;
    context->time_base = (AVRational){1, 1};
    context->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_QSCALE;
    for (const AVDictionaryEntry *each = NULL;
         (each = av_dict_get(writing->options, "", each, AV_DICT_IGNORE_SUFFIX));)
        if (strcmp(each->key, "q") != 0 &&
            av_opt_set(context, each->key, each->value, AV_OPT_SEARCH_CHILDREN) < 0)
            return FAIL_WITH(error, STATUS_USAGE, "the encoder %s does not take '%s' for its option %s",
                             context->codec->name, each->value, each->key);
    return libav_check(avcodec_open2(context, NULL, NULL), context->opaque, "the encoder cannot start",
                       error);
}

bool picture_encode_by_libav(const PictureWriting *writing, const AVFrame *frame, AVPacket *packet,
                             Error *error)
{
    const enum AVCodecID id = writing->output->type->encoder.id;
    const AVCodec *codec = avcodec_find_encoder(id);
    if (!codec)
        return FAIL(error, "this FFmpeg has no encoder for %s", avcodec_get_name(id));
    AVCodecContext *context = avcodec_alloc_context3(codec);
    if (!libav_had_memory(context, error))
        return false;
    LibavLog log = LIBAV_LOG_EMPTY;
    context->opaque = &log;
    const bool encoded =
        open_encoder(context, writing, frame, error) &&
        libav_check(avcodec_send_frame(context, frame), &log, "the encoder failed", error) &&
        libav_check(avcodec_send_frame(context, NULL), &log, "the encoder failed", error) &&
        libav_check(avcodec_receive_packet(context, packet), &log, "the encoder failed", error);
    avcodec_free_context(&context);
    return encoded;
}

bool picture_write_by_libav(PictureWriting *writing, const AVFrame *frame, Error *error)
{
    AVPacket *packet = av_packet_alloc();
    const bool encoded =
        libav_had_memory(packet, error) && picture_encode_by_libav(writing, frame, packet, error);
    if (encoded)
        memory_file_write(&writing->file, packet->data, packet->size);
    av_packet_free(&packet);
    return encoded;
}
