/* A regression run's outcomes, for programs and for people. */
#ifndef NR_CHECK_REGRESS_SUMMARY_H
#define NR_CHECK_REGRESS_SUMMARY_H

#include <stdio.h>

#include "check/regress/case_result.h"
#include "route/route.h"

typedef struct {
    const char *suite;
    bool recording;
    RouteInfo route; /* its kind is ROUTE_AUTO if nothing ran */
    CaseResult *outcomes;
    size_t count, failures;
} Summary;

/* Writes report.json, junit.xml and index.html into a directory that exists. */
bool summary_write(const Summary *summary, const char *directory, Error *error);

/* For the writers of the three. */

const char *summary_status(const Summary *summary, const CaseResult *outcome);
void summary_print_html(FILE *file, const Summary *summary);

/* As XML or HTML text, or an attribute's value. Bytes that neither can hold become U+FFFD. */
void markup_print(FILE *file, const char *text);

#endif
