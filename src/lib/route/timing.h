/* How fast a route is on a device, for ROUTE_AUTO to choose by. */
#ifndef NR_ROUTE_TIMING_H
#define NR_ROUTE_TIMING_H

#include "route/route.h"

/*
 * Milliseconds for a small picture through a fixed built-in model, on the route that the request names.
 * `hardware` names all else that the time depends on. The request's cache, if any, is asked first and told
 * afterwards; one that is damaged or cannot be written only costs the time to measure again.
 */
bool route_time(Device *device, const RouteRequest *request, const char *hardware, double *milliseconds,
                Error *error);

#endif
