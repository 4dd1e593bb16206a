#include "media/read/decoder.h"

#include "base/memory.h"
#include "media/picture/png_codec.h"

struct Decoder {
    AVCodecContext *context; /* NULL for libpng */
    LibavLog log;
    AVPacket *packet;
    bool has_packet, ended;
};

static const AVCodec *find_codec(const AVStream *stream)
{
    /* libav's own decoders for WebM pass over its alpha channel. */
    const enum AVCodecID id = stream->codecpar->codec_id;
    const AVCodec *codec = NULL;
    if ((id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) &&
        av_dict_get(stream->metadata, "alpha_mode", NULL, 0))
        codec = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return codec ? codec : avcodec_find_decoder(id);
}

static bool open_context(Decoder *decoder, const Demuxer *demuxer, const AVStream *stream, Error *error)
{
    const MediaOptions *media = demuxer->media;
    const AVCodec *codec = find_codec(stream);
    if (!codec)
        return FAIL(error, "this FFmpeg has no decoder for %s", avcodec_get_name(stream->codecpar->codec_id));
    if (!picture_size_check(stream->codecpar->width, stream->codecpar->height, error))
        return false;
    AVCodecContext *context = decoder->context = avcodec_alloc_context3(codec);
    if (!libav_had_memory(context && avcodec_parameters_to_context(context, stream->codecpar) >= 0, error))
        return false;
    context->opaque = &decoder->log;
    context->pkt_timebase = stream->time_base;
    context->thread_count = FFMIN(media->threads, MOST_FRAME_THREADS);
    context->err_recognition = AV_EF_CRCCHECK | (media->strict ? AV_EF_EXPLODE : 0);
    if (media->exact) {
        context->flags |= AV_CODEC_FLAG_BITEXACT;
        context->idct_algo = FF_IDCT_SIMPLE;
    }
    return libav_check(avcodec_open2(context, codec, NULL), &decoder->log, "cannot decode it", error);
}

Decoder *decoder_open(const Demuxer *demuxer, const AVStream *stream, Error *error)
{
    Decoder *decoder = memory_new(1, sizeof *decoder, error);
    if (!decoder)
        return NULL;
    *decoder = (Decoder){.log = LIBAV_LOG_EMPTY, .packet = av_packet_alloc()};
    const bool png = stream->codecpar->codec_id == AV_CODEC_ID_PNG && demuxer_is_pictures(demuxer);
    if (libav_had_memory(decoder->packet, error) && (png || open_context(decoder, demuxer, stream, error)))
        return decoder;
    decoder_close(decoder);
    return NULL;
}

void decoder_close(Decoder *decoder)
{
    if (!decoder)
        return;
    avcodec_free_context(&decoder->context);
    av_packet_free(&decoder->packet);
    free(decoder);
}

void decoder_send(Decoder *decoder, AVPacket *packet)
{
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
    decoder->has_packet = decoder->ended = false;
}

static Decoded receive_png(Decoder *decoder, AVFrame *frame, Error *cause)
{
    if (decoder->ended || !decoder->has_packet)
        return decoder->ended ? DECODED_END : DECODED_NOTHING;
    decoder->has_packet = false;
    frame->best_effort_timestamp = decoder->packet->pts;
    if (png_decode(decoder->packet, frame, cause))
        return DECODED_FRAME;
    av_frame_unref(frame);
    return DECODED_LOST;
}

static Decoded receive_libav(Decoder *decoder, AVFrame *frame, Error *cause)
{
    int code = 0;
    if (decoder->has_packet)
        code = avcodec_send_packet(decoder->context, decoder->ended ? NULL : decoder->packet);
    decoder->has_packet = code == AVERROR(EAGAIN);
    if (code >= 0 || decoder->has_packet)
        code = avcodec_receive_frame(decoder->context, frame);
    if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
        return code == AVERROR_EOF || decoder->ended ? DECODED_END : DECODED_NOTHING;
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

Decoded decoder_receive(Decoder *decoder, AVFrame *frame, Error *cause)
{
    const Decoded decoded =
        decoder->context ? receive_libav(decoder, frame, cause) : receive_png(decoder, frame, cause);
    if (frame->buf[0] && !picture_size_check(frame->width, frame->height, cause))
        return DECODED_FAILURE;
    return decoded;
}
