#include "cli/commands.h"

bool command_parse(Call *call, const Option *options, void *values, Error *error)
{
    const Command *command = call->command;
    char usage[512];
    snprintf(usage, sizeof usage, "nrtool %s [OPTIONS]%s%s\n  %s", command->name,
             *command->arguments ? " " : "", command->arguments, command->summary);
    const OptionGroup groups[] = {{"Options", options, values}, common_options(&call->common)};
    const Syntax syntax = {
        .program = "nrtool",
        .usage = usage,
        .groups = options ? groups : groups + 1,
        .group_count = options ? 2 : 1,
        .min_operands = command->min_operands,
        .max_operands = command->max_operands,
    };
    if (!options_parse(&syntax, call->argc, call->argv, &call->operands, error))
        return false;
    call->log = common_log(&call->common, "nrtool");
    return !call->operands.answered;
}

Engine command_engine(const Call *call)
{
    Engine engine = {call->common.compute, .log = &call->log};
    engine.options.model = model_or_default(engine.options.model);
    return engine;
}
