#include <string.h>

#include "check/fixture/diff.h"
#include "check/fixture/parity.h"
#include "check/fixture/show.h"
#include "check/regress/regress.h"
#include "cli/commands.h"
#include "cli/job_options.h"

enum { MAX_SHARDS = 100000 };

static bool parity(Call *call, Error *error)
{
    if (!command_parse(call, NULL, NULL, error))
        return false;
    Fixture *fixture = fixture_open(call->operands.words[0], error);
    if (!fixture)
        return false;
    Engine engine = command_engine(call);
    const bool ok = engine_prepare(&engine, fixture_recorded(fixture, "model"), error) &&
                    parity_run(fixture, &engine, stdout, error);
    engine_close(&engine);
    fixture_close(fixture);
    return ok;
}

static bool diff(Call *call, Error *error)
{
    if (!command_parse(call, NULL, NULL, error))
        return false;
    Fixture *first = fixture_open(call->operands.words[0], error);
    Fixture *second = first ? fixture_open(call->operands.words[1], error) : NULL;
    const bool ok = second && diff_run(first, second, stdout, &call->log, error);
    fixture_close(first);
    fixture_close(second);
    return ok;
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
    {"diff", "FIXTURE FIXTURE", "say where two captures first part, and by how much", 2, 2, diff},
    {"show", "FIXTURE TENSOR OUT.png", "picture a captured tensor", 3, 3, show},
    {"regress record", "SUITE.json", "store the results of a set of videos as baselines", 1, 1,
     regress_record},
    {"regress check", "SUITE.json", "run the videos again, and compare with their baselines", 1, 1,
     regress_check},
    {0},
};
