#include "media/write/tracks.h"

#include "base/memory.h"
#include "media/compat.h"
#include "media/write/cadence.h"
#include "media/write/sound_gaps.h"
#include "media/write/sound_sync.h"
#include "media/write/tags.h"
#include "media/write/transcoder.h"
#include "media/write/trim.h"

/* Sound from before time 0 that a decoder needs. Only MP4 can hide more than this. */
enum { LEAD_IN_MICROSECONDS = 50000 };

/* The only rate that MXF takes. */
enum { STUDIO_SAMPLE_RATE = 48000 };

typedef struct {
    Tracks *tracks;
    AVStream *stream; /* in the output; NULL if there is none */
    Transcoder *transcoder;
    AVRational time_base; /* of the packets that reach it */
    int64_t last_dts;
    int64_t samples; /* so far, where the container counts them */
    bool started;
    bool had_sync, lost_sync; /* of copied sound: see sound_sync.h */
} Track;

struct Tracks {
    TracksSetup setup;
    AVFormatContext *contents;
    AVPacket *packet;
    int64_t origin; /* the source's time, in microseconds, that is 0 in the output */
    Track *tracks;  /* one for each of the source's streams */
    unsigned count;
};

static bool is_container(const Tracks *tracks, const char *names)
{
    return name_in(tracks->contents->oformat->name, names);
}

static bool drop(const Tracks *tracks, const char *what, Error *error)
{
    char why[64];
    snprintf(why, sizeof why, "%s cannot hold it",
             is_container(tracks, "image2,image2pipe") ? "a picture file" : tracks->contents->oformat->name);
    return loss_report_stream(&tracks->setup.source->media, tracks->setup.name, what, why, error);
}

/* libav learns these from the file's first packets. */
static bool is_undescribed(const AVCodecParameters *codec)
{
    return (codec->codec_type == AVMEDIA_TYPE_VIDEO && !codec->width) ||
           (codec->codec_type == AVMEDIA_TYPE_AUDIO && !codec->sample_rate);
}

static bool drop_stream(Tracks *tracks, const AVStream *from, Error *error)
{
    const char *type = av_get_media_type_string(from->codecpar->codec_type);
    if (from->disposition & AV_DISPOSITION_ATTACHED_PIC)
        type = "cover art";
    char what[128];
    snprintf(what, sizeof what, "stream %d (%s, %s)", from->index, type ? type : "unknown",
             avcodec_get_name(from->codecpar->codec_id));
    if (is_undescribed(from->codecpar))
        return loss_report_stream(&tracks->setup.source->media, tracks->setup.name, what,
                                  "it is empty, or begins too far into the file", error);
    return drop(tracks, what, error);
}

static bool add_copy(Track *track, const AVStream *from, Error *error)
{
    AVFormatContext *contents = track->tracks->contents;
    track->stream = stream_add_copy(contents, from, error);
    track->time_base = from->time_base;
    if (!track->stream)
        return false;
    tags_remove_stale(&track->stream->metadata);
    return true;
}

/* Matroska keeps cover art as an attached file. */
static bool attach_cover(Track *track, const AVStream *from, Error *error)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(from->codecpar->codec_id);
    if (!codec || !codec->mime_types)
        return drop_stream(track->tracks, from, error);
    AVStream *stream = avformat_new_stream(track->tracks->contents, NULL);
    if (!libav_had_memory(stream, error))
        return false;
    char name[32];
    snprintf(name, sizeof name, "cover.%s", codec->id == AV_CODEC_ID_MJPEG ? "jpg" : codec->name);
    stream->codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    stream->codecpar->extradata =
        av_memdup(from->attached_pic.data, from->attached_pic.size + AV_INPUT_BUFFER_PADDING_SIZE);
    stream->codecpar->extradata_size = from->attached_pic.size;
    return libav_had_memory(stream->codecpar->extradata &&
                                av_dict_set(&stream->metadata, "filename", name, 0) >= 0 &&
                                av_dict_set(&stream->metadata, "mimetype", codec->mime_types[0], 0) >= 0 &&
                                av_dict_copy(&stream->metadata, from->metadata, 0) >= 0,
                            error);
}

/* The encoders to try, in order. MP4 gets the sound that every player takes; elsewhere lossless stays so. */
static const char *const *conversions(const Tracks *tracks, const AVStream *from)
{
    static const char *const sound[] = {"flac", "aac",       "libopus",   "libvorbis", "ac3",
                                        "mp2",  "pcm_s16le", "pcm_s16be", NULL};
    static const char *const studio_sound[] = {"pcm_s24le", "pcm_s16le", NULL};
    static const char *const text[] = {"ass", "mov_text", "webvtt", NULL};
    static const char *const none[] = {NULL};
    const AVCodecDescriptor *codec = avcodec_descriptor_get(from->codecpar->codec_id);
    if (!codec)
        return none;
    if (codec->type == AVMEDIA_TYPE_AUDIO && is_container(tracks, COUNTING_CONTAINERS))
        return studio_sound + (av_get_bytes_per_sample(from->codecpar->format) <= 2);
    if (codec->type == AVMEDIA_TYPE_AUDIO)
        return sound + ((codec->props & AV_CODEC_PROP_LOSSY) || is_container(tracks, MOV_FAMILY));
    return codec->props & AV_CODEC_PROP_TEXT_SUB ? text : none;
}

static bool try_conversion(Track *track, const AVStream *from, const AVCodec *codec, Error *error)
{
    const Tracks *tracks = track->tracks;
    const AVOutputFormat *container = tracks->contents->oformat;
    const int flags = (container->flags & AVFMT_GLOBALHEADER ? AV_CODEC_FLAG_GLOBAL_HEADER : 0) |
                      (tracks->setup.source->media.exact ? AV_CODEC_FLAG_BITEXACT : 0);
    AVFormatContext *scratch = avformat_alloc_context();
    AVStream *converted = scratch ? stream_add_copy(scratch, from, error) : NULL;
    Error cause = {0};
    bool tried = libav_had_memory(converted, error);
    if (tried)
        track->transcoder = transcoder_open(
            from, codec, flags, is_container(tracks, COUNTING_CONTAINERS) ? STUDIO_SAMPLE_RATE : 0, converted,
            &cause);
    if (track->transcoder && container_takes(tracks->setup.container, tracks->setup.video, converted)) {
        tried =
            add_copy(track, converted, error) &&
            say_once(&tracks->setup.source->media, LOG_NOTE, tracks->setup.name, error,
                     "%s cannot hold %s, so stream %d is converted to %s", container->name,
                     avcodec_get_name(from->codecpar->codec_id), from->index, avcodec_get_name(codec->id));
    } else {
        transcoder_close(track->transcoder);
        track->transcoder = NULL;
    }
    avformat_free_context(scratch);
    if (!strstr(cause.message, "memory"))
        return tried;
    *error = cause;
    return false;
}

/* Indexes of the old encoding: Ogg's skeleton, a DVD's navigation, and MP4's hints for streaming. */
static bool is_stale_index(const Source *source, const AVCodecParameters *codec)
{
    return codec->codec_type == AVMEDIA_TYPE_DATA &&
           (name_in(source->container->name, "ogg") || codec->codec_id == AV_CODEC_ID_DVD_NAV ||
            codec->codec_tag == MKTAG('r', 't', 'p', ' '));
}

/* MP4's tracks for the timecode and the chapters, which the muxer makes anew. */
static bool is_rebuilt(const Tracks *tracks, const AVStream *from)
{
    const Source *source = tracks->setup.source;
    if (from->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd'))
        return is_container(tracks, MOV_FAMILY "," MATROSKA_FAMILY ",nut,mxf");
    return from->codecpar->codec_tag == MKTAG('t', 'e', 'x', 't') && source->contents->nb_chapters &&
           from->codecpar->codec_type == AVMEDIA_TYPE_DATA;
}

static bool add_other(Track *track, const AVStream *from, Error *error)
{
    Tracks *tracks = track->tracks;
    const AVOutputFormat *container = tracks->contents->oformat;
    const bool cover = from->disposition & AV_DISPOSITION_ATTACHED_PIC;
    if (is_rebuilt(tracks, from) || is_stale_index(tracks->setup.source, from->codecpar))
        return true;
    if (cover && is_container(tracks, "matroska"))
        return attach_cover(track, from, error);
    if (container->audio_codec == AV_CODEC_ID_NONE || (cover && !is_container(tracks, "mp4,ipod")))
        return drop_stream(tracks, from, error);
    if (from->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return is_container(tracks, "matroska") ? add_copy(track, from, error)
                                                : drop_stream(tracks, from, error);
    if (container_takes(tracks->setup.container, tracks->setup.video, from)) {
        if (!add_copy(track, from, error))
            return false;
        container_mend_tag(container, track->stream->codecpar);
        return true;
    }
    for (const char *const *name = conversions(tracks, from); *name && !track->stream; name++) {
        const AVCodec *codec = avcodec_find_encoder_by_name(*name);
        if (codec && !try_conversion(track, from, codec, error))
            return false;
    }
    return track->stream || drop_stream(tracks, from, error);
}

/*
 * A broadcast's clock says nothing by where it starts. A file's may start late to delay it, but not by more
 * than this: then it is a broadcast's clock that was copied along.
 */
static int64_t longest_lead(const AVInputFormat *container)
{
    if (container_is_broadcast(container))
        return 0;
    return (name_in(container->name, "mov,matroska") ? 600 : 10) * (int64_t)AV_TIME_BASE;
}

static int64_t choose_origin(const Tracks *tracks)
{
    const Source *source = tracks->setup.source;
    const int64_t first = microseconds(tracks->setup.first_pts, source->time_base);
    const int64_t range_start = source_start_time(source, tracks->setup.first_pts);
    if (tracks->setup.video_only || range_start != INT64_MIN)
        return tracks->setup.video_only ? first : range_start;
    const int64_t earliest = source->start_time == AV_NOPTS_VALUE ? first : FFMIN(first, source->start_time);
    if (first < 0 || earliest > longest_lead(source->container))
        return earliest;
    /* These containers cannot start late. Sound from before 0 is only a decoder's lead-in. */
    return is_container(tracks, COUNTING_CONTAINERS ",avi,gif") ? FFMAX(earliest, 0) : 0;
}

static bool add_streams(Tracks *tracks, Error *error)
{
    const Source *source = tracks->setup.source;
    Track *video = &tracks->tracks[source->video->index];
    for (unsigned i = 0; i < tracks->count; i++) {
        Track *track = &tracks->tracks[i];
        *track = (Track){.tracks = tracks, .last_dts = AV_NOPTS_VALUE};
        if (track == video
                ? !add_copy(track, tracks->setup.video, error)
                : !tracks->setup.video_only && !add_other(track, source->contents->streams[i], error))
            return false;
    }
    video->time_base = source->time_base;
    if (tracks->setup.video_only)
        return true;
    if (!tags_copy(tracks->contents, video->stream, source, error))
        return false;
    if (is_container(tracks, MOV_FAMILY "," MATROSKA_FAMILY ",nut,ogg,ogv,asf"))
        return chapters_copy(tracks->contents, source,
                             microseconds(tracks->setup.first_pts, source->time_base), tracks->origin, error);
    return !source->contents->nb_chapters || drop(tracks, "the list of chapters", error);
}

static bool write_covers(Tracks *tracks, Error *error)
{
    for (unsigned i = 0; i < tracks->count; i++) {
        const AVPacket *cover = &tracks->setup.source->contents->streams[i]->attached_pic;
        if (!cover->size || !tracks->tracks[i].stream)
            continue;
        if (!libav_had_memory(av_packet_ref(tracks->packet, cover) >= 0, error))
            return false;
        tracks->packet->stream_index = tracks->tracks[i].stream->index;
        tracks->packet->pts = tracks->packet->dts = 0;
        if (!muxer_write(tracks->setup.muxer, tracks->packet, error))
            return false;
    }
    return true;
}

Tracks *tracks_open(const TracksSetup *setup, Error *error)
{
    Tracks *tracks = memory_new(1, sizeof *tracks, error);
    if (!tracks)
        return NULL;
    const unsigned count = setup->source->contents->nb_streams;
    *tracks =
        (Tracks){.setup = *setup, .contents = muxer_contents(setup->muxer), .packet = av_packet_alloc()};
    tracks->origin = choose_origin(tracks);
    tracks->tracks = memory_new(count, sizeof *tracks->tracks, error);
    tracks->count = tracks->tracks ? count : 0;
    if (tracks->tracks && libav_had_memory(tracks->packet, error) && add_streams(tracks, error) &&
        muxer_start(setup->muxer, error) && write_covers(tracks, error))
        return tracks;
    tracks_close(tracks);
    return NULL;
}

void tracks_close(Tracks *tracks)
{
    if (!tracks)
        return;
    for (unsigned i = 0; i < tracks->count; i++)
        transcoder_close(tracks->tracks[i].transcoder);
    av_packet_free(&tracks->packet);
    free(tracks->tracks);
    free(tracks);
}

/* Muxers refuse a packet that has no time, or is not later than the one before. */
static void keep_order(Track *track, AVPacket *packet)
{
    /* Matroska states no decoding times, and libav cannot tell those of a video's first frames. */
    if (packet->dts == AV_NOPTS_VALUE && track->stream->codecpar->video_delay &&
        packet->pts != AV_NOPTS_VALUE)
        return;
    const bool may_tie = track->tracks->contents->oformat->flags & AVFMT_TS_NONSTRICT;
    if (packet->dts == AV_NOPTS_VALUE)
        packet->dts = packet->pts;
    if (packet->dts == AV_NOPTS_VALUE)
        packet->dts = track->last_dts == AV_NOPTS_VALUE ? 0 : track->last_dts + packet->duration;
    if (track->last_dts != AV_NOPTS_VALUE)
        packet->dts = FFMAX(packet->dts, track->last_dts + !may_tie);
    packet->pts = FFMAX(packet->pts, packet->dts);
    track->last_dts = packet->dts;
}

static bool write_in_order(void *context, AVPacket *packet, Error *error)
{
    Track *track = context;
    keep_order(track, packet);
    packet->stream_index = track->stream->index;
    packet->pos = -1;
    return muxer_write(track->tracks->setup.muxer, packet, error);
}

static bool write_to_track(void *context, AVPacket *packet, Error *error)
{
    Track *track = context;
    const Tracks *tracks = track->tracks;
    const int64_t origin = av_rescale_q(tracks->origin, AV_TIME_BASE_Q, track->time_base);
    shift_times(packet, -origin);
    av_packet_rescale_ts(packet, track->time_base, track->stream->time_base);
    shift_times(packet, muxer_missing_delay(tracks->contents->oformat, track->stream));
    if (track->stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && packet->pts != AV_NOPTS_VALUE &&
        !is_container(tracks, MOV_FAMILY) && packet_span(packet, track->stream).end < -LEAD_IN_MICROSECONDS)
        return true;
    if (sound_is_counted(tracks->contents->oformat, track->stream) &&
        !sound_fill_gap(track->stream, packet, &track->samples, (PacketSink){write_in_order, track}, error))
        return false;
    return write_in_order(track, packet, error);
}

int64_t tracks_lead(const Tracks *tracks)
{
    const int64_t first = microseconds(tracks->setup.first_pts, tracks->setup.source->time_base);
    return tracks->contents->nb_streams > 1 ? av_sat_sub64(first, tracks->origin) : 0;
}

bool tracks_write_video(Tracks *tracks, AVPacket *packet, Error *error)
{
    return write_to_track(&tracks->tracks[tracks->setup.source->video->index], packet, error);
}

static bool drop_late_stream(Tracks *tracks, Error *error)
{
    return tracks->setup.video_only || loss_report_stream(&tracks->setup.source->media, tracks->setup.name,
                                                          "a stream that begins in mid-file",
                                                          "the output's header was written before it", error);
}

static bool convert(Track *track, const AVPacket *packet, Error *error)
{
    const TracksSetup *setup = &track->tracks->setup;
    if (!transcoder_run(track->transcoder, packet, (PacketSink){write_to_track, track}, error))
        return false;
    return !transcoder_damage(track->transcoder) ||
           loss_report(&setup->source->media, LOSS_DAMAGED, setup->source->name, error,
                       "some of stream %d is damaged or cannot be converted, and is left out",
                       (int)(track - track->tracks->tracks));
}

/*
 * Outside broadcasts a packet need not be one frame with a sync word, so only what a muxer will parse is
 * judged. A broadcast's AAC keeps its ADTS headers when it is copied into AVI or NUT.
 */
static SoundSync judge_sync(const Track *track, const AVPacket *packet)
{
    const Source *source = track->tracks->setup.source;
    const AVCodecParameters *codec = source->contents->streams[packet->stream_index]->codecpar;
    const SoundSync sync = sound_sync(codec, packet);
    const bool is_adts = codec->codec_id == AV_CODEC_ID_AAC && (track->had_sync || sync == SYNC_GOOD);
    const bool is_ac3_in_mp4 =
        is_container(track->tracks, MOV_FAMILY) && name_in(avcodec_get_name(codec->codec_id), "ac3,eac3");
    const bool is_broadcast = container_is_broadcast(source->container) || source->lists_broadcasts;
    return is_adts || is_ac3_in_mp4 || is_broadcast ? sync : SYNC_UNKNOWN;
}

/* A recording may start in the middle of a frame, which is no loss. */
static bool report_sync(Track *track, SoundSync sync, Error *error)
{
    const Source *source = track->tracks->setup.source;
    const bool is_loss = (sync == SYNC_BAD && track->had_sync) || (sync == SYNC_USELESS && track->started);
    track->had_sync |= sync == SYNC_GOOD;
    if (!is_loss || track->lost_sync)
        return true;
    track->lost_sync = true;
    return loss_report(
        &source->media, LOSS_DAMAGED, source->name, error,
        "stream %d is damaged or changes its codec, first at %.1f s: some of its sound is lost",
        (int)(track - track->tracks->tracks),
        fmax(0, (double)track->last_dts * av_q2d(track->stream->time_base)));
}

bool tracks_write_other(Tracks *tracks, const AVPacket *packet, Error *error)
{
    if ((unsigned)packet->stream_index >= tracks->count)
        return drop_late_stream(tracks, error);
    Track *track = &tracks->tracks[packet->stream_index];
    if (!track->stream || (track->stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
        return true;
    if (track->transcoder)
        return convert(track, packet, error);
    const SoundSync sync = judge_sync(track, packet);
    if (!report_sync(track, sync, error))
        return false;
    /* A second video that is trimmed can only start at a key frame. */
    track->started |=
        track->stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO || (packet->flags & AV_PKT_FLAG_KEY);
    av_packet_unref(tracks->packet);
    return !track->started || sync == SYNC_USELESS ||
           (libav_had_memory(av_packet_ref(tracks->packet, packet) >= 0, error) &&
            write_to_track(track, tracks->packet, error));
}

bool tracks_drain(Tracks *tracks, Error *error)
{
    for (unsigned i = 0; i < tracks->count; i++)
        if (tracks->tracks[i].transcoder && !convert(&tracks->tracks[i], NULL, error))
            return false;
    return true;
}
