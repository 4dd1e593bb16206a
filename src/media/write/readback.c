#include "media/write/readback.h"

#include <stdio.h>

enum { BUFFER_BYTES = 1 << 12 };

static int read_memory(void *context, uint8_t *buffer, int size)
{
    Readback *readback = context;
    const int count = (int)FFMIN(size, readback->size - readback->position);
    if (count <= 0)
        return AVERROR_EOF;
    memcpy(buffer, readback->bytes + readback->position, count);
    readback->position += count;
    return count;
}

/* libav turns every other seek into one from the start. */
static int64_t seek_memory(void *context, int64_t offset, int whence)
{
    Readback *readback = context;
    if (whence & AVSEEK_SIZE)
        return readback->size;
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    readback->position = offset;
    return offset;
}

static bool open_format(Readback *readback, const AVOutputFormat *container)
{
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        readback->io = avio_alloc_context(buffer, BUFFER_BYTES, 0, readback, read_memory, NULL, seek_memory);
    if (!readback->io) {
        av_free(buffer);
        return false;
    }
    readback->format = avformat_alloc_context();
    if (!readback->format)
        return false;
    readback->format->pb = readback->io;
    readback->format->flags |= AVFMT_FLAG_CUSTOM_IO;
    /* Without a demuxer of the muxer's name, libav tells the format by the bytes. */
    const char *name = name_in(container->name, PROGRAM_STREAM_FAMILY) ? "mpeg" : container->name;
    return avformat_open_input(&readback->format, "", av_find_input_format(name), NULL) >= 0;
}

static bool decode(const AVStream *stream, const AVPacket *packet, AVFrame *frame)
{
    const AVCodec *codec = avcodec_find_decoder(stream->codecpar->codec_id);
    AVCodecContext *decoder = codec ? avcodec_alloc_context3(codec) : NULL;
    bool decoded = decoder && avcodec_parameters_to_context(decoder, stream->codecpar) >= 0 &&
                   avcodec_open2(decoder, codec, NULL) >= 0 && avcodec_send_packet(decoder, packet) >= 0;
    if (decoded && avcodec_receive_frame(decoder, frame) < 0)
        decoded = avcodec_send_packet(decoder, NULL) >= 0 && avcodec_receive_frame(decoder, frame) >= 0;
    avcodec_free_context(&decoder);
    return decoded;
}

void readback_open(Readback *readback, const AVOutputFormat *container, const uint8_t *bytes, int size)
{
    *readback = (Readback){.frame = av_frame_alloc(), .bytes = bytes, .size = size};
    if (!bytes || !readback->frame || !open_format(readback, container))
        return;
    AVFormatContext *format = readback->format;
    if (name_in(container->name, "yuv4mpegpipe")) {
        readback->video = format->streams[0];
        return;
    }
    /* Only this turns MXF's display aspect into a pixel aspect. Elsewhere it would just decode the frame
     * twice. */
    if (name_in(format->iformat->name, "mxf") && avformat_find_stream_info(format, NULL) < 0)
        return;
    AVPacket *packet = av_packet_alloc();
    while (packet && !readback->video && av_read_frame(format, packet) >= 0) {
        AVStream *stream = format->streams[packet->stream_index];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && decode(stream, packet, readback->frame))
            readback->video = stream;
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
}

void readback_release(Readback *readback)
{
    avformat_close_input(&readback->format);
    if (readback->io)
        av_freep((void *)&readback->io->buffer);
    avio_context_free(&readback->io);
    av_frame_free(&readback->frame);
}
