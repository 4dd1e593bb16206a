#include "check/device/bench.h"

#include <math.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/memory.h"
#include "route/synthetic.h"

#define GIGA 1e9
#define MEBIBYTE 1048576.0

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

static bool measure(Bench *bench, Network *network, const Half *features, Error *error)
{
    const int frames = bench->frames;
    double *times = memory_new((size_t)frames, sizeof *times, error);
    const bool ok = times && network_time(network, features, frames, times, error);
    if (ok) {
        qsort(times, (size_t)frames, sizeof *times, compare_times);
        bench->least_milliseconds = times[0];
        bench->median_milliseconds = (times[(frames - 1) / 2] + times[frames / 2]) / 2;
        bench->flop = plan_flop(network_plan(network));
        bench->memory = network_memory(network);
    }
    free(times);
    return ok;
}

bool bench_run(Bench *bench, Route *route, const Geometry *geometry, int frames, bool profile, Error *error)
{
    *bench = (Bench){.route = *route_info(route), .geometry = *geometry, .frames = frames};
    Network *network = network_open(route, geometry, PLAN_HEAD_ONLY, error);
    Half *features = network ? synthetic_features_new(geometry, 1, error) : NULL;
    bool ok = features && measure(bench, network, features, error);
    if (ok && profile) {
        bench->rows = network_profile(network, features, &bench->row_count, error);
        ok = bench->rows != NULL;
    }
    free(features);
    network_close(network);
    return ok;
}

static void print_row(FILE *file, const ProfileRow *row)
{
    fprintf(file, "%-47s %11.4f %9.3f", row->name, row->milliseconds, row->flop / GIGA);
    if (row->floor_milliseconds > 0 && row->milliseconds > 0)
        fprintf(file, " %11.4f %7.1f%%\n", row->floor_milliseconds,
                100 * row->floor_milliseconds / row->milliseconds);
    else
        fprintf(file, " %11s %8s\n", "-", "-");
}

static void print_profile(const Bench *bench, FILE *file)
{
    ProfileRow total = {0};
    snprintf(total.name, sizeof total.name, "total of %d", bench->row_count);
    fprintf(file, "\n%-47s %11s %9s %11s %8s\n", "launch", "ms", "GFLOP", "floor ms", "of peak");
    for (const ProfileRow *row = bench->rows; row < bench->rows + bench->row_count; row++) {
        print_row(file, row);
        total.milliseconds += row->milliseconds;
        total.flop += row->flop;
        total.floor_milliseconds += row->floor_milliseconds;
    }
    print_row(file, &total);
}

void bench_print(const Bench *bench, FILE *file)
{
    const Geometry *geometry = &bench->geometry;
    fprintf(file, "route    %s on %s, %s arithmetic\n", route_name(bench->route.kind), bench->route.device,
            arithmetic_name(bench->route.arithmetic));
    fprintf(file, "picture  %dx%d in a field of %dx%d\n", geometry->picture.width, geometry->picture.height,
            geometry->field.width, geometry->field.height);
    fprintf(file, "time     median %.3f ms, least %.3f ms, of %d\n", bench->median_milliseconds,
            bench->least_milliseconds, bench->frames);
    fprintf(file, "work     %.1f GFLOP at %.1f GFLOP/s\n", bench->flop / GIGA,
            bench->flop / GIGA / bench->median_milliseconds * 1000);
    fprintf(file, "memory   %.1f MiB\n", (double)bench->memory / MEBIBYTE);
    if (bench->rows)
        print_profile(bench, file);
}

static void add_figure(JsonBuilder *json, cJSON *parent, const char *key, double value)
{
    json_add_number(json, parent, key, round(value * 1e4) / 1e4);
}

bool bench_print_json(const Bench *bench, Error *error)
{
    JsonBuilder json = json_begin("nrfilter-bench", 1);
    json_add_string(&json, json.root, "route", route_name(bench->route.kind));
    json_add_string(&json, json.root, "device", bench->route.device);
    json_add_string(&json, json.root, "arithmetic", arithmetic_name(bench->route.arithmetic));
    json_add_number(&json, json.root, "width", bench->geometry.picture.width);
    json_add_number(&json, json.root, "height", bench->geometry.picture.height);
    json_add_number(&json, json.root, "frames", bench->frames);
    add_figure(&json, json.root, "median_ms", bench->median_milliseconds);
    add_figure(&json, json.root, "min_ms", bench->least_milliseconds);
    add_figure(&json, json.root, "gflop", bench->flop / GIGA);
    add_figure(&json, json.root, "memory_mib", (double)bench->memory / MEBIBYTE);
    cJSON *rows = bench->rows ? json_add_array(&json, json.root, "profile") : NULL;
    for (int r = 0; rows && r < bench->row_count; r++) {
        cJSON *item = json_add_object(&json, rows, NULL);
        json_add_string(&json, item, "name", bench->rows[r].name);
        add_figure(&json, item, "ms", bench->rows[r].milliseconds);
        add_figure(&json, item, "gflop", bench->rows[r].flop / GIGA);
        if (bench->rows[r].floor_milliseconds > 0)
            add_figure(&json, item, "floor_ms", bench->rows[r].floor_milliseconds);
    }
    const bool ok = json_save(&json, "-", 0, error);
    json_discard(&json);
    return ok;
}
