#include "tests/support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCRATCH_NAME "nrfilter-test-"

int scratch_enter(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" SCRATCH_NAME "XXXXXX", parent ? parent : P_tmpdir);
    return mkdtemp(path) ? chdir(path) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int scratch_leave(void **state)
{
    (void)state;
    char path[PATH_MAX];
    if (!getcwd(path, sizeof path) || !strstr(path, SCRATCH_NAME) || chdir(".."))
        return -1;
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void assert_message(const Error *error, const char *part)
{
    if (!strstr(error->message, part))
        fail_msg("no '%s' in '%s'", part, error->message);
}
