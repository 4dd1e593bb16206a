#include "media/read/demux.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>

#include "base/memory.h"
#include "media/picture/whole_file.h"
#include "media/read/file_end.h"
#include "media/read/nut.h"
#include "media/read/playlist.h"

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

/* libav gives such an input a stream, and reads nothing. */
static bool load_whole(Demuxer *demuxer, const PictureType *type, const AVInputFormat **container,
                       Error *error)
{
    *container = av_find_input_format("image2pipe");
    demuxer->format->video_codec_id = type->encoder.id;
    demuxer->whole = av_packet_alloc();
    const bool loaded = libav_had_memory(demuxer->whole, error) && picture_type_check(type, error) &&
                        whole_file_load(demuxer->io, demuxer->fd, demuxer->whole, error);
    return check(demuxer, 0, "", error) && loaded;
}

static bool probe(Demuxer *demuxer, const char *path, const AVInputFormat **container, Error *error)
{
    avio_r8(demuxer->io);
    if (avio_feof(demuxer->io))
        return check(demuxer, 0, "", error) && FAIL(error, "the input is empty");
    avio_seek(demuxer->io, 0, SEEK_SET);
    const PictureType *type = whole_file_type(demuxer->io, path);
    if (type)
        return load_whole(demuxer, type, container, error);
    /* Only the extension is a hint: libav would take % or * in the rest for a pattern. */
    const char *extension = strrchr(av_basename(path), '.');
    const int code = av_probe_input_buffer2(
        demuxer->io, container, demuxer->seekable && extension ? extension : "", demuxer->format, 0, 0);
    if (code >= 0 && name_in((*container)->name, "apng"))
        return load_whole(demuxer, picture_type_of_codec(AV_CODEC_ID_APNG), container, error);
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
    /* An HLS playlist that was never closed is a recording to read whole, not a live one to wait for. */
    av_dict_set(options, "live_start_index", "0", 0);
    av_dict_set(options, "m3u8_hold_counters", "2", 0);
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
    if (!raw && picture_type_of_path(path))
        demuxer->format->video_codec_id = picture_type_of_path(path)->encoder.id;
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
    if (playlist_check(path, error) && choose_container(demuxer, path, values, &container, &options, error))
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

/* The first that is marked as the default, or else the first. */
static AVStream *find_video(const AVFormatContext *format)
{
    AVStream *found = NULL;
    for (unsigned i = 0; i < format->nb_streams; i++) {
        AVStream *stream = format->streams[i];
        if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO ||
            stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
            continue;
        if (stream->disposition & AV_DISPOSITION_DEFAULT)
            return stream;
        found = found ? found : stream;
    }
    return found;
}

/* libav learns of a picture by decoding it, which must not take more memory than the limit allows. */
static bool probe_streams(Demuxer *demuxer, Error *error)
{
    AVFormatContext *format = demuxer->format;
    const bool is_picture = demuxer_is_pictures(demuxer);
    if (demuxer->whole || (demuxer->numbers.count && picture_type_of_codec(format->video_codec_id)))
        return true;
    AVDictionary *limit = NULL;
    int code = is_picture ? av_dict_set_int(&limit, "max_pixels", MEDIA_MAX_SIDE * MEDIA_MAX_SIDE, 0) : 0;
    if (code >= 0)
        code = avformat_find_stream_info(format, is_picture ? &limit : NULL);
    av_dict_free(&limit);
    return check(demuxer, code, "cannot read it", error);
}

static bool find_streams(Demuxer *demuxer, Error *error)
{
    AVFormatContext *format = demuxer->format;
    /* These state their rate; measuring it would hold back the first frames of a pipe. */
    if (!demuxer->seekable && name_in(format->iformat->name, "nut,matroska,yuv4mpegpipe,rawvideo"))
        format->fps_probe_size = 0;
    const int64_t header_end = demuxer->io ? avio_tell(demuxer->io) : 0;
    libav_log_forget_after(&demuxer->log, header_end); /* an index at the file's end holds no frame */
    if (!check_sizes(format, error) || !probe_streams(demuxer, error))
        return false;
    demuxer->video = find_video(format);
    if (demuxer->whole)
        demuxer->is_animation = whole_file_set_clock(demuxer->whole, demuxer->video);
    if (demuxer->seekable)
        demuxer->file = file_bytes(demuxer->fd);
    demuxer->first_video_position = -1;
    demuxer->watch = gap_watch_start(format, demuxer->video, &demuxer->log, demuxer->file);
    demuxer->watch.packets_end = header_end;
    return timeline_start(&demuxer->timeline, format, demuxer->video, error);
}

Demuxer *demuxer_open(const char *path, const MediaOptions *media, const InputValues *values, Error *error)
{
    Demuxer *demuxer = memory_new(1, sizeof *demuxer, error);
    if (!demuxer)
        return NULL;
    *demuxer = (Demuxer){.media = media,
                         .values = values,
                         .log = LIBAV_LOG_EMPTY,
                         .fd = -1,
                         .format = avformat_alloc_context()};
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
    av_packet_free(&demuxer->whole);
    if (demuxer->io)
        av_freep((void *)&demuxer->io->buffer);
    avio_context_free(&demuxer->io);
    if (demuxer->fd >= 0)
        close(demuxer->fd);
    timeline_release(&demuxer->timeline);
    free(demuxer);
}

bool demuxer_is_pictures(const Demuxer *demuxer)
{
    const char *name = demuxer->format->iformat->name;
    return !strcmp(name, "image2") || strstr(name, "_pipe") || (demuxer->whole && !demuxer->is_animation);
}

bool demuxer_is_playlist(const Demuxer *demuxer)
{
    return name_in(demuxer->format->iformat->name, "hls,dash,concat,imf");
}

bool demuxer_is_untimed(const Demuxer *demuxer)
{
    const AVInputFormat *container = demuxer->format->iformat;
    return !demuxer_is_pictures(demuxer) &&
           ((container->flags & AVFMT_NOTIMESTAMPS) || name_in(container->name, "h264,hevc,mjpeg"));
}

/* Each demuxer has its own way with a packet that the end has cut short. NULL asks after the last one. */
static bool is_cut_short(Demuxer *demuxer, const AVPacket *packet)
{
    const AVInputFormat *container = demuxer->format->iformat;
    if (!demuxer->io || demuxer->failure || demuxer_is_playlist(demuxer) ||
        (container->flags & AVFMT_TS_DISCONT))
        return false;
    const bool at_end = demuxer->io->eof_reached;
    if (packet && (packet->flags & AV_PKT_FLAG_CORRUPT))
        return demuxer->file.size
                   ? packet->pos < 0 || demuxer->file.size - packet->pos - packet->size < BUFFER_BYTES
                   : at_end;
    if (packet)
        return at_end && name_in(container->name, "nut") && nut_packet_is_cut(packet, avio_tell(demuxer->io));
    return (at_end && libav_log_has(&demuxer->log, SIGN_CUT_SHORT)) ||
           (name_in(container->name, "yuv4mpegpipe") && avio_tell(demuxer->io) > demuxer->watch.packets_end);
}

/* A file's whole frames are worth having. Headerless frames that do not come out even have the wrong size. */
static bool accept_cut(Demuxer *demuxer, Error *error)
{
    const char *container = demuxer->format->iformat->name;
    demuxer->passed_over = CUT_SHORT;
    if (demuxer->seekable && !name_in(container, "rawvideo"))
        return true;
    return FAIL(error, "%s",
                name_in(container, "mov") ? "this MP4 cannot be read from a pipe: give it as a file"
                                          : "the input is cut short: it ends in the middle of a frame");
}

/* An MP4's packets come in order of time, so whole ones may follow one that lies past the file's end. */
static int64_t tries_after_end(const Demuxer *demuxer)
{
    int64_t samples = 0;
    if (name_in(demuxer->format->iformat->name, "mov") && demuxer->file.size &&
        !file_ends_whole(demuxer->file))
        for (unsigned i = 0; i < demuxer->format->nb_streams; i++)
            samples += avformat_index_get_entries_count(demuxer->format->streams[i]);
    return samples;
}

/* As av_read_frame, but in a file of video it goes on after an error, for as long as it gets further. */
static int read_on(Demuxer *demuxer, AVPacket *packet)
{
    int code = av_read_frame(demuxer->format, packet);
    if (code >= 0 || !demuxer->file.size || demuxer_is_pictures(demuxer) || demuxer_is_playlist(demuxer))
        return code;
    int64_t tries = tries_after_end(demuxer);
    for (int64_t place = -1; code < 0 && code != AVERROR(ENOMEM) && !demuxer->failure;) {
        if (code != AVERROR_EOF)
            demuxer->passed_over = UNREADABLE;
        if (tries-- <= 0 && (code == AVERROR_EOF || avio_tell(demuxer->io) <= place))
            return AVERROR_EOF;
        place = avio_tell(demuxer->io);
        code = av_read_frame(demuxer->format, packet);
    }
    return code;
}

static bool accept_packet(Demuxer *demuxer, AVPacket *packet, Error *error)
{
    const AVStream *stream = demuxer->format->streams[packet->stream_index];
    demuxer->gap = gap_before_packet(&demuxer->watch, packet);
    if (stream == demuxer->video) {
        if (demuxer->passed_over)
            demuxer->gap = demuxer->passed_over;
        demuxer->passed_over = NULL;
        if (demuxer->first_video_position < 0)
            demuxer->first_video_position = packet->pos;
    }
    libav_log_clear_line(&demuxer->log);
    timeline_mend(&demuxer->timeline, packet);
    return subtitle_mend(stream, packet, error);
}

bool demuxer_read(Demuxer *demuxer, AVPacket *packet, bool *ended, Error *error)
{
    int code = 0;
    *ended = demuxer->whole && !demuxer->whole->size;
    if (demuxer->whole) {
        /* A GIF does not count its frames, and its decoder passes over stray bytes. */
        if (*ended && bytes_equal(demuxer->file, 0, "GIF8") && !file_ends_whole(demuxer->file))
            demuxer->gap = CUT_SHORT;
        av_packet_move_ref(packet, demuxer->whole);
        return true;
    }
    while ((code = read_on(demuxer, packet)) >= 0) {
        if (!is_cut_short(demuxer, packet))
            return accept_packet(demuxer, packet, error);
        av_packet_unref(packet);
        if (!accept_cut(demuxer, error))
            return false;
    }
    if (is_cut_short(demuxer, NULL) && !accept_cut(demuxer, error))
        return false;
    *ended = code == AVERROR_EOF;
    demuxer->gap = gap_at_end(&demuxer->watch);
    if (!demuxer->gap)
        demuxer->gap = demuxer->passed_over;
    return check(demuxer, *ended ? 0 : code, "cannot read it", error);
}

static bool seek(Demuxer *demuxer, int64_t goal, int flags)
{
    const bool found =
        !demuxer->whole && av_seek_frame(demuxer->format, demuxer->video->index, goal, flags) >= 0;
    timeline_reset(&demuxer->timeline);
    gap_watch_jump(&demuxer->watch);
    libav_log_clear(&demuxer->log);
    demuxer->passed_over = NULL;
    return found;
}

bool demuxer_seek(Demuxer *demuxer, int64_t pts)
{
    return seek(demuxer, pts, AVSEEK_FLAG_BACKWARD);
}

bool demuxer_seek_byte(Demuxer *demuxer, int64_t position)
{
    return seek(demuxer, position, AVSEEK_FLAG_BYTE);
}

bool demuxer_is_past(const Demuxer *demuxer, int64_t time)
{
    /* Sound may lie any distance from its video, but a pipe may never end. */
    const int64_t most_for_subtitles = 10 * (int64_t)AV_TIME_BASE; /* as libav's muxers interleave */
    const int64_t most_in_a_pipe = 120 * (int64_t)AV_TIME_BASE;
    const int64_t now = demuxer->timeline.now;
    if (!demuxer->seekable && now > av_sat_add64(time, most_in_a_pipe))
        return true;
    return now > av_sat_add64(time, most_for_subtitles) && timeline_has_reached(&demuxer->timeline, time);
}
