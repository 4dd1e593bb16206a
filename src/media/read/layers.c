#include "media/read/layers.h"

/* The first two bytes of a NAL unit: H.264, 7.3.1 and table 7-1; H.265, 7.3.1.2. */
static bool unit_is_second_layer(enum AVCodecID codec, const uint8_t *unit)
{
    enum { H264_SLICE_EXTENSION = 20, HEVC_LAST_SLICE_TYPE = 31 };
    if (codec == AV_CODEC_ID_H264)
        return (unit[0] & 31) == H264_SLICE_EXTENSION;
    const int layer = (unit[0] & 1) << 5 | unit[1] >> 3;
    return layer && unit[0] >> 1 <= HEVC_LAST_SLICE_TYPE;
}

/* ISO/IEC 14496-15 puts a length of this many bytes before each unit. 0 where start codes part them. */
static int length_bytes(const AVCodecParameters *codec)
{
    const int at = codec->codec_id == AV_CODEC_ID_H264 ? 4 : 21;
    return codec->extradata_size > at && codec->extradata[0] == 1 ? (codec->extradata[at] & 3) + 1 : 0;
}

bool packet_has_second_layer(const AVCodecParameters *codec, const AVPacket *packet)
{
    if (codec->codec_id != AV_CODEC_ID_H264 && codec->codec_id != AV_CODEC_ID_HEVC)
        return false;
    const int prefix = length_bytes(codec);
    const uint8_t *end = packet->data + packet->size;
    for (const uint8_t *at = packet->data; end - at > prefix + 2;) {
        int64_t length = 0;
        for (int i = 0; i < prefix; i++)
            length = length << 8 | *at++;
        if (!prefix) {
            const uint8_t *code = memmem(at, end - at, "\0\0\1", 3);
            at = code ? code + 3 : end;
        }
        if (end - at < FFMAX(length, 2))
            return false;
        if (unit_is_second_layer(codec->codec_id, at))
            return true;
        at += length;
    }
    return false;
}
