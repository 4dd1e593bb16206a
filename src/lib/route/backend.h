/* What stands behind route.h and runner.h. Arguments have been checked by the time that they get here. */
#ifndef NR_ROUTE_BACKEND_H
#define NR_ROUTE_BACKEND_H

#include "base/pool.h"
#include "route/route.h"
#include "route/runner.h"

/*
 * route.c allocates each Route and Network and fills its common members; the back end hangs its own on
 * `state`. The close functions are called after a failed open too, so they accept half-built state.
 */
typedef struct {
    bool (*open)(Route *route, const RouteRequest *request, Error *error); /* fills `info` */
    void (*close)(Route *route);                                           /* or NULL */
    void (*print_devices)(FILE *file, const Log *log);                     /* or NULL */
    bool (*native_noise)(Route *route, Size field, uint32_t seed, Half *features, Error *error); /* or NULL */

    bool (*network_open)(Network *network, Error *error); /* sets `memory` */
    void (*network_close)(Network *network);
    bool (*run)(Network *network, const Half *features, Half *head, const TensorObserver *observer,
                Error *error);
    /* If NULL, `run` is timed by the clock. */
    bool (*time)(Network *network, const Half *features, int runs, double *milliseconds, Error *error);
    ProfileRow *(*profile)(Network *network, const Half *features, int *row_count, Error *error);
} Backend;

struct Route {
    const Backend *backend;
    const Model *model;
    const Log *log;
    Pool *pool;
    RouteInfo info;
    void *state;
};

struct Network {
    Route *route;
    Plan plan;
    PlanScope scope;
    size_t memory;
    void *state;
};

extern const Backend reference_backend, cpu_backend;

/* Serves ROUTE_TENSOR and ROUTE_SHADER, whichever `request->kind` names. */
extern const Backend vulkan_backend;

#endif
