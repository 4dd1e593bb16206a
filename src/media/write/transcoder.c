#include "media/write/transcoder.h"

#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>

#include "base/memory.h"
#include "media/compat.h"

enum { BITS_PER_CHANNEL = 128000, MOST_BITS = 384000, PCM_FRAME_SAMPLES = 1024, SUBTITLE_BYTES = 1 << 16 };

struct Transcoder {
    AVCodecContext *decoder, *encoder;
    AVPacket *packet;
    AVFrame *decoded, *converted;
    SwrContext *resampler;
    AVAudioFifo *waiting; /* samples that do not yet fill one of the encoder's frames */
    int64_t next_pts;     /* of the first of those */
    int64_t damage;
    int sample_rate; /* the one that is asked for, or 0 */
};

/* The source's own, else the lowest above it, else the highest. */
static int choose_sample_rate(const AVCodec *codec, int wanted)
{
    const int *rates = encoder_sample_rates(codec);
    int best = rates ? *rates : wanted;
    for (; rates && *rates; rates++)
        if (best < wanted ? *rates > best : *rates >= wanted && *rates < best)
            best = *rates;
    return best;
}

/* The first that is wide enough, else the last. */
static enum AVSampleFormat choose_sample_format(const AVCodec *codec, enum AVSampleFormat source)
{
    const enum AVSampleFormat *format = encoder_sample_formats(codec);
    while (format[1] != AV_SAMPLE_FMT_NONE &&
           av_get_bytes_per_sample(*format) < av_get_bytes_per_sample(source))
        format++;
    return *format;
}

static bool try_audio_encoder(Transcoder *transcoder, const AVCodec *codec, int flags,
                              const AVChannelLayout *layout)
{
    const AVCodecContext *decoder = transcoder->decoder;
    avcodec_free_context(&transcoder->encoder);
    AVCodecContext *encoder = transcoder->encoder = avcodec_alloc_context3(codec);
    if (!encoder || layout->order != AV_CHANNEL_ORDER_NATIVE)
        return false;
    encoder->flags = flags;
    encoder->ch_layout = *layout;
    encoder->sample_rate =
        choose_sample_rate(codec, transcoder->sample_rate ? transcoder->sample_rate : decoder->sample_rate);
    encoder->sample_fmt = choose_sample_format(codec, decoder->sample_fmt);
    encoder->time_base = (AVRational){1, encoder->sample_rate};
    encoder->bit_rate = layout->nb_channels > 2 ? MOST_BITS : layout->nb_channels * BITS_PER_CHANNEL;
    return avcodec_open2(encoder, codec, NULL) >= 0;
}

static bool open_audio(Transcoder *transcoder, const AVCodec *codec, int flags, Error *error)
{
    AVChannelLayout usual = {0};
    av_channel_layout_default(&usual, transcoder->decoder->ch_layout.nb_channels);
    if (transcoder->decoder->sample_rate <= 0 ||
        (!try_audio_encoder(transcoder, codec, flags, &transcoder->decoder->ch_layout) &&
         !try_audio_encoder(transcoder, codec, flags, &usual)))
        return FAIL(error, "%s cannot encode this sound", codec->name);
    const AVCodecContext *encoder = transcoder->encoder;
    transcoder->resampler = swr_alloc();
    transcoder->waiting = av_audio_fifo_alloc(encoder->sample_fmt, encoder->ch_layout.nb_channels, 1);
    return libav_had_memory(transcoder->resampler && transcoder->waiting, error);
}

static bool open_subtitles(Transcoder *transcoder, const AVCodec *codec, int flags, Error *error)
{
    const AVCodecContext *decoder = transcoder->decoder;
    AVCodecContext *encoder = transcoder->encoder = avcodec_alloc_context3(codec);
    if (!libav_had_memory(encoder, error))
        return false;
    encoder->flags = flags;
    encoder->time_base = (AVRational){1, 1000};
    if (decoder->subtitle_header) {
        encoder->subtitle_header =
            (uint8_t *)av_strndup((char *)decoder->subtitle_header, decoder->subtitle_header_size);
        encoder->subtitle_header_size =
            encoder->subtitle_header ? (int)strlen((char *)encoder->subtitle_header) : 0;
    }
    return libav_check(avcodec_open2(encoder, codec, NULL), NULL, codec->name, error);
}

static bool open_codecs(Transcoder *transcoder, const AVStream *from, const AVCodec *codec, int flags,
                        Error *error)
{
    const AVCodec *reading = avcodec_find_decoder(from->codecpar->codec_id);
    if (!reading)
        return FAIL(error, "there is no decoder");
    AVCodecContext *decoder = transcoder->decoder = avcodec_alloc_context3(reading);
    if (!libav_had_memory(decoder && avcodec_parameters_to_context(decoder, from->codecpar) >= 0, error))
        return false;
    decoder->pkt_timebase = from->time_base;
    decoder->flags = flags & AV_CODEC_FLAG_BITEXACT;
    return libav_check(avcodec_open2(decoder, reading, NULL), NULL, reading->name, error) &&
           (codec->type == AVMEDIA_TYPE_AUDIO ? open_audio : open_subtitles)(transcoder, codec, flags, error);
}

Transcoder *transcoder_open(const AVStream *from, const AVCodec *codec, int flags, int sample_rate,
                            AVStream *to, Error *error)
{
    Transcoder *transcoder = memory_new(1, sizeof *transcoder, error);
    if (!transcoder)
        return NULL;
    *transcoder = (Transcoder){.packet = av_packet_alloc(),
                               .decoded = av_frame_alloc(),
                               .converted = av_frame_alloc(),
                               .next_pts = AV_NOPTS_VALUE,
                               .sample_rate = sample_rate};
    if (libav_had_memory(transcoder->packet && transcoder->decoded && transcoder->converted, error) &&
        open_codecs(transcoder, from, codec, flags, error) &&
        libav_had_memory(avcodec_parameters_from_context(to->codecpar, transcoder->encoder) >= 0, error)) {
        to->time_base = transcoder->encoder->time_base;
        return transcoder;
    }
    transcoder_close(transcoder);
    return NULL;
}

void transcoder_close(Transcoder *transcoder)
{
    if (!transcoder)
        return;
    avcodec_free_context(&transcoder->decoder);
    avcodec_free_context(&transcoder->encoder);
    av_packet_free(&transcoder->packet);
    av_frame_free(&transcoder->decoded);
    av_frame_free(&transcoder->converted);
    swr_free(&transcoder->resampler);
    av_audio_fifo_free(transcoder->waiting);
    free(transcoder);
}

int64_t transcoder_damage(const Transcoder *transcoder)
{
    return transcoder->damage;
}

static AVFrame *empty_frame(const Transcoder *transcoder)
{
    AVFrame *frame = transcoder->converted;
    av_frame_unref(frame);
    frame->format = transcoder->encoder->sample_fmt;
    frame->sample_rate = transcoder->encoder->sample_rate;
    frame->ch_layout = transcoder->encoder->ch_layout;
    return frame;
}

/* Sound runs on from sample to sample, unless its timestamps say that some is missing. */
static void follow_clock(Transcoder *transcoder, const AVFrame *decoded)
{
    const AVCodecContext *encoder = transcoder->encoder;
    if (decoded->pts == AV_NOPTS_VALUE) {
        transcoder->next_pts = transcoder->next_pts == AV_NOPTS_VALUE ? 0 : transcoder->next_pts;
        return;
    }
    const int64_t stated = av_rescale_q(decoded->pts, transcoder->decoder->pkt_timebase, encoder->time_base) -
                           av_audio_fifo_size(transcoder->waiting);
    if (transcoder->next_pts == AV_NOPTS_VALUE || stated > transcoder->next_pts + encoder->sample_rate / 50)
        transcoder->next_pts = stated;
}

/* A NULL frame drains the resampler. */
static bool resample(Transcoder *transcoder, AVFrame *decoded, Error *error)
{
    if (!decoded && !swr_is_initialized(transcoder->resampler))
        return true;
    if (decoded && decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
    AVFrame *frame = empty_frame(transcoder);
    int code = swr_convert_frame(transcoder->resampler, frame, decoded);
    if (code == AVERROR_INPUT_CHANGED) {
        swr_close(transcoder->resampler);
        code = swr_convert_frame(transcoder->resampler, frame, decoded);
    }
    if (code >= 0 && frame->nb_samples)
        code = av_audio_fifo_write(transcoder->waiting, (void **)frame->extended_data, frame->nb_samples);
    return libav_check(code, NULL, "cannot convert the sound", error);
}

static bool encode_waiting(Transcoder *transcoder, bool all, PacketSink sink, Error *error)
{
    const int whole = transcoder->encoder->frame_size ? transcoder->encoder->frame_size : PCM_FRAME_SAMPLES;
    while (av_audio_fifo_size(transcoder->waiting) >= (all ? 1 : whole)) {
        AVFrame *frame = empty_frame(transcoder);
        frame->nb_samples = FFMIN(whole, av_audio_fifo_size(transcoder->waiting));
        frame->pts = transcoder->next_pts;
        transcoder->next_pts += frame->nb_samples;
        if (!libav_had_memory(av_frame_get_buffer(frame, 0) >= 0, error))
            return false;
        av_audio_fifo_read(transcoder->waiting, (void **)frame->extended_data, frame->nb_samples);
        if (!libav_encode(transcoder->encoder, frame, transcoder->packet, sink, error))
            return false;
    }
    return !all || libav_encode(transcoder->encoder, NULL, transcoder->packet, sink, error);
}

static bool run_audio(Transcoder *transcoder, const AVPacket *packet, PacketSink sink, Error *error)
{
    int code = avcodec_send_packet(transcoder->decoder, packet);
    while (code >= 0 && (code = avcodec_receive_frame(transcoder->decoder, transcoder->decoded)) >= 0) {
        follow_clock(transcoder, transcoder->decoded);
        if (!resample(transcoder, transcoder->decoded, error) ||
            !encode_waiting(transcoder, false, sink, error))
            return false;
    }
    transcoder->damage += code != AVERROR(EAGAIN) && code != AVERROR_EOF;
    return packet || (resample(transcoder, NULL, error) && encode_waiting(transcoder, true, sink, error));
}

static bool run_subtitle(Transcoder *transcoder, const AVPacket *packet, PacketSink sink, Error *error)
{
    AVPacket *made = transcoder->packet;
    AVPacket given = *packet; /* FFmpeg 5.1 asks for one that it could change, but does not */
    AVSubtitle subtitle = {0};
    int decoded = 0;
    transcoder->damage += avcodec_decode_subtitle2(transcoder->decoder, &subtitle, &decoded, &given) < 0;
    av_packet_unref(made);
    int size = decoded && subtitle.num_rects ? av_new_packet(made, SUBTITLE_BYTES) : 0;
    if (made->size)
        size = avcodec_encode_subtitle(transcoder->encoder, made->data, made->size, &subtitle);
    avsubtitle_free(&subtitle);
    transcoder->damage += size < 0;
    if (size <= 0)
        return libav_had_memory(size != AVERROR(ENOMEM), error);
    av_shrink_packet(made, size);
    made->pts = made->dts = packet->pts;
    made->duration = packet->duration;
    made->flags = AV_PKT_FLAG_KEY;
    av_packet_rescale_ts(made, transcoder->decoder->pkt_timebase, transcoder->encoder->time_base);
    return sink.take(sink.context, made, error);
}

bool transcoder_run(Transcoder *transcoder, const AVPacket *packet, PacketSink sink, Error *error)
{
    if (packet && !packet->size)
        return true;
    if (transcoder->resampler)
        return run_audio(transcoder, packet, sink, error);
    return !packet || run_subtitle(transcoder, packet, sink, error);
}
