#include "route/route.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "route/backend.h"

static const struct {
    const char *name;
    const Backend *backend;
} routes[] = {
    [ROUTE_AUTO] = {"auto", NULL},
    [ROUTE_TENSOR] = {"tensor", &vulkan_backend},
    [ROUTE_SHADER] = {"shader", &vulkan_backend},
    [ROUTE_CPU] = {"cpu", &cpu_backend},
    [ROUTE_REFERENCE] = {"reference", &reference_backend},
};

const char *route_name(RouteKind kind)
{
    return routes[kind].name;
}

static bool start(Route *route, const RouteRequest *request, Error *error)
{
    if (request->needs_native_noise && request->kind != ROUTE_TENSOR)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "native noise needs the tensor route");
    route->pool = pool_open(request->threads, error);
    if (!route->pool)
        return false;
    route->backend = routes[request->kind].backend;
    if (!route->backend->open(route, request, error))
        return false;
    if (request->needs_arithmetic && route->info.arithmetic != request->arithmetic)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "%s computes the %s arithmetic, not %s",
                         route->info.device, arithmetic_name(route->info.arithmetic),
                         arithmetic_name(request->arithmetic));
    return true;
}

static Route *open_named(const RouteRequest *request, const Model *model, const Log *log, Error *error)
{
    Route *route = memory_new(1, sizeof *route, error);
    if (!route)
        return NULL;
    *route = (Route){.model = model, .log = log};
    if (start(route, request, error))
        return route;
    route_close(route);
    return NULL;
}

/* The last route that ROUTE_AUTO tries. They are numbered from the fastest. */
static RouteKind last_resort(const RouteRequest *request)
{
    if (request->needs_native_noise)
        return ROUTE_TENSOR;
    if (request->device != ANY_DEVICE)
        return ROUTE_SHADER;
    return request->needs_arithmetic && request->arithmetic != ARITHMETIC_ADA ? ROUTE_REFERENCE : ROUTE_CPU;
}

static Route *open_fastest(const RouteRequest *request, const Model *model, const Log *log, Error *error)
{
    RouteRequest attempt = *request;
    attempt.hardware_only = request->device == ANY_DEVICE;
    Error noted = {0};
    for (attempt.kind = ROUTE_TENSOR;; attempt.kind++) {
        Error cause = {0};
        Route *route = open_named(&attempt, model, log, &cause);
        if (route)
            return route;
        if (attempt.kind == last_resort(request)) {
            *error = cause;
            return NULL;
        }
        if (strcmp(cause.message, noted.message) != 0)
            log_print(log, LOG_NOTE, "passing over the %s route: %s", route_name(attempt.kind),
                      cause.message);
        noted = cause;
    }
}

Route *route_open(const RouteRequest *request, const Model *model, const Log *log, Error *error)
{
    if (request->kind == ROUTE_AUTO)
        return open_fastest(request, model, log, error);
    Route *route = open_named(request, model, log, error);
    if (!route && error->status == STATUS_UNAVAILABLE)
        error_prefix(error, "the %s route is unavailable", route_name(request->kind));
    return route;
}

void route_close(Route *route)
{
    if (!route)
        return;
    if (route->backend && route->backend->close)
        route->backend->close(route);
    pool_close(route->pool);
    free(route);
}

const RouteInfo *route_info(const Route *route)
{
    return &route->info;
}

void route_print_devices(FILE *file, const Log *log)
{
    vulkan_backend.print_devices(file, log);
    fputs("host: routes cpu and reference\n", file);
}

bool route_native_noise(Route *route, Size field, uint32_t seed, Half *features, Error *error)
{
    if (route->info.kind != ROUTE_TENSOR || !route->backend->native_noise)
        return FAIL_WITH(error, STATUS_UNAVAILABLE, "native noise needs the tensor route");
    return route->backend->native_noise(route, field, seed, features, error);
}

Network *network_open(Route *route, const Geometry *geometry, PlanScope scope, Error *error)
{
    Network *network = memory_new(1, sizeof *network, error);
    if (!network)
        return NULL;
    network->route = route;
    network->scope = scope;
    plan_build(&network->plan, route->model, geometry, scope);
    if (route->backend->network_open(network, error))
        return network;
    error_prefix(error, "a picture of %dx%d", geometry->picture.width, geometry->picture.height);
    network_close(network);
    return NULL;
}

void network_close(Network *network)
{
    if (network)
        network->route->backend->network_close(network);
    free(network);
}

const Plan *network_plan(const Network *network)
{
    return &network->plan;
}

size_t network_memory(const Network *network)
{
    return network->memory;
}

bool network_run(Network *network, const Half *features, Half *head, const TensorObserver *observer,
                 Error *error)
{
    if (observer && network->scope != PLAN_ALL_TENSORS)
        return FAIL(error, "a fused network has no tensors to show");
    return network->route->backend->run(network, features, head, observer, error);
}

static bool time_by_clock(Network *network, const Half *features, int runs, double *milliseconds,
                          Error *error)
{
    Half *head = memory_new(tensor_bytes(&network->plan.tensors[network->plan.head]), 1, error);
    bool ok = head && network_run(network, features, head, NULL, error);
    for (int run = 0; ok && run < runs; run++) {
        const double begin = clock_seconds();
        ok = network_run(network, features, head, NULL, error);
        milliseconds[run] = (clock_seconds() - begin) * 1000;
    }
    free(head);
    return ok;
}

bool network_time(Network *network, const Half *features, int runs, double *milliseconds, Error *error)
{
    const Backend *backend = network->route->backend;
    if (runs < 1)
        return FAIL(error, "there are no runs to time");
    return (backend->time ? backend->time : time_by_clock)(network, features, runs, milliseconds, error);
}

ProfileRow *network_profile(Network *network, const Half *features, int *row_count, Error *error)
{
    return network->route->backend->profile(network, features, row_count, error);
}
