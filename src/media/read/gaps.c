#include "media/read/gaps.h"

#include "media/read/file_chain.h"
#include "media/read/file_end.h"
#include "media/read/nut.h"
#include "media/read/timeline.h"

enum {
    MOST_OVERHEAD = 512,    /* bytes between two packets of NUT or FLV */
    PARSER_DELAY = 3,       /* packets by which libav's mark of damage can come before the step in time */
    CHUNK_HEADER_BYTES = 8, /* AVI's index points at a chunk, and libav at its contents */
};

static bool is_container(const GapWatch *watch, const char *names)
{
    return name_in(watch->format->iformat->name, names);
}

GapWatch gap_watch_start(AVFormatContext *format, AVStream *video, LibavLog *log, FileBytes file)
{
    return (GapWatch){
        format, video, log, file, .last_dts = AV_NOPTS_VALUE, .first_time = INT64_MAX, .end_time = INT64_MIN};
}

void gap_watch_jump(GapWatch *watch)
{
    *watch = gap_watch_start(watch->format, watch->video, watch->log, watch->file);
    watch->has_jumped = true;
}

static int64_t frame_length(const GapWatch *watch)
{
    const AVRational rate =
        watch->video->avg_frame_rate.num ? watch->video->avg_frame_rate : watch->video->r_frame_rate;
    if (watch->last_duration > 0 || rate.num <= 0)
        return watch->last_duration;
    return av_rescale_q(1, av_inv_q(rate), watch->video->time_base);
}

/* AVI's times are only counted, so a hole leaves no step in them. Its index knows every frame. */
static bool skips_index_entries(GapWatch *watch, int64_t position)
{
    bool skips = false;
    for (const AVIndexEntry *entry = NULL;
         (entry = avformat_index_get_entry(watch->video, watch->next_entry)) && entry->pos <= position;
         watch->next_entry++)
        skips |= entry->size && entry->pos + CHUNK_HEADER_BYTES + entry->size <= position;
    return skips;
}

static bool time_steps_over_damage(const GapWatch *watch, const AVPacket *packet)
{
    if (packet->dts == AV_NOPTS_VALUE || watch->last_dts == AV_NOPTS_VALUE)
        return false;
    const int64_t step = av_sat_sub64(packet->dts, watch->last_dts);
    if (step / 3 <= frame_length(watch) / 2)
        return false;
    if (is_container(watch, "ogg") && packet->pos >= 0 &&
        bytes_have_zeros(watch->file, watch->last_position, packet->pos, ZERO_RUN))
        return true;
    /* Where recordings were joined, the packets' counters jump with the clock. */
    if (container_is_broadcast(watch->format->iformat) &&
        microseconds(step, watch->video->time_base) > LONGEST_BROADCAST_PAUSE)
        return false;
    return watch->suspect_packets || libav_log_has(watch->log, SIGN_NO_FRAGMENT);
}

/* From the video's last packet up to that place. */
static bool chain_has_lost_units(GapWatch *watch, int64_t position)
{
    if (position <= watch->last_position || (watch->has_jumped && !watch->last_position))
        return false;
    const ChainState state = file_chain_follow(watch->format, watch->file, watch->last_position, position);
    if (state == CHAIN_WHOLE)
        return false;
    if (state == CHAIN_STRANGE) {
        watch->suspect_packets = PARSER_DELAY;
        return is_container(watch, "asf") &&
               position < watch->file.size; /* it allows nothing between packets */
    }
    /* Some capture cards fill the room between an AVI's chunks with zeros. */
    watch->doubts_length = true;
    return !is_container(watch, "avi");
}

/* Before the video's first packet, no step in time can show a gap. */
static bool start_is_lost(const GapWatch *watch, const AVPacket *packet)
{
    if (watch->has_jumped || watch->has_video || !watch->file.size)
        return false;
    /* libav takes a file whose headers are zeroed for a bare stream. */
    if (is_container(watch, "m4v,mpegvideo,h264,hevc"))
        return bytes_have_zeros(watch->file, 0, ZERO_RUN, ZERO_RUN);
    if (!is_container(watch, "nut"))
        return false;
    const int64_t from = watch->has_packets ? watch->packets_end : NUT_FIRST_HEADER;
    return !nut_holds_no_frame(watch->file, from, packet->pos);
}

static void note_packet(GapWatch *watch, const AVPacket *packet)
{
    const bool skips_bytes = is_container(watch, "nut,flv") && watch->packets_end &&
                             packet->pos - watch->packets_end > MOST_OVERHEAD;
    if (skips_bytes || (packet->flags & AV_PKT_FLAG_CORRUPT))
        watch->suspect_packets = PARSER_DELAY;
    if (packet->pos >= 0)
        watch->packets_end = packet->pos + packet->size;
    const int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (time == AV_NOPTS_VALUE)
        return;
    const AVRational unit = watch->format->streams[packet->stream_index]->time_base;
    watch->first_time = FFMIN(watch->first_time, microseconds(time, unit));
    watch->end_time = FFMAX(watch->end_time, microseconds(av_sat_add64(time, packet->duration), unit));
}

/*
 * Where an MP4's clock goes back, libav discards the next fragment. An edit list discards frames too, but
 * only of the main index, which a stream of fragments leaves empty.
 */
static bool starts_discarded_fragment(const GapWatch *watch, const AVPacket *packet)
{
    return (packet->flags & AV_PKT_FLAG_DISCARD) && (packet->flags & AV_PKT_FLAG_KEY) &&
           watch->has_shown_video && !watch->video->nb_frames && is_container(watch, "mov,hls,dash");
}

const char *gap_before_packet(GapWatch *watch, const AVPacket *packet)
{
    watch->lacks_start |= start_is_lost(watch, packet);
    watch->has_packets = true;
    note_packet(watch, packet);
    if (!watch->video || packet->stream_index != watch->video->index)
        return NULL;
    bool is_missing = watch->lacks_start;
    watch->lacks_start = false;
    watch->has_video = true;
    watch->has_shown_video |= !(packet->flags & AV_PKT_FLAG_DISCARD);
    is_missing |= chain_has_lost_units(watch, packet->pos);
    is_missing |= libav_log_take_damage(watch->log, packet->pos);
    is_missing |= time_steps_over_damage(watch, packet);
    is_missing |= is_container(watch, "avi") && skips_index_entries(watch, packet->pos);
    watch->doubts_length &= !is_missing;
    watch->last_dts = packet->dts;
    watch->last_duration = packet->duration;
    watch->last_position = packet->pos >= 0 ? packet->pos : watch->last_position;
    watch->suspect_packets = is_missing ? 0 : FFMAX(watch->suspect_packets - 1, 0);
    if (starts_discarded_fragment(watch, packet))
        return "the clock goes back, and libav leaves out a fragment";
    return is_missing ? UNREADABLE : NULL;
}

/* By more than half a frame. */
static bool ends_before_promise(const GapWatch *watch)
{
    const AVStream *video = watch->video;
    if (watch->last_dts == AV_NOPTS_VALUE ||
        watch->format->duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
        return false;
    if (is_container(watch, "avi"))
        return watch->last_dts + 1 < video->nb_frames;
    const int64_t seen =
        watch->has_jumped ? watch->end_time : av_sat_sub64(watch->end_time, watch->first_time);
    return av_sat_add64(seen, microseconds(frame_length(watch), video->time_base) / 2) <
           watch->format->duration;
}

const char *gap_at_end(GapWatch *watch)
{
    const FileBytes file = watch->file;
    if (libav_log_has(watch->log, SIGN_CUT_SHORT) ||
        (is_container(watch, CONTAINERS_WITH_AN_END) && file.size && !file_ends_whole(file)))
        return CUT_SHORT;
    if (!watch->video)
        return NULL;
    if (is_container(watch, "mov,asf,flv") && watch->packets_end &&
        file_has_unread_sequel(file, watch->packets_end))
        return "another file is joined to its end, which libav does not read";
    if (chain_has_lost_units(watch, file.size) ||
        (is_container(watch, "nut") && nut_ends_in_a_header(file, watch->packets_end)))
        return CUT_SHORT;
    if (libav_log_take_damage(watch->log, INT64_MAX) ||
        (is_container(watch, "avi") && skips_index_entries(watch, INT64_MAX)))
        return UNREADABLE;
    /* Only an index follows NUT's last packet. */
    if (is_container(watch, "nut") && watch->packets_end &&
        bytes_have_zeros(file, watch->packets_end, file.size, ZERO_RUN))
        return UNREADABLE;
    const bool ends_in_zeros =
        file.size > watch->packets_end && bytes_have_zeros(file, file.size - ZERO_RUN, file.size, ZERO_RUN);
    const bool is_suspect = ends_in_zeros || watch->doubts_length ||
                            libav_log_has(watch->log, SIGN_NO_FRAGMENT) || is_container(watch, "mxf");
    return is_suspect && ends_before_promise(watch) ? "it ends before the length that its header states"
                                                    : NULL;
}
