/* Runs a fixture, and judges each of its checks. */
#ifndef NR_CHECK_PARITY_H
#define NR_CHECK_PARITY_H

#include "check/fixture.h"
#include "route/route.h"

/* Prints a verdict for each tensor. `request` gains what the fixture needs. Fails unless all checks pass. */
bool parity_run(const Fixture *fixture, const Model *model, RouteRequest request, FILE *file, const Log *log,
                Error *error);

#endif
