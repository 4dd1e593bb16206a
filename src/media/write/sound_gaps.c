#include "media/write/sound_gaps.h"

#include "media/write/cadence.h"

/* Less is the rounding or the jitter of timestamps, and more a wrong one. */
enum { SHORTEST_GAP_MILLISECONDS = 20, LONGEST_GAP_SECONDS = 6 * 3600, PACKET_SAMPLES = 1024 };

bool sound_is_counted(const AVOutputFormat *container, const AVStream *stream)
{
    const AVCodecParameters *codec = stream->codecpar;
    return name_in(container->name, COUNTING_CONTAINERS ",avi") && codec->sample_rate > 0 &&
           codec->ch_layout.nb_channels > 0 &&
           name_in(avcodec_get_name(codec->codec_id),
                   "pcm_u8,pcm_s16le,pcm_s24le,pcm_s32le,pcm_f32le,pcm_f64le");
}

static int sample_bytes(const AVCodecParameters *codec)
{
    return av_get_bits_per_sample(codec->codec_id) / 8 * codec->ch_layout.nb_channels;
}

static bool write_silence(const AVStream *stream, int64_t start, int count, PacketSink sink, Error *error)
{
    const AVCodecParameters *codec = stream->codecpar;
    const AVRational sample = {1, codec->sample_rate};
    AVPacket *packet = av_packet_alloc();
    bool written = libav_had_memory(packet && av_new_packet(packet, count * sample_bytes(codec)) >= 0, error);
    if (written) {
        memset(packet->data, codec->codec_id == AV_CODEC_ID_PCM_U8 ? 128 : 0, packet->size);
        packet->pts = packet->dts = av_rescale_q(start, sample, stream->time_base);
        packet->duration = av_rescale_q(count, sample, stream->time_base);
        packet->flags = AV_PKT_FLAG_KEY;
        written = sink.take(sink.context, packet, error);
    }
    av_packet_free(&packet);
    return written;
}

bool sound_fill_gap(const AVStream *stream, const AVPacket *packet, int64_t *samples, PacketSink sink,
                    Error *error)
{
    const int64_t rate = stream->codecpar->sample_rate;
    const int64_t due = packet->pts == AV_NOPTS_VALUE
                            ? *samples
                            : av_rescale_q(packet->pts, stream->time_base, (AVRational){1, (int)rate});
    const int64_t gap = av_sat_sub64(due, *samples);
    if (gap > LONGEST_GAP_SECONDS * rate)
        return FAIL(error, "it cannot hold so long a pause in the sound: choose Matroska or MP4");
    while (gap > rate * SHORTEST_GAP_MILLISECONDS / 1000 && *samples < due) {
        const int count = (int)FFMIN(due - *samples, PACKET_SAMPLES);
        if (!write_silence(stream, *samples, count, sink, error))
            return false;
        *samples += count;
    }
    *samples += packet->size / sample_bytes(stream->codecpar);
    return true;
}
