#include "cli/commands.h"

const Command chunk_commands[] = {
    {0},
};
