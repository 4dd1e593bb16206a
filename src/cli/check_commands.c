#include "cli/commands.h"

const Command check_commands[] = {
    {0},
};
