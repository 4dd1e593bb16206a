#include "media/read/timeline.h"

#include "base/memory.h"

/* A shorter step back is jitter, which the reader and the muxer smooth over. */
#define LEAST_JUMP_BACK ((int64_t)AV_TIME_BASE / 2)

/* How far apart two streams' times may be where they begin or end together. */
#define STREAM_SKEW (2 * (int64_t)AV_TIME_BASE)

bool container_is_broadcast(const AVInputFormat *container)
{
    /* Ogg has the flag for its chains, which start again. A step forward in it is a real pause. */
    return (container->flags & AVFMT_TS_DISCONT) && !name_in(container->name, "ogg");
}

/* Subtitles and data come only now and then, so their times say nothing of the clock. */
static bool is_continuous(const AVStream *stream)
{
    const enum AVMediaType type = stream->codecpar->codec_type;
    return type == AVMEDIA_TYPE_AUDIO ||
           (type == AVMEDIA_TYPE_VIDEO && !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC));
}

static int64_t start_of(const AVStream *stream)
{
    return stream->start_time == AV_NOPTS_VALUE ? AV_NOPTS_VALUE
                                                : microseconds(stream->start_time, stream->time_base);
}

static int64_t distance(int64_t a, int64_t b)
{
    return av_sat_sub64(FFMAX(a, b), FFMIN(a, b));
}

/* Each program of a transport stream may have a clock of its own. */
static void align_program(Timeline *timeline, const AVProgram *program, int64_t video_start)
{
    int64_t start = AV_NOPTS_VALUE;
    for (unsigned i = 0; i < program->nb_stream_indexes && start == AV_NOPTS_VALUE; i++)
        if (is_continuous(timeline->format->streams[program->stream_index[i]]))
            start = start_of(timeline->format->streams[program->stream_index[i]]);
    if (start == AV_NOPTS_VALUE || distance(start, video_start) <= LONGEST_BROADCAST_PAUSE)
        return;
    for (unsigned i = 0; i < program->nb_stream_indexes; i++)
        timeline->clocks[program->stream_index[i]].program_offset = av_sat_sub64(video_start, start);
}

bool timeline_start(Timeline *timeline, AVFormatContext *format, const AVStream *video, Error *error)
{
    *timeline = (Timeline){.format = format, .count = format->nb_streams};
    timeline->clocks = memory_new(format->nb_streams + 1, sizeof *timeline->clocks, error);
    if (!timeline->clocks)
        return false;
    timeline_reset(timeline);
    const AVProgram *own = video ? av_find_program_from_stream(format, NULL, video->index) : NULL;
    if (!own || start_of(video) == AV_NOPTS_VALUE)
        return true;
    for (unsigned i = 0; i < format->nb_programs; i++)
        align_program(timeline, format->programs[i], start_of(video));
    for (unsigned i = 0; i < own->nb_stream_indexes; i++)
        timeline->clocks[own->stream_index[i]].program_offset = 0;
    return true;
}

void timeline_release(Timeline *timeline)
{
    free(timeline->clocks);
}

void timeline_reset(Timeline *timeline)
{
    for (unsigned i = 0; i < timeline->count; i++) {
        timeline->clocks[i].jump_offset = 0;
        timeline->clocks[i].next = AV_NOPTS_VALUE;
    }
    timeline->jump_offset = timeline->earlier_offset = 0;
    timeline->now = AV_NOPTS_VALUE;
}

/* Files that were joined with cat start again, also where the container knows nothing of that. */
static bool may_jump_back(const Timeline *timeline, const AVStream *stream, int64_t time)
{
    const AVInputFormat *container = timeline->format->iformat;
    return (container->flags & AVFMT_TS_DISCONT) || (name_in(container->name, "matroska,nut,flv,asf") &&
                                                     time < av_sat_add64(start_of(stream), STREAM_SKEW));
}

/* The first stream to jump sets the new offset, and the others take the same, so that they stay in step. */
static void follow_jumps(Timeline *timeline, const AVStream *stream, int64_t time)
{
    StreamClock *clock = &timeline->clocks[stream->index];
    const int64_t as_before = av_sat_add64(time, clock->jump_offset);
    const bool jumps_back =
        as_before < av_sat_sub64(clock->next, LEAST_JUMP_BACK) && may_jump_back(timeline, stream, time);
    const bool is_astray = distance(as_before, timeline->now) > LONGEST_BROADCAST_PAUSE;
    const bool jumps_forward =
        is_astray && as_before > timeline->now && container_is_broadcast(timeline->format->iformat);
    if (!jumps_back && !is_astray)
        return;
    if (clock->jump_offset != timeline->jump_offset &&
        distance(av_sat_add64(time, timeline->jump_offset), timeline->now) <= LONGEST_BROADCAST_PAUSE) {
        clock->jump_offset = timeline->jump_offset;
    } else if (jumps_back || jumps_forward) {
        const bool was_silent = distance(clock->next, timeline->now) > STREAM_SKEW;
        timeline->earlier_offset = timeline->jump_offset;
        timeline->jump_offset = av_sat_sub64(was_silent ? timeline->now : clock->next, time);
        timeline->closed_a_gap |= jumps_forward;
        clock->jump_offset = timeline->jump_offset;
    }
}

/* For a stream that cannot tell by its own packets whether it has come through the latest jump. */
static int64_t nearer_offset(const Timeline *timeline, int64_t time)
{
    return distance(av_sat_add64(time, timeline->earlier_offset), timeline->now) <
                   distance(av_sat_add64(time, timeline->jump_offset), timeline->now)
               ? timeline->earlier_offset
               : timeline->jump_offset;
}

void timeline_mend(Timeline *timeline, AVPacket *packet)
{
    if ((unsigned)packet->stream_index >= timeline->count)
        return;
    const AVStream *stream = timeline->format->streams[packet->stream_index];
    StreamClock *clock = &timeline->clocks[packet->stream_index];
    /* Matroska and NUT store no decoding times, and libav's guess is wrong at a jump. */
    const bool by_dts = !name_in(timeline->format->iformat->name, "matroska,nut");
    const int64_t stamp = by_dts ? packet->dts : packet->pts;
    if (stamp != AV_NOPTS_VALUE) {
        const int64_t time = av_sat_add64(microseconds(stamp, stream->time_base), clock->program_offset);
        const bool is_in_order = by_dts || (packet->flags & AV_PKT_FLAG_KEY);
        if (!is_continuous(stream))
            clock->jump_offset = nearer_offset(timeline, time);
        else if (clock->next == AV_NOPTS_VALUE)
            clock->jump_offset = timeline->jump_offset;
        else if (is_in_order)
            follow_jumps(timeline, stream, time);
        const int64_t end = av_sat_add64(av_sat_add64(time, clock->jump_offset),
                                         microseconds(packet->duration, stream->time_base));
        clock->next = is_in_order ? end : FFMAX(clock->next, end);
        if (is_continuous(stream))
            timeline->now = FFMAX(timeline->now, end);
    }
    shift_times(packet, av_rescale_q(av_sat_add64(clock->program_offset, clock->jump_offset), AV_TIME_BASE_Q,
                                     stream->time_base));
}

int64_t timeline_start_time(const Timeline *timeline)
{
    int64_t earliest = INT64_MAX;
    for (unsigned i = 0; i < timeline->count; i++) {
        const AVStream *stream = timeline->format->streams[i];
        if (is_continuous(stream) && start_of(stream) != AV_NOPTS_VALUE)
            earliest = FFMIN(earliest, av_sat_add64(start_of(stream), timeline->clocks[i].program_offset));
    }
    return earliest == INT64_MAX ? AV_NOPTS_VALUE : earliest;
}

bool timeline_has_reached(const Timeline *timeline, int64_t time)
{
    for (unsigned i = 0; i < timeline->count; i++)
        if (is_continuous(timeline->format->streams[i]) && timeline->clocks[i].next < time)
            return false;
    return true;
}
