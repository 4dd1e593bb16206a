#include "route/timing.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/sha256.h"
#include "route/backend.h"
#include "route/synthetic.h"

#define TIMING_FORMAT "nrfilter-timing"
#define TIMED_MODEL "builtin@2"

enum { TIMING_VERSION = 1, TIMED_SIDE = 64, GPU_RUNS = 3, NAME_DIGITS = 16 };

static const double LONGEST_MILLISECONDS = 1e9;

/* Each timing has a file, so that programs which start together cannot spoil each other's. */
static char *cache_path(const RouteRequest *request, const char *subject, Error *error)
{
    char hash[SHA256_HEX_SIZE];
    if (!sha256_bytes(subject, strlen(subject), hash, error))
        return NULL;
    return memory_printf(error, "%s/%s-%.*s.json", request->cache, route_name(request->kind), NAME_DIGITS,
                         hash);
}

static bool recall(const char *path, double *milliseconds)
{
    Error ignored = {0};
    cJSON *root = json_load(path, &ignored);
    const bool found = root && json_check_format(root, TIMING_FORMAT, TIMING_VERSION, &ignored) &&
                       json_number(root, "milliseconds", 0, LONGEST_MILLISECONDS, milliseconds, &ignored);
    cJSON_Delete(root);
    return found;
}

static void remember(const Device *device, const char *folder, const char *path, const char *subject,
                     double milliseconds)
{
    Error error = {0};
    JsonBuilder json = json_begin(TIMING_FORMAT, TIMING_VERSION);
    json_add_string(&json, json.root, "of", subject);
    json_add_number(&json, json.root, "milliseconds", milliseconds);
    if (!file_make_directories(folder, &error) || !json_save(&json, path, OUTPUT_OVERWRITE, &error))
        log_print(&device->log, LOG_DETAIL, "the timing is not kept: %s", error.message);
    json_discard(&json);
}

static bool time_network(Route *route, const Geometry *geometry, double *milliseconds, Error *error)
{
    double times[GPU_RUNS] = {0};
    const int runs = route_is_on_gpu(route_info(route)->kind) ? GPU_RUNS : 1;
    Half *features = synthetic_features_new(geometry, 1, error);
    Network *network = features ? network_open(route, geometry, PLAN_HEAD_ONLY, error) : NULL;
    const bool ok = network && network_time(network, features, runs, times, error);
    *milliseconds = times[0];
    for (int run = 1; run < runs; run++)
        if (times[run] < *milliseconds)
            *milliseconds = times[run];
    network_close(network);
    free(features);
    return ok;
}

static bool measure(Device *device, const RouteRequest *request, double *milliseconds, Error *error)
{
    Geometry geometry;
    if (!geometry_init(&geometry, TIMED_SIDE, TIMED_SIDE, error))
        return false;
    RouteRequest small = *request;
    small.geometry = &geometry;
    Model *model = model_open(TIMED_MODEL, NULL, pool_size(device->pool), &(Log){0}, error);
    Route *route = model ? route_open_named(device, &small, model, error) : NULL;
    const bool ok = route && time_network(route, &geometry, milliseconds, error);
    if (ok)
        log_print(&device->log, LOG_NOTE, "timed the %s route on %s: %.2f ms for a small picture",
                  route_name(request->kind), route_info(route)->device, *milliseconds);
    route_close(route);
    model_close(model);
    return ok;
}

bool route_time(Device *device, const RouteRequest *request, const char *hardware, double *milliseconds,
                Error *error)
{
    if (!request->cache || !*request->cache)
        return measure(device, request, milliseconds, error);
    char *subject = memory_printf(error, "nrfilter " NR_VERSION " on %s", hardware);
    char *path = subject ? cache_path(request, subject, error) : NULL;
    bool ok = path != NULL;
    if (ok && !recall(path, milliseconds)) {
        ok = measure(device, request, milliseconds, error);
        if (ok)
            remember(device, request->cache, path, subject, *milliseconds);
    }
    free(path);
    free(subject);
    return ok;
}
