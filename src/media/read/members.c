#include "media/read/members.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>

#include "media/read/file_end.h"
#include "media/read/playlist.h"

static const char *member_fault(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? "is missing" : "cannot be read";
    const FileBytes file = file_bytes(fd);
    const bool is_whole = bytes_big_endian(file, 0, 8) && file_ends_whole(file);
    close(fd);
    return is_whole ? NULL : "is cut short or unfinished";
}

/* Reads only its header. NULL if that fails, which reading the list will tell of. */
static AVFormatContext *open_member(const char *path)
{
    AVFormatContext *member = NULL;
    AVDictionary *options = NULL;
    char *url = av_asprintf("file:%s", path);
    if (url && av_dict_set(&options, "protocol_whitelist", "file", 0) >= 0)
        avformat_open_input(&member, url, NULL, &options);
    av_dict_free(&options);
    av_free(url);
    return member;
}

/* libav takes the times of every member of an ffconcat list to be in the units of the first. */
static bool check_time_bases(const AVFormatContext *list, const AVFormatContext *member, const char *path,
                             Error *error)
{
    bool ok = true;
    for (unsigned i = 0; ok && i < FFMIN(member->nb_streams, list->nb_streams); i++) {
        const AVStream *first = list->streams[i];
        const AVStream *own = member->streams[i];
        const enum AVMediaType type = own->codecpar->codec_type;
        if (type == first->codecpar->codec_type &&
            (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO) &&
            av_cmp_q(own->time_base, first->time_base))
            ok = FAIL(error,
                      "its member %.200s counts time in %d/%d s and the first in %d/%d s, which libav would "
                      "mix up; copy each into Matroska first",
                      path_name(path), own->time_base.num, own->time_base.den, first->time_base.num,
                      first->time_base.den);
    }
    return ok;
}

static bool check_listed(Source *source, const AVFormatContext *list, const char *path, Error *error)
{
    /* Reading a FIFO here would take its start from libav. */
    struct stat status;
    AVFormatContext *member = !stat(path, &status) && S_ISREG(status.st_mode) ? open_member(path) : NULL;
    if (!member)
        return true;
    source->lists_broadcasts |= container_is_broadcast(member->iformat);
    const bool ok = check_time_bases(list, member, path, error);
    avformat_close_input(&member);
    return ok;
}

/* libav goes on to a playlist's next member when one fails. */
bool members_check(Source *source, const Demuxer *demuxer, Error *error)
{
    PathList members = {0};
    bool ok = !demuxer_is_playlist(demuxer) || input_members(source->path, &members, error);
    for (size_t i = 0; ok && i < members.count; i++) {
        const char *fault = member_fault(members.paths[i]);
        if (fault)
            ok = loss_report(&source->media, LOSS_MISSING, source->name, error, "its member %s %s",
                             path_name(members.paths[i]), fault);
        if (ok && name_in(demuxer->format->iformat->name, "concat"))
            ok = check_listed(source, demuxer->format, members.paths[i], error);
    }
    path_list_clear(&members);
    return ok;
}
