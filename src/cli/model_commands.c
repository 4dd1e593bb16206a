#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/sha256.h"
#include "cli/commands.h"

typedef enum { BLOCKS_71, BLOCKS_31 } BlockChoice;

typedef struct {
    BlockChoice blocks;
    uint32_t seed;
    bool overwrite, compact;
} WriteOptions;

#define AT(field) offsetof(WriteOptions, field)
#define OVERWRITE_OPTION \
    {"overwrite", OPTION_FLAG, AT(overwrite), NULL, "replace a model that is there", .letter = 'y'}

static Model *open_model(const Call *call, const char *name, Error *error)
{
    return model_open(model_or_default(name), NULL, call->common.compute.threads, &call->log, error);
}

static bool may_write(const char *directory, const WriteOptions *options, Error *error)
{
    char *manifest = path_join(directory, "manifest.json", error);
    const bool ok = manifest && (options->overwrite || access(manifest, F_OK) ||
                                 FAIL(error, "%s: it already exists; -y replaces it", manifest));
    free(manifest);
    return ok;
}

static bool write_and_close(Model *model, const char *directory, const WriteOptions *options, Error *error)
{
    const bool ok = model && model_export(model, directory, options->compact, error);
    model_close(model);
    return ok;
}

static bool synth(Call *call, Error *error)
{
    static const Option options[] = {
        {"blocks", OPTION_CHOICE, AT(blocks), "71|31", .help = "the topology"},
        {"seed", OPTION_UINT32, AT(seed), "N", "of the weights", .max = UINT32_MAX},
        OVERWRITE_OPTION,
        {0},
    };
    WriteOptions values = {.seed = 1};
    return command_parse(call, options, &values, error) &&
           may_write(call->operands.words[0], &values, error) &&
           write_and_close(model_synthesize(values.blocks == BLOCKS_71 ? 71 : 31, values.seed,
                                            call->common.compute.threads, error),
                           call->operands.words[0], &values, error);
}

static bool export(Call *call, Error *error)
{
    static const Option options[] = {
        {"compact", OPTION_FLAG, AT(compact), NULL,
         .help = "let records that are all zero share their bytes"},
        OVERWRITE_OPTION,
        {0},
    };
    WriteOptions values = {0};
    return command_parse(call, options, &values, error) &&
           may_write(call->operands.words[1], &values, error) &&
           write_and_close(open_model(call, call->operands.words[0], error), call->operands.words[1], &values,
                           error);
}

static bool describe(const Model *model, Error *error)
{
    char hash[SHA256_HEX_SIZE];
    Geometry geometry;
    if (!model_hash(model, hash, error) || !geometry_init(&geometry, 1920, 1080, error))
        return false;
    Plan plan;
    plan_build(&plan, model, &geometry, PLAN_HEAD_ONLY);
    int live_blocks = 0;
    for (int s = 0; s < plan.step_count; s++)
        live_blocks += !s || plan.steps[s].weights != plan.steps[s - 1].weights;
    printf("model        %s\n", model->name);
    printf("blocks       %d\n", model->block_count);
    printf("live blocks  %d\n", live_blocks);
    printf("bytes        %zu\n", model_size(model));
    printf("blend scale  %g\n", half_to_float(model->blend_scale));
    printf("signal       %s\n", signal_names[model->signal]);
    printf("work         %.0f GFLOP at 1920x1080\n", plan_flop(&plan) / 1e9);
    printf("hash         %s\n", hash);
    return true;
}

static bool info(Call *call, Error *error)
{
    if (!command_parse(call, NULL, NULL, error))
        return false;
    const char *name = call->operands.count ? call->operands.words[0] : call->common.compute.model;
    Model *model = open_model(call, name, error);
    const bool ok = model && describe(model, error);
    model_close(model);
    return ok;
}

static bool list(Call *call, Error *error)
{
    if (!command_parse(call, NULL, NULL, error))
        return false;
    const Builtin *model = NULL;
    for (size_t index = 0; (model = builtin_at(index)); index++) {
        char name[64];
        snprintf(name, sizeof name, "%s@%d", model->family, model->edition);
        printf("%-20s %s  %s", name, model->hash, model->summary);
        if (model == builtin_find(model->family, NULL, error))
            printf("; also called %s", model->family);
        putchar('\n');
    }
    return true;
}

const Command model_commands[] = {
    {"model list", "", "list the built-in models and their editions", 0, 0, list},
    {"model synth", "DIR", "write the synthetic model, whose weights are random", 1, 1, synth},
    {"model info", "[M]", "check and describe a model", 0, 1, info},
    {"model export", "M DIR", "write a model as a directory", 2, 2, export},
    {0},
};
