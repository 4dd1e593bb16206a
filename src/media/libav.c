#include "media/libav.h"

#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>

#include "media/options.h"

static LibavLog *libav_log_of(void *object)
{
    if (!object)
        return NULL;
    const AVClass *class = *(const AVClass **)object;
    if (class == avformat_get_class())
        return ((AVFormatContext *)object)->opaque;
    return class == avcodec_get_class() ? ((AVCodecContext *)object)->opaque : NULL;
}

/* A wrong name or value inside x264-params and its like is only a warning to libav. */
static bool is_about_an_option(const char *format)
{
    return av_strstart(format, "Error parsing option", NULL) || av_strstart(format, "Unknown option", NULL) ||
           av_strstart(format, "Invalid value for", NULL);
}

__attribute__((format(printf, 3, 0))) static void listen_to_libav(void *object, int level, const char *format,
                                                                  va_list arguments)
{
    LibavLog *kept = libav_log_of(object);
    if (kept && (level <= AV_LOG_ERROR || is_about_an_option(format))) {
        va_list copy;
        va_copy(copy, arguments);
        pthread_mutex_lock(&kept->lock);
        if (!kept->line[0]) {
            vsnprintf(kept->line, sizeof kept->line, format, copy);
            kept->line[strcspn(kept->line, "\r\n")] = '\0';
        }
        pthread_mutex_unlock(&kept->lock);
        va_end(copy);
    }
    av_log_default_callback(object, level, format, arguments);
}

void media_start(const Log *log)
{
    const bool verbose = log->level >= LOG_DETAIL;
    av_log_set_level(verbose ? AV_LOG_INFO : AV_LOG_QUIET);
    av_log_set_callback(listen_to_libav);
    if (!verbose)
        setenv("SVT_LOG", "1", 0); /* SVT-AV1 writes to stderr by itself */
}

void libav_log_clear(LibavLog *kept)
{
    pthread_mutex_lock(&kept->lock);
    kept->line[0] = '\0';
    pthread_mutex_unlock(&kept->lock);
}

bool libav_log_mentions(LibavLog *kept, const char *words)
{
    pthread_mutex_lock(&kept->lock);
    const bool found = strstr(kept->line, words) != NULL;
    pthread_mutex_unlock(&kept->lock);
    return found;
}

void libav_error(Error *error, int code, LibavLog *kept, const char *what)
{
    error_set(error, STATUS_FAILED, "%s: %s", what, av_err2str(code));
    if (!kept)
        return;
    pthread_mutex_lock(&kept->lock);
    if (kept->line[0])
        error_set(error, STATUS_FAILED, "%s: %s", what, kept->line);
    pthread_mutex_unlock(&kept->lock);
}

bool libav_encode(AVCodecContext *encoder, const AVFrame *frame, AVPacket *packet, PacketSink sink,
                  Error *error)
{
    int code = avcodec_send_frame(encoder, frame);
    while (code >= 0 && (code = avcodec_receive_packet(encoder, packet)) >= 0)
        if (!sink.take(sink.context, packet, error))
            return false;
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ||
           libav_check(code, encoder->opaque, "the encoder failed", error);
}

bool name_in(const char *name, const char *list)
{
    return av_match_list(name, list, ',') > 0;
}
