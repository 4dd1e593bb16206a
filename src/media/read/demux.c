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
    Demuxer *demuxer = context;
    if (demuxer->media->interrupted && demuxer->media->interrupted(demuxer->media->interrupt_context))
        demuxer->failure = ECANCELED;
    return demuxer->failure == ECANCELED;
}

static int read_bytes(void *context, uint8_t *buffer, int size)
{
    Demuxer *demuxer = context;
    while (!demuxer->failure && !is_interrupted(demuxer)) {
        struct pollfd wait = {.fd = demuxer->fd, .events = POLLIN};
        if (!demuxer->seekable && poll(&wait, 1, POLL_MILLISECONDS) <= 0)
            continue;
        const ssize_t count = read(demuxer->fd, buffer, size);
        if (count >= 0)
            return count ? (int)count : AVERROR_EOF;
        if (errno != EINTR && errno != EAGAIN)
            demuxer->failure = errno;
    }
    return AVERROR(demuxer->failure);
}

static int64_t seek_bytes(void *context, int64_t offset, int whence)
{
    const Demuxer *demuxer = context;
    struct stat status;
    if (whence & AVSEEK_SIZE)
        return fstat(demuxer->fd, &status) ? AVERROR(errno) : status.st_size;
    const off_t place = lseek(demuxer->fd, offset, whence & ~AVSEEK_FORCE);
    return place < 0 ? AVERROR(errno) : place;
}

static bool check(Demuxer *demuxer, int code, const char *what, Error *error)
{
    if (demuxer->failure == ECANCELED)
        return FAIL_WITH(error, STATUS_INTERRUPTED, "interrupted");
    if (demuxer->failure)
        return FAIL(error, "%s", strerror(demuxer->failure));
    return libav_check(code, &demuxer->log, what, error);
}

/* Our own I/O, so that a name is never taken for a URL, and a silent pipe can be interrupted. */
static bool open_bytes(Demuxer *demuxer, const char *path, Error *error)
{
    /* O_NONBLOCK: a FIFO waits for its writer in poll(), not here. */
    demuxer->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                    : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (demuxer->fd < 0 || fstat(demuxer->fd, &status)) {
        const int code = errno;
        return FAIL(error, "%s%s", strerror(code),
                    code == ENOENT && media_is_pattern(path) ? " (for numbered files, add --sequence)" : "");
    }
    demuxer->seekable = S_ISREG(status.st_mode) && lseek(demuxer->fd, 0, SEEK_CUR) == 0;
    if (S_ISFIFO(status.st_mode))
        fcntl(demuxer->fd, F_SETPIPE_SZ, PIPE_BYTES);
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        demuxer->io = avio_alloc_context(buffer, BUFFER_BYTES, 0, demuxer, read_bytes, NULL,
                                         demuxer->seekable ? seek_bytes : NULL);
    if (!demuxer->io)
        av_free(buffer);
    demuxer->format->pb = demuxer->io;
    demuxer->format->flags |= AVFMT_FLAG_CUSTOM_IO;
    return libav_had_memory(demuxer->io, error);
}

static bool probe(Demuxer *demuxer, const char *path, const AVInputFormat **container, Error *error)
{
    avio_r8(demuxer->io);
    if (avio_feof(demuxer->io))
        return check(demuxer, 0, "", error) && FAIL(error, "the input is empty");
    avio_seek(demuxer->io, 0, SEEK_SET);
    /* Only the extension is a hint: libav would take % or * in the rest for a pattern. */
    const char *extension = strrchr(av_basename(path), '.');
    const int code = av_probe_input_buffer2(
        demuxer->io, container, demuxer->seekable && extension ? extension : "", demuxer->format, 0, 0);
    return check(demuxer, 0, "", error) &&
           (code >= 0 || FAIL(error, "not a video or a picture in any known format"));
}

static bool choose_container(Demuxer *demuxer, const char *path, const InputValues *values,
                             const AVInputFormat **container, AVDictionary **options, Error *error)
{
    const bool sequence = values && demuxer->media->sequence && media_is_pattern(path);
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
        demuxer->format->video_codec_id = AV_CODEC_ID_RAWVIDEO;
        *container = av_find_input_format("rawvideo");
        if (!picture_size_check(values->raw.width, values->raw.height, error))
            return false;
    }
    if (!sequence)
        return open_bytes(demuxer, path, error) && (raw || probe(demuxer, path, container, error));
    *container = av_find_input_format("image2");
    demuxer->seekable = true;
    if (!sequence_scan(path, demuxer->media->start_number, &demuxer->numbers, error))
        return false;
    av_dict_set_int(options, "start_number", demuxer->numbers.first, 0);
    return true;
}

static bool open_container(Demuxer *demuxer, const char *path, const InputValues *values, Error *error)
{
    const AVInputFormat *container = NULL;
    AVDictionary *options = NULL;
    char *url = NULL;
    if (choose_container(demuxer, path, values, &container, &options, error))
        url = demuxer->numbers.count ? sequence_url(path, error) : memory_printf(error, "file:%s", path);
    const bool opened = url && check(demuxer, avformat_open_input(&demuxer->format, url, container, &options),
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

static bool find_streams(Demuxer *demuxer, Error *error)
{
    AVFormatContext *format = demuxer->format;
    /* These state their rate; measuring it would hold back the first frames of a pipe. */
    if (!demuxer->seekable && name_in(format->iformat->name, "nut,matroska,yuv4mpegpipe,rawvideo"))
        format->fps_probe_size = 0;
    demuxer->packets_end = demuxer->io ? avio_tell(demuxer->io) : 0;
    if (!check_sizes(format, error) ||
        !check(demuxer, avformat_find_stream_info(format, NULL), "cannot read it", error))
        return false;
    demuxer->stream_count = format->nb_streams;
    demuxer->clocks = memory_new(format->nb_streams + 1, sizeof *demuxer->clocks, error);
    return demuxer->clocks != NULL;
}

Demuxer *demuxer_open(const char *path, const MediaOptions *media, const InputValues *values, Error *error)
{
    Demuxer *demuxer = memory_new(1, sizeof *demuxer, error);
    if (!demuxer)
        return NULL;
    *demuxer =
        (Demuxer){.media = media, .log = LIBAV_LOG_EMPTY, .fd = -1, .format = avformat_alloc_context()};
    if (demuxer->format) {
        demuxer->format->opaque = &demuxer->log;
        demuxer->format->interrupt_callback = (AVIOInterruptCB){is_interrupted, demuxer};
        /* A playlist may name other files, but nothing else. Nested demuxers inherit this. */
        demuxer->format->protocol_whitelist = av_strdup("file");
    }
    if (libav_had_memory(demuxer->format && demuxer->format->protocol_whitelist, error) &&
        open_container(demuxer, path, values, error) && find_streams(demuxer, error))
        return demuxer;
    demuxer_close(demuxer);
    return NULL;
}

void demuxer_close(Demuxer *demuxer)
{
    if (!demuxer)
        return;
    avformat_close_input(&demuxer->format);
    if (demuxer->io)
        av_freep((void *)&demuxer->io->buffer);
    avio_context_free(&demuxer->io);
    if (demuxer->fd >= 0)
        close(demuxer->fd);
    free(demuxer->clocks);
    free(demuxer);
}

bool demuxer_is_pictures(const Demuxer *demuxer)
{
    const char *name = demuxer->format->iformat->name;
    return !strcmp(name, "image2") || strstr(name, "_pipe");
}

bool demuxer_is_untimed(const Demuxer *demuxer)
{
    const AVInputFormat *container = demuxer->format->iformat;
    return !demuxer_is_pictures(demuxer) &&
           ((container->flags & AVFMT_NOTIMESTAMPS) || name_in(container->name, "h264,hevc,mjpeg"));
}

/*
 * The first stream to jump back sets the new offset, and the others take the same, so that they stay in
 * step.
 */
static void mend_discontinuity(Demuxer *demuxer, AVPacket *packet)
{
    const AVStream *stream = demuxer->format->streams[packet->stream_index];
    StreamClock *clock = &demuxer->clocks[packet->stream_index];
    if (packet->dts == AV_NOPTS_VALUE)
        return;
    const int64_t time = av_rescale_q(packet->dts, stream->time_base, AV_TIME_BASE_Q);
    if (clock->started && time + clock->offset < clock->next - AV_TIME_BASE / 2) {
        if (clock->offset == demuxer->latest_offset)
            demuxer->latest_offset = clock->next - time;
        clock->offset = demuxer->latest_offset;
    } else if (!clock->started) {
        clock->offset = demuxer->latest_offset;
    }
    clock->started = true;
    clock->next = time + clock->offset + av_rescale_q(packet->duration, stream->time_base, AV_TIME_BASE_Q);
    shift_times(packet, av_rescale_q(clock->offset, AV_TIME_BASE_Q, stream->time_base));
}

/* Each demuxer has its own way of passing over a packet that the end of the input has cut short. */
static bool is_cut_short(Demuxer *demuxer, const AVPacket *packet)
{
    const char *container = demuxer->format->iformat->name;
    if (!demuxer->io || !demuxer->io->eof_reached || (demuxer->format->iformat->flags & AVFMT_TS_DISCONT))
        return false;
    if (packet)
        return (packet->flags & AV_PKT_FLAG_CORRUPT) ||
               (name_in(container, "nut") && demuxer->packets_end == avio_tell(demuxer->io));
    return libav_log_mentions(&demuxer->log, "ended prematurely") ||
           libav_log_mentions(&demuxer->log, "partial file") ||
           (name_in(container, "yuv4mpegpipe") && avio_tell(demuxer->io) > demuxer->packets_end);
}

bool demuxer_read(Demuxer *demuxer, AVPacket *packet, bool *ended, Error *error)
{
    const int code = av_read_frame(demuxer->format, packet);
    *ended = code == AVERROR_EOF;
    if (code >= 0)
        demuxer->packets_end = packet->pos + packet->size;
    if (!demuxer->failure && is_cut_short(demuxer, code < 0 ? NULL : packet)) {
        av_packet_unref(packet);
        const bool needs_seeking = !demuxer->seekable && name_in(demuxer->format->iformat->name, "mov");
        return FAIL(error, "%s",
                    needs_seeking ? "this MP4 cannot be read from a pipe: give it as a file"
                                  : "the input is cut short: it ends in the middle of a frame");
    }
    if (code < 0)
        return check(demuxer, *ended ? 0 : code, "cannot read it", error);
    if (!demuxer->io || !demuxer->io->eof_reached)
        libav_log_clear(&demuxer->log);
    if ((demuxer->format->iformat->flags & AVFMT_TS_DISCONT) &&
        (unsigned)packet->stream_index < demuxer->stream_count)
        mend_discontinuity(demuxer, packet);
    return true;
}

bool demuxer_seek(Demuxer *demuxer, int stream, int64_t pts)
{
    memset(demuxer->clocks, 0, demuxer->stream_count * sizeof *demuxer->clocks);
    demuxer->latest_offset = 0;
    libav_log_clear(&demuxer->log);
    return demuxer->seekable && av_seek_frame(demuxer->format, stream, pts, AVSEEK_FLAG_BACKWARD) >= 0;
}
