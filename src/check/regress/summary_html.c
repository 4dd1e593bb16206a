/* One page that needs no other file and runs no script. */
#include "check/regress/summary.h"

#include <inttypes.h>
#include <math.h>

#include <libavutil/base64.h>

/* In the units of a plot's viewBox. */
enum { PLOT_LEFT = 48, PLOT_TOP = 10, PLOT_WIDTH = 460, PLOT_HEIGHT = 110, PLOT_MARGIN = 22 };
enum { MAX_DOTS = 60, BASE64_PIECE = 3 * 1024 };

static const char PAGE_START[] = REPORT_PAGE_SIGNATURE
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>nrfilter regression report</title>\n<style>\n"
    ":root { color-scheme: light dark; --good: #1a8a44; --bad: #d6332e; --line: #3577d4; --rule: #8885 }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 1rem auto; padding: 0 1rem;\n"
    "  overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.4rem; margin: 0 } h1 + p { margin-top: 0 }\n"
    "details { border-top: 1px solid var(--rule) } details[open] { padding-bottom: 1rem }\n"
    "summary { padding: .3rem 0; cursor: pointer } details p { margin: 0 0 .6rem }\n"
    ".status { display: inline-block; min-width: 4.5em; font-weight: 600; color: var(--good) }\n"
    ".failed { color: var(--bad) } .quiet, figcaption { opacity: .75; font-size: .9em }\n"
    "pre { white-space: pre-wrap; user-select: all; padding: .5rem; background: #8882 }\n"
    ".row { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)) }\n"
    ".plots { grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); margin-top: 1rem }\n"
    "figure { margin: 0 } img { display: block; width: 100%; max-height: min(26rem, 50vh); object-fit: "
    "contain;\n"
    "  object-position: left; image-rendering: pixelated }\n"
    "svg { display: block; width: 100% } svg text { font-size: 12px; fill: currentColor }\n"
    "polyline { fill: none; stroke: var(--line); stroke-width: 1.5 } circle { fill: var(--line) }\n"
    "line { stroke: var(--rule) } line.wrong { stroke: var(--bad); stroke-dasharray: 4 3 }\n"
    "</style>\n";

static void print_headline(FILE *file, const Summary *summary, const CaseResult *outcome)
{
    const char *status = summary_status(summary, outcome);
    fprintf(file, "<summary><span class=\"status %s\">%s</span> <bdi>", status, status);
    markup_print(file, outcome->video);
    fputs("</bdi> <span class=\"quiet\">with <bdi>", file);
    markup_print(file, outcome->set_name);
    fputs("</bdi>", file);
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (outcome->causes >> cause & 1)
            fprintf(file, " &middot; %s", cause_name((Cause)cause));
    }
    if (outcome->recorded)
        fprintf(file, " &middot; %s", recorded_name(outcome->recorded));
    if (outcome->wrong_count)
        fprintf(file, " &middot; wrong frames: %zu of %zu", outcome->wrong_count, outcome->frame_count);
    else if (outcome->frame_count)
        fprintf(file, " &middot; frames: %zu", outcome->frame_count);
    fputs("</span></summary>\n", file);
}

static void print_base64(FILE *file, const PngFile *png)
{
    for (size_t done = 0; done < png->size; done += BASE64_PIECE) {
        char text[AV_BASE64_SIZE(BASE64_PIECE)];
        const int size = png->size - done < BASE64_PIECE ? (int)(png->size - done) : BASE64_PIECE;
        fputs(av_base64_encode(text, sizeof text, png->bytes + done, size), file);
    }
}

static void print_view(FILE *file, const CaseResult *outcome, ReportView view)
{
    static const char *const names[VIEW_COUNT] = {"Source", "Result", "Difference from the baseline"};
    if (!outcome->views[view].bytes)
        return;
    fprintf(file, "<figure><img alt=\"%s\" src=\"data:image/png;base64,", names[view]);
    print_base64(file, &outcome->views[view]);
    fprintf(file, "\"><figcaption>%s, frame %" PRId64, names[view], outcome->shown_frame);
    if (view == VIEW_DIFFERENCE && outcome->largest_difference)
        fprintf(file, ": full brightness is %d of 255", outcome->largest_difference);
    else if (view == VIEW_DIFFERENCE)
        fputs(": none at this size and depth", file);
    fputs("</figcaption></figure>\n", file);
}

static double plot_x(const CaseResult *outcome, size_t frame)
{
    const double share = outcome->frame_count > 1 ? (double)frame / (double)(outcome->frame_count - 1) : 0;
    return PLOT_LEFT + PLOT_WIDTH * share;
}

static double peak(const CaseResult *outcome, Measure measure, size_t start, size_t count)
{
    double largest = 0;
    for (size_t i = start; i < start + count && i < outcome->frame_count; i++)
        largest = fmax(largest, outcome->measures[i][measure]);
    return largest;
}

/* The first of 1, 2, 5, 10, 20... hundredths that is not below `value`. */
static double axis_top(double value)
{
    const double unit = pow(10, floor(log10(fmax(value, 0.01))));
    const double leading = value / unit;
    if (leading > 2)
        return unit * (leading > 5 ? 10 : 5);
    return unit * (leading > 1 ? 2 : 1);
}

static void print_axes(FILE *file, const CaseResult *outcome, double top)
{
    for (int half = 0; half <= 2; half++) {
        const int y = PLOT_TOP + PLOT_HEIGHT - half * PLOT_HEIGHT / 2;
        fprintf(file, "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>", PLOT_LEFT, PLOT_LEFT + PLOT_WIDTH, y,
                y);
        fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%g</text>", PLOT_LEFT - 6, y + 4,
                top * half / 2);
    }
    const int y = PLOT_TOP + PLOT_HEIGHT + 16;
    fprintf(file, "<text x=\"%d\" y=\"%d\">frame %" PRId64 "</text>", PLOT_LEFT, y, outcome->first_frame);
    if (outcome->frame_count > 1) {
        fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%" PRId64 "</text>",
                PLOT_LEFT + PLOT_WIDTH, y, outcome->first_frame + (int64_t)outcome->frame_count - 1);
    }
    if (outcome->wrong_frame != NO_FRAME) {
        const double x = plot_x(outcome, (size_t)(outcome->wrong_frame - outcome->first_frame));
        fprintf(file, "<line class=\"wrong\" x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>", x, x, PLOT_TOP,
                PLOT_TOP + PLOT_HEIGHT);
    }
}

/* A long video has more frames than the plot has room: each point is then the peak of several. */
static void print_points(FILE *file, const CaseResult *outcome, Measure measure, double top, bool as_dots)
{
    const size_t step = outcome->frame_count / (2 * (size_t)PLOT_WIDTH) + 1;
    for (size_t i = measure == MEASURE_FLICKER; i < outcome->frame_count; i += step) {
        const double y = PLOT_TOP + PLOT_HEIGHT * (1 - peak(outcome, measure, i, step) / top);
        fprintf(file, as_dots ? "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"/>" : "%.1f,%.1f ",
                plot_x(outcome, i), y);
    }
}

static void print_plot(FILE *file, const CaseResult *outcome, Measure measure)
{
    static const char *const titles[MEASURE_COUNT] = {"Change from the source", "Flicker"};
    const double top = axis_top(peak(outcome, measure, 0, outcome->frame_count));
    fprintf(file,
            "<figure><figcaption>%s</figcaption><svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %d\">",
            titles[measure], titles[measure], PLOT_LEFT + PLOT_WIDTH + PLOT_MARGIN,
            PLOT_TOP + PLOT_HEIGHT + PLOT_MARGIN);
    print_axes(file, outcome, top);
    fputs("<polyline points=\"", file);
    print_points(file, outcome, measure, top, false);
    fputs("\"/>", file);
    if (outcome->frame_count <= MAX_DOTS)
        print_points(file, outcome, measure, top, true);
    fputs("</svg></figure>\n", file);
}

static void print_case(FILE *file, const Summary *summary, size_t number, bool is_open)
{
    const CaseResult *outcome = &summary->outcomes[number];
    fprintf(file, "<details id=\"case-%zu\"%s>", number, is_open ? " open" : "");
    print_headline(file, summary, outcome);
    fputs("<p>", file);
    markup_print(file, outcome->message);
    fputs("</p>\n<div class=\"row\">\n", file);
    for (int view = 0; view < VIEW_COUNT; view++)
        print_view(file, outcome, (ReportView)view);
    fputs("</div>\n", file);
    if (outcome->lost_views)
        fputs("<p class=\"quiet\">This page has no room for more pictures. Run the case with --only and "
              "--report.</p>\n",
              file);
    if (outcome->command) {
        fputs("<pre>", file);
        markup_print(file, outcome->command);
        fputs("</pre>\n", file);
    }
    fputs("<div class=\"row plots\">\n", file);
    for (int measure = 0; outcome->frame_count && measure < MEASURE_COUNT; measure++)
        print_plot(file, outcome, (Measure)measure);
    fputs("</div></details>\n", file);
}

/* Failures lead, and first those with a frame to look at. */
typedef enum { GROUP_WRONG_FRAMES, GROUP_FAILED, GROUP_PASSED, GROUP_COUNT } CaseGroup;

static CaseGroup group_of(const CaseResult *outcome)
{
    if (!outcome->causes)
        return GROUP_PASSED;
    return outcome->wrong_count && outcome->views[VIEW_RESULT].bytes ? GROUP_WRONG_FRAMES : GROUP_FAILED;
}

static void print_cases(FILE *file, const Summary *summary)
{
    size_t printed = 0;
    for (int group = 0; group < GROUP_COUNT; group++) {
        for (size_t i = 0; i < summary->count; i++) {
            if (group_of(&summary->outcomes[i]) == (CaseGroup)group)
                print_case(file, summary, i, printed++ == 0);
        }
    }
}

void summary_print_html(FILE *file, const Summary *summary)
{
    fputs(PAGE_START, file);
    fputs("<h1><bdi>", file);
    markup_print(file, summary->suite);
    fprintf(file, "</bdi>: %zu %s, %zu failed</h1>\n<p class=\"quiet\">nrfilter %s",
            summary->count - summary->failures, summary->recording ? "recorded" : "passed", summary->failures,
            NR_VERSION);
    if (summary->route.kind != ROUTE_AUTO) {
        fprintf(file, ", route %s on ", route_name(summary->route.kind));
        markup_print(file, summary->route.device);
    }
    fputs("</p>\n", file);
    print_cases(file, summary);
    fputs(
        "<p class=\"quiet\">Change is the mean of |result &minus; source|, in 8-bit code values. Flicker is\n"
        "the mean of how far result &minus; source moved since the frame before. A dashed line marks the\n"
        "first wrong frame.</p>\n</html>\n",
        file);
}
