#include "media/picture/quantiser.h"

#include <stdlib.h>
#include <string.h>

#include <libavcodec/bsf.h>

#include "media/libav.h"

static const char listener_name[] = "header listener";

/*
 * The filter trace_headers logs each field as "PLACE NAME BITS = VALUE". It has no `opaque`, so it is given a
 * copy of its class, which leads here.
 */
typedef struct {
    AVClass class;
    const char *field;
    long value; /* of its first mention; -1 before that */
} Listener;

bool quantiser_takes_message(void *object, const char *format, va_list arguments)
{
    Listener *listener = object ? *(Listener **)object : NULL;
    if (!listener || listener->class.class_name != listener_name)
        return false;
    char line[256];
    vsnprintf(line, sizeof line, format, arguments);
    const char *equals = strrchr(line, '=');
    if (listener->value < 0 && equals && strstr(line, listener->field))
        listener->value = strtol(equals + 1, NULL, 10);
    return true;
}

static long read_field(enum AVCodecID codec, const char *field, const uint8_t *bytes, size_t size)
{
    const AVBitStreamFilter *filter = av_bsf_get_by_name("trace_headers");
    AVBSFContext *context = NULL;
    if (!filter || !size || av_bsf_alloc(filter, &context) < 0)
        return -1;
    Listener listener = {*context->av_class, field, -1};
    listener.class.class_name = listener_name;
    context->av_class = &listener.class;
    AVCodecParameters *stream = context->par_in;
    stream->codec_id = codec;
    AVPacket *packet = av_packet_alloc();
    if (codec == AV_CODEC_ID_HEVC)
        stream->extradata = av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (stream->extradata) {
        memcpy(stream->extradata, bytes, size);
        stream->extradata_size = (int)size;
    }
    if (packet && av_bsf_init(context) >= 0 && codec == AV_CODEC_ID_AV1 &&
        av_new_packet(packet, (int)size) >= 0) {
        memcpy(packet->data, bytes, size);
        if (av_bsf_send_packet(context, packet) >= 0)
            av_bsf_receive_packet(context, packet);
    }
    av_packet_free(&packet);
    av_bsf_free(&context);
    return listener.value;
}

bool av1_is_lossless(const uint8_t *frame, size_t size)
{
    return read_field(AV_CODEC_ID_AV1, " base_q_idx ", frame, size) == 0;
}

bool hevc_is_lossless(const uint8_t *configuration, size_t size)
{
    return read_field(AV_CODEC_ID_HEVC, " transquant_bypass_enabled_flag ", configuration, size) == 1;
}
