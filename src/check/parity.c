#include "check/parity.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "check/replay.h"
#include "check/tally.h"
#include "frame/still.h"

enum { FUSED_RUNS = 3, PROXY_LANE = 4, COLOURS = 3 };

typedef struct {
    const Fixture *fixture;
    Plan plan;
    Route *route;
    const StoredTensor *proxy; /* NULL if the input is the features */
    float *input;
    size_t field_pixels;
    Half *features, *head;
    Tally tally;
} Parity;

static bool warn_of_another_model(const Fixture *fixture, const Model *model, const Log *log, Error *error)
{
    const char *recorded = fixture_recorded(fixture, "model");
    char hash[SHA256_HEX_SIZE];
    if (!recorded)
        return true;
    if (!model_hash(model, hash, error))
        return false;
    if (strcmp(recorded, hash) != 0) {
        log_print(log, LOG_WARNING, "%s was captured with the model %.12s, but %s is %.12s",
                  fixture->directory, recorded, model->name, hash);
    }
    return true;
}

static bool open_route(Parity *parity, const Model *model, RouteRequest request, const Log *log, Error *error)
{
    const Fixture *fixture = parity->fixture;
    request.needs_native_noise = parity->proxy != NULL;
    request.needs_arithmetic = true;
    request.arithmetic = fixture->arithmetic;
    request.geometry = &fixture->geometry;
    parity->route = route_open(&request, model, log, error);
    if (!parity->route && parity->proxy && error->status == STATUS_UNAVAILABLE)
        error_prefix(error, "%s has a proxy, so it needs the tensor route", fixture->directory);
    if (!parity->route)
        return false;
    const RouteInfo *info = route_info(parity->route);
    log_print(log, request.kind == ROUTE_AUTO ? LOG_NOTE : LOG_DETAIL, "route %s on %s",
              route_name(info->kind), info->device);
    return true;
}

static bool make_features(Parity *parity, Error *error)
{
    const Fixture *fixture = parity->fixture;
    parity->field_pixels = size_area(fixture->geometry.field);
    parity->input =
        stored_tensor_read(parity->proxy ? parity->proxy : fixture_find(fixture, "features"), error);
    if (!parity->input)
        return false;
    parity->features = memory_new(parity->field_pixels * FEATURE_LANES, sizeof(Half), error);
    if (!parity->features)
        return false;
    if (parity->proxy) {
        still_features(&fixture->geometry, &fixture->look, parity->input, parity->features);
        return route_native_noise(parity->route, fixture->geometry.field, fixture->look.seed,
                                  parity->features, error);
    }
    for (size_t i = 0; i < parity->field_pixels * FEATURE_LANES; i++)
        parity->features[i] = half_from_double(parity->input[i]);
    return true;
}

/* A race in a fused kernel, or memory that it reads before writing, shows as a run that differs. */
static bool run_fused(Parity *parity, Error *error)
{
    static const char *const labels[2] = {"first run", "later run"};
    parity->head = memory_new(parity->field_pixels * OUTPUT_LANES, sizeof(Half), error);
    Half *again = parity->head ? memory_new(parity->field_pixels * OUTPUT_LANES, sizeof(Half), error) : NULL;
    Network *network =
        again ? network_open(parity->route, &parity->fixture->geometry, PLAN_HEAD_ONLY, error) : NULL;
    bool ok = network && network_run(network, parity->features, parity->head, NULL, error);
    for (int run = 1; ok && run < FUSED_RUNS; run++) {
        ok = network_run(network, parity->features, again, NULL, error) &&
             heads_agree(&parity->plan, parity->head, again, labels, error);
    }
    network_close(network);
    free(again);
    return ok;
}

static bool judge_boundary(void *context, const Tensor *tensor, const void *samples, Error *error)
{
    Parity *parity = context;
    if (!tensor->is_boundary)
        return true;
    const StoredTensor *stored = fixture_find(parity->fixture, tensor->name);
    if (stored)
        return tally_add(&parity->tally, stored, samples, error);
    fprintf(parity->tally.file, "%-17s omitted\n", tensor->name);
    return true;
}

static bool judge_boundaries(Parity *parity, Error *error)
{
    if (!parity->fixture->checks_boundaries)
        return true;
    const TensorObserver observer = {judge_boundary, parity};
    Replay *replay = replay_open(parity->route, &parity->fixture->geometry, error);
    const bool ok = replay && replay_run(replay, parity->features, parity->head, &observer, error);
    replay_close(replay);
    return ok;
}

static bool judge_head(Parity *parity, Error *error)
{
    const StoredTensor *stored = fixture_find(parity->fixture, "head");
    if (!stored)
        return true;
    float *head = samples_widen(parity->head, parity->field_pixels * OUTPUT_LANES, error);
    const bool ok = head && tally_add(&parity->tally, stored, head, error);
    free(head);
    return ok;
}

static void compose_pixel(const Parity *parity, int x, int y, float neural[COLOURS])
{
    const Geometry *geometry = &parity->fixture->geometry;
    const size_t in_field = (size_t)y * (size_t)geometry->field.width + (size_t)x;
    const size_t in_picture = (size_t)y * (size_t)geometry->picture.width + (size_t)x;
    float proxy[COLOURS];
    for (size_t c = 0; c < COLOURS; c++) {
        proxy[c] = parity->proxy ? parity->input[in_picture * RGBA_CHANNELS + c]
                                 : parity->input[in_field * FEATURE_LANES + PROXY_LANE + c] * 8 + 0.5F;
    }
    still_neural(parity->head + in_field * OUTPUT_LANES, proxy, neural);
}

static bool judge_output(Parity *parity, Error *error)
{
    const StoredTensor *stored = fixture_find(parity->fixture, "output");
    if (!stored)
        return true;
    const Shape *shape = &stored->shape;
    void *output = memory_new(shape_bytes(shape), 1, error);
    for (size_t i = 0; output && i < shape_samples(shape) / RGBA_CHANNELS; i++) {
        float neural[COLOURS];
        compose_pixel(parity, (int)(i % (size_t)shape->size.width), (int)(i / (size_t)shape->size.width),
                      neural);
        for (size_t c = 0; c < COLOURS; c++) {
            if (shape->kind == SAMPLES_F32)
                ((float *)output)[i * RGBA_CHANNELS + c] = neural[c];
            else
                ((uint8_t *)output)[i * RGBA_CHANNELS + c] = eight_bit_code(neural[c]);
        }
    }
    const bool ok = output && tally_add(&parity->tally, stored, output, error);
    free(output);
    return ok;
}

bool parity_run(const Fixture *fixture, const Model *model, RouteRequest request, FILE *file, const Log *log,
                Error *error)
{
    Parity parity = {.fixture = fixture,
                     .proxy = fixture_find(fixture, "proxy"),
                     .tally = {.file = file, .labels = {"expected", "got"}}};
    plan_build(&parity.plan, model, &fixture->geometry, PLAN_ALL_TENSORS);
    const bool ok = fixture_match_plan(fixture, &parity.plan, error) &&
                    warn_of_another_model(fixture, model, log, error) &&
                    open_route(&parity, model, request, log, error) && make_features(&parity, error) &&
                    run_fused(&parity, error) && judge_boundaries(&parity, error) &&
                    judge_head(&parity, error) && judge_output(&parity, error) &&
                    tally_finish(&parity.tally, error);
    route_close(parity.route);
    free(parity.input);
    free(parity.features);
    free(parity.head);
    return ok;
}
