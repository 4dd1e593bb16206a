#include "media/write/sound_sync.h"

#include <libavcodec/ac3_parser.h>
#include <libavcodec/adts_parser.h>
#include <libavutil/intreadwrite.h>

/* In MPEG audio the masks take in the layer. `most_bytes` is past the longest frame. */
static const struct {
    enum AVCodecID codec;
    uint16_t mask, word;
    int most_bytes;
} frame_forms[] = {
    {AV_CODEC_ID_MP1, 0xffe6, 0xffe6, 4096},       {AV_CODEC_ID_MP2, 0xffe6, 0xffe4, 4096},
    {AV_CODEC_ID_MP3, 0xffe6, 0xffe2, 4096},       {AV_CODEC_ID_DTS, 0xffff, 0x7ffe, 65536},
    {AV_CODEC_ID_AAC_LATM, 0xffe0, 0x56e0, 16384},
};

/* Some encoders put zeros between frames, and decoders pass over them. */
static int skip_padding(const AVPacket *packet, int at)
{
    while (at < packet->size && !packet->data[at])
        at++;
    return at;
}

/* MP4's muxer reads every header, and a packet of E-AC-3 may hold several. The file's last frame may be cut.
 */
static SoundSync ac3_sync(const AVPacket *packet)
{
    enum { HEADER_BYTES = 7 };
    uint8_t version = 0;
    uint16_t size = 0;
    for (int at = skip_padding(packet, 0); at + HEADER_BYTES <= packet->size;
         at = skip_padding(packet, at + size))
        if (av_ac3_parse_header(packet->data + at, HEADER_BYTES, &version, &size) < 0 || !size)
            return SYNC_USELESS;
    return SYNC_GOOD;
}

/* Muxers that strip ADTS headers fail on a bad one, and on several blocks with checksums. */
static SoundSync adts_sync(const AVPacket *packet)
{
    enum { HAS_NO_CHECKSUM = 1, CHECKSUM_BYTES = 2, MOST_BYTES = 8191 };
    uint32_t samples = 0;
    uint8_t blocks = 0;
    if (packet->size <= AV_AAC_ADTS_HEADER_SIZE + CHECKSUM_BYTES ||
        av_adts_header_parse(packet->data, &samples, &blocks) < 0 ||
        (blocks > 1 && !(packet->data[1] & HAS_NO_CHECKSUM)))
        return SYNC_USELESS;
    return packet->size <= MOST_BYTES ? SYNC_GOOD : SYNC_BAD;
}

SoundSync sound_sync(const AVCodecParameters *codec, const AVPacket *packet)
{
    if (codec->codec_id == AV_CODEC_ID_AAC && !codec->extradata_size)
        return adts_sync(packet);
    if (codec->codec_id == AV_CODEC_ID_AC3 || codec->codec_id == AV_CODEC_ID_EAC3)
        return ac3_sync(packet);
    const int at = skip_padding(packet, 0);
    const int size = packet->size - at;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(frame_forms); i++)
        if (frame_forms[i].codec == codec->codec_id)
            return size >= 2 && size <= frame_forms[i].most_bytes &&
                           (AV_RB16(packet->data + at) & frame_forms[i].mask) == frame_forms[i].word
                       ? SYNC_GOOD
                       : SYNC_BAD;
    return SYNC_UNKNOWN;
}
