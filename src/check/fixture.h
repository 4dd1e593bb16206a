/* A directory that records one run of the network, in OpenDLSS-NR's format. */
#ifndef NR_CHECK_FIXTURE_H
#define NR_CHECK_FIXTURE_H

#include "base/json.h"
#include "check/samples.h"
#include "frame/look.h"
#include "net/arithmetic.h"
#include "net/plan.h"

#define FIXTURE_MANIFEST "manifest.json"

/* A capture's own part of the manifest is an object under this key. */
#define CAPTURE_KEY "nrfilter"
#define CAPTURE_FORMAT "nrfilter-capture"
enum { CAPTURE_VERSION = 1, RGBA_CHANNELS = 4 };

/* Named as in the plan, or "proxy" or "output". */
typedef struct {
    char name[32];
    char *path;
    Shape shape;
    int rank; /* rises in running order */
} StoredTensor;

/* Never changes once it is open. */
typedef struct {
    char *directory, *manifest_path;
    cJSON *manifest;
    Geometry geometry;
    Arithmetic arithmetic;
    Look look; /* of a fixture with a proxy */
    bool checks_boundaries;
    const cJSON *omitted; /* may be NULL */
    const cJSON *capture; /* NULL unless nrfilter wrote the fixture */
    int tensor_count;
    StoredTensor tensors[MAX_TENSORS]; /* in running order */
} Fixture;

/* Refuses all that can be found wrong without knowing the graph. Reads no tensor. */
Fixture *fixture_open(const char *directory, Error *error);
void fixture_close(Fixture *fixture);

/* Refuses the rest. The plan has PLAN_ALL_TENSORS and the fixture's geometry. */
bool fixture_match_plan(const Fixture *fixture, const Plan *plan, Error *error);

/* NULL if the fixture lacks it. */
const StoredTensor *fixture_find(const Fixture *fixture, const char *name);

/* The caller frees the samples. */
void *stored_tensor_read(const StoredTensor *tensor, Error *error);

/* What a capture records under `key`, or NULL. */
const char *fixture_recorded(const Fixture *fixture, const char *key);

#endif
