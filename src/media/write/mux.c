#include "media/write/mux.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "base/file.h"
#include "base/memory.h"
#include "media/compat.h"

enum { BUFFER_BYTES = 1 << 16, PIPE_BYTES = 1 << 20 };

struct Output {
    const char *path;
    const Target *target;
    const Source *source;
    int flags;
    AVFormatContext *format;
    Complaint complaint;
    OutputFile *file;
    bool seekable, raw_y4m;
    int failure; /* the errno of a write that failed */
    int64_t pictures_written;
};

static int write_bytes(void *context, WrittenByte *bytes, int size)
{
    Output *output = context;
    for (int done = 0; done < size && !output->failure;) {
        const ssize_t count = write(output->file->fd, bytes + done, size - done);
        if (count >= 0)
            done += (int)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = output->file->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            output->failure = errno;
    }
    return output->failure ? AVERROR(output->failure) : size;
}

static int64_t seek_bytes(void *context, int64_t offset, int whence)
{
    const Output *output = context;
    const off_t place = whence & AVSEEK_SIZE ? -1 : lseek(output->file->fd, offset, whence & ~AVSEEK_FORCE);
    return place < 0 ? AVERROR(EINVAL) : place;
}

static bool check(Output *output, int code, const char *what, Error *error)
{
    if (output->failure)
        return FAIL_FILE(error, output->file->name, output->failure);
    return libav_check(code, &output->complaint, what, error);
}

static bool overwrites_input(const Source *source, const char *path, int64_t index)
{
    char name[PATH_MAX];
    Error ignored = {0};
    if (source->info.first_number == MEDIA_NOT_GIVEN)
        return file_same(strcmp(source->path, "-") ? source->path : "/dev/stdin", path);
    return media_numbered_name(source->path, source->info.first_number + index, name, sizeof name,
                               &ignored) &&
           file_same(name, path);
}

/* `index` is the frame's, or for a video any. */
static bool open_file(Output *output, int64_t index, Error *error)
{
    const Source *source = output->source;
    const char *path = output->path;
    char name[PATH_MAX];
    if (output->target->numbered) {
        const int given =
            source->media.start_number >= 0 ? source->media.start_number : source->info.first_number;
        if (!media_numbered_name(path, (given >= 0 ? given : 1) + index, name, sizeof name, error))
            return false;
        path = name;
    }
    struct stat status;
    if (!stat(path, &status) && S_ISREG(status.st_mode) && overwrites_input(source, path, index))
        return FAIL(error, "it is the input, which is never overwritten");
    output->file = output_file_open(path, output->flags, error);
    return output->file != NULL;
}

static bool open_bytes(Output *output, Error *error)
{
    const int fd = output->file->fd;
    struct stat status = {0};
    output->seekable = !fstat(fd, &status) && (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode)) &&
                       lseek(fd, 0, SEEK_CUR) == 0 && !(fcntl(fd, F_GETFL) & O_APPEND);
    if (S_ISFIFO(status.st_mode))
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        output->format->pb = avio_alloc_context(buffer, BUFFER_BYTES, 1, output, NULL, write_bytes,
                                                output->seekable ? seek_bytes : NULL);
    if (!output->format->pb)
        av_free(buffer);
    return libav_had_memory(output->format->pb, error);
}

static AVFormatContext *new_muxer(const AVOutputFormat *container)
{
    AVFormatContext *format = NULL;
    if (avformat_alloc_output_context2(&format, container, NULL, "") < 0)
        return NULL;
    /* y4m beyond 8 bits, and spherical and stereo data in MP4, count as unofficial. */
    format->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    return format;
}

Output *output_open(const char *path, const Target *target, const Source *source, int flags, Error *error)
{
    Output *output = memory_new(1, sizeof *output, error);
    if (!output)
        return NULL;
    *output = (Output){.path = path,
                       .target = target,
                       .source = source,
                       .flags = flags,
                       .format = new_muxer(target->container),
                       .complaint = COMPLAINT_NONE};
    const bool to_nowhere = !path || name_in(target->container->name, "null");
    if (libav_had_memory(output->format, error) &&
        (to_nowhere ||
         (open_file(output, target->first_index, error) && (target->pictures || open_bytes(output, error)))))
        return output;
    output_close(output);
    return NULL;
}

void output_close(Output *output)
{
    if (!output)
        return;
    AVIOContext *io = output->format ? output->format->pb : NULL;
    avformat_free_context(output->format);
    if (io)
        av_freep((void *)&io->buffer);
    avio_context_free(&io);
    output_file_close(output->file);
    free(output);
}

AVFormatContext *output_contents(const Output *output)
{
    return output->format;
}

/* MP4 has fields for these. Other tags need its list of keys, which in turn has no place for cover art. */
static bool needs_tag_list(const AVFormatContext *format)
{
    for (unsigned i = 0; i < format->nb_streams; i++)
        if (format->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC)
            return false;
    const char *known =
        name_in(format->oformat->name, "mov")
            ? "title,artist,album,date,comment,genre,copyright,make,model,creation_time,timecode"
            : "title,artist,album_artist,composer,album,date,comment,genre,copyright,grouping,lyrics,"
              "description,synopsis,show,episode_id,network,keywords,track,disc,location,"
              "creation_time,timecode";
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(format->metadata, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (!av_match_name(tag->key, known))
            return true;
    return false;
}

static void tune_muxer(Output *output)
{
    AVFormatContext *format = output->format;
    const char *container = format->oformat->name;
    format->opaque = &output->complaint;
    if (output->source->media.exact)
        format->flags |= AVFMT_FLAG_BITEXACT;
    if (!output->seekable)
        format->flush_packets = 1;
    const AVCodec *codec = output->target->codec;
    if (format->pb && codec && codec->id == AV_CODEC_ID_RAWVIDEO)
        format->pb->direct = 1;
    /* While a stream is silent the muxer holds back the others, and lossless frames are large. */
    if (codec && name_in(codec->name, "rawvideo,ffv1"))
        format->max_interleave_delta = AV_TIME_BASE;
    /* Else a few milliseconds of the sound's lead-in would move every timestamp. */
    if (name_in(container, MATROSKA_FAMILY))
        format->avoid_negative_ts = AVFMT_AVOID_NEG_TS_DISABLED;
    if (name_in(container, MOV_FAMILY) && needs_tag_list(format))
        av_opt_set(format->priv_data, "movflags", "+use_metadata_tags", 0);
    if (name_in(container, MOV_FAMILY) && !output->seekable)
        av_opt_set(format->priv_data, "movflags", "+frag_keyframe+delay_moov+default_base_moof", 0);
}

bool output_start(Output *output, Error *error)
{
    if (output->target->pictures)
        return true;
    tune_muxer(output);
    /* FFmpeg 5.1's y4m muxer takes only frames, so it writes the header and we write the packets. */
    AVCodecParameters *first = output->format->streams[0]->codecpar;
    output->raw_y4m =
        name_in(output->format->oformat->name, "yuv4mpegpipe") && first->codec_id == AV_CODEC_ID_RAWVIDEO;
    if (output->raw_y4m)
        first->codec_id = AV_CODEC_ID_WRAPPED_AVFRAME;
    char what[64];
    snprintf(what, sizeof what, "%s cannot hold this", output->format->oformat->name);
    return check(output, avformat_write_header(output->format, NULL), what, error);
}

static bool write_picture(Output *output, const AVPacket *packet, Error *error)
{
    const bool numbered = output->target->numbered;
    const int64_t count = output->pictures_written++;
    if (numbered) {
        output_file_close(output->file);
        output->file = NULL;
    }
    if (count && !numbered && name_in(output->target->container->name, "image2") && output->file->temporary)
        return FAIL(error,
                    "one picture cannot hold several frames: give --sequence and a name like f%%04d.png, "
                    "or --frames 1");
    if (!output->file && !open_file(output, packet->pts, error))
        return false;
    return output_file_write(output->file, packet->data, packet->size, error) &&
           (numbered ? output_file_commit(output->file, error) : output_file_flush(output->file, error));
}

bool output_write(Output *output, AVPacket *packet, Error *error)
{
    if (output->target->pictures)
        return write_picture(output, packet, error);
    if (output->raw_y4m) {
        avio_printf(output->format->pb, "FRAME\n");
        avio_write(output->format->pb, packet->data, packet->size);
        avio_flush(output->format->pb);
        return check(output, 0, "", error);
    }
    complaint_clear(&output->complaint);
    return check(output, av_interleaved_write_frame(output->format, packet), "cannot write a packet", error);
}

bool output_finish(Output *output, Error *error)
{
    if (!output->target->pictures &&
        !check(output, av_write_trailer(output->format), "cannot finish it", error))
        return false;
    return !output->file || output->target->numbered || output_file_commit(output->file, error);
}

void container_mend_tag(const AVOutputFormat *container, AVCodecParameters *parameters)
{
    if (!container->codec_tag ||
        av_codec_get_id(container->codec_tag, parameters->codec_tag) != parameters->codec_id)
        parameters->codec_tag = 0;
}

bool container_takes(const AVOutputFormat *container, const AVStream *video, const AVStream *other)
{
    if (other->codecpar->codec_id == AV_CODEC_ID_NONE)
        return false;
    /* A transport stream takes anything, as data that nothing can play. */
    if (name_in(container->name, "mpegts") &&
        !name_in(
            avcodec_get_name(other->codecpar->codec_id),
            "h264,hevc,mpeg2video,mpeg4,aac,aac_latm,ac3,eac3,mp2,mp3,opus,dts,truehd,s302m,dvb_subtitle,"
            "dvb_teletext,klv,timed_id3"))
        return false;
    Error ignored = {0};
    AVFormatContext *trial = new_muxer(container);
    AVStream *copy =
        trial && stream_add_copy(trial, video, &ignored) ? stream_add_copy(trial, other, &ignored) : NULL;
    bool taken = copy && avio_open_dyn_buf(&trial->pb) >= 0;
    if (taken) {
        container_mend_tag(container, copy->codecpar);
        AVIOContext *nowhere = trial->pb;
        uint8_t *bytes = NULL;
        nowhere->seekable = AVIO_SEEKABLE_NORMAL;
        taken = avformat_write_header(trial, NULL) >= 0;
        avformat_free_context(trial);
        avio_close_dyn_buf(nowhere, &bytes);
        av_free(bytes);
    } else {
        avformat_free_context(trial);
    }
    return taken;
}
