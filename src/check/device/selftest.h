/* The digests and a timing on each route that works here, as a report to paste into a bug. */
#ifndef NR_CHECK_DEVICE_SELFTEST_H
#define NR_CHECK_DEVICE_SELFTEST_H

#include "filter/options.h"

/*
 * Tests the route that is named; for ROUTE_AUTO, each that it could choose. Fails if one gives wrong
 * bytes.
 */
bool selftest_run(FILE *file, const ComputeOptions *options, const Log *log, Error *error);

#endif
