/* with-vulkan COMMAND...: runs it as test_validate_vulkan() says, or exits with 77, a skip. */
#include <stdio.h>
#include <unistd.h>

#include "tests/support/gpu.h"

enum { STATUS_SKIPPED = 77 };

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: with-vulkan COMMAND...\n", stderr);
        return STATUS_USAGE;
    }
    if (!test_validate_vulkan()) {
        fputs("there is no Vulkan device\n", stderr);
        return STATUS_SKIPPED;
    }
    execvp(argv[1], argv + 1);
    perror(argv[1]);
    return STATUS_FAILED;
}
