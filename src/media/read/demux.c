#include "media/read/demux.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>

#include "base/memory.h"

enum { BUFFER_BYTES = 1 << 16, PIPE_BYTES = 1 << 20, POLL_MILLISECONDS = 100 };

static int is_interrupted(void *context)
{
    Input *input = context;
    if (input->media->interrupted && input->media->interrupted(input->media->interrupt_context))
        input->failure = ECANCELED;
    return input->failure == ECANCELED;
}

static int read_bytes(void *context, uint8_t *buffer, int size)
{
    Input *input = context;
    while (!input->failure && !is_interrupted(input)) {
        struct pollfd wait = {.fd = input->fd, .events = POLLIN};
        if (!input->seekable && poll(&wait, 1, POLL_MILLISECONDS) <= 0)
            continue;
        const ssize_t count = read(input->fd, buffer, size);
        if (count >= 0)
            return count ? (int)count : AVERROR_EOF;
        if (errno != EINTR && errno != EAGAIN)
            input->failure = errno;
    }
    return AVERROR(input->failure);
}

static int64_t seek_bytes(void *context, int64_t offset, int whence)
{
    const Input *input = context;
    struct stat status;
    if (whence & AVSEEK_SIZE)
        return fstat(input->fd, &status) ? AVERROR(errno) : status.st_size;
    const off_t place = lseek(input->fd, offset, whence & ~AVSEEK_FORCE);
    return place < 0 ? AVERROR(errno) : place;
}

static bool check(Input *input, int code, const char *what, Error *error)
{
    if (input->failure == ECANCELED)
        return FAIL_WITH(error, STATUS_INTERRUPTED, "interrupted");
    if (input->failure)
        return FAIL(error, "%s", strerror(input->failure));
    return libav_check(code, &input->complaint, what, error);
}

/* Our own I/O, so that a name is never taken for a URL, and a silent pipe can be interrupted. */
static bool open_bytes(Input *input, const char *path, Error *error)
{
    /* O_NONBLOCK: a FIFO waits for its writer in poll(), not here. */
    input->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                  : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status)) {
        const int code = errno;
        return FAIL(error, "%s%s", strerror(code),
                    code == ENOENT && media_is_pattern(path) ? " (for numbered files, add --sequence)" : "");
    }
    input->seekable = S_ISREG(status.st_mode) && lseek(input->fd, 0, SEEK_CUR) == 0;
    if (S_ISFIFO(status.st_mode))
        fcntl(input->fd, F_SETPIPE_SZ, PIPE_BYTES);
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        input->io = avio_alloc_context(buffer, BUFFER_BYTES, 0, input, read_bytes, NULL,
                                       input->seekable ? seek_bytes : NULL);
    if (!input->io)
        av_free(buffer);
    input->format->pb = input->io;
    input->format->flags |= AVFMT_FLAG_CUSTOM_IO;
    return libav_had_memory(input->io, error);
}

static bool probe(Input *input, const char *path, const AVInputFormat **container, Error *error)
{
    avio_r8(input->io);
    if (avio_feof(input->io))
        return check(input, 0, "", error) && FAIL(error, "the input is empty");
    avio_seek(input->io, 0, SEEK_SET);
    /* Only the extension is a hint: libav would take % or * in the rest for a pattern. */
    const char *extension = strrchr(av_basename(path), '.');
    const int code = av_probe_input_buffer2(
        input->io, container, input->seekable && extension ? extension : "", input->format, 0, 0);
    return check(input, 0, "", error) &&
           (code >= 0 || FAIL(error, "not a video or a picture in any known format"));
}

static bool choose_container(Input *input, const char *path, const InputValues *values,
                             const AVInputFormat **container, AVDictionary **options, Error *error)
{
    const bool sequence = values && input->media->sequence && media_is_pattern(path);
    const bool raw = values && values->raw.width;
    char text[32];
    if (values && values->rate.num) {
        snprintf(text, sizeof text, "%d/%d", values->rate.num, values->rate.den);
        av_dict_set(options, "framerate", text, 0);
    }
    av_dict_set(options, "pattern_type", sequence ? "sequence" : "none", 0);
    if (raw) {
        snprintf(text, sizeof text, "%dx%d", values->raw.width, values->raw.height);
        av_dict_set(options, "video_size", text, 0);
        av_dict_set(options, "pixel_format", av_get_pix_fmt_name(values->raw.format), 0);
        input->format->video_codec_id = AV_CODEC_ID_RAWVIDEO;
        *container = av_find_input_format("rawvideo");
        if (!picture_size_check(values->raw.width, values->raw.height, error))
            return false;
    }
    if (!sequence)
        return open_bytes(input, path, error) && (raw || probe(input, path, container, error));
    *container = av_find_input_format("image2");
    input->seekable = true;
    if (!pattern_scan(path, input->media->start_number, &input->numbers, error))
        return false;
    av_dict_set_int(options, "start_number", input->numbers.first, 0);
    return true;
}

static bool open_container(Input *input, const char *path, const InputValues *values, Error *error)
{
    const AVInputFormat *container = NULL;
    AVDictionary *options = NULL;
    char *url = NULL;
    if (choose_container(input, path, values, &container, &options, error))
        url = input->numbers.count ? pattern_url(path, error) : memory_printf(error, "file:%s", path);
    const bool opened = url && check(input, avformat_open_input(&input->format, url, container, &options),
                                     "cannot read it", error);
    av_dict_free(&options);
    free(url);
    return opened;
}

static bool check_sizes(const AVFormatContext *format, Error *error)
{
    for (unsigned i = 0; i < format->nb_streams; i++) {
        const AVStream *stream = format->streams[i];
        if (!(stream->disposition & AV_DISPOSITION_ATTACHED_PIC) &&
            !picture_size_check(stream->codecpar->width, stream->codecpar->height, error))
            return false;
    }
    return true;
}

static bool find_streams(Input *input, Error *error)
{
    AVFormatContext *format = input->format;
    /* These state their rate; measuring it would hold back the first frames of a pipe. */
    if (!input->seekable && name_in(format->iformat->name, "nut,matroska,yuv4mpegpipe,rawvideo"))
        format->fps_probe_size = 0;
    input->packets_end = input->io ? avio_tell(input->io) : 0;
    if (!check_sizes(format, error) ||
        !check(input, avformat_find_stream_info(format, NULL), "cannot read it", error))
        return false;
    input->stream_count = format->nb_streams;
    input->clocks = memory_new(format->nb_streams + 1, sizeof *input->clocks, error);
    return input->clocks != NULL;
}

Input *input_open(const char *path, const MediaOptions *media, const InputValues *values, Error *error)
{
    Input *input = memory_new(1, sizeof *input, error);
    if (!input)
        return NULL;
    *input =
        (Input){.media = media, .complaint = COMPLAINT_NONE, .fd = -1, .format = avformat_alloc_context()};
    if (input->format) {
        input->format->opaque = &input->complaint;
        input->format->interrupt_callback = (AVIOInterruptCB){is_interrupted, input};
        /* A playlist may name other files, but nothing else. Nested demuxers inherit this. */
        input->format->protocol_whitelist = av_strdup("file");
    }
    if (libav_had_memory(input->format && input->format->protocol_whitelist, error) &&
        open_container(input, path, values, error) && find_streams(input, error))
        return input;
    input_close(input);
    return NULL;
}

void input_close(Input *input)
{
    if (!input)
        return;
    avformat_close_input(&input->format);
    if (input->io)
        av_freep((void *)&input->io->buffer);
    avio_context_free(&input->io);
    if (input->fd >= 0)
        close(input->fd);
    free(input->clocks);
    free(input);
}

bool input_is_pictures(const Input *input)
{
    const char *name = input->format->iformat->name;
    return !strcmp(name, "image2") || strstr(name, "_pipe");
}

bool input_is_untimed(const Input *input)
{
    const AVInputFormat *container = input->format->iformat;
    return !input_is_pictures(input) &&
           ((container->flags & AVFMT_NOTIMESTAMPS) || name_in(container->name, "h264,hevc,mjpeg"));
}

/*
 * The first stream to jump back sets the new offset, and the others take the same, so that they stay in
 * step.
 */
static void mend_discontinuity(Input *input, AVPacket *packet)
{
    const AVStream *stream = input->format->streams[packet->stream_index];
    StreamClock *clock = &input->clocks[packet->stream_index];
    if (packet->dts == AV_NOPTS_VALUE)
        return;
    const int64_t time = av_rescale_q(packet->dts, stream->time_base, AV_TIME_BASE_Q);
    if (clock->started && time + clock->offset < clock->next - AV_TIME_BASE / 2) {
        if (clock->offset == input->latest_offset)
            input->latest_offset = clock->next - time;
        clock->offset = input->latest_offset;
    } else if (!clock->started) {
        clock->offset = input->latest_offset;
    }
    clock->started = true;
    clock->next = time + clock->offset + av_rescale_q(packet->duration, stream->time_base, AV_TIME_BASE_Q);
    shift_times(packet, av_rescale_q(clock->offset, AV_TIME_BASE_Q, stream->time_base));
}

/* Each demuxer has its own way of passing over a packet that the end of the input has cut short. */
static bool is_cut_short(Input *input, const AVPacket *packet)
{
    const char *container = input->format->iformat->name;
    if (!input->io || !input->io->eof_reached || (input->format->iformat->flags & AVFMT_TS_DISCONT))
        return false;
    if (packet)
        return (packet->flags & AV_PKT_FLAG_CORRUPT) ||
               (name_in(container, "nut") && input->packets_end == avio_tell(input->io));
    return complaint_mentions(&input->complaint, "ended prematurely") ||
           complaint_mentions(&input->complaint, "partial file") ||
           (name_in(container, "yuv4mpegpipe") && avio_tell(input->io) > input->packets_end);
}

bool input_read(Input *input, AVPacket *packet, bool *ended, Error *error)
{
    const int code = av_read_frame(input->format, packet);
    *ended = code == AVERROR_EOF;
    if (code >= 0)
        input->packets_end = packet->pos + packet->size;
    if (!input->failure && is_cut_short(input, code < 0 ? NULL : packet)) {
        av_packet_unref(packet);
        const bool needs_seeking = !input->seekable && name_in(input->format->iformat->name, "mov");
        return FAIL(error, "%s",
                    needs_seeking ? "this MP4 cannot be read from a pipe: give it as a file"
                                  : "the input is cut short: it ends in the middle of a frame");
    }
    if (code < 0)
        return check(input, *ended ? 0 : code, "cannot read it", error);
    if (!input->io || !input->io->eof_reached)
        complaint_clear(&input->complaint);
    if ((input->format->iformat->flags & AVFMT_TS_DISCONT) &&
        (unsigned)packet->stream_index < input->stream_count)
        mend_discontinuity(input, packet);
    return true;
}

bool input_seek(Input *input, int stream, int64_t pts)
{
    memset(input->clocks, 0, input->stream_count * sizeof *input->clocks);
    input->latest_offset = 0;
    complaint_clear(&input->complaint);
    return input->seekable && av_seek_frame(input->format, stream, pts, AVSEEK_FLAG_BACKWARD) >= 0;
}
