#include "check/regress/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "media/text.h"

enum { REPORT_VERSION = 1 };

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
    if (outcome->wrong_frame != NO_FRAME)
        json_add_number(json, entry, "firstWrongFrame", (double)outcome->wrong_frame);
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

static bool write_json(const Summary *summary, const char *directory, Error *error)
{
    JsonBuilder json = json_begin("nrfilter-report", REPORT_VERSION);
    json_add_string(&json, json.root, "release", NR_VERSION);
    json_add_text(&json, json.root, "suite", summary->suite);
    json_add_string(&json, json.root, "mode", summary->recording ? "record" : "check");
    json_add_string(&json, json.root, "route", route_name(summary->route.kind));
    json_add_text(&json, json.root, "device", summary->route.device);
    json_add_number(&json, json.root, "failures", (double)summary->failures);
    cJSON *cases = json_add_array(&json, json.root, "cases");
    for (size_t i = 0; i < summary->count; i++)
        add_case(&json, json_add_object(&json, cases, NULL), summary, &summary->outcomes[i]);
    char *path = path_join(directory, "report.json", error);
    const bool ok = path && json_save(&json, path, OUTPUT_OVERWRITE, error);
    free(path);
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
        fputs("</failure>", file);
    }
    fputs("</testcase>\n", file);
}

static void print_junit(FILE *file, const Summary *summary)
{
    double seconds = 0;
    for (size_t i = 0; i < summary->count; i++)
        seconds += summary->outcomes[i].seconds;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", file);
    print_attribute(file, "name", summary->suite);
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"0\" time=\"%.3f\">\n",
            summary->count, summary->failures, seconds);
    for (size_t i = 0; i < summary->count; i++)
        print_testcase(file, &summary->outcomes[i]);
    fputs("  </testsuite>\n</testsuites>\n", file);
}

static bool write_text(const Summary *summary, const char *directory, const char *name,
                       void (*print)(FILE *, const Summary *), Error *error)
{
    char *path = path_join(directory, name, error);
    OutputFile *file = path ? output_file_open(path, OUTPUT_OVERWRITE, error) : NULL;
    if (file)
        print(file->stream, summary);
    const bool ok = file && output_file_commit(file, error);
    output_file_close(file);
    free(path);
    return ok;
}

bool summary_write(const Summary *summary, const char *directory, Error *error)
{
    return write_json(summary, directory, error) &&
           write_text(summary, directory, "junit.xml", print_junit, error) &&
           write_text(summary, directory, "index.html", summary_print_html, error);
}
