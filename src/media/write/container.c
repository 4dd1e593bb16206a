#include "media/write/container.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

static bool is_only_for_blu_ray(enum AVCodecID codec)
{
    return name_in(avcodec_get_name(codec), "pcm_bluray,hdmv_pgs_subtitle,hdmv_text_subtitle");
}

static bool is_only_for_broadcast(const AVCodecParameters *codec)
{
    const bool is_private_data = codec->codec_id == AV_CODEC_ID_BIN_DATA && codec->codec_tag == 6;
    return is_private_data ||
           name_in(avcodec_get_name(codec->codec_id),
                   "aac,aac_latm,mp2,mp3,opus,s302m,dvb_subtitle,dvb_teletext,klv,timed_id3");
}

bool container_wants_blu_ray(const char *extension, const Source *source)
{
    const bool is_named_so = av_match_name(extension, ".m2ts,.mts");
    bool has_broadcast_streams = false;
    for (unsigned i = 0; i < source->contents->nb_streams; i++) {
        const AVCodecParameters *codec = source->contents->streams[i]->codecpar;
        if (is_only_for_blu_ray(codec->codec_id))
            return is_named_so || name_in(source->container->name, "mpegts");
        has_broadcast_streams |= is_only_for_broadcast(codec);
    }
    return is_named_so && !has_broadcast_streams;
}

AVFormatContext *container_new_muxer(Container container)
{
    AVFormatContext *muxer = NULL;
    if (avformat_alloc_output_context2(&muxer, container.format, NULL, "") < 0)
        return NULL;
    /* y4m beyond 8 bits, and spherical, stereo and Dolby Vision data in MP4, count as unofficial. */
    muxer->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    if (container.is_blu_ray)
        av_opt_set_int(muxer->priv_data, "mpegts_m2ts_mode", 1, 0);
    return muxer;
}

static AVFormatContext *open_trial(Container container, const AVStream *video)
{
    Error ignored = {0};
    AVFormatContext *trial = container_new_muxer(container);
    if (trial && stream_add_copy(trial, video, &ignored) && avio_open_dyn_buf(&trial->pb) >= 0) {
        trial->pb->seekable = AVIO_SEEKABLE_NORMAL;
        return trial;
    }
    avformat_free_context(trial);
    return NULL;
}

/* Gives what was written, for av_free. */
static uint8_t *close_trial(AVFormatContext *trial, int *size)
{
    AVIOContext *memory = trial->pb;
    uint8_t *bytes = NULL;
    avformat_free_context(trial);
    /* Closing writes padding at the current place, and some muxers end by going back to their header. */
    avio_seek(memory, avio_get_dyn_buf(memory, &bytes), SEEK_SET);
    *size = avio_close_dyn_buf(memory, &bytes);
    return bytes;
}

void container_mend_tag(const AVOutputFormat *container, AVCodecParameters *parameters)
{
    if (!container->codec_tag ||
        av_codec_get_id(container->codec_tag, parameters->codec_tag) != parameters->codec_id)
        parameters->codec_tag = 0;
}

/* The muxers of MPEG streams take almost anything, but write it as data that nothing can play. */
static bool is_playable_in(Container container, const AVCodecParameters *codec)
{
    const char *name = avcodec_get_name(codec->codec_id);
    if (name_in(container.format->name, PROGRAM_STREAM_FAMILY))
        return name_in(name, "h264,mpeg1video,mpeg2video,mp1,mp2,mp3,ac3,dts,pcm_dvd,pcm_s16be,dvd_subtitle");
    if (!name_in(container.format->name, "mpegts") ||
        name_in(name, "h264,hevc,mpeg2video,mpeg4,vc1,ac3,eac3,dts,truehd"))
        return true;
    return container.is_blu_ray ? is_only_for_blu_ray(codec->codec_id) : is_only_for_broadcast(codec);
}

bool container_takes(Container container, const AVStream *video, const AVStream *other)
{
    /* MXF's captions and other ancillary data have no codec, only a tag. */
    const bool is_known =
        other->codecpar->codec_id != AV_CODEC_ID_NONE ||
        (name_in(container.format->name, "mxf") && av_dict_get(other->metadata, "data_type", NULL, 0));
    if (!is_known || !is_playable_in(container, other->codecpar))
        return false;
    AVFormatContext *trial = open_trial(container, video);
    if (!trial)
        return false;
    Error ignored = {0};
    AVStream *copy = stream_add_copy(trial, other, &ignored);
    if (copy)
        container_mend_tag(container.format, copy->codecpar);
    const bool taken = copy && avformat_write_header(trial, NULL) >= 0;
    int size = 0;
    av_free(close_trial(trial, &size));
    return taken;
}

/* MP4 has fields for some tags. Others need its list of keys, which in turn has no place for cover art. */
void container_prepare_tags(AVFormatContext *muxer, bool has_cover)
{
    if (!name_in(muxer->oformat->name, MOV_FAMILY) || has_cover)
        return;
    const char *known =
        name_in(muxer->oformat->name, "mov")
            ? "title,artist,album,date,comment,genre,copyright,make,model,creation_time,timecode"
            : "title,artist,album_artist,composer,album,date,comment,genre,copyright,grouping,lyrics,"
              "description,synopsis,show,episode_id,network,keywords,track,disc,location,"
              "creation_time,timecode";
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(muxer->metadata, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (!av_match_name(tag->key, known))
            av_opt_set(muxer->priv_data, "movflags", "+use_metadata_tags", 0);
}

static bool write_sample(AVFormatContext *trial, const AVPacket *packet)
{
    AVStream *video = trial->streams[0];
    /* All that y4m knows is in its header, and FFmpeg 5.1's muxer for it takes no packets. */
    const bool is_y4m = name_in(trial->oformat->name, "yuv4mpegpipe");
    if (is_y4m)
        video->codecpar->codec_id = AV_CODEC_ID_WRAPPED_AVFRAME;
    container_mend_tag(trial->oformat, video->codecpar);
    AVPacket *copy = av_packet_clone(packet);
    bool written = copy && avformat_write_header(trial, NULL) >= 0;
    if (written && !is_y4m) {
        copy->stream_index = 0;
        copy->pts = copy->dts = 0;
        copy->duration = FFMAX(1, av_rescale_q(1, av_inv_q(video->avg_frame_rate), video->time_base));
        written = av_interleaved_write_frame(trial, copy) >= 0;
    }
    av_packet_free(&copy);
    return written && av_write_trailer(trial) >= 0;
}

uint8_t *container_sample(Container container, const AVStream *video, const AVPacket *packet,
                          const AVDictionary *tags, bool has_cover, int *size)
{
    AVFormatContext *trial = open_trial(container, video);
    if (!trial)
        return NULL;
    bool written = av_dict_copy(&trial->metadata, tags, 0) >= 0;
    container_prepare_tags(trial, has_cover);
    written = written && write_sample(trial, packet);
    uint8_t *bytes = close_trial(trial, size);
    if (!written)
        av_freep((void *)&bytes);
    return bytes;
}
