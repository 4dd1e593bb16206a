#include <string.h>

#include "check/compare/diff.h"
#include "check/fixture/frame_list.h"
#include "check/fixture/parity.h"
#include "check/fixture/show.h"
#include "check/fixture/verify.h"
#include "check/regress/regress.h"
#include "cli/commands.h"
#include "cli/job_options.h"

enum { MAX_SHARDS = 100000, DEFAULT_RUNS = 3, MAX_RUNS = 1000000 };

/* The fixture of the first operand, with its model ready. Close the engine afterwards, even after a failure.
 */
static Fixture *open_with_model(const Call *call, Engine *engine, Error *error)
{
    *engine = command_engine(call);
    Fixture *fixture = fixture_open(call->operands.words[0], error);
    if (fixture && engine_prepare(engine, fixture_recorded(fixture, "model"), error))
        return fixture;
    fixture_close(fixture);
    return NULL;
}

static bool parity(Call *call, Error *error)
{
    static const Option options[] = {
        {"repeat", OPTION_INT, 0, "N", "how many runs must agree", .min = 1, .max = MAX_RUNS},
        {0},
    };
    int runs = DEFAULT_RUNS;
    if (!command_parse(call, options, &runs, error))
        return false;
    Engine engine;
    Fixture *fixture = open_with_model(call, &engine, error);
    const bool ok = fixture && parity_run(fixture, &engine, runs, stdout, error);
    engine_close(&engine);
    fixture_close(fixture);
    return ok;
}

static bool verify(Call *call, Error *error)
{
    if (!command_parse(call, NULL, NULL, error))
        return false;
    Engine engine;
    Fixture *fixture = open_with_model(call, &engine, error);
    const bool ok = fixture && verify_run(fixture, &engine, stdout, error);
    engine_close(&engine);
    fixture_close(fixture);
    return ok;
}

typedef struct {
    JobSettings settings;
    bool as_json;
} DiffOptions;

#define SETTING(field) offsetof(DiffOptions, settings.field)

static bool diff(Call *call, Error *error)
{
    static const Option options[] = {
        {"json", OPTION_FLAG, offsetof(DiffOptions, as_json), .help = "print JSON"},
        {"raw", OPTION_TEXT, SETTING(source.input.raw), "WxH:PIXFMT[@FPS]",
         .help = "the videos are headerless frames"},
        {"sequence", OPTION_FLAG, SETTING(source.sequence), .help = "%04d in a name is a frame number"},
        {0},
    };
    DiffOptions values = {0};
    settings_init(&values.settings);
    if (!command_parse(call, options, &values, error))
        return false;
    /* A frame that is passed over would shift all the later ones, and could hide a difference. */
    values.settings.strict = values.settings.exact = true;
    values.settings.threads = call->common.compute.threads;
    media_start(&call->log);
    char *const *words = call->operands.words;
    return diff_run(
        &(DiffRequest){{words[0], words[1]}, &values.settings, values.as_json, stdout, &call->log}, error);
}

typedef struct {
    const char *against;
    int channel;
    bool overwrite;
} ShowOptions;

static bool show(Call *call, Error *error)
{
    static const Option options[] = {
        {"against", OPTION_TEXT, offsetof(ShowOptions, against), "FIXTURE",
         .help = "show the difference from this one"},
        {"channel", OPTION_INT, offsetof(ShowOptions, channel), "N", "show one channel, with its sign",
         .max = 65535},
        {"overwrite", OPTION_FLAG, offsetof(ShowOptions, overwrite), NULL, "replace an existing picture",
         .letter = 'y'},
        {0},
    };
    ShowOptions values = {.channel = ALL_CHANNELS};
    if (!command_parse(call, options, &values, error))
        return false;
    char *const *words = call->operands.words;
    Fixture *fixture = fixture_open(words[0], error);
    Fixture *against = fixture && values.against ? fixture_open(values.against, error) : NULL;
    const ShowRequest request = {fixture, against, words[1], values.channel, words[2], values.overwrite};
    const bool ok = fixture && (against || !values.against) && show_run(&request, &call->log, error);
    fixture_close(fixture);
    fixture_close(against);
    return ok;
}

static bool settle_set(const Call *call, const Suite *suite, OptionSet *set, Error *error)
{
    enum { OWN_WORDS = 2 };
    const char *words[OWN_WORDS + MAX_SET_WORDS + 1] = {"nrfilter", "--exact"};
    memcpy((void *)(words + OWN_WORDS), (const void *)set->words, sizeof set->words);
    JobOptions options = {0};
    /* The parser reorders the words, but changes none. */
    if (!job_options_parse_set(&options, OWN_WORDS + set->word_count, (char **)words, error))
        return false;
    if (options.common.compute.route != ROUTE_AUTO || options.common.compute.device != ANY_DEVICE)
        return FAIL(error, "baselines hold on every route: give --route and --device to nrtool instead");
    options.settings.threads = call->common.compute.threads;
    return suite_settle(suite, set, &options.settings, options.common.compute.model, error);
}

static bool settle_sets(const Call *call, const Suite *suite, Error *error)
{
    for (OptionSet *set = suite->sets; set < suite->sets + suite->set_count; set++) {
        if (!settle_set(call, suite, set, error)) {
            error->status = STATUS_FAILED; /* the file is wrong, not the command line */
            error_prefix(error, "%s: option set \"%s\"", suite->path, set->name);
            return false;
        }
    }
    return true;
}

static bool regress(Call *call, bool recording, Error *error)
{
    static const Option options[] = {
        {"report", OPTION_TEXT, offsetof(RegressRequest, report), "DIR",
         .help = "write report.json, junit.xml and index.html there"},
        {"only", OPTION_TEXTS, offsetof(RegressRequest, only), "GLOB",
         "only the cases whose SET/VIDEO matches; repeatable", .max = MAX_CASE_GLOBS},
        {"capture", OPTION_TEXT, offsetof(RegressRequest, capture), "DIR",
         .help = "write frames as fixtures, below DIR/SET/VIDEO"},
        {"capture-frames", OPTION_TEXT, offsetof(RegressRequest, capture_frames), "LIST",
         .help = "like 0,10-12 (default: all)"},
        {"overwrite", OPTION_FLAG, offsetof(RegressRequest, overwrite), NULL,
         "replace captures, and files of another format", .letter = 'y'},
        {"shards", OPTION_INT, offsetof(RegressRequest, shards), "N", "share the cases out among N runs",
         .min = 1, .max = MAX_SHARDS},
        {"shard", OPTION_INT, offsetof(RegressRequest, shard), "K", "which of those runs this is, from 0",
         .max = MAX_SHARDS},
        {0},
    };
    RegressRequest request = {.recording = recording, .shard = NOT_GIVEN, .file = stdout, .log = &call->log};
    if (!command_parse(call, options, &request, error))
        return false;
    if (!request.shards && request.shard == NOT_GIVEN) {
        request.shards = 1;
        request.shard = 0;
    }
    if (request.shard == NOT_GIVEN || request.shard >= request.shards)
        return FAIL_WITH(error, STATUS_USAGE, "--shard K and --shards N need each other, with K below N");
    if (request.capture_frames && !request.capture)
        return FAIL_WITH(error, STATUS_USAGE, "--capture-frames needs --capture");
    if (request.capture_frames && !frame_list_check(request.capture_frames, error))
        return false;
    media_start(&call->log);
    Suite *suite = suite_load(call->operands.words[0], error);
    request.suite = suite;
    request.compute = call->common.compute;
    request.default_model = model_or_default(NULL);
    const bool ok = suite && settle_sets(call, suite, error) && regress_run(&request, error);
    suite_free(suite);
    return ok;
}

static bool regress_record(Call *call, Error *error)
{
    return regress(call, true, error);
}

static bool regress_check(Call *call, Error *error)
{
    return regress(call, false, error);
}

const Command check_commands[] = {
    {"parity", "FIXTURE", "run a fixture and give a verdict for each check", 1, 1, parity},
    {"verify", "FIXTURE", "find the first step at which a route parts from the plain C", 1, 1, verify},
    {"diff", "A B", "say where two captures, folders of them or videos part, and by how much", 2, 2, diff},
    {"show", "FIXTURE TENSOR OUT.png", "picture a captured tensor", 3, 3, show},
    {"regress record", "SUITE.json", "store the results of a set of videos as baselines", 1, 1,
     regress_record},
    {"regress check", "SUITE.json", "run the videos again, and compare with their baselines", 1, 1,
     regress_check},
    {0},
};
