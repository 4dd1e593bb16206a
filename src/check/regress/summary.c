#include "check/regress/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "media/text.h"

#define REPORT_FORMAT "nrfilter-report"
#define JUNIT_START "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite"

enum { REPORT_VERSION = 1 };

/* The page holds its pictures, and must stay quick to open however many cases there are. */
enum { PASSED_VIEW_BYTES = 4 << 20, FAILED_VIEW_BYTES = 16 << 20 };

void summary_clear(Summary *summary)
{
    for (size_t i = 0; i < summary->count; i++)
        case_result_clear(&summary->outcomes[i]);
    free(summary->outcomes);
    for (int i = 0; i < REPORT_FILE_COUNT; i++)
        output_file_close(summary->report[i]);
    *summary = (Summary){0};
}

CaseResult *summary_add(Summary *summary, const char *set_name, const char *video, Error *error)
{
    CaseResult *outcomes = memory_resize(summary->outcomes, summary->count + 1, sizeof *outcomes, error);
    if (!outcomes)
        return NULL;
    summary->outcomes = outcomes;
    CaseResult *outcome = &outcomes[summary->count++];
    return case_result_init(outcome, set_name, video, error) ? outcome : NULL;
}

void summary_count(Summary *summary, CaseResult *outcome)
{
    const bool has_failed = outcome->causes != 0;
    const bool has_room =
        summary->view_bytes[has_failed] < (has_failed ? FAILED_VIEW_BYTES : PASSED_VIEW_BYTES);
    summary->failures += has_failed;
    summary->recorded[outcome->recorded]++;
    for (PngFile *view = outcome->views; view < outcome->views + VIEW_COUNT; view++) {
        summary->view_bytes[has_failed] += view->size;
        if (!has_room && view->bytes) {
            free(view->bytes);
            *view = (PngFile){0};
            outcome->lost_views = true;
        }
    }
}

void markup_print(FILE *file, const char *text)
{
    while (*text) {
        const size_t length = xml_character_length(text);
        if (!length)
            fputs(REPLACEMENT_CHARACTER, file);
        else if (strchr("&<>\"'\t\n\r", *text))
            fprintf(file, "&#%d;", *text);
        else
            fwrite(text, 1, length, file);
        text += length ? length : 1;
    }
}

const char *summary_status(const Summary *summary, const CaseResult *outcome)
{
    if (outcome->causes)
        return "failed";
    return summary->recording ? "recorded" : "passed";
}

static void add_measures(JsonBuilder *json, cJSON *entry, const CaseResult *outcome)
{
    static const char *const names[MEASURE_COUNT] = {"change", "flicker"};
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        cJSON *list = json_add_array(json, entry, names[measure]);
        for (size_t i = 0; i < outcome->frame_count; i++)
            json_add_number(json, list, NULL, round(outcome->measures[i][measure] * 1e4) / 1e4);
    }
}

static void add_wrong_frames(JsonBuilder *json, cJSON *entry, const CaseResult *outcome)
{
    const ErrorSize *size = case_result_error(outcome);
    if (outcome->min_psnr > 0)
        json_add_number(json, entry, "minPsnr", outcome->min_psnr);
    if (outcome->wrong_count) {
        json_add_number(json, entry, "wrongFrames", (double)outcome->wrong_count);
        json_add_number(json, entry, "firstWrongFrame", (double)outcome->wrong_frame);
    }
    if (size) {
        cJSON *difference = json_add_object(json, entry, "difference");
        json_add_string(json, difference, "measuredOn",
                        size == &outcome->frame_error ? "frames" : "pictures");
        error_size_add_json(json, difference, size);
    }
}

static void add_case(JsonBuilder *json, cJSON *entry, const Summary *summary, const CaseResult *outcome)
{
    json_add_text(json, entry, "video", outcome->video);
    json_add_text(json, entry, "optionSet", outcome->set_name);
    json_add_string(json, entry, "status", summary_status(summary, outcome));
    cJSON *causes = json_add_array(json, entry, "causes");
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (outcome->causes >> cause & 1)
            json_add_string(json, causes, NULL, cause_name((Cause)cause));
    }
    json_add_text(json, entry, "message", outcome->message);
    if (outcome->recorded)
        json_add_string(json, entry, "baseline", recorded_name(outcome->recorded));
    if (outcome->command)
        json_add_text(json, entry, "command", outcome->command);
    add_wrong_frames(json, entry, outcome);
    if (outcome->wrong_tensor_frame != NO_FRAME) {
        cJSON *tensor = json_add_object(json, entry, "firstWrongTensor");
        json_add_string(json, tensor, "name", outcome->wrong_tensor);
        json_add_number(json, tensor, "frame", (double)outcome->wrong_tensor_frame);
        if (outcome->wrong_block != NO_BLOCK)
            json_add_number(json, tensor, "block", outcome->wrong_block);
    }
    json_add_number(json, entry, "firstFrame", (double)outcome->first_frame);
    json_add_number(json, entry, "frames", (double)outcome->frame_count);
    json_add_number(json, entry, "seconds", round(outcome->seconds * 1e3) / 1e3);
    add_measures(json, entry, outcome);
}

static bool write_json(const Summary *summary, Error *error)
{
    JsonBuilder json = json_begin(REPORT_FORMAT, REPORT_VERSION);
    json_add_string(&json, json.root, "release", NR_VERSION);
    json_add_text(&json, json.root, "suite", summary->suite);
    json_add_string(&json, json.root, "mode", summary->recording ? "record" : "check");
    json_add_string(&json, json.root, "route", route_name(summary->route.kind));
    json_add_text(&json, json.root, "device", summary->route.device);
    json_add_number(&json, json.root, "failures", (double)summary->failures);
    cJSON *cases = json_add_array(&json, json.root, "cases");
    for (size_t i = 0; i < summary->count; i++)
        add_case(&json, json_add_object(&json, cases, NULL), summary, &summary->outcomes[i]);
    const bool ok = json_write(&json, summary->report[REPORT_JSON], error);
    json_discard(&json);
    return ok;
}

static void print_attribute(FILE *file, const char *name, const char *value)
{
    fprintf(file, " %s=\"", name);
    markup_print(file, value);
    fputc('"', file);
}

static void print_testcase(FILE *file, const CaseResult *outcome)
{
    fputs("    <testcase", file);
    print_attribute(file, "classname", outcome->set_name);
    print_attribute(file, "name", outcome->video);
    fprintf(file, " time=\"%.3f\">", outcome->seconds);
    if (outcome->causes) {
        fputs("<failure", file);
        print_attribute(file, "type", cause_name((Cause)__builtin_ctz(outcome->causes)));
        print_attribute(file, "message", outcome->message);
        fputc('>', file);
        markup_print(file, outcome->message);
        if (outcome->command) {
            fputs("\nTo reproduce: ", file);
            markup_print(file, outcome->command);
        }
        fputs("</failure>", file);
    }
    fputs("</testcase>\n", file);
}

static void print_junit(FILE *file, const Summary *summary)
{
    double seconds = 0;
    for (size_t i = 0; i < summary->count; i++)
        seconds += summary->outcomes[i].seconds;
    fputs(JUNIT_START, file);
    print_attribute(file, "name", summary->suite);
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"0\" time=\"%.3f\">\n",
            summary->count, summary->failures, seconds);
    for (size_t i = 0; i < summary->count; i++)
        print_testcase(file, &summary->outcomes[i]);
    fputs("  </testsuite>\n</testsuites>\n", file);
}

bool summary_open_report(Summary *summary, const char *directory, const SideFiles *files, Error *error)
{
    static const struct {
        const char *name, *signature;
    } parts[REPORT_FILE_COUNT] = {
        [REPORT_JSON] = {"report.json", JSON_SIGNATURE(REPORT_FORMAT)},
        [REPORT_JUNIT] = {"junit.xml", JUNIT_START},
        [REPORT_HTML] = {"index.html", REPORT_PAGE_SIGNATURE},
    };
    bool ok = file_make_directories(directory, error);
    for (int i = 0; ok && i < REPORT_FILE_COUNT; i++) {
        const SideFormat format = {"the report", parts[i].signature};
        char *path = path_join(directory, parts[i].name, error);
        summary->report[i] = path ? side_files_open(files, &format, path, error) : NULL;
        ok = summary->report[i] != NULL;
        free(path);
    }
    return ok;
}

bool summary_write_report(const Summary *summary, Error *error)
{
    print_junit(summary->report[REPORT_JUNIT]->stream, summary);
    summary_print_html(summary->report[REPORT_HTML]->stream, summary);
    bool ok = write_json(summary, error);
    for (int i = 0; ok && i < REPORT_FILE_COUNT; i++)
        ok = output_file_commit(summary->report[i], error);
    return ok;
}
