/* A regression run's outcomes, for programs and for people. */
#ifndef NR_CHECK_REGRESS_SUMMARY_H
#define NR_CHECK_REGRESS_SUMMARY_H

#include <stdio.h>

#include "check/regress/case_result.h"
#include "check/side_files.h"

typedef enum { REPORT_JSON, REPORT_JUNIT, REPORT_HTML, REPORT_FILE_COUNT } ReportFile;

/* Start it with the first two, and the rest zeroed. */
typedef struct {
    const char *suite;
    bool recording;
    RouteInfo route; /* its kind is ROUTE_AUTO if nothing ran */
    CaseResult *outcomes;
    size_t count, failures, recorded[RECORDED_COUNT];
    size_t view_bytes[2]; /* of the cases that passed, and of those that failed */
    OutputFile *report[REPORT_FILE_COUNT];
} Summary;

void summary_clear(Summary *summary);

/* The result lasts until the next is added. */
CaseResult *summary_add(Summary *summary, const char *set_name, const char *video, Error *error);

/* For an outcome that is complete. It loses its views if the report has no more room for them. */
void summary_count(Summary *summary, CaseResult *outcome);

/* Opens report.json, junit.xml and index.html before the run, so that a refusal wastes no work. */
bool summary_open_report(Summary *summary, const char *directory, const SideFiles *files, Error *error);
bool summary_write_report(const Summary *summary, Error *error);

/* For the writers of the three. */

const char *summary_status(const Summary *summary, const CaseResult *outcome);

/* How the page begins, in every release. */
#define REPORT_PAGE_SIGNATURE                                                                    \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"                            \
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; " \
    "style-src 'unsafe-inline'\">\n"
void summary_print_html(FILE *file, const Summary *summary);

/* As XML or HTML text, or an attribute's value. Bytes that neither can hold become U+FFFD. */
void markup_print(FILE *file, const char *text);

#endif
