#include "media/write/trim.h"

TimeSpan packet_span(const AVPacket *packet, const AVStream *stream)
{
    const int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (time == AV_NOPTS_VALUE)
        return (TimeSpan){INT64_MIN, INT64_MIN + 1};
    return (TimeSpan){microseconds(time, stream->time_base),
                      microseconds(av_sat_add64(time, FFMAX(packet->duration, 1)), stream->time_base)};
}

bool trim_admit(TimeSpan window, AVPacket *packet, const AVStream *stream)
{
    const TimeSpan span = packet_span(packet, stream);
    const TimeSpan inside = {FFMAX(span.start, window.start), FFMIN(span.end, window.end)};
    if (span.end <= window.start || span.start >= window.end)
        return false;
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE &&
        (inside.start != span.start || inside.end != span.end)) {
        packet->pts = packet->dts = av_rescale_q(inside.start, AV_TIME_BASE_Q, stream->time_base);
        packet->duration = av_rescale_q(inside.end - inside.start, AV_TIME_BASE_Q, stream->time_base);
    }
    return true;
}
