#include "base/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SETTING_SIZE = 64 };

/* A quota is microseconds of CPU time in each period. No quota is written as "max" or as -1. */
typedef struct {
    const char *hierarchy; /* its folder in the mount */
    const char *quota_file, *period_file;
} CgroupVersion;

static const CgroupVersion version_1 = {"/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"};
static const CgroupVersion version_2 = {"", "cpu.max", "cpu.max"}; /* it reads "QUOTA PERIOD" */

/* The first or the last number in a file of one line; 0 if there is none. */
static long long read_number(const char *folder, const char *name, bool wants_last)
{
    char path[2 * PATH_MAX];
    char line[SETTING_SIZE] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const bool has_line = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    const char *space = wants_last ? strrchr(line, ' ') : NULL;
    return has_line ? strtoll(space ? space : line, NULL, 10) : 0;
}

/* Goes up to the hierarchy's root, which is also where a container sees its own group. */
static int group_limit(const CgroupVersion *version, const char *mount, const char *group, int limit)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s/", mount, version->hierarchy, group);
    const char *root_end = folder + strlen(mount) + strlen(version->hierarchy);
    for (char *end = strrchr(folder, '/'); end && end >= root_end; end = strrchr(folder, '/')) {
        *end = '\0';
        const long long quota = read_number(folder, version->quota_file, false);
        const long long period = read_number(folder, version->period_file, true);
        if (quota > 0 && period > 0 && (quota - 1) / period < limit)
            limit = (int)((quota - 1) / period + 1);
    }
    return limit;
}

static bool names_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (!strcmp(name, "cpu"))
            return true;
    return false;
}

int cgroup_cpu_limit(const char *membership, const char *mount)
{
    int limit = INT_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return limit;
    /* Each line is "ID:CONTROLLERS:GROUP". Version 2 names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && !*controllers)
            limit = group_limit(&version_2, mount, group, limit);
        else if (group && names_cpu(controllers))
            limit = group_limit(&version_1, mount, group, limit);
    }
    fclose(file);
    return limit;
}

int usable_cpus(void)
{
    cpu_set_t set;
    const int cpus =
        sched_getaffinity(0, sizeof set, &set) ? (int)sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    const int limit = cgroup_cpu_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return cpus < limit ? cpus : limit;
}
