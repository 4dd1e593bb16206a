#include "media/graph/graph.h"

#include <libavutil/avstring.h>
#include <libavutil/cpu.h>
#include <libavutil/opt.h>

#include "base/memory.h"
#include "media/compat.h"
#include "media/graph/library.h"
#include "media/graph/scalers.h"
#include "media/pixel/pixel_format.h"

/* Some filters' bytes depend on how a frame is shared among threads, and -j must change no frame. */
enum { GRAPH_THREADS = 8 };

struct Graph {
    GraphLibrary av;
    LibavLog log;
    AVFilterGraph *filters;
    AVFilterContext *source, *sink;
    GraphOutput output;
};

static bool check(Graph *graph, int code, const char *what, Error *error)
{
    const bool ok = libav_check(code, &graph->log, what, error);
    libav_log_clear(&graph->log);
    return ok;
}

static AVFilterContext *add_filter(Graph *graph, const char *name, const char *options, Error *error)
{
    const AVFilter *kind = graph->av.avfilter_get_by_name(name);
    AVFilterContext *filter = NULL;
    const int code =
        kind ? graph->av.avfilter_graph_create_filter(&filter, kind, name, options, NULL, graph->filters)
             : AVERROR_FILTER_NOT_FOUND;
    return check(graph, code, name, error) ? filter : NULL;
}

/* Puts a filter after `last`, and makes it the last. */
static bool append(Graph *graph, AVFilterContext **last, const char *name, const char *options, Error *error)
{
    AVFilterContext *before = *last;
    *last = add_filter(graph, name, options, error);
    return *last && check(graph, graph->av.avfilter_link(before, 0, *last, 0), name, error);
}

static bool add_source(Graph *graph, const Source *input, Error *error)
{
    const Shape *shape = &input->shape;
    char options[256];
    snprintf(options, sizeof options,
             "video_size=%dx%d:pix_fmt=%d:time_base=%d/%d:frame_rate=%d/%d:sar=%d/%d", shape->width,
             shape->height, shape->format, input->time_base.num, input->time_base.den, input->rate.num,
             input->rate.den, input->aspect.num, FFMAX(input->aspect.den, 1));
    if (GRAPHS_NEGOTIATE_COLOUR)
        av_strlcatf(options, sizeof options, ":colorspace=%d:range=%d", colour_resolve(shape).matrix,
                    colour_resolve(shape).range);
    graph->source = add_filter(graph, "buffer", options, error);
    return graph->source != NULL;
}

static bool show_as_a_player(Graph *graph, const Source *input, AVFilterContext **last, Error *error)
{
    const Crop crop = crop_keeping_fields(input->crop, input->field_order);
    const Orientation turn = input->orientation;
    char area[96];
    snprintf(area, sizeof area, "w=iw-%d:h=ih-%d:x=%d:y=%d:exact=1", crop.left + crop.right,
             crop.top + crop.bottom, crop.left, crop.top);
    return (!crop_hides_something(crop) || append(graph, last, "crop", area, error)) &&
           (!turn.flip_x || append(graph, last, "hflip", NULL, error)) &&
           (!turn.flip_y || append(graph, last, "vflip", NULL, error)) &&
           (!turn.transpose || append(graph, last, "transpose", "cclock_flip", error));
}

static bool add_users_filters(Graph *graph, const char *text, const Source *input, Error *error)
{
    const GraphLibrary *av = &graph->av;
    AVFilterInOut *in = NULL;
    AVFilterInOut *out = NULL;
    const int code = av->avfilter_graph_parse2(graph->filters, text, &in, &out);
    bool ok =
        check(graph, code, "cannot read it", error) &&
        ((in && out && !in->next && !out->next) || FAIL(error, "a graph needs one input and one output"));
    if (!ok && code != AVERROR(ENOMEM))
        error->status = STATUS_USAGE;
    ok = ok && add_source(graph, input, error);
    AVFilterContext *last = graph->source;
    ok = ok && show_as_a_player(graph, input, &last, error) &&
         check(graph, av->avfilter_link(last, 0, in->filter_ctx, in->pad_idx), "cannot feed it", error);
    graph->sink = ok ? add_filter(graph, "buffersink", NULL, error) : NULL;
    ok = graph->sink && check(graph, av->avfilter_link(out->filter_ctx, out->pad_idx, graph->sink, 0),
                              "it gives no video", error);
    av->avfilter_inout_free(&in);
    av->avfilter_inout_free(&out);
    return ok;
}

/* Older versions of `scale` convert to the matrix that they are told, and leave the frame's tag as it was. */
static bool tag_new_matrix(Graph *graph, AVFilterContext *scale, Error *error)
{
    static const char *const tags[][2] = {{"bt709", "bt709"},
                                          {"bt601,bt470,smpte170m", "smpte170m"},
                                          {"fcc", "fcc"},
                                          {"smpte240m", "smpte240m"},
                                          {"bt2020", "bt2020nc"}};
    uint8_t *asked = NULL;
    char options[48] = "";
    if (!GRAPHS_NEGOTIATE_COLOUR &&
        av_opt_get(scale, "out_color_matrix", AV_OPT_SEARCH_CHILDREN, &asked) >= 0)
        for (size_t i = 0; i < FF_ARRAY_ELEMS(tags); i++)
            if (name_in((const char *)asked, tags[i][0]))
                snprintf(options, sizeof options, "colorspace=%s", tags[i][1]);
    av_free(asked);
    if (!*options)
        return true;
    AVFilterContext *tagger = add_filter(graph, "setparams", options, error);
    return tagger &&
           check(graph, graph->av.avfilter_insert_filter(scale->outputs[0], tagger, 0, 0), "scale", error);
}

static bool tag_new_matrices(Graph *graph, Error *error)
{
    for (unsigned i = 0; i < graph->filters->nb_filters; i++) {
        AVFilterContext *filter = graph->filters->filters[i];
        if (!strcmp(filter->filter->name, "scale") && !tag_new_matrix(graph, filter, error))
            return false;
    }
    return true;
}

static bool describe_output(Graph *graph, const Source *input, Error *error)
{
    const GraphLibrary *av = &graph->av;
    const AVFilterContext *sink = graph->sink;
    GraphOutput *output = &graph->output;
    const AVRational rate = av->av_buffersink_get_frame_rate(sink);
    *output = (GraphOutput){.width = av->av_buffersink_get_w(sink),
                            .height = av->av_buffersink_get_h(sink),
                            .format = av->av_buffersink_get_format(sink),
                            .aspect = av->av_buffersink_get_sample_aspect_ratio(sink),
                            .time_base = av->av_buffersink_get_time_base(sink),
                            .rate = rate.num > 0 && rate.den > 0 ? rate : input->rate};
    for (unsigned i = 0; i < graph->filters->nb_filters; i++) {
        const AVFilterContext *filter = graph->filters->filters[i];
        const AVFilterLink *link = filter->nb_outputs ? filter->outputs[0] : NULL;
        output->passes_rgb |=
            link && link->type == AVMEDIA_TYPE_VIDEO && format_planes(link->format) == PLANES_RGB;
    }
    return (!format_is_hardware(output->format) ||
            FAIL(error, "its frames stay on a device: add hwdownload")) &&
           picture_size_check(output->width, output->height, error);
}

static bool build(Graph *graph, const char *text, const GraphTraits *traits, const Source *input,
                  Error *error)
{
    AVFilterGraph *filters = graph->filters = graph->av.avfilter_graph_alloc();
    if (!libav_had_memory(filters, error))
        return false;
    filters->opaque = &graph->log;
    filters->nb_threads = GRAPH_THREADS;
    const ScalerNeeds needs = {.is_exact = input->media.exact,
                               .keeps_fields = input->field_order > AV_FIELD_PROGRESSIVE &&
                                               !traits->states_fields && !traits->ends_telecine};
    const char *defaults = scalers_defaults(needs);
    if (defaults && !libav_had_memory(av_opt_set(filters, "scale_sws_opts", defaults, 0) >= 0, error))
        return false;
    char *rewritten = scalers_rewrite(text, needs, error);
    const bool parsed = rewritten && add_users_filters(graph, rewritten, input, error);
    av_free(rewritten);
    return parsed && tag_new_matrices(graph, error) &&
           check(graph, graph->av.avfilter_graph_config(filters, filters), "cannot set it up", error) &&
           describe_output(graph, input, error);
}

static bool build_exact(Graph *graph, const char *text, const GraphTraits *traits, const Source *input,
                        Error *error)
{
    enum { PLAIN_C = 0, AS_DETECTED = -1 };
    /* Only the scalers have a bit-exact mode, but all filters choose their instructions while they are set
     * up. */
    av_force_cpu_flags(PLAIN_C);
    const bool ok = build(graph, text, traits, input, error);
    av_force_cpu_flags(AS_DETECTED);
    return ok;
}

Graph *graph_open(const char *text, const GraphTraits *traits, const Source *input, Error *error)
{
    Graph *graph = memory_new(1, sizeof *graph, error);
    if (!graph)
        return NULL;
    graph->log = LIBAV_LOG_EMPTY;
    if (graph_library_load(&graph->av, error) &&
        (input->media.exact ? build_exact : build)(graph, text, traits, input, error))
        return graph;
    graph_close(graph);
    return NULL;
}

void graph_close(Graph *graph)
{
    if (graph && graph->filters)
        graph->av.avfilter_graph_free(&graph->filters);
    free(graph);
}

const GraphOutput *graph_output(const Graph *graph)
{
    return &graph->output;
}

bool graph_send(Graph *graph, AVFrame *frame, Error *error)
{
    const int code = graph->av.av_buffersrc_add_frame(graph->source, frame);
    return code == AVERROR_EOF || check(graph, code, "it takes no frame", error);
}

bool graph_end(Graph *graph, int64_t pts, Error *error)
{
    return check(graph, graph->av.av_buffersrc_close(graph->source, pts, 0), "cannot end it", error);
}

GraphStep graph_receive(Graph *graph, AVFrame *frame, Error *error)
{
    const int code = graph->av.av_buffersink_get_frame(graph->sink, frame);
    if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
        return code == AVERROR_EOF ? GRAPH_ENDED : GRAPH_WANTS_FRAME;
    return check(graph, code, "a filter failed", error) ? GRAPH_GAVE_FRAME : GRAPH_FAILED;
}
