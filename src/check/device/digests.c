#include "check/device/digests.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "route/synthetic.h"

bool tensor_is_widened(const Tensor *tensor)
{
    return tensor->channels == FEATURE_LANES || tensor->channels == OUTPUT_LANES;
}

void widen_halves(const Half *halves, size_t count, float *floats)
{
    for (size_t i = 0; i < count; i++)
        floats[i] = half_to_float(halves[i]);
}

static void add_widened(Sha256 *hash, const Half *halves, size_t count)
{
    float piece[1024];
    for (size_t done = 0; done < count; done += COUNT_OF(piece)) {
        const size_t length = count - done < COUNT_OF(piece) ? count - done : COUNT_OF(piece);
        widen_halves(halves + done, length, piece);
        sha256_add(hash, piece, length * sizeof *piece);
    }
}

bool tensor_digest(const Tensor *tensor, const void *bytes, char hex[DIGEST_HEX_SIZE], Error *error)
{
    Sha256 *hash = sha256_open(error);
    if (!hash)
        return false;
    if (tensor_is_widened(tensor))
        add_widened(hash, bytes, tensor_bytes(tensor) / sizeof(Half));
    else
        sha256_add(hash, bytes, tensor_bytes(tensor));
    char whole[SHA256_HEX_SIZE];
    sha256_finish(hash, whole);
    sha256_close(hash);
    snprintf(hex, DIGEST_HEX_SIZE, "%.*s", DIGEST_HEX_SIZE - 1, whole);
    return true;
}

static bool print_digest(void *file, const Tensor *tensor, const void *bytes, Error *error)
{
    char hex[DIGEST_HEX_SIZE];
    if (!tensor_digest(tensor, bytes, hex, error))
        return false;
    fprintf(file, "%s %s\n", tensor->name, hex);
    return true;
}

static bool run_instrumented(FILE *file, Route *route, const Geometry *geometry, const Half *features,
                             Half *head, Error *error)
{
    Network *network = network_open(route, geometry, PLAN_ALL_TENSORS, error);
    if (!network)
        return false;
    const Plan *plan = network_plan(network);
    const TensorObserver observer = {print_digest, file};
    const bool ok = print_digest(file, &plan->tensors[plan->features], features, error) &&
                    network_run(network, features, head, &observer, error);
    network_close(network);
    return ok;
}

static bool check_fused(Route *route, const Geometry *geometry, const Half *features, const Half *wanted,
                        Error *error)
{
    if (route_info(route)->kind == ROUTE_REFERENCE) /* it fuses nothing */
        return true;
    const size_t count = size_area(geometry->field) * OUTPUT_LANES;
    Half *head = memory_new(count, sizeof *head, error);
    Network *network = head ? network_open(route, geometry, PLAN_HEAD_ONLY, error) : NULL;
    bool ok = network && network_run(network, features, head, NULL, error);
    size_t different = 0;
    for (size_t i = 0; ok && i < count; i++)
        different += head[i] != wanted[i];
    if (different)
        ok = FAIL(error, "the fused network's head differs from the instrumented one's in %zu of %zu values",
                  different, count);
    network_close(network);
    free(head);
    return ok;
}

bool digests_print(FILE *file, Route *route, const Geometry *geometry, uint32_t seed, Error *error)
{
    Half *features = synthetic_features_new(geometry, seed, error);
    Half *head = features ? memory_new(size_area(geometry->field) * OUTPUT_LANES, sizeof *head, error) : NULL;
    const bool ok = head && run_instrumented(file, route, geometry, features, head, error) &&
                    check_fused(route, geometry, features, head, error);
    free(head);
    free(features);
    return ok;
}
