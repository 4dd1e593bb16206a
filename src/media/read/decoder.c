#include "media/read/decoder.h"

#include "base/memory.h"
#include "media/picture/decoder.h"
#include "media/read/device_decoder.h"

struct Decoder {
    const Demuxer *demuxer;
    const AVStream *stream;
    PictureDecoder *pictures; /* or NULL */
    AVCodecContext *context;  /* NULL until a picture needs it */
    DeviceDecoder *device;    /* or NULL; `context` waits until this gives up */
    LibavLog log;
    AVPacket *packet;
    bool has_packet, ended;
    bool owes_damage; /* `context` found some in a frame that the device had given already */
    bool input_ended; /* `ended` follows once `context` has had the packets that the device hands back */
};

static const AVCodec *find_codec(const AVStream *stream, enum AVCodecID id)
{
    /* libav's own decoders for WebM pass over its alpha channel. */
    const AVCodec *codec = NULL;
    if ((id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) &&
        av_dict_get(stream->metadata, "alpha_mode", NULL, 0))
        codec = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return codec ? codec : avcodec_find_decoder(id);
}

/*
 * libav would take for a fault any TIFF tag that it does not know and, after a seek into an open GOP of
 * H.264, the order to forget a frame that it never had. Frames that it patches or loses are reported either
 * way.
 */
static bool stops_at_any_fault(const Demuxer *demuxer, enum AVCodecID id)
{
    const bool may_seek = demuxer->values && demuxer->values->starts_midway;
    return demuxer->media->strict && id != AV_CODEC_ID_TIFF && !(id == AV_CODEC_ID_H264 && may_seek);
}

static bool open_context(Decoder *decoder, enum AVCodecID id, Error *error)
{
    const MediaOptions *media = decoder->demuxer->media;
    const AVStream *stream = decoder->stream;
    const AVCodec *codec = find_codec(stream, id);
    if (!codec)
        return FAIL(error, "this FFmpeg has no decoder for %s", avcodec_get_name(id));
    if (!picture_size_check(stream->codecpar->width, stream->codecpar->height, error))
        return false;
    AVCodecContext *context = decoder->context = avcodec_alloc_context3(codec);
    if (!libav_had_memory(context && avcodec_parameters_to_context(context, stream->codecpar) >= 0, error))
        return false;
    context->codec_id = id;
    context->opaque = &decoder->log;
    context->pkt_timebase = stream->time_base;
    /* A picture's frame must come out before the next file goes in. */
    context->thread_count = decoder->pictures ? 1 : FFMIN(media->threads, MOST_FRAME_THREADS);
    if (demuxer_is_pictures(decoder->demuxer))
        context->max_pixels = (int64_t)MEDIA_MAX_SIDE * MEDIA_MAX_SIDE;
    context->err_recognition =
        AV_EF_CRCCHECK | (stops_at_any_fault(decoder->demuxer, id) ? AV_EF_EXPLODE : 0);
    if (media->exact) {
        context->flags |= AV_CODEC_FLAG_BITEXACT;
        context->idct_algo = FF_IDCT_SIMPLE;
    }
    return libav_check(avcodec_open2(context, codec, NULL), &decoder->log, "cannot decode it", error);
}

static bool start(Decoder *decoder, Error *error)
{
    const Demuxer *demuxer = decoder->demuxer;
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    const bool is_animation = demuxer->is_animation;
    if (!demuxer->values || !picture_type_of_codec(parameters->codec_id) ||
        !(is_animation || demuxer_is_pictures(demuxer)))
        return open_context(decoder, parameters->codec_id, error) &&
               device_decoder_open(&decoder->device, demuxer, decoder->stream, error);
    const PicturePackets packets = is_animation                               ? PACKETS_OF_ANIMATION
                                   : demuxer->whole || demuxer->numbers.count ? PACKETS_OF_FILES
                                                                              : PACKETS_OF_A_PIPE;
    decoder->pictures =
        picture_decoder_open(parameters->codec_id, packets, demuxer->media, demuxer->values, error);
    return decoder->pictures != NULL;
}

Decoder *decoder_open(const Demuxer *demuxer, const AVStream *stream, Error *error)
{
    Decoder *decoder = memory_new(1, sizeof *decoder, error);
    if (!decoder)
        return NULL;
    *decoder = (Decoder){demuxer, stream, .log = LIBAV_LOG_EMPTY, .packet = av_packet_alloc()};
    if (libav_had_memory(decoder->packet, error) && start(decoder, error))
        return decoder;
    decoder_close(decoder);
    return NULL;
}

void decoder_close(Decoder *decoder)
{
    if (!decoder)
        return;
    picture_decoder_close(decoder->pictures);
    device_decoder_close(decoder->device);
    avcodec_free_context(&decoder->context);
    av_packet_free(&decoder->packet);
    free(decoder);
}

static bool is_on_device(const Decoder *decoder)
{
    return decoder->device && !device_decoder_has_given_up(decoder->device);
}

void decoder_send(Decoder *decoder, AVPacket *packet)
{
    decoder->input_ended = !packet;
    if (is_on_device(decoder)) {
        if (!packet || packet->size)
            device_decoder_send(decoder->device, packet);
        if (packet)
            av_packet_unref(packet);
        return;
    }
    /* To libav an empty packet would mean the end. In AVI it repeats a frame, which needs nothing of us. */
    decoder->has_packet = !packet || packet->size;
    decoder->ended = !packet;
    av_packet_unref(decoder->packet);
    if (packet)
        av_packet_move_ref(decoder->packet, packet);
}

void decoder_reset(Decoder *decoder)
{
    if (decoder->context)
        avcodec_flush_buffers(decoder->context);
    if (decoder->device)
        device_decoder_reset(decoder->device);
    decoder->has_packet = decoder->ended = decoder->input_ended = false;
}

static Decoded receive_libav(Decoder *decoder, AVFrame *frame, Error *cause)
{
    int code = 0;
    if (decoder->has_packet)
        code = avcodec_send_packet(decoder->context, decoder->ended ? NULL : decoder->packet);
    decoder->has_packet = code == AVERROR(EAGAIN);
    if (code >= 0 || decoder->has_packet)
        code = avcodec_receive_frame(decoder->context, frame);
    if (code == AVERROR(EAGAIN) || (code == AVERROR_EOF && decoder->ended))
        return decoder->ended ? DECODED_END : DECODED_NOTHING;
    /* A decoder can take damage for the end of its stream, as GIF's does. */
    if (code == AVERROR_EOF)
        avcodec_flush_buffers(decoder->context);
    Decoded decoded = DECODED_FRAME;
    if (code < 0) {
        libav_error(cause, code, &decoder->log, "cannot decode it");
        decoded = code == AVERROR(ENOMEM) ? DECODED_FAILURE : DECODED_LOST;
    } else if (frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT) ||
               libav_log_has(&decoder->log, SIGN_DAMAGE)) {
        decoded = DECODED_PATCHED;
    }
    libav_log_clear(&decoder->log);
    return decoded;
}

/* After the device has given up: the packets that it kept come before any new one. */
static Decoded receive_again(Decoder *decoder, AVFrame *frame, Error *cause)
{
    for (;;) {
        const Decoded decoded = receive_libav(decoder, frame, cause);
        if (decoded != DECODED_NOTHING || decoder->has_packet)
            return decoded;
        av_packet_unref(decoder->packet);
        if (!device_decoder_hand_back(decoder->device, decoder->packet)) {
            if (!decoder->input_ended)
                return DECODED_NOTHING;
            decoder->ended = true;
        }
        decoder->has_packet = true;
    }
}

static Decoded receive_from_device(Decoder *decoder, AVFrame *frame, Error *cause)
{
    DeviceDecoder *device = decoder->device;
    if (is_on_device(decoder)) {
        const Decoded decoded = device_decoder_receive(device, frame, cause);
        if (decoded != DECODED_NOTHING || is_on_device(decoder))
            return decoded;
    }
    for (;;) {
        const Decoded decoded = receive_again(decoder, frame, cause);
        bool is_repeat = false;
        if (frame->buf[0] && device_decoder_is_ahead(device) &&
            !device_decoder_catch_up(device, frame, &is_repeat, cause))
            return DECODED_FAILURE;
        /* With frame threads, word of damage can come with an earlier frame than the one that has it. */
        decoder->owes_damage |= is_repeat && decoded == DECODED_PATCHED;
        if (!is_repeat && decoded == DECODED_FRAME && decoder->owes_damage) {
            decoder->owes_damage = false;
            return DECODED_PATCHED;
        }
        if (!is_repeat)
            return decoded;
        av_frame_unref(frame);
    }
}

static Decoded picture_failure(AVFrame *frame, const Error *cause)
{
    av_frame_unref(frame);
    return cause->status == STATUS_FAILED ? DECODED_LOST : DECODED_FAILURE;
}

/* Some decoders, such as JPEG XL's in FFmpeg 9, keep a picture until they know that no more of its file
 * comes. */
static Decoded receive_whole_file(Decoder *decoder, AVFrame *frame, Error *cause)
{
    decoder->has_packet = true;
    Decoded decoded = receive_libav(decoder, frame, cause);
    if (decoded != DECODED_NOTHING || decoder->has_packet)
        return decoded;
    avcodec_send_packet(decoder->context, NULL);
    decoded = receive_libav(decoder, frame, cause);
    avcodec_flush_buffers(decoder->context);
    return decoded;
}

/* libav decodes the samples that the picture's own library leaves to it. */
static Decoded decode_picture(Decoder *decoder, AVFrame *frame, Error *cause)
{
    PictureDecoder *pictures = decoder->pictures;
    if (picture_decoder_has_more(pictures))
        return picture_decoder_read_more(pictures, frame, cause) ? DECODED_FRAME
                                                                 : picture_failure(frame, cause);
    if (decoder->ended || !decoder->has_packet)
        return decoder->ended ? DECODED_END : DECODED_NOTHING;
    decoder->has_packet = false;
    if (!picture_decoder_read(pictures, decoder->packet, frame, cause))
        return picture_failure(frame, cause);
    if (frame->buf[0] || !decoder->packet->size)
        return frame->buf[0] ? DECODED_FRAME : DECODED_NOTHING;
    if (decoder->context && decoder->context->codec_id != picture_decoder_codec(pictures))
        avcodec_free_context(&decoder->context);
    if (!decoder->context && !open_context(decoder, picture_decoder_codec(pictures), cause))
        return DECODED_FAILURE;
    return receive_whole_file(decoder, frame, cause);
}

static Decoded receive_picture(Decoder *decoder, AVFrame *frame, Error *cause)
{
    const Decoded decoded = decode_picture(decoder, frame, cause);
    return !frame->buf[0] || picture_decoder_describe(decoder->pictures, frame, cause) ? decoded
                                                                                       : DECODED_FAILURE;
}

Decoded decoder_receive(Decoder *decoder, AVFrame *frame, Error *cause)
{
    const Decoded decoded = decoder->pictures ? receive_picture(decoder, frame, cause)
                            : decoder->device ? receive_from_device(decoder, frame, cause)
                                              : receive_libav(decoder, frame, cause);
    if (frame->buf[0] && !picture_size_check(frame->width, frame->height, cause))
        return DECODED_FAILURE;
    return decoded;
}
