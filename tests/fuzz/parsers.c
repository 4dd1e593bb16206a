/*
 * A libFuzzer target for each of our parsers; $FUZZ_PARSER names one. A parser must accept its input or
 * refuse it in one line. With $FUZZ_MUST_ACCEPT it must accept, which shows that a seed is still a valid
 * file.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "check/fixture/fixture.h"
#include "check/fixture/frame_list.h"
#include "check/regress/baseline.h"
#include "check/regress/suite.h"
#include "cli/job_options.h"
#include "frame/flo.h"
#include "job/chunks/chunk_label.h"
#include "job/resume/checkpoint.h"
#include "job/resume/receipt.h"
#include "model/manifest.h"
#include "model/storage.h"
#include "tests/fuzz/fuzz.h"

/* The name under which the parsers that want a file find the input. */
#define INPUT_FILE FIXTURE_MANIFEST

/* A file system may wait for the disk before it replaces a file, but not before it makes one. */
static bool write_input(const char *text, size_t size, Error *error)
{
    remove(INPUT_FILE);
    return file_write(INPUT_FILE, 0, text, size, error);
}

static bool parse_model(char *text, size_t size, Error *error)
{
    cJSON *root = json_parse(text, size, "input", error);
    Manifest *manifest = root ? memory_new(1, sizeof *manifest, error) : NULL;
    const bool ok = manifest && manifest_read(manifest, root, error);
    for (int r = 0; ok && r < manifest->layout.record_count; r++) {
        const ManifestPlace *place = &manifest->places[r];
        if ((size_t)place->offset + record_least_size(&manifest->layout.records[r]) >
            (size_t)place->stage->size)
            abort();
    }
    free(manifest);
    cJSON_Delete(root);
    return ok;
}

static bool matches_graph(const Fixture *fixture, Error *error)
{
    static Model *model; /* too slow to make for each input */
    if (!model) {
        model = model_new("zeros", 31, 0, error);
        if (!model || !model_finish(model, error))
            abort();
    }
    Plan plan;
    plan_build(&plan, model, &fixture->geometry, PLAN_ALL_TENSORS);
    return fixture_match_plan(fixture, &plan, error);
}

static bool parse_fixture(char *text, size_t size, Error *error)
{
    Fixture *fixture = write_input(text, size, error) ? fixture_open(".", error) : NULL;
    const bool ok = fixture && matches_graph(fixture, error);
    fixture_close(fixture);
    return ok;
}

static bool parse_suite(char *text, size_t size, Error *error)
{
    Suite *suite = write_input(text, size, error) ? suite_load(INPUT_FILE, error) : NULL;
    const bool ok = suite != NULL;
    suite_free(suite);
    return ok;
}

static bool parse_baseline(char *text, size_t size, Error *error)
{
    Baseline baseline = {0};
    const bool ok = write_input(text, size, error) && baseline_load(&baseline, INPUT_FILE, error);
    baseline_clear(&baseline);
    return ok;
}

static bool parse_plan(char *text, size_t size, Error *error)
{
    ChunkPlan plan = {0};
    const bool ok = chunk_plan_parse(&plan, text, size, "input", error);
    if (ok && chunk_plan_split_shots(&plan) >= plan.chunk_count)
        abort();
    chunk_plan_clear(&plan);
    return ok;
}

static bool parse_label(char *text, size_t size, Error *error)
{
    (void)size;
    const ChunkPlan plan = {.chunk_count = 3, .id = "0123"};
    ChunkLabel label = {0};
    const bool ok = chunk_label_parse(&label, &plan, text, error) &&
                    identity_match(&label.identity, &(Identity){1, "", "", .model = NULL}, error);
    chunk_label_clear(&label);
    return ok;
}

static bool parse_checkpoint(char *text, size_t size, Error *error)
{
    Checkpoint checkpoint = {0};
    const bool ok = checkpoint_parse(&checkpoint, text, size, "input", error);
    checkpoint_clear(&checkpoint);
    return ok;
}

static bool parse_receipt(char *text, size_t size, Error *error)
{
    Receipt receipt = {0};
    const bool ok = receipt_parse(&receipt, text, size, error);
    receipt_clear(&receipt);
    return ok;
}

static bool parse_flo(char *text, size_t size, Error *error)
{
    MotionVector vectors[2][3];
    return flo_parse(text, size, 3, 2, vectors[0], error);
}

/* One word a line. */
static bool parse_options(char *text, size_t size, Error *error)
{
    (void)size;
    char *words[256] = {"nrfilter"};
    int count = 1;
    while (text && *text && count < (int)COUNT_OF(words) - 1)
        words[count++] = strsep(&text, "\n");
    JobOptions options;
    const JobSettings *settings = &options.settings;
    if (!job_options_parse_set(&options, count, words, error))
        return false;
    const OutputOptions output = settings_output(settings);
    char name[64];
    return input_options_check(&settings->source.input, error) && output_options_check(&output, error) &&
           (!settings->capture_frames || frame_list_check(settings->capture_frames, error)) &&
           (!settings->motion_in || !media_is_pattern(settings->motion_in) ||
            media_numbered_name(settings->motion_in, settings->source.input.start, name, sizeof name, error));
}

static const struct {
    const char *name;
    bool (*parse)(char *text, size_t size, Error *error); /* a NUL follows the text */
} parsers[] = {
    {"model", parse_model},           {"fixture", parse_fixture}, {"suite", parse_suite},
    {"baseline", parse_baseline},     {"plan", parse_plan},       {"label", parse_label},
    {"checkpoint", parse_checkpoint}, {"flo", parse_flo},         {"options", parse_options},
    {"receipt", parse_receipt},       {"capture", parse_fixture},
};

int fuzz_one_input(const uint8_t *data, size_t size)
{
    const char *name = getenv("FUZZ_PARSER");
    size_t chosen = 0;
    while (name && chosen < COUNT_OF(parsers) && strcmp(parsers[chosen].name, name) != 0)
        chosen++;
    Error error = {0};
    char *text = memory_new(size + 1, 1, &error);
    if (!name || chosen == COUNT_OF(parsers) || !text)
        abort();
    memcpy(text, data, size);
    const bool ok = parsers[chosen].parse(text, size, &error);
    free(text);
    if (!ok && (error.status == STATUS_OK || !error.message[0] || strchr(error.message, '\n') ||
                (size && getenv("FUZZ_MUST_ACCEPT")))) {
        fprintf(stderr, "refused with status %d: '%s'\n", error.status, error.message);
        abort();
    }
    return 0;
}
