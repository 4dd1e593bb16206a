/* Times the network alone, on the synthetic features. */
#ifndef NR_CHECK_DEVICE_BENCH_H
#define NR_CHECK_DEVICE_BENCH_H

#include "route/route.h"

typedef struct {
    RouteInfo route;
    Geometry geometry;
    int frames;
    double median_milliseconds, least_milliseconds, flop;
    size_t memory;
    ProfileRow *rows; /* NULL without a profile; the caller frees them */
    int row_count;
} Bench;

bool bench_run(Bench *bench, Route *route, const Geometry *geometry, int frames, bool profile, Error *error);
void bench_print(const Bench *bench, FILE *file);

/* To standard output. */
bool bench_print_json(const Bench *bench, Error *error);

#endif
