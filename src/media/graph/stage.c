#include "media/graph/stage.h"

#include "base/memory.h"
#include "media/compat.h"
#include "media/graph/frame_tags.h"

/* Enough for any filter that only delays its frames. */
enum { MOST_BLANK_FRAMES = 256 };

/* All that depends on the frames so far. Times are the input's. */
typedef struct {
    bool has_input, has_end, has_ended, has_output;
    int64_t first_index, last_duration, end; /* of the inputs */
    int64_t break_time;                      /* of an input that breaks the history; else AV_NOPTS_VALUE */
    int unsettled;                           /* how many results are still to be left out */
    int64_t next_index, last_pts;            /* of the results, in their own time base */
    int last_width, last_height;
} Progress;

struct GraphStage {
    const char *option, *text;
    GraphTraits traits;
    const Source *input;
    Graph *graph;
    int64_t clock_start; /* in the input's time base */
    Source source;
    Scaler scaler;
    AVBufferRef *latest_file;
    Progress at;
};

static bool name_option(const GraphStage *stage, Error *error)
{
    error_prefix(error, "%s", stage->option);
    return false;
}

bool stage_restart(GraphStage *stage, bool is_midway, Error *error)
{
    const GraphTraits *traits = &stage->traits;
    stage->at = (Progress){.break_time = AV_NOPTS_VALUE,
                           .unsettled = is_midway ? traits->settling_frames * traits->frames_per_frame : 0};
    graph_close(stage->graph);
    stage->graph = graph_open(stage->text, traits, stage->input, error);
    return stage->graph || name_option(stage, error);
}

GraphStage *stage_open(const char *option, const char *text, const GraphTraits *traits, const Source *input,
                       Error *error)
{
    GraphStage *stage = memory_new(1, sizeof *stage, error);
    if (!stage)
        return NULL;
    *stage = (GraphStage){option, text, *traits, input,
                          .clock_start = av_rescale_q(input->clock_start, AV_TIME_BASE_Q, input->time_base)};
    if (stage_restart(stage, false, error) &&
        (!input->media.exact || !*traits->by_processor ||
         say_once(&input->media, LOG_WARNING, option, error,
                  "%s has no exact mode, so another kind of processor may give other frames",
                  traits->by_processor)))
        return stage;
    stage_close(stage);
    return NULL;
}

void stage_close(GraphStage *stage)
{
    if (!stage)
        return;
    graph_close(stage->graph);
    source_release(&stage->source);
    scaler_release(&stage->scaler);
    av_buffer_unref(&stage->latest_file);
    free(stage);
}

Source *stage_source(GraphStage *stage)
{
    return stage->source.video ? &stage->source : NULL;
}

void stage_count_from(GraphStage *stage, int64_t index)
{
    stage->at.next_index = index;
}

bool stage_has_ended(const GraphStage *stage)
{
    return stage->at.has_ended;
}

static bool send_frame(GraphStage *stage, const MediaItem *item, Error *error)
{
    Progress *at = &stage->at;
    if (!at->has_input)
        at->first_index = item->index;
    if (item->breaks_history)
        at->break_time = item->pts;
    at->has_input = true;
    at->last_duration = item->duration;
    at->end = av_sat_add64(item->pts, item->duration);
    AVFrame *frame = av_frame_clone(item->frame);
    bool sent =
        libav_had_memory(frame && av_buffer_replace(&stage->latest_file, frame->opaque_ref) >= 0, error);
    if (sent) {
        frame_tags_state(frame, stage->input);
        frame->pts = av_sat_sub64(item->pts, stage->clock_start);
        frame_set_duration(frame, item->duration);
        /* Filters pass this on untouched, so it tells which input a result was made from. */
        frame->best_effort_timestamp = item->pts;
        sent = graph_send(stage->graph, frame, error);
    }
    av_frame_free(&frame);
    return sent;
}

bool stage_send(GraphStage *stage, const MediaItem *item, Error *error)
{
    if (stage->at.has_ended || stage->at.has_end)
        return true;
    stage->at.has_end = !item;
    const bool sent = item ? send_frame(stage, item, error)
                           : graph_end(stage->graph, av_sat_sub64(stage->at.end, stage->clock_start), error);
    return sent || name_option(stage, error);
}

static GraphPassage passage_of(const GraphStage *stage)
{
    return (GraphPassage){stage->input, &stage->traits, graph_output(stage->graph)};
}

/* The graph's own, unless the start of the clock falls between two of its ticks, which would move the video.
 */
static AVRational choose_time_base(const GraphStage *stage)
{
    const AVRational before = stage->input->time_base;
    const AVRational own = graph_output(stage->graph)->time_base;
    if (!av_compare_ts(av_rescale_q(stage->clock_start, before, own), own, stage->clock_start, before))
        return own;
    return av_gcd_q(before, own, AV_TIME_BASE, AV_TIME_BASE_Q);
}

static bool describe(GraphStage *stage, const AVFrame *first, Error *error)
{
    const GraphPassage passage = passage_of(stage);
    Source *source = &stage->source;
    if (!source_copy(source, stage->input, error))
        return false;
    stream_tags_mend(source->contents->streams[source->video->index], first, &passage);
    source->frames_are_files &= !*stage->traits.with_memory;
    return source_describe_filtered(source, first, passage.output->rate, choose_time_base(stage), error);
}

static void set_time(const GraphStage *stage, MediaItem *item)
{
    const Source *source = &stage->source;
    const Progress *at = &stage->at;
    const AVRational unit = source->time_base;
    const int64_t frame_length = FFMAX(1, av_rescale_q(1, av_inv_q(source->rate), unit));
    const int64_t start = av_rescale_q(stage->clock_start, stage->input->time_base, unit);
    const int64_t own = item->frame->pts;
    item->duration = *stage->traits.with_memory ? frame_length : at->last_duration;
    if (own == AV_NOPTS_VALUE)
        item->pts = at->has_output ? av_sat_add64(at->last_pts, frame_length) : start;
    else
        item->pts = av_sat_add64(av_rescale_q(own, graph_output(stage->graph)->time_base, unit), start);
    if (at->has_output && item->pts <= at->last_pts)
        item->pts = av_sat_add64(at->last_pts, 1);
}

/* Makes this frame the last. */
static void advance(GraphStage *stage, MediaItem *item)
{
    Progress *at = &stage->at;
    const AVFrame *frame = item->frame;
    const int per_frame = stage->traits.frames_per_frame;
    const int64_t made_from = frame->best_effort_timestamp;
    if (!at->has_output)
        at->next_index = per_frame ? at->first_index * per_frame
                                   : av_rescale_q(at->first_index, stage->source.rate, stage->input->rate);
    const bool is_at_break =
        at->break_time != AV_NOPTS_VALUE && (made_from == AV_NOPTS_VALUE || made_from >= at->break_time);
    item->index = at->next_index++;
    item->breaks_history =
        is_at_break ||
        (at->has_output && (frame->width != at->last_width || frame->height != at->last_height));
    if (is_at_break)
        at->break_time = AV_NOPTS_VALUE;
    at->has_output = true;
    at->last_pts = item->pts;
    at->last_width = frame->width;
    at->last_height = frame->height;
}

static bool has_timed_streams(const Source *source)
{
    for (unsigned i = 0; i < source->contents->nb_streams; i++) {
        const enum AVMediaType type = source->contents->streams[i]->codecpar->codec_type;
        if (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE)
            return true;
    }
    return false;
}

/* A result belongs between the input that it was made from and the latest, give or take a change of rate. */
static bool report_drift(const GraphStage *stage, const MediaItem *item, Error *error)
{
    enum { FRAMES_OF_PLAY = 3 };
    const Source *input = stage->input;
    const int64_t made_from = item->frame->best_effort_timestamp;
    const int64_t time = microseconds(item->pts, stage->source.time_base);
    const int64_t play = FRAMES_OF_PLAY * FFMAX(microseconds(1, av_inv_q(input->rate)),
                                                microseconds(1, av_inv_q(stage->source.rate)));
    const bool is_early =
        made_from != AV_NOPTS_VALUE && av_sat_add64(time, play) < microseconds(made_from, input->time_base);
    const bool is_late =
        !stage->at.has_end && av_sat_sub64(time, play) > microseconds(stage->at.end, input->time_base);
    if (!(is_early || is_late) || !input->media.has_output || !has_timed_streams(input))
        return true;
    return loss_report(&input->media, LOSS_CHANGED, input->name, error,
                       "%s moves frames in time, so the sound or the subtitles are out of step",
                       stage->option);
}

static bool accept_frame(GraphStage *stage, MediaItem *item, Error *error)
{
    const GraphPassage passage = passage_of(stage);
    if (!picture_size_check(item->frame->width, item->frame->height, error) ||
        !frame_tags_mend(item->frame, &passage, stage->latest_file, error) ||
        (!stage->source.video && !describe(stage, item->frame, error)))
        return name_option(stage, error);
    set_time(stage, item);
    advance(stage, item);
    return item_conform(item, COLOUR_UNTAGGED, &stage->scaler, error);
}

/* As stage_receive, with no word of drift, and with nothing left out. */
static bool receive_any(GraphStage *stage, MediaItem **item, Error *error)
{
    *item = NULL;
    MediaItem *made = memory_new(1, sizeof *made, error);
    if (!made)
        return false;
    *made = (MediaItem){.source = &stage->source, .frame = av_frame_alloc()};
    GraphStep step =
        libav_had_memory(made->frame, error) ? graph_receive(stage->graph, made->frame, error) : GRAPH_FAILED;
    if (step == GRAPH_FAILED)
        name_option(stage, error);
    else if (step == GRAPH_GAVE_FRAME && !accept_frame(stage, made, error))
        step = GRAPH_FAILED;
    stage->at.has_ended = step == GRAPH_ENDED || (step == GRAPH_WANTS_FRAME && stage->at.has_end);
    if (step == GRAPH_GAVE_FRAME)
        *item = made;
    else
        item_free(made);
    return step != GRAPH_FAILED;
}

bool stage_receive(GraphStage *stage, MediaItem **item, Error *error)
{
    bool ok = receive_any(stage, item, error);
    for (; ok && *item && stage->at.unsettled; stage->at.unsettled--) {
        item_free(*item);
        ok = receive_any(stage, item, error);
    }
    if (!ok || !*item || report_drift(stage, *item, error))
        return ok;
    item_free(*item);
    *item = NULL;
    return false;
}

/* With the properties of the input's first frame. Its samples are zeros, which need not be black. */
static AVFrame *blank_frame(const Source *input, const Shape *shape, Error *error)
{
    AVFrame *frame = av_frame_alloc();
    if (!libav_had_memory(frame && av_frame_copy_props(frame, input->first_properties) >= 0, error) ||
        !frame_allocate(frame, shape, error))
        av_frame_free(&frame);
    for (int i = 0; frame && i < AV_NUM_DATA_POINTERS && frame->buf[i]; i++)
        memset(frame->buf[i]->data, 0, frame->buf[i]->size);
    return frame;
}

static bool run_on_blanks(GraphStage *stage, MediaItem **result, Error *error)
{
    const Source *input = stage->input;
    const AVRational frame_length = av_inv_q(input->rate);
    MediaItem blank = {input, .frame = blank_frame(input, &input->shape, error), .index = input->first_index,
                       .duration = FFMAX(1, av_rescale_q(1, frame_length, input->time_base))};
    bool ok = blank.frame != NULL;
    for (int count = 0; ok && !*result && !stage->at.has_ended; count++) {
        blank.pts = av_sat_add64(input->first_pts, count * blank.duration);
        ok = stage_send(stage, count < MOST_BLANK_FRAMES ? &blank : NULL, error) &&
             receive_any(stage, result, error);
    }
    av_frame_free(&blank.frame);
    return ok;
}

/* For a graph that passes none of the blanks, as `select` may not. Its tags are taken to stay as they are. */
static bool describe_by_output(GraphStage *stage, Error *error)
{
    const GraphPassage passage = passage_of(stage);
    const Shape shape = {passage.output->width, passage.output->height, passage.output->format,
                         COLOUR_UNTAGGED};
    AVFrame *frame = blank_frame(stage->input, &shape, error);
    if (frame && stage->traits.deinterlaces)
        frame_set_field_order(frame, AV_FIELD_PROGRESSIVE);
    const bool described =
        frame && frame_tags_mend(frame, &passage, NULL, error) && describe(stage, frame, error);
    av_frame_free(&frame);
    return described;
}

bool stage_foresee(GraphStage *stage, Error *error)
{
    const Source *input = stage->input;
    Source *source = &stage->source;
    MediaItem *first = NULL;
    if (!run_on_blanks(stage, &first, error) || !(first || describe_by_output(stage, error)))
        return false;
    source->first_pts =
        first ? first->pts : av_rescale_q(input->first_pts, input->time_base, source->time_base);
    source->first_index = first ? first->index : av_rescale_q(input->first_index, source->rate, input->rate);
    item_free(first);
    return stage_restart(stage, false, error);
}
