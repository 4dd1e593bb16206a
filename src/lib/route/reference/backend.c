/* The reference route: runs a plan step by step in plain C, which defines the bytes of every other route. */
#include "route/backend.h"
#include "route/reference/steps.h"

static bool reference_open(Route *route, const RouteRequest *request, Error *error)
{
    (void)error;
    route->info.arithmetic = request->needs_arithmetic ? request->arithmetic : ARITHMETIC_ADA;
    const int threads = pool_size(route->device->pool);
    snprintf(route->info.device, sizeof route->info.device, "plain C, %d thread%s", threads,
             threads == 1 ? "" : "s");
    return true;
}

static bool take_step(void *context, const Step *step, const StepTensors *tensors, Error *error)
{
    const Route *route = context;
    return reference_step(route->device->pool, route->info.arithmetic, step, tensors, error);
}

static bool reference_network_open(Network *network, Error *error)
{
    network->state = host_plan_open(&network->plan, take_step, network->route, error);
    if (network->state)
        network->memory = host_plan_memory(network->state) + model_size(network->route->model);
    return network->state != NULL;
}

static void reference_network_close(Network *network)
{
    host_plan_close(network->state);
}

static bool reference_run(Network *network, const Half *features, Half *head, const TensorObserver *observer,
                          Error *error)
{
    return host_plan_run(network->state, features, head, observer, error);
}

static ProfileRow *reference_profile(Network *network, const Half *features, int *row_count, Error *error)
{
    return host_plan_profile(network->state, features, row_count, error);
}

const Backend reference_backend = {
    .open = reference_open,
    .network_open = reference_network_open,
    .network_close = reference_network_close,
    .run = reference_run,
    .profile = reference_profile,
};
